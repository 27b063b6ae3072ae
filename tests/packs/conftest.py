import os
import subprocess
import zipfile
from pathlib import Path

import pytest

from rondel.packs import folders, load_packs


class Desk:
    """An empty working folder, with two bundled packs of its own and ways to make others."""

    def write(self, path, text=""):
        path = Path(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def pack(self, folder, *dependencies, name=None, version="1.0.0", rules="# rules\n"):
        lines = [f'name = "{name or Path(folder).name}"', f'version = "{version}"']
        if dependencies:
            lines += ["[dependencies]", *dependencies]
        self.write(f"{folder}/pack.toml", "\n".join(lines) + "\n")
        self.write(f"{folder}/main.rules", rules)

    def zip(self, path, entries, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(path, "w", method) as archive:
            for name, data in entries.items():
                archive.writestr(name, data)

    def git(self, folder, *arguments, given=None):
        command = [
            "git",
            "-C",
            folder,
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.org",
            *arguments,
        ]
        return subprocess.run(command, input=given, check=True, capture_output=True, text=True).stdout.strip()

    def release(self, folder, tag):
        """Commit a folder and tag it. Gives its URL."""
        self.git(folder, "init", "-q")
        self.git(folder, "add", "-A")
        self.git(folder, "commit", "-q", "--allow-empty", "-m", tag)
        self.git(folder, "tag", "-f", "-a", "-m", tag, tag)
        return Path(folder).resolve().as_uri()

    def load(self, path):
        loaded = load_packs([path])
        assert loaded.diagnostics == []
        [pack] = loaded.packs
        return pack

    def rules(self, path):
        """The text of each pack that a path reaches."""
        packs = self.load(path).with_dependencies()
        return {pack.name: "".join(source.text for source in pack.sources) for pack in packs}

    def problem(self, path):
        loaded = load_packs([path])
        assert loaded.packs == []
        [problem] = loaded.diagnostics
        return problem

    def snapshot(self, folder):
        return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def desk(tmp_path, monkeypatch):
    desk = Desk()
    desk.pack(tmp_path / "bundled/core", rules="# core\n")
    desk.pack(tmp_path / "bundled/duel", 'core = "*"', rules="# duel\n")
    desk.write(tmp_path / "bundled/duel/tests/duel.rules", "# duel's tests\n")
    monkeypatch.setattr(folders, "data_folder", lambda name: tmp_path / "bundled")
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("RONDEL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")  # Git for Windows changes line ends there.
    # Even a broken guard cannot take a test to the network.
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    (tmp_path / "desk").mkdir()
    monkeypatch.chdir(tmp_path / "desk")
    return desk
