"""Writes and mends FileCheck's directives from a tool's real output. It works on text alone, and runs nothing.

`directives` reads a file, `patterns` and `walks` match as FileCheck does, and `writing` makes checks for an output.
`mending` chooses among the edits from `proposals`, and `run_lines` does that for each RUN line of a file. Callers have
the real FileCheck confirm each result.
"""
