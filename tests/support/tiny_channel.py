"""Points a checkout's prebuilt toolchain at a few home-made conda packages, served on loopback."""

import io
import json
import tarfile
import zipfile

import yaml
import zstandard

from toyforge.base.files import sha256_of

FILES = {
    "mlir": {"lib/cmake/mlir/MLIRConfig.cmake": b"", "lib/libMLIR.so.21": b""},
    "llvmdev": {"lib/cmake/llvm/LLVMConfig.cmake": b"set(LLVM_PACKAGE_VERSION 21.1.8)\n"},
    "clangxx": {"bin/clang++": b"compiler"},
    "lld": {"bin/lld": b"linker"},
    "ninja": {"bin/ninja": b"builder"},
}


def _packed(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return zstandard.compress(buffer.getvalue())


def _write_package(folder, name, files):
    index = {"name": name, "version": "21.1.8", "build": "0", "build_number": 0, "subdir": "linux-64", "depends": []}
    paths = {"paths_version": 1, "paths": [{"_path": path, "path_type": "hardlink"} for path in files]}
    info = {"info/index.json": json.dumps(index).encode(), "info/paths.json": json.dumps(paths).encode()}
    path = folder / f"{name}-21.1.8-0.conda"
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        package.writestr(f"info-{path.stem}.tar.zst", _packed(info))
        package.writestr(f"pkg-{path.stem}.tar.zst", _packed(files))
    return path.name, index | {"sha256": sha256_of(path), "size": path.stat().st_size}


def publish(checkout, server, padding=0):
    """Serve and lock the packages, each with `padding` files of 100 kB more. Return the checkout's empty cache."""
    channel = server.folder / "conda-forge"
    for subdir in ("linux-64", "noarch"):
        (channel / subdir).mkdir(parents=True)
    records = dict(
        _write_package(channel / "linux-64", name, files | {f"{name}/{n}": bytes(100_000) for n in range(padding)})
        for name, files in FILES.items()
    )
    index = json.dumps({"info": {"subdir": "linux-64"}, "packages.conda": records})
    (channel / "linux-64/repodata.json.zst").write_bytes(zstandard.compress(index.encode()))
    (channel / "noarch/repodata.json").write_text('{"packages": {}}')

    pins = yaml.safe_load((checkout / "llvm/toolchains.yaml").read_text())
    pins |= {"basic_probes": [], "prebuilt": {"prebuilt": "21.1.8"}}
    pins["conda"] |= {"build_tools": ["ninja"], "for_projects": []}
    (checkout / "llvm/toolchains.yaml").write_text(yaml.safe_dump(pins))
    lock = {"format": 1, "channel": "conda-forge", "platform": "linux-64"}
    lock["specs"] = [name if name == "ninja" else f"{name}==21.1.8" for name in FILES]
    lock["packages"] = [
        {"subdir": "linux-64", "file": file, "sha256": record["sha256"], "size": record["size"]}
        for file, record in sorted(records.items())
    ]
    (checkout / "llvm/locks/prebuilt.linux-64.json").write_text(json.dumps(lock))
    checkout.env["TOYFORGE_CONDA_MIRROR"] = server.url
    return checkout.use_empty_cache()
