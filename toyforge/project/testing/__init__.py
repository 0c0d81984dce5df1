"""Finds and runs all of a project's tests. docs/testing.md gives the rules.

Each kind of test has a `Runner` in a module of its own: `custom_targets`, `ctest`, `lit` and `gtest`. A new kind is one
more such module, and one more entry in the list in `run.py`. If a target or a ctest test may start it, `nested` must
know it too.
"""
