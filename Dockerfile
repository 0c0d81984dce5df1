# The development image: bookworm, with a toolchain at /opt/llvm-mlir. docs/container.md describes its use.
# The same toyforge code installs the toolchain here as on a host, so no pin or LLVM option is repeated.
ARG BASE_IMAGE=debian:bookworm

FROM ${BASE_IMAGE} AS system
# Bookworm drops a package's old version with each security fix, so a pinned one would soon not install.
# hadolint ignore=DL3008
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates gdb git less libnss-wrapper python3 python3-venv \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*

# Certificates and archives from docker/local/ only reach the stages python and toolchain, which are not kept.
FROM system AS python
COPY docker/local/README.md docker/local/*.crt /local/
RUN find /etc/ssl/certs/ca-certificates.crt /local -name '*.crt' -exec cat {} + > /trusted.pem
ENV SSL_CERT_FILE=/trusted.pem PIP_CERT=/trusted.pem
COPY requirements/run.txt /opt/toyforge/venv/installed-run.txt
RUN python3 -m venv /opt/toyforge/venv \
 && /opt/toyforge/venv/bin/pip install --no-cache-dir --require-hashes -r /opt/toyforge/venv/installed-run.txt

# All but the toolchain, so that the images of different toolchains share these layers.
FROM system AS base
COPY --from=python /opt/toyforge/venv /opt/toyforge/venv
COPY docker/entrypoint.sh docker/profile.sh /opt/toyforge/
COPY docker/cmake.sh /opt/toyforge/bin/cmake
ENV HOME=/home/toy \
    LANG=C.UTF-8 \
    PATH=/opt/toyforge/bin:/opt/toyforge/overlay/bin:/opt/llvm-mlir/bin:/opt/llvm-mlir/libexec/llvm:/opt/llvm-mlir/tools/bin:/opt/toyforge/venv/bin:${PATH} \
    CC=clang \
    CXX=clang++ \
    CMAKE_PREFIX_PATH=/opt/llvm-mlir:/opt/toyforge/overlay:/opt/llvm-mlir/tools \
    LLVM_DIR=/opt/toyforge/overlay/lib/cmake/llvm \
    MLIR_DIR=/opt/toyforge/overlay/lib/cmake/mlir \
    TOYFORGE_CONTAINER=false \
    TOYFORGE_TOOLCHAIN=/opt/llvm-mlir \
    TOY_PYTHON=/opt/toyforge/venv/bin/python \
    TOY_VENV=/opt/toyforge/venv
# Whoever the user turns out to be can write to this home and to the folder of parts, so nothing ever needs a chown.
# profile.sh restores the variables that a login drops. They are picked by name, since a proxy's are set here too.
RUN chmod 755 /opt/toyforge/entrypoint.sh /opt/toyforge/bin/cmake \
 && chmod 644 /opt/toyforge/profile.sh \
 && install -d -m 1777 /home/toy /opt/toyforge/parts \
 && git config --system safe.directory /work \
 && useradd --non-unique --uid 0 --gid 0 --no-create-home --home-dir /home/toy --shell /bin/bash toy \
 && for name in LANG PATH CC CXX CMAKE_PREFIX_PATH LLVM_DIR MLIR_DIR \
      TOYFORGE_CONTAINER TOYFORGE_TOOLCHAIN TOY_PYTHON TOY_VENV; do \
      echo "$name=$(printenv "$name")"; \
    done > /opt/toyforge/variables \
 && ln -s /opt/toyforge/profile.sh /etc/profile.d/toyforge.sh \
 && echo '. /opt/toyforge/profile.sh' >> /etc/bash.bashrc
# toy starts with root's ids, and the entrypoint gives it those of /work's owner. `docker exec` looks the name up anew.
# hadolint ignore=DL3066
USER toy
WORKDIR /work
ENTRYPOINT ["/opt/toyforge/entrypoint.sh"]
CMD ["bash"]

# This does not start from the stage python, so that removing it leaves that one in the builder's cache.
FROM system AS toolchain
COPY --from=python /opt/toyforge/venv /opt/toyforge/venv
COPY --from=python /trusted.pem /trusted.pem
ENV SSL_CERT_FILE=/trusted.pem
ARG TOOLCHAIN=prebuilt
ARG TOYFORGE_CONDA_MIRROR=
WORKDIR /src
COPY llvm llvm
COPY toyforge/__init__.py toyforge/
COPY toyforge/base toyforge/base
COPY toyforge/process toyforge/process
COPY toyforge/toolchain toyforge/toolchain
COPY toyforge/container/__init__.py toyforge/container/provision.py toyforge/container/
COPY docker/local/README.md docker/local/*.tar.zst /local/
RUN TOYFORGE_HOME=/cache /opt/toyforge/venv/bin/python -m toyforge.container.provision \
      "${TOOLCHAIN}" /opt/llvm-mlir /local/toolchain.tar.zst \
 && rm -rf /cache
# By this label, `toyforge docker-build` finds its own copy of this stage afterwards, and removes it.
ARG BUILD_ID=
LABEL org.toyforge.build=${BUILD_ID}

FROM base AS development
COPY --from=toolchain /opt/llvm-mlir /opt/llvm-mlir
COPY --from=toolchain /opt/toyforge/overlay /opt/toyforge/overlay
