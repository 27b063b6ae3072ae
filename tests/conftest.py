import pytest


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    """Where lines wrap, and whether they are coloured, must not depend on who runs the tests."""
    for name in ("COLUMNS", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
