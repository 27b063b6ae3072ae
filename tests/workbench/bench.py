"""Drives the page as a person would, and asks the command line for the same answers."""

import base64
import json
import subprocess
import sys
import zlib
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/xorveil/first_tag.rules"
RONDEL = [sys.executable, "-m", "rondel"]
PATIENCE_MS = 90_000


def rondel(*arguments, **options):
    done = subprocess.run([*RONDEL, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def served(*arguments, command=RONDEL, **options):
    """Gives the address of a local workbench."""
    started = [*command, "workbench", "--no-browser", "--port=0", *map(str, arguments)]
    with subprocess.Popen(started, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def fragment(files, **changes):
    """A link as the manual describes it."""
    shared = {"title": "Shared", "files": files, "open": "", "scenario": None, "values": {}, "seed": 1}
    packed = zlib.compress(json.dumps(shared | changes).encode())
    return "#1." + base64.urlsafe_b64encode(packed).decode().rstrip("=")


class Bench:
    def __init__(self, context, address):
        self.page, self.address = context.new_page(), address.partition("#")[0]
        self.page.goto(address)
        self.editor = self.page.locator(".cm-content")
        self.summary = self.page.locator(".summary.series-0").first
        self.warnings = self.page.locator(".warnings")

    def another_tab(self, fragment=""):
        return Bench(self.page.context, self.address + fragment)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def show(self, panel):
        self.page.get_by_role("navigation", name="Panels").get_by_role("button", name=panel).click()

    def open(self, text, **changes):
        """Rules, by way of a link."""
        files = text if isinstance(text, dict) else {"main.rules": text}
        self.page.goto(self.address + fragment(files, **changes))
        expect(self.page.get_by_role("heading", level=1)).to_have_text(changes.get("title", "Shared"))

    def retype(self, old_line, new_line):
        self.page.locator(".cm-line", has_text=old_line).first.click(position={"x": 5, "y": 5})
        for key in "Escape", "End", "Shift+Home":
            self.page.keyboard.press(key)
        self.page.keyboard.insert_text(new_line)

    def settle(self):
        expect(self.page.locator(".panel > :not(.opening)").first).to_be_visible()
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)

    def downloaded(self, name, folder):
        with self.page.expect_download() as coming:
            self.button(name).click()
        coming.value.save_as(path := folder / coming.value.suggested_filename)
        return path

    def pick_files(self, *paths):
        self.button("Open").click()
        self.field("Open files or a zip").set_input_files(paths)

    def link(self):
        self.button("Share").click()
        expect(self.button("Copy")).to_be_enabled()
        link = self.field("Link").input_value()
        self.button("Close").click()
        return link
