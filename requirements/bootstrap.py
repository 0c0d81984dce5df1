"""Make a virtual environment from a requirements file. `inv` runs this, so it needs no installed package."""

import fcntl
import importlib.util
import os
import subprocess
import sys
import venv
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from toyforge.base.addresses import without_secrets

REMEDIES = {
    "Missing dependencies for SOCKS": (
        "pip cannot use a SOCKS proxy until PySocks is installed. For this run, name an HTTP proxy in HTTPS_PROXY,\n"
        "or unset the SOCKS proxy (ALL_PROXY). docs/network.md has a way that needs neither."
    ),
    "Failed to parse": "Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY, and percent-encode any / ? # in a password.",
    "CERTIFICATE_VERIFY_FAILED": "If a company's own CA signs for the server, name its PEM bundle in PIP_CERT.",
}


def find_pip(python: Path) -> list[str]:
    """Return a pip that installs into `python`'s environment. Debian packages ensurepip and pip apart from Python."""
    if importlib.util.find_spec("ensurepip"):
        subprocess.run([python, "-Im", "ensurepip"], stdout=subprocess.DEVNULL, check=True)
        return [str(python), "-Im", "pip"]
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip", "--python", str(python)]
    sys.exit(f"error: {sys.executable} has neither ensurepip nor pip.\nOn Debian and Ubuntu, install python3-venv.")


def run_pip(argv: list[str], lock: int) -> None:
    """Show pip's output less its secrets, and end the program with a remedy if pip fails."""
    output = ""
    pipe, merged = subprocess.PIPE, subprocess.STDOUT
    with subprocess.Popen(argv, stdout=pipe, stderr=merged, errors="replace", pass_fds=[lock]) as pip:
        for line in pip.stdout or ():
            output += line
            print(without_secrets(line), end="", file=sys.stderr)
    if pip.returncode:
        remedies = (remedy for sign, remedy in REMEDIES.items() if sign in output)
        remedy = next(remedies, "Check the network and the disk, then run this again.")
        sys.exit(f"error: pip failed; its reason is above.\n{remedy}")


def install(requirements: Path, folder: Path) -> None:
    if os.pathsep in str(folder):
        sys.exit(
            f"error: {folder} has `{os.pathsep}` in its path, where PATH would be split.\nMove or rename the folder."
        )
    # NFS shares only the lock of a file that is open for writing. It ends with the last process that holds it.
    folder.mkdir(parents=True, exist_ok=True)
    lock = os.open(folder / "install.lock", os.O_WRONLY | os.O_CREAT, 0o666)
    fcntl.flock(lock, fcntl.LOCK_EX)
    python = folder / "bin" / "python"
    receipt = folder / f"installed-{requirements.name}"
    wanted = requirements.read_bytes()
    if python.exists() and receipt.exists() and receipt.read_bytes() == wanted:
        return

    print(f"Installing Python packages into {folder}", file=sys.stderr)
    if not python.exists():
        for leftover in [*folder.glob("bin/python*"), *folder.glob("installed-*.txt")]:
            leftover.unlink()
        venv.create(folder, symlinks=True)

    # A killed pip can leave a package that looks installed and is not whole.
    unfinished = folder / "unfinished"
    repair = ["--ignore-installed"] if unfinished.exists() else []
    unfinished.touch()
    options = ["--quiet", "--disable-pip-version-check", "--require-hashes", *repair, "-r", str(requirements)]
    run_pip([*find_pip(python), "install", *options], lock)
    unfinished.unlink()
    receipt.write_bytes(wanted)


if __name__ == "__main__":
    try:
        install(Path(sys.argv[1]), Path(sys.argv[2]))
    except subprocess.CalledProcessError:
        sys.exit("error: ensurepip failed; its reason is above.\nCheck the disk, then run this again.")
    except OSError as error:
        sys.exit(f"error: {error}\nTOYFORGE_VENV puts the environment in another folder.")
    except KeyboardInterrupt:
        sys.exit(130)
