"""The local server answers only its own page; and the command's refusals."""

import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from rondel.cli.main import invoke
from rondel.workbench import home


def status(address, path, **headers):
    connection = HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


def test_a_request_needs_the_secret_and_the_right_host_and_origin(local):
    _, host, secret, *_ = urlsplit(local)
    assert host.startswith("127.0.0.1:")
    assert status(local, secret) == status(local, f"{secret}page.js", Origin=f"http://{host}") == 200
    for path in "/", "/page.js", "/start.bin", f"{secret[:-2]}/":
        assert status(local, path) == 403
    assert status(local, secret, Host=host.replace("127.0.0.1", "rondel.invalid")) == 403
    assert status(local, secret, Origin="http://rondel.invalid") == 403
    assert status(local, f"{secret}../../etc/passwd") == status(local, f"{secret}index.html") == 404


@pytest.mark.parametrize("sort", ["worker", "disk"])
def test_a_socket_is_only_for_the_page(local, sort):
    host = urlsplit(local).netloc
    address, own = local.replace("http", "ws") + sort, f"http://{host}"
    for where, origin in (
        (address, None),
        (address, "null"),
        (address, f"{own}0"),
        (f"ws://{host}/x/{sort}", own),
    ):
        with pytest.raises(InvalidStatus, match="403"):
            connect(where, origin=origin, proxy=None)
    with connect(address, origin=own, proxy=None) as accepted:
        accepted.send('{"id": 7, "op": "disk.read"}')
        assert '"id": 7' in accepted.recv()


def refusal(capsys, *arguments):
    assert invoke(["workbench", "--no-browser", *map(str, arguments)]) in (1, 2)
    return " ".join(capsys.readouterr().err.split())


def test_a_page_that_was_not_built_is_explained(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(home, "PAGE", tmp_path)
    assert "install Rondel again" in refusal(capsys)
    assert "install Rondel again" in refusal(capsys, "--export", tmp_path / "site")


def test_what_cannot_be_served_or_exported_is_explained(tmp_path, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Name another with --port" in refusal(capsys, "--port", taken.getsockname()[1])
    assert "There is no file or folder" in refusal(capsys, tmp_path / "missing")
    (tmp_path / "index.html").write_text("My own page")
    assert "is not a file of rules" in refusal(capsys, tmp_path / "index.html")
    assert "Nothing was written" in refusal(capsys, "--export", tmp_path)
    assert "Nothing was written" in refusal(capsys, "--export-file", tmp_path / "index.html")
    assert "does not end in .html" in refusal(capsys, "--export-file", tmp_path / "main.rules")
    assert "holds no rules" in refusal(capsys, tmp_path)
    assert "holds no rules" in refusal(capsys, tmp_path, "--export", tmp_path / "site")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["My own page"]
