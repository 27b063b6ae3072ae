"""Where Rondel's own data and its cache live."""

import os
from pathlib import Path


def data_folder(name: str) -> Path:
    """`grammar` or `stdlib_rules`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / name if (package / name).is_dir() else package.parent.parent / name


def cache_folder() -> Path:
    """The user's own cache, never the shared temporary folder. It may not exist yet."""
    if chosen := os.environ.get("RONDEL_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("rondel", appauthor=False)
