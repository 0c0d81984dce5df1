#!/bin/sh
# Runs a command as the owner of /work, or as TOY_USER (uid:gid), with a name. Never changes anything in /work.
set -eu

# Each toolchain gets a build tree of its own, so that a new image never meets a stale CMake cache.
TOY_BUILD_TREE=image-work-$(sha256sum /opt/llvm-mlir/toyforge-toolchain.json | cut -c 1-8)
export TOY_BUILD_TREE

# Adds the user and the group to the given files, unless the image has those ids already.
add_names() {
  getent group "$gid" > /dev/null || echo "toy:x:$gid:" >> "$2"
  getent passwd "$uid" > /dev/null || echo "toy:x:$uid:$gid:Toy developer:$HOME:/bin/bash" >> "$1"
}

uid=$(id -u)
gid=$(id -g)
if [ "$uid" = 0 ] && [ "${TOY_USER_IS_SET:-}" != yes ]; then
  # With rootless Docker or Podman, /work is root's in here, and that root is the user outside.
  owner=${TOY_USER:-$(stat -c %u:%g /work)}
  uid=${owner%:*}
  gid=${owner#*:}
  if [ -w /etc/passwd ]; then add_names /etc/passwd /etc/group; fi
  TOY_USER_IS_SET=yes exec setpriv --reuid "$uid" --regid "$gid" --clear-groups "$0" "$@"
fi

if ! { getent passwd "$uid" && getent group "$gid"; } > /dev/null && names=$(mktemp -d); then
  # Started with --user, so /etc is closed to us: nss_wrapper lends the C library copies.
  cp /etc/passwd /etc/group "$names"
  add_names "$names/passwd" "$names/group"
  export LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD="$names/passwd" NSS_WRAPPER_GROUP="$names/group"
fi
USER=$(id -un) || USER=toy
export USER LOGNAME="$USER"

if [ ! -w /work ]; then
  echo "warning: /work is read-only for $USER, so nothing can be built in it." >&2
  echo "Mount it writable. With userns-remap add --userns=host, and with SELinux --security-opt label=disable." >&2
fi
exec "$@"
