"""Points a checkout's prebuilt toolchain at a few home-made conda packages, served on loopback."""

import io
import json
import tarfile
import zipfile
from pathlib import Path

import yaml
import zstandard

from toyforge.base.files import sha256_of
from toyforge.base.machine import HOST, LOCKABLE

OTHER = next(each for each in LOCKABLE if each != HOST).conda_name
LOCK = f"llvm/locks/prebuilt.{HOST.conda_name}.json"
FILES = {
    "mlir": {"lib/cmake/mlir/MLIRConfig.cmake": b"", "lib/libMLIR.so.21": b""},
    "llvmdev": {"lib/cmake/llvm/LLVMConfig.cmake": b"set(LLVM_PACKAGE_VERSION 21.1.8)\n"},
    "clangxx": {"bin/clang++": b"compiler"},
    "lld": {"bin/lld": b"linker"},
    "ninja": {"bin/ninja": b"builder"},
}


def release(version):
    """Return the packages as those of another LLVM."""
    return FILES | {"llvmdev": {"lib/cmake/llvm/LLVMConfig.cmake": f"set(LLVM_PACKAGE_VERSION {version})\n".encode()}}


def installed(checkout, *words, **options):
    """Install a toolchain, and return its own folder."""
    return folder_of(checkout("toolchain-install", *words, **options))


def folder_of(result):
    """Return the toolchain under the overlay that `toolchain-install` has printed."""
    return Path(result.check().stdout.strip(), "toolchain").readlink()


def listed(checkout):
    """Return what `toolchain-list` says of each toolchain that is installed."""
    return [each for each in json.loads(checkout("toolchain-list", "--json").check().stdout) if each["installed"]]


def _packed(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o755 if content.startswith(b"#!") else 0o644
            tar.addfile(member, io.BytesIO(content))
    return zstandard.compress(buffer.getvalue())


def _write_package(folder, name, files, version, fields):
    index = {"name": name, "version": version, "build": "0", "build_number": 0, "subdir": folder.name, "depends": []}
    index |= fields
    paths = {"paths_version": 1, "paths": [{"_path": path, "path_type": "hardlink"} for path in files]}
    info = {"info/index.json": json.dumps(index).encode(), "info/paths.json": json.dumps(paths).encode()}
    path = folder / f"{name}-{version}-0.conda"
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        package.writestr(f"info-{path.stem}.tar.zst", _packed(info))
        package.writestr(f"pkg-{path.stem}.tar.zst", _packed(files))
    return path.name, index | {"sha256": sha256_of(path), "size": path.stat().st_size}


def add_packages(server, packages, version="21.1.8", subdir=HOST.conda_name, **fields):
    """Serve these too, each given by its name and its files, with `fields` in their records. Return those."""
    folder = server.folder / "conda-forge" / subdir
    folder.mkdir(parents=True, exist_ok=True)
    records = dict(_write_package(folder, name, files, version, fields) for name, files in packages.items())
    file = folder / "repodata.json.zst"
    earlier = json.loads(zstandard.decompress(file.read_bytes()))["packages.conda"] if file.exists() else {}
    index = json.dumps({"info": {"subdir": subdir}, "packages.conda": earlier | records})
    file.write_bytes(zstandard.compress(index.encode()))
    return records


def publish(checkout, server, padding=0):
    """Serve and lock the packages, each with `padding` files of 100 kB more. Return the checkout's empty cache."""
    padded = {name: files | {f"{name}/{n}": bytes(100_000) for n in range(padding)} for name, files in FILES.items()}
    records = add_packages(server, padded)
    (server.folder / "conda-forge/noarch").mkdir()
    (server.folder / "conda-forge/noarch/repodata.json").write_text('{"packages": {}}')

    pins = yaml.safe_load((checkout / "llvm/toolchains.yaml").read_text())
    pins |= {"basic_probes": [], "prebuilt": {"prebuilt": "21.1.8"}, "part_packages": {}}
    pins["conda"] |= {"build_tools": ["ninja"], "for_projects": []}
    (checkout / "llvm/toolchains.yaml").write_text(yaml.safe_dump(pins))
    lock = {"format": 1, "channel": "conda-forge", "platform": HOST.conda_name}
    lock["specs"] = [name if name == "ninja" else f"{name}==21.1.8" for name in FILES]
    lock["packages"] = [
        {"subdir": HOST.conda_name, "file": file, "sha256": record["sha256"], "size": record["size"]}
        for file, record in sorted(records.items())
    ]
    (checkout / LOCK).write_text(json.dumps(lock))
    checkout.env["TOYFORGE_CONDA_MIRROR"] = server.url
    return checkout.use_empty_cache()
