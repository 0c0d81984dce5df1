#!/bin/sh
# Runs a command as the owner of /work, or as TOY_USER (uid:gid). Never changes anything in /work.
set -eu

if [ "$(id -u)" = 0 ]; then
  # With rootless Docker or Podman, /work is root's in here, and that root is the user outside.
  owner=${TOY_USER:-$(stat -c %u:%g /work)}
  uid=${owner%:*}
  gid=${owner#*:}
  case $uid:$gid in *[!0-9:]* | *:*:* | :* | *:)
    echo "error: TOY_USER is '$owner', and must be two numbers, such as 1000:1000." >&2
    exit 2
  esac
  if [ -w /etc/passwd ]; then
    # This comes first, since a `docker exec` before it would be root.
    sed -i "s/^toy:x:[0-9]*:[0-9]*:/toy:x:$uid:$gid:/" /etc/passwd
    getent group "$gid" > /dev/null || echo "toy:x:$gid:" >> /etc/group
  fi
  if [ "$uid:$gid" != "0:$(id -g)" ]; then
    # Keep the groups of --group-add, as `docker exec` does.
    groups=$gid
    for group in $(id -G); do [ "$group" = 0 ] || groups=$groups,$group; done
    exec setpriv --reuid "$uid" --regid "$gid" --groups "$groups" "$0" "$@"
  fi
fi

# shellcheck source=docker/profile.sh
. /opt/toyforge/profile.sh

if [ ! -w /work ]; then
  echo "warning: /work is read-only for $USER, so nothing can be built in it." >&2
  echo "Mount it writable. With userns-remap add --userns=host, and with SELinux --security-opt label=disable." >&2
fi
exec "$@"
