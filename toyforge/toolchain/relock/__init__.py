"""Makes a project's lock, and keeps all of the earlier one that still fits."""
