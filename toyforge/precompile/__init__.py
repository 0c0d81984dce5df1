"""The launcher of a project's compiles. It adds ccache and precompiled headers, and gives a plain compile's result.

`__main__` hands each compile to `ccache`. On a miss, `launcher` runs the compiler with the header that `header_choice`
picks. Python starts for every compile, so a hit imports only what `ccache` needs.
"""
