# shellcheck shell=sh disable=SC2154
# Answers with the overlay's folders, where FileCheck, lit and all libraries are. The lines before this set $overlay and $real.
for word; do
  case $word in
    --prefix | --obj-root | --src-root | --bindir | --cmakedir | --includedir | --libdir | --version) ;;
    *) exec "$real" "$@" ;;
  esac
done
[ $# -gt 0 ] || exec "$real"
for word; do
  case $word in
    --prefix | --obj-root) printf '%s\n' "$overlay" ;;
    --src-root) printf '%s\n' "$overlay/llvm" ;;
    --bindir) printf '%s\n' "$overlay/bin" ;;
    --libdir) printf '%s\n' "$overlay/lib" ;;
    --cmakedir) printf '%s\n' "$overlay/lib/cmake/llvm" ;;
    *) "$real" "$word" || exit ;;
  esac
done
