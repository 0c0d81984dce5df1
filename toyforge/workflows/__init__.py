"""What the tasks do, as plain functions."""
