"""Makes docs/dashboard.png: the page during a real run, with scripted agents, on a made-up project.

usage: .venv/bin/python scripts/picture.py
"""

import os
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.support import tally  # noqa: E402
from tests.support.project import Project  # noqa: E402
from tests.web import browser, larder  # noqa: E402


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), os.defpath)
        crew = larder.set_up(project)
        project.configure(checks={"test": tally.UNITTEST}, agents={"command": crew.command})
        project.agent_flags = []
        (project.side / "pantry").touch()
        with browser.started(project, "run", "2"), browser.served(project) as url, browser.launched() as chromium:
            larder.wait_for_the_question(crew)
            page = chromium.new_page(viewport={"width": 1040, "height": 700})
            page.goto(url)
            page.locator("[data-key='02-04'] .running").first.wait_for()
            page.screenshot(path=ROOT / "docs/dashboard.png", animations="disabled")


if __name__ == "__main__":
    main()
