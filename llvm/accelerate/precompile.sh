#!/bin/sh
# usage: precompile.sh PRECOMPILED_HEADER COMPILER ARGUMENT...
# Another commit of LLVM may lack a file that the header includes. An empty result tells compile.sh to do without.
header=$1
shift

"$@" || {
  echo "building without $(basename "$header" .cpp.o): this precompiled header does not fit the source"
  : > "$header"
}
