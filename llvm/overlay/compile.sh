# shellcheck shell=sh
# Runs a compiler: through toyforge's launcher in one of toyforge's own builds, and as it is in any other.
[ -n "$TOY_COMPILE" ] || exec "$@"
PYTHONPATH=$TOY_PACKAGES exec "$TOY_PYTHON" -P -m toyforge.project.precompile "$@"
