"""A project's own LLVM: its pin in the settings, its lock, and the store that a team shares."""
