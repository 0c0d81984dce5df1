# shellcheck shell=sh
# Sets up the image's tools and the user's name. The entrypoint, login shells and interactive shells all read this.

# A login shell resets PATH, and `su -` drops the other variables too. A value that the user chose stays.
while IFS='=' read -r toy_name toy_value; do
  if [ "$toy_name" = PATH ]; then
    case :$PATH: in *:/opt/toyforge/bin:*) ;; *) export PATH="$toy_value:$PATH" ;; esac
  elif ! printenv "$toy_name" > /dev/null; then
    export "$toy_name=$toy_value"
  fi
done < /opt/toyforge/variables

# Each toolchain gets a build tree of its own, so that a new image never meets a stale CMake cache.
export TOY_BUILD_TREE="${TOY_BUILD_TREE:-image-work-$(sha256sum /opt/llvm-mlir/toyforge-toolchain.json | cut -c 1-8)}"

# With --user, /etc is closed to us and may lack our ids, so nss_wrapper lends the C library copies that have them.
if ! { id -un && id -gn; } > /dev/null 2>&1 && toy_names=$(mktemp -d); then
  grep -v '^toy:' /etc/passwd > "$toy_names/passwd"
  grep -v '^toy:' /etc/group > "$toy_names/group"
  echo "toy:x:$(id -u):$(id -g)::$HOME:/bin/bash" >> "$toy_names/passwd"
  echo "toy:x:$(id -g):" >> "$toy_names/group"
  export LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD="$toy_names/passwd" NSS_WRAPPER_GROUP="$toy_names/group"
fi
USER=$(id -un 2> /dev/null) || USER=toy
export USER LOGNAME="$USER"
unset toy_name toy_value toy_names
