"""Running an argv, on the host or in the container."""
