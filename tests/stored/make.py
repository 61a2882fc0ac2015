"""Stores this release's projects, once: `pytest tests/stored/make.py`. It is no part of the suite."""

import json
from importlib.metadata import version

import pytest

from tests.debug import test_hunts as hunts
from tests.review.test_audit import audited, finding
from tests.ship.conftest import gh, hub  # noqa: F401
from tests.stored import shelf
from tests.support import kit, stagehands, tally
from tests.support.crew import Crew
from tests.support.tally import built, plan, turn
from tests.tickets.conftest import project  # noqa: F401

CHECKPOINT = '<task type="checkpoint:human-verify"><what-built>The export</what-built></task>\n</tasks>'
USAGE = {"input_tokens": 900, "output_tokens": 100, "cost_usd": 0.25}
FACTS = {
    *("id", "name", "slug", "status", "state", "stage", "evidence", "phase", "plan", "step", "role", "recommended"),
    *("tokens", "cost_usd", "calls", "pull_url", "ok"),
}
"""The values that are recorded. Advice and wording are free to change."""


def facts(value):
    if isinstance(value, list):
        return [each for each in map(facts, value) if isinstance(each, dict) and each]
    if not isinstance(value, dict):
        return value
    inner = {key: facts(each) for key, each in value.items() if key in FACTS or isinstance(each, dict | list)}
    return {key: each for key, each in inner.items() if each not in (None, [], {})}


@pytest.fixture
def keep(request, project):  # noqa: F811
    folder = shelf.SHELF / version("surefoot") / request.node.name.removeprefix("test_")
    assert not folder.exists(), f"{folder} is never made again: users have projects like it"

    def keep(*commands, steps=()):
        answers = {
            each: facts(project.surefoot(*each.split(), "--json", expect=None).json)
            for each in ("status", "cost", *commands)
        }
        shelf.store(project, folder, steps)
        (folder / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")

    return keep


def test_phases(project, keep):  # noqa: F811
    """Phase 1 is reviewed and complete. Of phase 2, one plan has landed and one waits for a person's look."""
    crew = Crew(project)
    project.write(tally.DOCUMENTS | {"stats.py": hunts.BUGGY, "notes.md": "TODO\n", ".gitignore": "__pycache__/\n"})
    project.configure(checks={"test": "python -B -c 'import stats'"}, workflow={"research": False, "plan_check": False})
    count = plan(
        "01-01", "add", requirements=["COUNT-01", "COUNT-02"], action="From zero (D-01).", head="risk: elevated\n"
    )
    export = plan("02-02", "export", needs=["02-01"], requirements=["DATA-01"])
    export = {name: text.replace("</tasks>", CHECKPOINT) for name, text in export.items()}
    paid = built("add")
    paid["result"]["usage"] = USAGE
    crew.script(
        {"plan: Phase 2: Export\n**Goal": [turn(plan("02-01", "show") | export)], "plan": [turn(count)]},
        **{"01-01": [paid], "02-01": [built("show")], "02-02": [built("export")]},
    )
    project.surefoot("run", "1", "--yes")
    crew.script(task=[turn(code={"README.md": "It counts.\n"})])
    project.surefoot("do", "Write a README")
    crew.script(task=[turn(code={"notes.md": "Nothing is left.\n"})])
    limits = "--max-iterations", "2", "--max-minutes", "30"
    project.surefoot("goal", "no TODO is left", "--check", "! grep -q TODO notes.md", *limits)
    crew.script(debugger=[hunts.FOUND], task=[hunts.executor(stats=hunts.MENDED)])
    project.surefoot("debug", "the mean of 2 and 4 is 2")
    crew.script({"security-auditor": [audited(finding("A name is unclear.", "minor", "stats.py", 1))]})
    project.surefoot("audit", "security")
    crew.script({"plan": [turn(plan("02-01", "show") | export)], "02-01": [built("show")], "02-02": [built("export")]})
    project.surefoot("run", "2", "--yes", expect=3)
    project.surefoot("phase", "add", "Charts")
    project.commit(message="Add a phase")
    step = project.surefoot("log", "02-02", "--json").json
    keep("doctor", "debug --list", "log 02-02", steps=[step["step"]])


def test_queue(project, keep):  # noqa: F811
    """One entry has landed, and the other's agent has a question."""
    crew = Crew(project)
    project.configure(checks={"test": "true"})
    kit.begin(project, deferred="### one\n\nMake one.\n\n### two\n\n[blocked-by: one]\n\nMake two.\n")
    crew.defaults = stagehands.SCRIPT
    asks = turn(status="needs_context", summary="Which colour?")
    crew.script(scope=[stagehands.scope("spring", "one", "two")], one=[turn(code={"one.txt": "made\n"})], two=[asks])
    project.surefoot("run", "--open", "--yes", expect=3)
    keep()


def test_ticket(project, hub, keep):  # noqa: F811
    """Its pull request is open."""
    hub.issues.add("Paint the shed")
    project.ticket(1)
    keep()
