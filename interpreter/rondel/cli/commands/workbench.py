"""`rondel workbench`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from rondel.cli.documents import print_json
from rondel.cli.options import ending_in, json_option
from rondel.cli.terminal import echo


@click.command(short_help="Write rules and see their odds in a browser.")
@click.argument("path", required=False, type=click.Path(readable=False), metavar="[PATH]")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="By default, 7663 or any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option(
    "--export",
    "folder",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    help="Write a site that needs no Python, for any static host.",
)
@click.option(
    "--export-file",
    "file",
    type=click.Path(path_type=Path, readable=False),
    callback=ending_in(".html", ".htm"),
    metavar="FILE.html",
    help="Write that site as one file, to send to a friend.",
)
@json_option
def command(
    path: str | None,
    port: int | None,
    no_browser: bool,
    folder: Path | None,
    file: Path | None,
    as_json: bool,
) -> None:
    """Open the workbench: an editor with live odds, a tag builder, and a table to play at.

    PATH is a pack, a folder or a file of rules, and is edited in place; by default, this folder if it is a
    pack. A zip or a bundled pack opens as a copy. An export has PATH built in.
    """
    if folder and file:
        raise click.UsageError("Give `--export` or `--export-file`, not both.")
    if place := folder or file:
        if port is not None:
            raise click.UsageError("An export is not served, so it takes no `--port`.")
        _export(path, place, bool(file), as_json)
    else:
        _serve(path or ("." if os.path.isfile("pack.toml") else None), port, no_browser, as_json)


def _export(path: str | None, place: Path, as_one_file: bool, as_json: bool) -> None:
    from rondel.cli.progress import progress
    from rondel.workbench.export import export

    with progress("Preparing Python for the browser"):
        files = export(path, place, as_one_file=as_one_file)
    if as_json:
        print_json({"files": list(map(str, files))})
        return
    size = sum(file.stat().st_size for file in files) / 1e6
    use = "Open it in a browser." if as_one_file else "Put it on any static host."
    echo(f"Wrote {place} ({size:.1f} MB). {use}")


def _serve(path: str | None, port: int | None, no_browser: bool, as_json: bool) -> None:
    import sys
    import threading
    import webbrowser
    from contextlib import suppress

    from rondel.workbench.server import Server

    server = Server(path, port)

    def announce() -> None:
        if as_json:
            print_json({"address": server.address})
        else:
            echo(server.address)
        sys.stdout.flush()
        echo("The workbench is open at that address, on this computer only. Ctrl-C closes it.", err=True)
        if not no_browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()

    with suppress(KeyboardInterrupt):
        server.run(announce)
