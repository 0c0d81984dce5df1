# shellcheck shell=sh
# Runs a compiler: through toyforge's launcher in one of toyforge's own builds, and as it is in any other.
[ -n "$TOY_COMPILE" ] || exec "$@"
# ccache has no object for the launcher that started it. An empty line asks that one to compile; a status and a receipt come back.
if [ -n "$TOY_COMPILE_WAITS" ]; then
  echo >&0 && read -r status && head -n 1 && exit "$status"
  exit 1
fi
# A project's own ccache hands over to this script, which may then stand twice.
[ "${1##*/}" != "${0##*/}" ] || shift
PYTHONPATH=$TOY_PACKAGES exec "$TOY_PYTHON" -P -m toyforge.precompile "$@"
