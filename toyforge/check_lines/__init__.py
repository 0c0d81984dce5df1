"""Writes and mends FileCheck's directives from a tool's real output. It works on text alone, and runs nothing.

`directives` reads a file, `patterns` matches as FileCheck does, `writing` makes checks for lines of output, and
`mending` finds the fewest edits after which all hold. Callers have the real FileCheck confirm each result.
"""
