"""Settings, errors, console, paths and locks. Imports no other layer."""
