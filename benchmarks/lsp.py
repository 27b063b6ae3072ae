"""How soon the language server answers, against a cold `rondel check`. Run: python benchmarks/lsp.py [PACK]

Each file of the pack is given a mistake and mended several times. The clock runs from sending an edit until
that file's new diagnostics arrive. Every figure is the best wall time of its tries. The cold check is
a new process, with the grammar's table cached but none of the pack's files.
"""

import asyncio
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from rondel.base.resources import data_folder
from rondel.packs.cache import cache_folder

RONDEL = [sys.executable, "-m", "rondel"]
TRIES = 3


def cold_check(pack):
    with tempfile.TemporaryDirectory() as cache:
        for table in cache_folder().glob("grammar-*"):
            shutil.copy(table, cache)
        environment = {**os.environ, "RONDEL_CACHE": cache}
        start = time.perf_counter()
        subprocess.run([*RONDEL, "check", pack], stdout=subprocess.DEVNULL, check=True, env=environment)
        return time.perf_counter() - start


async def measure(pack):
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.put_nowait(params))
    await client.start_io(*RONDEL, "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities(), root_uri=pack.as_uri()))
    client.initialized(types.InitializedParams())

    async def until(uri, version):
        while (found := await asyncio.wait_for(published.get(), 60)).uri != uri or found.version != version:
            pass
        return found.diagnostics

    def edit(uri, version, text):
        change = types.TextDocumentContentChangeWholeDocument(text)
        document = types.VersionedTextDocumentIdentifier(version, uri)
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    colds, times = [], defaultdict(lambda: defaultdict(list))
    for number, file in enumerate(sorted(pack.rglob("*.rules"))):
        uri, text = file.as_uri(), file.read_text(encoding="utf-8")
        document = types.TextDocumentIdentifier(uri)
        client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "rondel", 0, text))
        )
        await until(uri, 0)
        if number % 3 == 0:
            colds.append(cold_check(pack))
        for version in range(1, 2 * TRIES + 2):
            name, value = ("new mistake", f"mistake_{version}") if version % 2 else ("mended", version)
            start = time.perf_counter()
            edit(uri, version, f"{text}\nsetting added = {value}")
            found = await until(uri, version)
            times[name][file].append(time.perf_counter() - start)
            assert [f"mistake_{version}" in each.message for each in found] == [True] * (version % 2)
        at = types.Position(text.count("\n") + 1, len("setting added = mis"))
        for _ in range(TRIES):
            start = time.perf_counter()
            assert await client.text_document_completion_async(types.CompletionParams(document, at))
            times["completion"][file].append(time.perf_counter() - start)
        client.text_document_did_close(types.DidCloseTextDocumentParams(document))
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return min(colds), times


def main():
    pack = Path(sys.argv[1] if sys.argv[1:] else data_folder("stdlib_rules") / "xorveil").resolve()
    cold, measured = asyncio.run(measure(pack))
    print(f"{pack.name}: a cold check takes {cold * 1000:.0f} ms; target for an edit 0.25x")
    for name, times in measured.items():
        best = [min(tries) for tries in times.values()]
        for which, seconds in (("median", statistics.median(best)), ("slowest", max(best))):
            print(f"  {f'{name}, {which} file':28}{seconds * 1000:5.0f} ms  {seconds / cold:.2f}x")


if __name__ == "__main__":
    main()
