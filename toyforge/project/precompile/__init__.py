"""The launcher that gives each compile of a project a precompiled header. docs/speed.md has its rules."""
