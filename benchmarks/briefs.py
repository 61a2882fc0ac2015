"""The bytes of Surefoot's own words in the briefs of one three-plan phase, from discuss to verify.

usage: python -m benchmarks.briefs
"""

import os
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.support import tally
from tests.support.crew import Crew
from tests.support.project import Project

MODULES = {"01-01": "add", "01-02": "show", "01-03": "cli"}
TARGET = 57_000
QUOTED = re.compile(r"(?ms)^(`{3,})text\n(.*?)\n\1$")
"""The project's documents, plans and output. Every other byte counts as Surefoot's."""


def measure(folder: Path, *, in_host: bool) -> dict[str, list[int]]:
    """For each role: its briefs, their own bytes, and all of their bytes. Every plan is reviewed, and goes to QA."""
    project = Project(folder, os.defpath)
    crew = Crew(project)
    project.write({path: text for path, text in tally.DOCUMENTS.items() if "CONTEXT" not in path})
    project.configure(checks={"test": "true"}, qa={"server": "python -m http.server --bind 127.0.0.1 $PORT"})
    discussion = tally.turn(questions=[tally.question("Where?", "At zero")], interface=True)
    grown = {
        name: [tally.turn(code=tally.built(module)["code"] | {f"{module}_data.py": "A = 1\n" * 50})]
        for name, module in MODULES.items()
    }
    visit = tally.CONTENT | {
        "shell": f"{sys.executable} -c 'import sys, urllib.request as r; r.urlopen(sys.argv[1])' $URL"
    }
    crew.script(grown, discuss=[discussion], ui=[tally.turn({"UI-SPEC.md": "# One screen\n"})], qa=[visit])
    crew.in_host("run", "1") if in_host else crew.surefoot("run", "1", "--yes")
    assert project.phases()["1"][0] == "complete"
    found: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for step in crew.played:
        whole = len(step["brief"].encode())
        own = whole - sum(len(quoted[2].encode()) for quoted in QUOTED.finditer(step["brief"]))
        found[step["role"]] = [sum(pair) for pair in zip(found[step["role"]], (1, own, whole), strict=True)]
    return found


def main() -> int:
    totals = {}
    for driver in ("headless", "in a host"):
        with tempfile.TemporaryDirectory() as folder:
            found = measure(Path(folder), in_host=driver != "headless")
        print(f"\n| Role, {driver} | Briefs | Own bytes | With the project's text |\n|---|---|---|---|")
        found["all"] = [sum(column) for column in zip(*found.values(), strict=True)]
        for role, (briefs, own, whole) in found.items():
            print(f"| {role} | {briefs} | {own:,} | {whole:,} |")
        totals[driver] = found["all"][1]
    print(f"\nThe target is at most {TARGET:,} own bytes.")
    return int(max(totals.values()) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
