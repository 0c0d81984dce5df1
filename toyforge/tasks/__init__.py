"""The command line: the only layer that knows Invoke.

Tasks import their workflow when called, so that a no-op build does not pay for Docker, rattler or rich.
"""
