#!/bin/sh
# The image's `cmake`. It gives the presets their build tree under `docker exec cmake`, where no shell has set it.
set -eu
# shellcheck source=docker/profile.sh
[ -n "${TOY_BUILD_TREE:-}" ] || . /opt/toyforge/profile.sh
cmake=$(PATH=/opt/llvm-mlir/bin:/opt/llvm-mlir/tools/bin && command -v cmake)
exec "$cmake" "$@"
