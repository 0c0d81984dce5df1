"""Finds the release of LLVM that a project without a pin needs. `search.py` leads the rest."""
