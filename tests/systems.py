"""What differs between the systems that the tests run on."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

WINDOWS = os.name == "nt"
PROGRAMS = "Scripts" if WINDOWS else "bin"
"""Where a virtual environment keeps them."""


def _can_link():
    with tempfile.TemporaryDirectory() as folder:
        try:
            Path(folder, "link").symlink_to("nowhere")
        except OSError:
            return False
        return Path(folder, "link").is_symlink()


def _browser():
    """Any will do that is built on Chromium. Windows and macOS keep them off the PATH."""
    places = ["chromium", "google-chrome", "microsoft-edge"]
    if sys.platform == "darwin":
        places += [
            f"/Applications/{app}.app/Contents/MacOS/{app}" for app in ("Google Chrome", "Microsoft Edge")
        ]
    for top in filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"))):
        places += [
            rf"{top}\Google\Chrome\Application\chrome.exe",
            rf"{top}\Microsoft\Edge\Application\msedge.exe",
        ]
    return next(filter(None, map(shutil.which, places)), None)


def browser_path():
    """Under CI a missing browser fails, or its tests could stop running unnoticed."""
    return _browser() or (pytest.fail if os.environ.get("CI") else pytest.skip)(
        "needs Chromium, Chrome or Edge"
    )


def remove_tree(folder):
    """Git makes files read-only, and Windows will not delete those."""
    for path in Path(folder).rglob("*"):
        if path.is_file() and not path.is_symlink():
            path.chmod(0o600)
    shutil.rmtree(folder)


def needs_posix(feature):
    return pytest.mark.skipif(WINDOWS, reason=f"needs {feature}")


def if_installed(program):
    return pytest.param(
        program, marks=pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")
    )


needs_links = pytest.mark.skipif(not _can_link(), reason="needs the right to make symbolic links")
POWERSHELLS = [if_installed("pwsh"), if_installed("powershell")]
