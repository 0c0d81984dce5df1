"""The exercises in exercises/: their texts, and the check of a reader's answer."""
