# The development image: bookworm, with a toolchain at /opt/llvm-mlir. docs/container.md describes its use.
# The same toyforge code installs the toolchain here as on a host, so no pin or LLVM option is repeated.
ARG BASE_IMAGE=debian:bookworm

FROM ${BASE_IMAGE} AS system
# Bookworm drops a package's old version with each security fix, so a pinned one would soon not install.
# hadolint ignore=DL3008
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git less libnss-wrapper python3 python3-venv \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*

# Certificates and archives from docker/local/ only reach the next two stages, of which the image keeps two folders.
FROM system AS python
COPY docker/local/README.md docker/local/*.crt /local/
RUN find /etc/ssl/certs/ca-certificates.crt /local -name '*.crt' -exec cat {} + > /trusted.pem
ENV SSL_CERT_FILE=/trusted.pem PIP_CERT=/trusted.pem
COPY requirements/run.txt /opt/toyforge/venv/installed-run.txt
RUN python3 -m venv /opt/toyforge/venv \
 && /opt/toyforge/venv/bin/pip install --no-cache-dir --require-hashes -r /opt/toyforge/venv/installed-run.txt

FROM python AS toolchain
ARG TOOLCHAIN=prebuilt
ARG TOYFORGE_CONDA_MIRROR=
WORKDIR /src
COPY llvm llvm
COPY toyforge/__init__.py toyforge/
COPY toyforge/base toyforge/base
COPY toyforge/execution/__init__.py toyforge/execution/command.py toyforge/execution/host.py \
     toyforge/execution/logged.py toyforge/execution/
COPY toyforge/toolchain toyforge/toolchain
COPY toyforge/workflows/__init__.py toyforge/workflows/llvm_build.py toyforge/workflows/provision.py \
     toyforge/workflows/transfer.py toyforge/workflows/
COPY docker/local/README.md docker/local/*.tar.zst /local/
RUN TOYFORGE_HOME=/cache /opt/toyforge/venv/bin/python -m toyforge.workflows.provision \
      "${TOOLCHAIN}" /opt/llvm-mlir /local/toolchain.tar.zst \
 && rm -rf /cache

FROM system AS development
COPY --from=python /opt/toyforge/venv /opt/toyforge/venv
COPY --from=toolchain /opt/llvm-mlir /opt/llvm-mlir
COPY docker/entrypoint.sh /opt/toyforge/
# Whoever the user turns out to be can write to this home, so nothing ever needs a chown.
RUN chmod 755 /opt/toyforge/entrypoint.sh \
 && install -d -m 1777 /home/toy \
 && git config --system safe.directory /work
ENV HOME=/home/toy \
    LANG=C.UTF-8 \
    PATH=/opt/llvm-mlir/bin:/opt/llvm-mlir/libexec/llvm:/opt/llvm-mlir/tools/bin:/opt/toyforge/venv/bin:${PATH} \
    CMAKE_PREFIX_PATH=/opt/llvm-mlir \
    TOYFORGE_CONTAINER=false \
    TOYFORGE_TOOLCHAIN=/opt/llvm-mlir \
    TOY_BUILD_TREE=image-default-00000000 \
    TOY_PYTHON=/opt/toyforge/venv/bin/python \
    TOY_VENV=/opt/toyforge/venv
WORKDIR /work
ENTRYPOINT ["/opt/toyforge/entrypoint.sh"]
CMD ["bash"]
