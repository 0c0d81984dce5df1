#!/bin/sh
# usage: compile.sh PRECOMPILED_HEADER COMPILER ARGUMENT...
# The choices made here are not part of ninja's command lines, so changing them rebuilds nothing.
header=$1
shift

# A precompiled header holds this machine's paths, so it is of no use to ccache's remote storage or to distcc.
if [ -n "${TOY_SHARED_COMPILES:-}" ]; then
  exec ccache "$@"
fi

# The header declares more than the file asks for, and now and then a name clashes. Such a file compiles without it.
if [ -s "$header" ]; then
  "$@" -include-pch "$header" 2>/dev/null && exit
  echo "compiling without $(basename "$header")"
fi
exec "$@"
