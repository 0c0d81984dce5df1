"""Make a virtual environment from a requirements file. `inv` runs this, so it uses the standard library alone."""

import fcntl
import importlib.util
import os
import subprocess
import sys
import venv
from pathlib import Path


def find_pip(python: Path) -> list[str]:
    """Return a pip that installs into `python`'s environment. Debian packages ensurepip and pip apart from Python."""
    if importlib.util.find_spec("ensurepip"):
        subprocess.run([python, "-Im", "ensurepip"], stdout=subprocess.DEVNULL, check=True)
        return [str(python), "-Im", "pip"]
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip", "--python", str(python)]
    sys.exit(f"error: {sys.executable} has neither ensurepip nor pip.\nOn Debian and Ubuntu, install python3-venv.")


def install(requirements: Path, folder: Path) -> None:
    # A folder can be locked without writing to it, and the lock ends with the last process that holds it.
    lock = os.open(requirements.parent, os.O_RDONLY)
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
    subprocess.run([*find_pip(python), "install", *options], stdout=sys.stderr, pass_fds=[lock], check=True)
    unfinished.unlink()
    receipt.write_bytes(wanted)


if __name__ == "__main__":
    try:
        install(Path(sys.argv[1]), Path(sys.argv[2]))
    except subprocess.CalledProcessError:
        sys.exit("error: pip failed; its reason is above.\nCheck the network and the disk, then run this again.")
    except OSError as error:
        sys.exit(f"error: {error}\nTOY_VENV puts the environment in another folder.")
    except KeyboardInterrupt:
        sys.exit(130)
