"""Finds and runs all of a project's tests, whether lit, ctest or gtest has them. docs/testing.md gives the rules."""
