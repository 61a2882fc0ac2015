"""Projects of earlier releases, and ledgers of later ones. Read README.md before you change a file here."""

import json

import pytest

from surefoot.evidence import ledger
from tests.stored.shelf import RELEASES, SHELF, restore
from tests.support import kit, stagehands
from tests.support.crew import Crew
from tests.support.tally import turn

PROJECTS = sorted(str(path.parent.relative_to(SHELF)) for path in SHELF.glob("*/*/history.txt"))
REFUSE = {
    ".git/surefoot/journal/{uid}.jsonl": [
        "cost",
        "doctor",
        "log",
        "run 2",
        "next",
        "answer approve",
        "phase complete 2",
    ],
    ".planning/ledger/{uid}/later.jsonl": ["verify --all", "run 2", "cancel", "wrap"],
}


def holds(now, then):
    """Whether all that was said then is still said."""
    if isinstance(then, dict):
        return isinstance(now, dict) and all(key in now and holds(now[key], each) for key, each in then.items())
    if isinstance(then, list):
        return isinstance(now, list) and all(any(holds(item, each) for item in now) for each in then)
    return now == then


def contents(project):
    files = (path for folder in (".planning", ".git/surefoot") for path in (project.root / folder).rglob("*"))
    written = {path: path.read_bytes() for path in files if path.is_file() and path.stat().st_size}
    return written, project.git("for-each-ref"), project.git("status", "--porcelain")


@pytest.mark.parametrize("name", PROJECTS)
def test_stored_project_opens_whole(project, name):
    restore(project, SHELF / name)
    for command, then in json.loads((SHELF / name / "answers.json").read_text()).items():
        now = project.surefoot(*command.split(), "--json").json
        assert holds(now, then), f"`{command}` said {then}, and now says {now}"
    events = [
        event for file in project.root.rglob("*/*.jsonl") for event in ledger.decode(file.read_bytes(), file.name)
    ]
    assert events and [event.type for event in events if event.fact is None] == []


@pytest.mark.parametrize("release", RELEASES)
def test_stored_change_is_undone_and_the_waiting_plan_lands_without_being_built_again(project, release):
    crew = Crew(restore(project, SHELF / release / "phases"))
    project.surefoot("undo")
    assert "Charts" not in project.read(".planning/ROADMAP.md")
    project.commit(message="Drop the phase")
    project.surefoot("answer", "approve")
    project.surefoot("run", "2")
    assert [status for status, _ in project.phases().values()] == ["complete", "complete"]
    assert project.has("export.py") and "executor" not in [step["role"] for step in crew.played]


@pytest.mark.parametrize("release", RELEASES)
def test_stored_queue_is_answered_and_closes(project, release):
    crew = Crew(restore(project, SHELF / release / "queue"))
    crew.defaults = stagehands.SCRIPT
    crew.script(two=[turn(code={"two.txt": "blue\n"})])
    project.surefoot("answer", "retry", "Use blue")
    project.surefoot("run", "--yes")
    assert "Use blue" in crew.brief("two") and project.has("one.txt") and project.has("two.txt")
    assert kit.stamps(project)[-1][1] == "close"


@pytest.mark.parametrize("place", REFUSE)
def test_ledger_of_a_later_release_is_refused_and_nothing_changes(project, place):
    crew = Crew(restore(project, SHELF / RELEASES[0] / "phases"))
    uid = project.git("for-each-ref", "refs/surefoot", "--format=%(refname)").split("/")[2]
    file = project.root / place.format(uid=uid)
    with file.open("a") as lines:
        lines.write(json.dumps({"v": ledger.VERSION + 1, "shape": "another"}) + "\n")
    project.commit()
    before = contents(project)
    said = (file.name, f"has format {ledger.VERSION + 1}", "upgrade Surefoot")
    for command in ("status", *REFUSE[place]):
        ran = project.surefoot(*command.split(), expect=None)
        assert all(words in ran.text for words in said), f"`{command}` says: {ran.text}"
        assert ran.code or command == "status"  # It names the problem, and shows what the documents say.
    assert contents(project) == before and not crew.played
