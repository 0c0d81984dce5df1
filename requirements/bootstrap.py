"""Make a virtual environment from a requirements file. `inv` runs this, so it needs no installed package."""

import fcntl
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import venv
from concurrent.futures import ThreadPoolExecutor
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
# Looking for garbage, as it runs and when it ends, would take a fifth of pip's time.
RUN_SCRIPT = (
    "import atexit, gc, runpy, sys; gc.disable(); atexit.register(gc.freeze);"
    "runpy.run_path(sys.argv.pop(1), run_name='__main__')"
)
MOST_PIPS = 4


def find_pip(python: Path) -> list[str]:
    """Return a pip that installs into `python`'s environment. Debian packages ensurepip and pip apart from Python."""
    # Installing a pip takes longer than all that it then installs. `pip --python` would start twice, to run this file.
    own = importlib.util.find_spec("pip")
    if own and own.origin and (runner := Path(own.origin).with_name("__pip-runner__.py")).exists():
        return [str(python), "-Pc", RUN_SCRIPT, str(runner)]
    if not importlib.util.find_spec("ensurepip"):
        sys.exit(f"error: {sys.executable} has neither ensurepip nor pip.\nOn Debian and Ubuntu, install python3-venv.")
    subprocess.run([python, "-Im", "ensurepip"], stdout=subprocess.DEVNULL, check=True)
    return [str(python), "-Im", "pip"]


def split(requirements: str, count: int) -> list[str]:
    """Deal out the packages, each with the indented lines of its hashes."""
    packages = re.findall(r"(?m)^\w.*\n(?: .*\n)*", requirements)
    return ["".join(packages[first::count]) for first in range(min(count, len(packages)))]


def run_pips(calls: list[list[str]], lock: int) -> None:
    """Run them side by side, and show their output less its secrets. If one fails, end the program with a remedy."""
    # Pip would take a package on this path as installed.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    shown: set[str] = set()

    def run(argv: list[str]) -> int:
        pipe, merged = subprocess.PIPE, subprocess.STDOUT
        with subprocess.Popen(
            argv, stdout=pipe, stderr=merged, errors="replace", env=variables, pass_fds=[lock]
        ) as pip:
            for line in pip.stdout or ():
                if line not in shown:
                    shown.add(line)
                    print(without_secrets(line), end="", file=sys.stderr)
        return pip.returncode

    with ThreadPoolExecutor(len(calls)) as pool:
        statuses = list(pool.map(run, calls))
    if any(statuses):
        remedies = (remedy for sign, remedy in REMEDIES.items() if any(sign in line for line in shown))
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
    keeps_nothing = unfinished.exists() or not any(folder.glob("lib/*/site-packages/*.dist-info"))
    unfinished.touch()
    pip = [*find_pip(python), "install", "--quiet", "--disable-pip-version-check", "--require-hashes", "--no-deps"]
    # Python compiles the few modules that are used.
    pip += ["--no-compile"]
    pip += ["--ignore-installed"] if keeps_nothing else []
    # Pips that look at what is installed would stumble over each other's unfinished work.
    shares = split(wanted.decode(), min(len(os.sched_getaffinity(0)), MOST_PIPS) if keeps_nothing else 1)
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{number}.txt") for number in range(len(shares))]
        for file, share in zip(files, shares, strict=True):
            file.write_text(share, encoding="utf-8")
        run_pips([[*pip, "-r", str(file)] for file in files], lock)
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
