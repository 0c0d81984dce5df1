#!/bin/sh
# The tests' toyc and toy-opt. It runs the submitted program as a new user, who cannot reach lit or /judge.
user=$((20000 + $$ % 40000))
as_user() { setpriv --reuid="$user" --regid="$user" --clear-groups "$@"; }

# When memory runs out, the kernel should end this program and not lit.
TMPDIR=/tmp as_user choom -n 1000 -- "/programs/bin/${0##*/}" "$@"
status=$?

# Nothing of the program may outlive it, and a link in place of %t would lead FileCheck to the patterns.
as_user sh -c 'kill -s KILL -- -1' 2> /dev/null
if [ -n "$(find /scratch -type l ! -user 0 2>&1)" ]; then
  echo "error: ${0##*/} left a link or a closed folder among the test's files" >&2
  kill -s KILL $$
fi

# `not --crash` tells a crash from an error.
if [ "$status" -gt 128 ]; then kill "-$((status - 128))" $$ 2> /dev/null; fi
exit "$status"
