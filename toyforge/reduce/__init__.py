"""Shrinks a file and its passes for as long as they still fail in the same way.

`session` is the whole of the task. `failure` says what is the same, `search` tries candidates, and `passes`, `ir_edits`
and `text_edits` propose them. `generic_ir` reads and writes the generic form, which all dialects share.
"""
