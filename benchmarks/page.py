"""How quickly `surefoot ui` and `surefoot report` show a project.

usage: .venv/bin/python benchmarks/page.py FOLDER...

Each FOLDER is a project's planning folder, which is copied to a scratch repository; or a number of phases, for a
made-up project. "Changed" is the first request after a document has changed, and "unchanged" the page's poll.
"""

import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

import psutil
import sample_project
from playwright.sync_api import Page

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.web import browser

SUREFOOT, ROUNDS, QUIET = [sys.executable, "-m", "surefoot"], 9, subprocess.DEVNULL
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def median_ms(work: Callable[[], object], rounds: int = ROUNDS) -> str:
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - started))
    return f"{statistics.median(times):,.0f}"


def get(url: str) -> str:
    with OPENER.open(url) as response:
        return response.read().decode()


def of_view(project: Path, url: str, page: Page) -> list[str]:
    def changed(work: Callable[[str], object]) -> Callable[[], object]:
        return lambda: ((project / ".planning/touched").touch(), work(url))

    html = get(url)
    version = re.findall('data-version="(.*?)"', html)[0]
    times = lambda: get(f"{url}?shown={version}"), changed(get), changed(page.goto)
    return [f"{len(html.encode()) / 1000:,.0f}", *map(median_ms, times)]


def measure(project: Path, page: Page) -> None:
    started = time.perf_counter()
    with subprocess.Popen([*SUREFOOT, "ui", "--json"], cwd=project, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = json.loads("".join(server.stdout.readline() for _ in range(3)))["url"]
            get(url)
            print(f"\n{project.name}: the first page {time.perf_counter() - started:.2f} s after the command\n")
            phases = re.findall(r'href="\./(phase-.*?)"', get(f"{url}roadmap"))
            plans = {phase: re.findall(r'href="\./(plan-.*?)"', get(url + phase)) for phase in phases[:40]}
            fullest = max(plans, key=lambda phase: len(plans[phase]))
            print("| View | kB | Unchanged, ms | Changed, ms | The same in Chromium, ms |\n|---|---|---|---|---|")
            for view in ("now", "roadmap", fullest, *plans[fullest][:1], "requirements", "facts", "cost"):
                print(f"| {' | '.join([view, *of_view(project, url + view, page)])} |", flush=True)
            print(f"\nThe server holds {psutil.Process(server.pid).memory_info().rss >> 20} MB.")
        finally:
            server.terminate()
    file = project / "report.html"
    written = median_ms(lambda: subprocess.run([*SUREFOOT, "report", file], cwd=project, check=True, stdout=QUIET), 3)
    opened = median_ms(lambda: page.goto(file.as_uri()), 3)
    print(f"The report has {file.stat().st_size / 1000:,.0f} kB, is written in {written} ms and opens in {opened} ms.")


def main(sources: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch, browser.launched() as chromium:
        for source in sources:
            project = Path(scratch, source if source.isdecimal() else Path(source).resolve().parent.name)
            if source.isdecimal():
                sample_project.main(str(project), source)
            else:
                shutil.copytree(source, project / ".planning")
                subprocess.run(["git", "init", "-q", project], check=True)
            measure(project, chromium.new_page())


if __name__ == "__main__":
    main(sys.argv[1:] or ["80"])
