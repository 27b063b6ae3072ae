"""Where the package's own data is."""

from pathlib import Path


def data_folder(name: str) -> Path:
    """Such as `grammar` or `stdlib_rules`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / name if (package / name).is_dir() else package.parent.parent / name
