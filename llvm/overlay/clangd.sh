# shellcheck shell=sh disable=SC2154
# Starts the part clangd, or else any other on PATH. The lines before this one set $overlay and $drivers.
part=$overlay/parts/clangd/bin/clangd
# The part has none of the compiler's own headers.
[ ! -x "$part" ] || exec "$part" "$drivers" --resource-dir="$("$overlay/bin/clang" -print-resource-dir)" "$@"
IFS=:
for folder in $PATH; do
  [ -L "$folder/../toolchain" ] || [ ! -x "$folder/clangd" ] || exec "$folder/clangd" "$drivers" "$@"
done
echo "This toolchain has no clangd yet. \`toyforge toolchain-install --part clangd\` adds it." >&2
exit 127
