"""Checks the examples against their expected output."""
