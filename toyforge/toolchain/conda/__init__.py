"""Conda packages: which ones a toolchain needs, and how they are fetched and installed."""
