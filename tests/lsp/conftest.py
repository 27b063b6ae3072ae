"""A small editor that drives the real `rondel lsp` over standard input and output."""

import json
import os
import queue
import re
import subprocess
import sys
import threading
from functools import partial

import pytest

PATIENCE = 60
CURSOR = "‸"
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}

GAME = """\
enum location: legs, body, head

setting threshold = 4 "Damage borne before an injury."

kind weapon:
    damage: number = 0 "Added to the dice."

kind shield is weapon

kind fighter:
    active hands: list of weapon
    armor: number per location
    wounds: number per location

function reach(weapon) = weapon.damage + 1

action strike(attacker: fighter with weapon, target: fighter):
    step locate gives spot: location:
        attacker chooses spot from every location
    step throw gives dice = roll 2d6
    value damage = sum(dice) + weapon.damage
    value soak = target.armor[spot] "What the armour stops."
    step wound:
        target.wounds[spot] += max(0, damage - soak)

tag Rend on weapon:
    "+3 damage against heavy armour."
    strike.damage += 3 when target.armor[body] >= threshold

tag Sharp X on weapon:
    "A die showing {X} may be rolled again."
    after strike.throw:
        attacker may reroll dice showing X

tag Wall on shield:
    strike.soak += 1 as target

tag Quick Feet on fighter:
    strike.soak += 1 as target

tactic Headhunter:
    prefer strike.spot when option == head

weapon Sword of Dawn:
    damage = 1
    tags Rend

fighter Raider:
    hands = [Sword of Dawn]
"""


class Refused(Exception):
    pass


class Editor:
    game = GAME

    def __init__(self, cache, root, encoding="utf-16"):
        self.root = root
        self.codec, self.unit = CODECS[encoding]
        self.texts, self.versions, self.shown = {}, {}, {}
        self.count = 0
        self.process = subprocess.Popen(
            [sys.executable, "-c", "from rondel.cli import main; main()", "lsp", "--stdio"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=root,
            env={**os.environ, "RONDEL_CACHE": str(cache)},
        )
        self.inbox = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()
        general = {} if encoding == "utf-16" else {"general": {"positionEncodings": [encoding]}}
        self.ask("initialize", processId=None, rootUri=root.as_uri(), capabilities=general)
        self.tell("initialized")

    def _read(self):
        with self.process.stdout as stream:
            while header := b"".join(iter(lambda: stream.readline().strip(), b"")):
                self.inbox.put(json.loads(stream.read(int(re.search(rb"Length: (\d+)", header)[1]))))

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def _receive(self):
        message = self.inbox.get(timeout=PATIENCE)
        assert message.get("method") != "window/showMessage", message
        if message.get("method") == "textDocument/publishDiagnostics":
            self.shown[message["params"]["uri"]] = message["params"]
        return message

    def tell(self, method, **params):
        self._send(method=method, params=params)

    def answer(self, method, **params):
        self.count += 1
        self._send(id=self.count, method=method, **({"params": params} if params else {}))
        while (message := self._receive()).get("id") != self.count:
            pass
        return message

    def ask(self, method, **params):
        message = self.answer(method, **params)
        if "error" in message:
            assert message["error"]["code"] == -32803, message
            raise Refused(message["error"]["message"])
        return message["result"]

    def stop(self):
        self.ask("shutdown")
        return self.leave()

    def leave(self):
        self._send(method="exit")
        self.process.stdin.close()
        return self.process.wait(PATIENCE)

    def uri(self, file):
        return file if isinstance(file, str) else file.as_uri()

    def type(self, file, marked):
        """Open or change a file without saving. Gives the parameters of a request at its cursor mark."""
        uri, text = self.uri(file), marked.replace(CURSOR, "")
        self.versions[uri] = version = self.versions.get(uri, 0) + 1
        document = {"uri": uri, "version": version}
        if uri in self.texts:
            self.tell("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        else:
            self.tell("textDocument/didOpen", textDocument={**document, "languageId": "rondel", "text": text})
        self.texts[uri] = text
        lines = re.split(r"\r\n|\n", marked.partition(CURSOR)[0])
        character = len(lines[-1].encode(self.codec)) // self.unit
        return {"textDocument": {"uri": uri}, "position": {"line": len(lines) - 1, "character": character}}

    def close(self, file):
        del self.texts[self.uri(file)]
        self.tell("textDocument/didClose", textDocument={"uri": self.uri(file)})

    def problems(self, file, until=lambda found: True):
        """A file's diagnostics, once they are for its latest text and satisfy `until`."""
        uri = self.uri(file)
        version = self.versions[uri] if uri in self.texts else None
        while True:
            shown = self.shown.get(uri)
            if shown and shown.get("version") == version and until(shown["diagnostics"]):
                return shown["diagnostics"]
            self._receive()

    def _index(self, text, position):
        lines = [*re.findall(r"[^\n]*\n", text), text.rpartition("\n")[2]]
        before = lines[position["line"]].encode(self.codec)[: position["character"] * self.unit]
        return len("".join(lines[: position["line"]]) + before.decode(self.codec))

    def covered(self, text, span):
        return text[self._index(text, span["start"]) : self._index(text, span["end"])]

    def edited(self, text, edits):
        places = [(*(self._index(text, e["range"][end]) for end in ("start", "end")), e) for e in edits]
        for start, end, edit in sorted(places, key=lambda place: -place[0]):
            text = text[:start] + edit["newText"] + text[end:]
        return text


@pytest.fixture(scope="session")
def running(start_editor, tmp_path_factory):
    editor = start_editor(tmp_path_factory.mktemp("dés et épées"))
    yield editor
    assert editor.stop() == 0


@pytest.fixture
def editor(running, folder):
    yield running
    for uri in list(running.texts):
        running.close(uri)


@pytest.fixture(scope="session")
def start_editor(tmp_path_factory):
    return partial(Editor, tmp_path_factory.mktemp("cache"))


@pytest.fixture
def refused():
    return Refused


@pytest.fixture
def folder(running):
    """A new pack in the workspace. `game.rules` is saved in it."""
    folder = running.root / f"game{len(os.listdir(running.root))}"
    folder.mkdir()
    (folder / "pack.toml").write_text(f'name = "{folder.name}"\nversion = "1.0.0"\n')
    (folder / "game.rules").write_text(GAME)
    return folder
