"""The image, and work inside it."""
