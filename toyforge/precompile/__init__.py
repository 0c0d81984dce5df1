"""The launcher of a project's compiles: ccache and precompiled headers, with the result of a plain compile."""
