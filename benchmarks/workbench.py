"""The static workbench against native Python. Run: python benchmarks/workbench.py [EXPORTED_SITE]

It needs Linux, for the CPU time of one thread, and `chromium` on the PATH. Edits and Stop are medians, and
the rest the best of their tries.

- Size: every file of the site, gzipped where that makes it smaller.
- First odds: in a new browser, the CPU time of the worker's thread until the first example's odds are on
  show, against that of a `rondel odds` process on the same file, whose caches are warm.
- An edit: by the clock, from a keystroke until the editor marks its mistake, or the new odds are on show.
  Native is the same page under `rondel workbench`. Both include the page's pause of 60 ms before the odds.
- Fights: by the clock, the Lab's simulation of each game's duel, against `Scenario.sim` in a new process.
- Stop: from the click until the frame that says so.
"""

import gzip
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

RONDEL = [sys.executable, "-m", "rondel"]
EXAMPLES = Path(__file__).parent.parent / "examples"
DUELS = {"beyond_the_veil": 3_000, "incunabuli": 10_000, "xorveil": 6_000}
TRIES = 3

NATIVE_SIM = """
import gc, sys, time, rondel
gc.set_threshold(100_000)
scenario = rondel.load(sys.argv[1]).scenario()
start = time.perf_counter()
scenario.sim(int(sys.argv[2]), seed=1)
print(time.perf_counter() - start)
"""
# Resolves with the seconds from the next event of a sort until a test of the page first holds.
TIMER = """([sort, test]) => void (window.timed = new Promise((resolve) => addEventListener(sort, () => {
    const start = performance.now();
    const look = () => holds() ? resolve((performance.now() - start) / 1000) : requestAnimationFrame(look);
    const holds = () => [...document.querySelectorAll(test[0])].some((e) => e.textContent.includes(test[1]));
    requestAnimationFrame(look);
}, {once: true, capture: true})))"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def opened(address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1360, "height": 820})
        page.goto(address)
        page.locator(".summary").wait_for()
        yield page


def timed(page, event, selector, text, action):
    page.evaluate(TIMER, [event, [selector, text]])
    action()
    return page.evaluate("window.timed")


def first_worker_seconds(page):
    processes = page.context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")[
        "processInfo"
    ]
    threads = (thread for each in processes for thread in Path(f"/proc/{each['id']}/task").iterdir())
    workers = [each for each in threads if (each / "comm").read_text().startswith("DedicatedWorker")]
    return int((min(workers, key=lambda each: int(each.name)) / "schedstat").read_text().split()[0]) / 1e9


def native_odds_seconds():
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [*RONDEL, "odds", EXAMPLES / "xorveil/first_tag.rules"], stdout=subprocess.DEVNULL, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def edits(address):
    errors, odds = [], []
    with opened(address) as page:
        page.locator(".token-keyword").first.wait_for()
        for bonus in [*range(3, 10), *range(3, 10)]:
            for typed, times, selector, text in (
                ("q", errors, ".cm-lintRange-error", ""),
                (str(bonus), odds, ".summary.series-0", f"to {12 + bonus - 2}"),
            ):
                page.locator(".cm-line", has_text="hit.damage").click()
                for key in ["Escape", "End", *["ArrowLeft"] * len(" when 6 in dice"), "Shift+ArrowLeft"]:
                    page.keyboard.press(key)
                page.wait_for_timeout(900)
                times.append(timed(page, "input", selector, text, partial(page.keyboard.insert_text, typed)))
    return statistics.median(errors), statistics.median(odds)


def fights(address, game):
    with opened(address) as page:
        page.get_by_role("navigation", name="Panels").get_by_role("button", name="Lab").click()
        page.get_by_role("button", name="Open", exact=True).click()
        page.get_by_label("Open files or a zip").set_input_files(EXAMPLES / game / "duel.rules")
        expect(page.get_by_label("scenario")).to_have_value("Duel")
        start = page.get_by_role("button", name="Start")
        page.get_by_label("runs").fill("1")
        timed(page, "submit", ".found", "Finished", start.click)  # The worker starts.
        page.get_by_label("runs").fill(str(DUELS[game]))
        seconds = timed(page, "submit", ".found", "Finished", start.click)
        stops = []
        for _ in range(TRIES):
            start.click()
            page.locator(".found .summary").first.wait_for()
            stop = page.get_by_role("button", name="Stop")
            stops.append(timed(page, "click", ".found", "Stopped early", stop.click))
    return seconds, statistics.median(stops)


def report(case, browser, native):
    print(f"{case:32} {browser:7.3f} s {native:7.3f} s {browser / native:6.2f}x", flush=True)


def main(site):
    size = sum(min(len(data), len(gzip.compress(data))) for data in map(Path.read_bytes, site.iterdir()))
    print(f"The site is {size / 1e6:.1f} MB compressed.")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}/"

    cold, native = [], []
    for _ in range(TRIES + 2):
        native.append(native_odds_seconds())
        with opened(address) as page:
            cold.append(first_worker_seconds(page))
    report("First odds", min(cold), min(native))

    command = [*RONDEL, "workbench", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as local:
        try:
            in_native = edits(local.stdout.readline().strip())
        finally:
            local.terminate()
    for case, *times in zip(
        ("An edit, to its error", "An edit, to its odds"), edits(address), in_native, strict=True
    ):
        report(case, *times)

    for game, runs in DUELS.items():
        command = [sys.executable, "-c", NATIVE_SIM, EXAMPLES / game / "duel.rules", str(runs)]
        tries = [(*fights(address, game), float(subprocess.check_output(command))) for _ in range(2)]
        seconds, stop, native_seconds = map(min, zip(*tries, strict=True))
        report(f"{runs:,} duels of {game}", seconds, native_seconds)
        print(f"  Stop shows in {1000 * stop:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        # Native Python must have its modules compiled, as it has for users, or the browser is flattered.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = f"{folder}/compiled"
        if not sys.argv[1:]:
            subprocess.run([*RONDEL, "workbench", "--export", f"{folder}/site"], check=True)
        main(Path([*sys.argv[1:], f"{folder}/site"][0]))
