"""What changes the user's own pack: its dependencies, and the archive that shares it."""

from rondel.packs.editing import Change, add, fetch, remove
from rondel.packs.project import own_pack
from rondel.packs.sharing import write_archive

__all__ = ["Change", "add", "fetch", "own_pack", "remove", "write_archive"]
