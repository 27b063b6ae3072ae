"""Builds the workbench's page as Rondel is installed, with a Deno that it fetches, so that nobody needs Node.

If that fails, the rest is still installed, and `rondel workbench` says what to do.
"""

from __future__ import annotations

import json
import runpy
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PAGE = "interpreter/rondel/workbench/page"


class PageHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        shutil.rmtree(root / PAGE, ignore_errors=True)  # An old page would not fit the new package.
        try:
            _build(root)
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            reason = getattr(error, "stderr", None) or error
            self.app.display_warning(f"The workbench's page could not be built: {reason}")
        build_data["artifacts"].append(f"/{PAGE}")


def _build(root: Path) -> None:
    deno = runpy.run_path(str(root / "interpreter/rondel/workbench/npm.py"))["deno"]
    # Windows may hold on to a program that has just ended.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        web = Path(
            shutil.copytree(root / "web", Path(name, "web"), ignore=shutil.ignore_patterns("node_modules"))
        )
        manifest = json.loads((web / "package.json").read_text("utf-8"))
        del manifest["devDependencies"]
        (web / "package.json").write_text(json.dumps(manifest), "utf-8")
        deno(web / "package-lock.json", web, "install")
        deno(web / "package-lock.json", web, "run", "--allow-all", "build.js", web / "page")
        shutil.copytree(web / "page", root / PAGE)
