# shellcheck shell=sh
# Runs a link. In one of toyforge's own builds, each archive is named once.
# CMake repeats archives for linkers that read them in order. lld remembers them all, and only loses time on a repeat.
[ -n "$TOY_ARCHIVES_ONCE" ] || exec "$@"
# Only the clang beside this script is known to link with lld.
[ "${1%/*}" = "${0%/*}" ] || exec "$@"
export GLIBC_TUNABLES="${GLIBC_TUNABLES-$TOY_MALLOC}"
for word; do
  case $word in
    -fuse-ld=lld) ;;
    # Another linker, or an option under which an archive's position matters.
    -fuse-ld=* | --ld-path=* | --config* | @* | *whole-archive* | *warn-backrefs*) exec "$@" ;;
  esac
done

# Prints the words to keep, as "${1}" "${2}" and so on. The shell alone would take quadratic time.
# shellcheck disable=SC2016
keep='BEGIN {
  for (i = 1; i < ARGC; i++)
    if (ARGV[i] !~ /^[^-].*\.a$/ || ARGV[i - 1] ~ /^-(o|Xlinker)$/ || !seen[ARGV[i]]++) printf "\"${%d}\" ", i
}'

# A link that fails runs again as it was given, so its errors are its own.
said=$(words=$(awk "$keep" "$@") && eval "$words" 2>&1) || exec "$@"
[ -z "$said" ] || printf '%s\n' "$said" >&2
