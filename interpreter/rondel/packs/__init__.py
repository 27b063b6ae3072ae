"""Finds, reads and shares packs.

Loading is exported here, and never touches the network. `rondel.packs.sharing` writes archives and
`rondel.packs.editing` adds, updates, removes and fetches dependencies; only their users import them.
"""

from rondel.packs.folders import bundled_names
from rondel.packs.loader import Loaded, load_files, load_packs, load_text

__all__ = ["Loaded", "bundled_names", "load_files", "load_packs", "load_text"]
