"""Small real programs that show what a toolchain can do."""
