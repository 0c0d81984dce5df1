# shellcheck shell=sh
# Runs a compiler: through toyforge's launcher in one of toyforge's own builds, and as it is in any other.
[ -n "$TOY_COMPILE" ] || exec "$@"
# A project's own ccache hands over to this script, which may then stand twice.
[ "${1##*/}" != "${0##*/}" ] || shift
PYTHONPATH=$TOY_PACKAGES exec "$TOY_PYTHON" -P -m toyforge.precompile "$@"
