"""Finds the pack that one dependency means, and holds it to the lock file."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from rondel.base import limits
from rondel.base.diagnostics import Fault, RondelError
from rondel.base.suggest import closest, did_you_mean, listing
from rondel.packs import store
from rondel.packs.addresses import check_address, check_tag, is_remote
from rondel.packs.files import MANIFEST, VENDOR, Files, is_zip, link_refused
from rondel.packs.folders import Folder, Sealed, Tree, bundled_folder, bundled_names
from rondel.packs.lock import Pin
from rondel.packs.manifest import NAME, Dependency, name_from
from rondel.packs.reader import Contents, Reader

if TYPE_CHECKING:
    from rondel.packs.git import Commit

Download = Callable[[str, str, str | None], "Commit"]
"""From an address, a tag and perhaps the commit wanted, to the commit found."""

SUBMODULE_HINT = (
    "To have them, ask for a zip made with `rondel pack`, "
    "or run `git clone --recurse-submodules` and add that folder."
)


class Found(NamedTuple):
    contents: Contents
    pin: Pin | None = None
    """What a lock file should say of it. Bundled packs and neighbours on disk are not locked."""


class Finder:
    """Each method's `chain` runs from the pack being loaded to the one that has the dependency."""

    def __init__(
        self,
        reader: Reader,
        named: Sequence[Contents] = (),
        download: Download | None = None,
        renewed: Collection[str] = (),
    ) -> None:
        """Without `download` nothing is fetched. The first pack's lock is waived for `renewed` packs."""
        self.reader = reader
        self.named = named
        self.download = download
        self.renewed = renewed
        # By commit and by content hash: what goes in the store if the whole command succeeds.
        self.downloaded: dict[str, dict[str, bytes]] = {}
        self.zips: dict[str, dict[str, bytes]] = {}
        self._commits: dict[tuple[str, str, str | None], tuple[str, Sealed]] = {}
        self._submodules: dict[Files, list[Sealed]] = {}
        self._zip_files: dict[Files, Folder] = {}
        self._under_old_names: dict[Folder, Tree] = {}

    def find(self, need: Dependency, chain: Sequence[Contents]) -> Found:
        if not NAME.fullmatch(need.name):
            raise self._missing(need.name, chain[-1])
        # Whoever says where a pack comes from says so for the packs that they depend on too.
        for length in range(len(chain), 0, -1):
            stated = (each for each in chain[length - 1].manifest.dependencies if each.name == need.name)
            if located := next((each for each in stated if each.path or each.git), None):
                return self._carried(need.name, chain) or self._located(located, chain[:length])
        if carried := self._carried(need.name, chain):
            return carried
        contents, user = self._by_name(need.name, chain[-1]), chain[-1].place
        if (
            isinstance(contents.place, Sealed)
            and isinstance(user, Sealed)
            and contents.place.files is user.files
        ):
            pin = Pin(contents.hash, contents.manifest.version)
            return self._verified(contents, pin, self._pinned(need.name, chain))
        return Found(contents)

    def _carried(self, name: str, chain: Sequence[Contents]) -> Found | None:
        for holder in reversed(chain):
            copy = holder.place.at(f"{VENDOR}/{name}") if holder.place and not holder.is_lone else None
            if copy is None or not copy.is_pack():
                continue
            contents = self._pick(name, copy)
            pinned = self._pinned(name, chain)
            pin = pinned[0] if pinned else Pin(contents.hash, contents.manifest.version)
            return self._verified(contents, pin, pinned)
        return None

    def _located(self, need: Dependency, chain: Sequence[Contents]) -> Found:
        holder = chain[-1].place
        assert holder is not None, "only a manifest locates a dependency, and it has a place"
        if need.git and need.tag:
            return self._from_git(need.name, need.git, need.tag, holder, chain)
        pinned = self._pinned(need.name, chain)
        place = holder.at(need.path or "")
        from_zip = is_zip(need.path or "") and not place.is_pack()
        if place.is_pack():
            top = place
        elif from_zip and place.exists():
            top = self.reader.archive(place)
            self._zip_files[top.files] = place
        elif (
            from_zip and pinned and not isinstance(place, Sealed) and (files := store.recall(pinned[0].hash))
        ):
            top = Sealed(Tree(str(place), files))
        else:
            self.blame_submodule(place, need.name)
            hint = f"Correct its `path`, or run `rondel remove {need.name}`."
            raise Fault("missing-pack", f"`{need.name}` should be at {place}, but no pack is there.", hint)
        contents = self._pick(need.name, top)
        found = self._verified(contents, Pin(contents.hash, contents.manifest.version), pinned)
        if isinstance(found.contents.place, Sealed) and not isinstance(place, Sealed):
            self.zips[found.contents.hash] = found.contents.place.files.contents
        return found

    def _from_git(self, name: str, git: str, tag: str, holder: Folder, chain: Sequence[Contents]) -> Found:
        check_address(git)
        check_tag(tag)
        address = git
        if not is_remote(git):
            is_absolute = git.startswith("file://") or os.path.isabs(git)
            if isinstance(holder, Sealed) and not (holder.files.local_repository and is_absolute):
                message = f"{holder} asks for `{git}`, a repository on this computer and outside it."
                raise Fault("unsafe-pack", message, "Ask its author for a zip made with `rondel pack`.")
            if holder.files is self.reader.disk and not is_absolute:
                address = str(holder.at(git).path)
        pinned = self._pinned(name, chain, (git, tag))
        commit, top = self.commit(name, address, tag, pinned[0] if pinned else None)
        contents = self._pick(name, top)
        return self._verified(
            contents, Pin(contents.hash, contents.manifest.version, git, tag, commit), pinned
        )

    def commit(self, name: str, address: str, tag: str, pin: Pin | None) -> tuple[str, Sealed]:
        """A commit's files, from the store if they are there, and else downloaded if that is allowed."""
        wanted = pin.commit if pin else None
        if (address, tag, wanted) in self._commits:
            return self._commits[address, tag, wanted]

        def sealed(files: dict[str, bytes]) -> Sealed:
            return Sealed(Tree(f"{address}@{tag}", files, local_repository=not is_remote(address)))

        if (
            pin
            and wanted
            and (files := store.recall(wanted))
            and self._holds(top := sealed(files), name, pin)
        ):
            commit = wanted
        elif self.download is None:
            message = f"`{name}` ({tag} of {address}) has not been fetched, or not as it is locked."
            raise Fault("not-fetched", message, "Run `rondel fetch` in the folder of the pack that needs it.")
        else:
            commit, files, submodules = self.download(address, tag, wanted)
            if wanted not in (None, commit):
                message = f"`{name}` has changed: the tag {tag} of {address} is now another commit."
                raise Fault("pack-changed", message, f"If you trust the change, run `rondel update {name}`.")
            self.downloaded[commit] = files
            top = sealed(files)
            self._submodules[top.files] = [Sealed(top.files, path) for path in submodules]
        self._commits[address, tag, wanted] = commit, top
        return commit, top

    def submodules_in(self, pack: Contents) -> list[str]:
        """Those in a pack that has just been downloaded, by their paths from it."""
        if (place := pack.place) is None:
            return []
        paths = (each.path for each in self._submodules.get(place.files, ()))
        return [path.relative_to(place.path).as_posix() for path in paths if path.is_relative_to(place.path)]

    def blame_submodule(self, place: Folder, name: str | None) -> None:
        """For a pack that was not found at or below a place, if a submodule may be why."""
        suspects = [
            str(each)
            for each in self._submodules.get(place.files, ())
            if each.path.is_relative_to(place.path) or place.path.is_relative_to(each.path)
        ]
        if suspects:
            message = (
                f"{f'`{name}`' if name else 'The pack'} was not found. Its rules may be in the git submodule "
                f"{listing(suspects, 'or')}, and Rondel fetches no submodules."
            )
            raise Fault("missing-pack", message, SUBMODULE_HINT)

    def _holds(self, stored: Sealed, name: str, pin: Pin) -> bool:
        try:
            return self._pick(name, stored).hash == pin.hash
        except (Fault, RondelError):
            return False

    def _pinned(
        self, name: str, chain: Sequence[Contents], origin: tuple[str, str] | None = None
    ) -> tuple[Pin, Contents] | None:
        """The outermost lock file's entry for a pack, and whose lock that is."""
        waived = name in self.renewed or any(holder.name in self.renewed for holder in chain[1:])
        for holder in chain[1:] if waived else chain:
            pin = holder.pins.get(name)
            if pin and origin in (None, (pin.git, pin.tag)):
                return pin, holder
        return None

    def _verified(self, contents: Contents, pin: Pin, pinned: tuple[Pin, Contents] | None) -> Found:
        if pinned and pinned[0].hash != contents.hash:
            if (old := self._as_first_read(contents, pinned[0].hash)) is not None:
                return Found(old, pin._replace(hash=old.hash))
            name, holder = contents.name, pinned[1]
            message = f"`{name}` has changed: {contents.place} is not what `{holder.name}` locked."
            if not isinstance(holder.place, Sealed):
                hint = (
                    f"If you trust the change, run `rondel update {name}` in the folder of `{holder.name}`."
                )
            else:
                hint = f"Ask the author of `{holder.name}` for a new copy."
            raise Fault("pack-changed", message, hint)
        return Found(contents, pin)

    def _as_first_read(self, contents: Contents, locked: str) -> Contents | None:
        """A zipped pack under the garbled file names that Rondel 1.0 locked on Python 3.11, if it did."""
        from rondel.packs.archive import unzip

        if contents.place is None or (file := self._zip_files.get(contents.place.files)) is None:
            return None
        with suppress(Fault, RondelError):
            if file not in self._under_old_names:
                data = file.files.read(file.path, limits.DOWNLOAD_BYTES)
                files = unzip(data if isinstance(data, bytes) else b"", str(file), unicode_paths=False)
                self._under_old_names[file] = Tree(str(file), files)
            tree = self._under_old_names[file]
            packs = (self.reader.pack(Sealed(tree, str(each))) for each in sorted(tree.pack_folders))
            return next((each for each in packs if each.hash == locked), None)
        return None

    def _pick(self, name: str, place: Folder) -> Contents:
        packs = self.reader.packs_in(place)
        matching = [contents for contents in packs if contents.name == name]
        if len(matching) > 1:
            raise Fault("pack-conflict", f"{place} holds more than one pack called `{name}`.")
        if not matching:
            self.blame_submodule(place, name)
            held = listing(f"`{contents.name}`" for contents in packs) or f"no {MANIFEST}"
            hint = "A dependency goes by the name in its own manifest."
            raise Fault("missing-pack", f"{place} should hold the pack `{name}`, but holds {held}.", hint)
        return matching[0]

    def _by_name(self, name: str, user: Contents) -> Contents:
        named = [contents for contents in self.named if contents.name == name and contents is not user]
        if packs := [contents for contents in named if not contents.is_lone]:
            return self._only(packs)
        if bundled := bundled_folder(name, self.reader.disk):
            return self._pick(name, bundled)
        if beside := self._beside(user):
            if beside.at(name).is_pack():
                return self._pick(name, beside.at(name))
            file = f"{name}.rules"
            if user.is_lone and file not in user.files and beside.at(file).exists():
                if beside.files.kind(beside.path / file) == "link":
                    raise link_refused(beside.show(file))
                return self.reader.lone(beside, file)
        if named:
            return self._only(named)
        if user.place and not user.is_lone:
            self.blame_submodule(user.place.at(f"{VENDOR}/{name}"), name)
        if beside:
            self.blame_submodule(beside.at(name), name)
        raise self._missing(name, user)

    @staticmethod
    def _beside(user: Contents) -> Folder | None:
        """The folder that holds a pack or lone file, unless that is outside a stranger's archive."""
        if user.place is None or user.is_lone:
            return user.place
        is_top = isinstance(user.place, Sealed) and user.place.path == user.place.files.top
        return None if is_top else user.place.at("..")

    @staticmethod
    def _only(packs: Sequence[Contents]) -> Contents:
        if len(packs) > 1:
            places = listing(contents.where for contents in packs)
            message = f"More than one pack is called `{packs[0].name}`: {places}."
            raise Fault("pack-conflict", message, "Rename one, or name only one of them.")
        return packs[0]

    def _missing(self, name: str, user: Contents) -> Fault:
        bundled = bundled_names()
        known = (
            bundled + [each.name for each in self.named] + [need.name for need in user.manifest.dependencies]
        )
        if (beside := self._beside(user)) and not isinstance(beside, Sealed):
            known += [each for each in beside.files.entries(beside.path) if beside.at(each).is_pack()]
        if meant := closest(name, (each for each in known if each != user.name and each == name_from(each))):
            hint = did_you_mean(meant)
        else:
            hint = "Put its folder beside this file." if user.is_lone else "Get it with `rondel add`."
            hint += f" Rondel comes with {listing(bundled)}." if bundled else ""
        return Fault("missing-pack", f"There is no pack called `{name}`.", hint)
