"""From toy/ to the sources of each chapter."""
