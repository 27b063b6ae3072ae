import pytest


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    """Where lines wrap, and whether they are coloured, must not depend on who runs the tests."""
    for name in ("COLUMNS", "FORCE_COLOR", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def own_saves(monkeypatch, tmp_path_factory):
    """No test leaves a fight among those of whoever runs it."""
    monkeypatch.setenv("RONDEL_SAVES", str(tmp_path_factory.getbasetemp() / "saves"))
