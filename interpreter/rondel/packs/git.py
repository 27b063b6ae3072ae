"""Downloads one commit. Git only fills a bare, temporary repository: nothing is checked out or run."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.base.suggest import closest, did_you_mean, listing
from rondel.packs.addresses import TRANSPORTS, check_address, check_tag, is_tag
from rondel.packs.archive import Intake
from rondel.packs.files import is_hidden, too_much
from rondel.packs.versions import newest

_LINK_MODE = b"120000"
_SECONDS_BETWEEN_WEIGHINGS = 0.05
_HASHES = {40: "sha1", 64: "sha256"}
"""By the number of digits in a commit."""
_ERROR_BYTES = 3000

# Git sets these for its hooks, where they would turn our commands on the user's own repository.
_REPOSITORY_VARIABLES = re.compile(
    r"GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES"
    r"|NAMESPACE|SHALLOW_FILE|GRAFT_FILE|PREFIX|QUARANTINE_PATH)"
)
_SETTINGS = (
    *("-c", "gc.auto=0", "-c", "maintenance.auto=false"),
    *("-c", "fetch.unpackLimit=1", "-c", f"core.hooksPath={os.devnull}"),
)


class Commit(NamedTuple):
    id: str
    files: dict[str, bytes]
    """Those that belong to packs."""
    submodules: list[str]


def download(address: str, tag: str, wanted: str | None) -> Commit:
    """The wanted commit if it can still be had, else the one at the tag."""
    check_tag(tag)
    with _repository(address, like=wanted) as repository:
        if not (wanted and repository.fetch(wanted)):
            repository.fetch_tag(tag)
        return repository.fetched(Intake(f"{address}@{tag}"))


def answers(address: str) -> bool:
    """Whether a repository can be read at an address."""
    with suppress(Fault), _repository(address) as repository:
        repository.tags()
        return True
    return False


def newest_tag(address: str) -> str:
    with _repository(address) as repository:
        tags = sorted(repository.tags())
    if (tag := newest(tags)) is None:
        hint = f"Name one of its tags: {listing(tags, 'or')}." if tags else _ASK_FOR_A_TAG
        raise Fault("git", f"{address} has no tag that looks like a version.", hint)
    return tag


_ASK_FOR_A_TAG = "Ask its author to tag a release: `git tag v1.0.0`, then `git push --tags`."


def _no_such_tag(address: str, tag: str, tags: list[str]) -> Fault:
    meant = f"v{tag}" if f"v{tag}" in tags else closest(tag, tags)
    hint = did_you_mean(meant, quote="") or (f"It has {listing(tags)}." if tags else _ASK_FOR_A_TAG)
    return Fault("git", f"{address} has no tag {tag}.", hint)


@contextmanager
def _repository(address: str, like: str | None = None) -> Iterator[_Repository]:
    check_address(address)
    try:
        with tempfile.TemporaryDirectory(prefix="rondel-", ignore_cleanup_errors=True) as folder:
            repository = _Repository(Path(folder), address)
            repository.start(_HASHES[len(like)] if like else "sha1")
            yield repository
    except OSError as error:
        hint = "Check that git is installed, or ask the pack's author for a zip."
        raise Fault("git", f"Git could not be run: {error.strerror}.", hint) from error


class _Repository:
    def __init__(self, folder: Path, address: str) -> None:
        self.folder = folder
        self.address = address

    def start(self, algorithm: str) -> None:
        """Git fetches only into a repository with the same hash, whatever the user's default is."""
        self.algorithm = algorithm
        shutil.rmtree(self.folder / "repository", ignore_errors=True)
        self.ask("init", "--quiet", "--bare", "--template=")

    def fetch_tag(self, tag: str) -> None:
        # Tried before the tags are listed, since each visit may ask for a password.
        if self.fetch(f"refs/tags/{tag}"):
            return
        complaint, tags = self.failure(), self.tags()
        if tag not in tags:
            raise _no_such_tag(self.address, tag, sorted(tags))
        if (algorithm := _HASHES.get(len(tags[tag]), self.algorithm)) == self.algorithm:
            raise complaint
        self.start(algorithm)
        if not self.fetch(f"refs/tags/{tag}"):
            raise self.failure()

    def fetch(self, what: str) -> bool:
        options = ("--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules")
        return self.run("fetch", *options, "--", self.address, what)

    def tags(self) -> dict[str, str]:
        """With the object that each names."""
        listed = self.ask("ls-remote", "--tags", "--refs", "--", self.address).decode(errors="replace")
        return {
            tag: named for named, tag in re.findall(r"(?m)^(\w+)\trefs/tags/(\S+)", listed) if is_tag(tag)
        }

    def fetched(self, intake: Intake) -> Commit:
        commit = self.ask("rev-parse", "--verify", "FETCH_HEAD^{commit}").decode().strip()
        blobs = {}
        submodules: list[str] = []
        for entry in re.finditer(
            rb"(\d+) (\w+) (\w+) +(\S+)\t([^\0]*)\0", self.ask("ls-tree", "-r", "-l", "-z", commit)
        ):
            mode, sort, blob, size, path = entry.groups()
            path = path.decode(errors="replace")
            if sort == b"commit":
                if len(submodules) < limits.PACKS and not any(map(is_hidden, path.split("/"))):
                    submodules.append(_printable(path[:200]))
            elif name := intake.admit(path, int(size), is_link=mode == _LINK_MODE):
                blobs[name] = blob, int(size)
        # Each blob comes back as a line of heading, its bytes, and a newline.
        batch = self.ask("cat-file", "--batch", given=b"".join(blob + b"\n" for blob, _ in blobs.values()))
        files, end = {}, -1
        for name, (_, size) in blobs.items():
            start = batch.index(b"\n", end + 1) + 1
            end = start + size
            files[name] = batch[start:end]
        return Commit(commit, files, submodules)

    def ask(self, *arguments: str, given: bytes = b"") -> bytes:
        if not self.run(*arguments, given=given):
            raise self.failure()
        return (self.folder / "output").read_bytes()

    def failure(self) -> Fault:
        # The reason comes last, after any greeting from the server.
        with (self.folder / "errors").open("rb") as errors:
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - _ERROR_BYTES))
            lines = [_printable(line).strip() for line in errors.read().decode(errors="replace").splitlines()]
        said = "\n  ".join(dict.fromkeys(filter(None, lines))) or "nothing"
        hint = "Check the address, your connection, and that you are allowed to read it."
        return Fault("git", f"{self.address} could not be fetched. Git said: {said}", hint)

    def run(self, *arguments: str, given: bytes = b"") -> bool:
        """Git's output goes to files beside the repository, so that one weighing bounds them all."""
        (self.folder / "input").write_bytes(given)
        command = ["git", f"--git-dir={self.folder / 'repository'}", *_SETTINGS, *arguments]
        # Unlike `--object-format`, this is harmless to a git that knows only one hash.
        environment = _environment() | {"GIT_DEFAULT_HASH": self.algorithm}
        with (
            (self.folder / "input").open("rb") as stdin,
            (self.folder / "output").open("wb") as stdout,
            (self.folder / "errors").open("wb") as stderr,
            subprocess.Popen(
                command, stdin=stdin, stdout=stdout, stderr=stderr, cwd=self.folder, env=environment
            ) as git,
        ):
            try:
                while True:
                    with suppress(subprocess.TimeoutExpired):
                        git.wait(_SECONDS_BETWEEN_WEIGHINGS)
                    if _size_of(self.folder) > limits.DOWNLOAD_BYTES:
                        raise too_much(self.address, "bytes in one download", limits.DOWNLOAD_BYTES)
                    if git.returncode is not None:
                        return git.returncode == 0
            finally:
                git.kill()


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not _REPOSITORY_VARIABLES.fullmatch(name)}
    allowed = kept.get("GIT_ALLOW_PROTOCOL", ":".join(TRANSPORTS)).split(":")
    kept["GIT_ALLOW_PROTOCOL"] = ":".join(each for each in TRANSPORTS if each in allowed)
    if not (sys.stdin and sys.stdin.isatty()):
        kept["GIT_TERMINAL_PROMPT"] = "0"
    return kept


def _size_of(top: Path) -> int:
    size = 0
    for folder, _, names in os.walk(top):
        for name in names:
            # Git renames its files as it goes.
            with suppress(FileNotFoundError):
                size += os.path.getsize(os.path.join(folder, name))
    return size
