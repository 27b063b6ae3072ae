"""Installs Rondel in .venv, unless that is up to date, and then does as the other scripts ask.

launch.py setup [dev]       `dev` adds every extra
launch.py rondel ARGUMENTS
launch.py test ARGUMENTS    the arguments go to pytest
"""

import base64
import hashlib
import os
import signal
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main(verb: str, *arguments: str) -> None:
    if verb == "--encoded":
        main(*base64.b64decode(arguments[0]).decode().split("\0"))
    elif verb == "rondel":
        set_up(dev=False)
        become("-P", "-m", "rondel", *arguments)  # -P: the working folder may hold a stranger's modules.
    elif verb == "test":
        set_up(dev=True)
        os.chdir(ROOT)
        os.environ.setdefault("PYTHONUTF8", "1")  # The tests read and write without naming an encoding.
        become("-m", "pytest", "-n", "2", *arguments)
    elif verb == "setup" and arguments in ((), ("dev",)):
        set_up(dev=bool(arguments))
    else:
        sys.exit(__doc__)


def set_up(dev: bool) -> None:
    stamp, state = VENV / ("installed-dev" if dev else "installed"), fingerprint()
    is_usable = Path(sys.prefix).resolve() == VENV.resolve() or works("-c", "import tomllib")
    if is_usable and stamp.is_file() and stamp.read_bytes() == state:
        return
    print(f"Installing Rondel in {VENV} ...", file=sys.stderr, flush=True)
    if not is_usable:
        stale = ["--clear"] if (VENV / "pyvenv.cfg").is_file() else []  # Its Python has gone, or is too old.
        step(sys.executable, "-m", "venv", *stale, VENV)
    elif not works("-m", "pip", "--version"):
        step(PYTHON, "-m", "ensurepip")
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    wanted = f".[{','.join(extras)}]" if dev else "."
    step(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", wanted)
    for each in (VENV / "installed", stamp):
        each.write_bytes(state)


def fingerprint() -> bytes:
    """Of all that an installation depends on: where it is, and what the workbench's page is built from."""
    files = [ROOT / "pyproject.toml", ROOT / "web/package-lock.json", ROOT / "web/build.js"]
    files += sorted(path for path in (ROOT / "web/src").rglob("*") if path.is_file())
    return hashlib.sha256(b"".join(os.fsencode(path) + path.read_bytes() for path in files)).digest()


def works(*arguments: str) -> bool:
    try:
        done = subprocess.run([PYTHON, *arguments], cwd=ROOT, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return False
    return done.returncode == 0


def step(*command: str | Path) -> None:
    """Standard input and output are left for the command that was asked for."""
    if subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit("Rondel could not be installed, for the reason above.")


def become(*arguments: str) -> NoReturn:
    if os.name != "nt":
        os.execv(PYTHON, (PYTHON, *arguments))
    # Windows has no exec. Ctrl-C reaches both processes, and is for the other to answer.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call([PYTHON, *arguments], close_fds=False))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:] or ["help"])
    except KeyboardInterrupt:
        sys.exit(130)
