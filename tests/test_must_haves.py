import json

import pytest

from surefoot.base.git import Git
from surefoot.base.work import Work
from surefoot.config import settings
from surefoot.evidence import must_haves
from surefoot.evidence.checks import Check, Result
from surefoot.evidence.events import Landed, Receipt
from surefoot.evidence.holding import lost_proofs
from surefoot.evidence.reports import Report
from surefoot.planning.plan import Plan
from tests.support.project import Project

FILES = {
    ".gitignore": "dist/\n",
    "src/app.py": "from src.store import (\n    load,\n)\n\n\ndef main():\n    return load()\n",
    "src/store.py": "def load():\n    return {}\n",
    "src/slow.txt": "a" * 60 + "!",
    "web/[id]/page.tsx": "export default function Page() {}\n",
    "logo.png": b"\x89PNG\0",
}


@pytest.fixture(scope="module")
def git(tmp_path_factory, tools):
    project = Project(tmp_path_factory.mktemp("tree"), tools)
    project.commit({"src/old.py": ""})
    (project.root / "src/old.py").unlink()
    (project.root / "linked").symlink_to("src")
    project.commit(FILES)
    project.write({"src/uncommitted.py": ""})
    return Git(project.root)


def plan(plan_id="01-01", head="", **promised):
    lists = "".join(f"  {kind}:\n    - {json.dumps(item)}\n" for kind, item in promised.items())
    return Plan(f"---\n{head}\nmust_haves:\n{lists}---\n", f"{plan_id}-PLAN.md", plan_id)


@pytest.mark.parametrize(
    "artifact",
    [
        {"path": "src/app.py", "min_lines": 7, "contains": "def main", "exports": ["main"]},
        {"path": "./src/app.py", "contains": "def (main|run)"},
        {"path": "src/app.py", "contains": r"absent\|main"},
        {"path": "src/app.py", "contains": ["def main", "load"]},
        {"path": "src/app.py (the entry point)", "contains": "main"},
        {"path": "store.py", "contains": "def load"},
        {"path": "src/", "contains": "def load"},
        {"path": "src/**/*.py", "exports": ["load", "main"]},
        {"path": "web/[id]/page.tsx", "contains": "Page"},
        {"path": "logo.png", "min_lines": 9},
        {"path": "dist/bundle.js"},
        {"path": "linked/app.py"},
        {"path": "~/.config/tally.json"},
        {"path": "../elsewhere.py"},
        {"path": "src/{app,store}.py"},
        {"path": ".planning/phases/01-core/01-01-SUMMARY.md"},
        "src/gone.py is absent from the tree",
    ],
)
def test_artifact_that_holds_or_cannot_be_checked_is_no_fault(git, artifact):
    assert (promised := plan(artifacts=artifact)).artifacts or isinstance(artifact, str)
    assert must_haves.faults(git, "HEAD", [promised]) == []


@pytest.mark.parametrize(
    ("artifact", "said"),
    [
        ("src/uncommitted.py", "does not exist"),
        ({"path": "tests/*.py"}, "does not exist"),
        ({"path": "web/[slug]/page.tsx"}, "does not exist"),
        ({"path": "src/store.py", "min_lines": 30}, "need 30"),
        ({"path": "src/store.py", "contains": "def save.*"}, "def save"),
        ({"path": "src/store.py", "exports": ["load", "save"]}, "missing export: save"),
    ],
)
def test_artifact_that_falls_short_is_one_sentence_naming_its_plan(git, artifact, said):
    [fault] = must_haves.faults(git, "HEAD", [plan(artifacts=artifact)])
    assert "01-01" in fault and said in fault


@pytest.mark.parametrize(
    ("source", "pattern", "holds"),
    [
        ("src/app.py", r"return load\(\)", True),
        ("src/app.py", r"return load\\(\\)", True),
        ("src/app.py", "import.*load,", True),
        ("src/app.py", "def load", True),
        ("src/app.py", "save(", True),
        ("src/app.py", "", True),
        ("the command line", "save", True),
        ("window.app", "save", True),
        ("src/app.py", r"save\(", False),
        ("src/app.py (main)", "save", False),
        ("app.py:main()", "save", False),
        ("src/cli.py", "load", False),
    ],
)
def test_link_is_a_fault_only_when_it_is_surely_missing(git, source, pattern, holds):
    link = {"from": source, "to": "src/store.py", "via": "a call", "pattern": pattern}
    found = must_haves.faults(git, "HEAD", [plan(key_links=link)])
    assert len(found) == (not holds) and all("01-01" in fault and "src/store.py" in fault for fault in found)


def test_pattern_that_would_take_forever_is_no_fault(git, monkeypatch):
    monkeypatch.setattr(must_haves, "_PATIENCE", 0.2)
    assert must_haves.faults(git, "HEAD", [plan(key_links={"from": "src/slow.txt", "pattern": "^(a+)+b"})]) == []


def test_file_that_a_later_plan_takes_away_is_no_fault(git):
    def faults(path, head, order=1):
        return must_haves.faults(git, "HEAD", [plan(artifacts=path), plan("01-02", head)][::order])

    assert not faults("src/gone.py", "files_deleted: [src/gone.py]")
    assert faults("src/gone.py", "files_deleted: [src/gone.py]", order=-1)
    assert not faults("src/old.py", "files_modified: [src/old.py]")
    assert faults("src/never.py", "files_modified: [src/never.py]")


def test_superseded_plan_promises_nothing(git):
    assert must_haves.faults(git, "HEAD", [plan(head="status: superseded", artifacts="src/gone.py")]) == []


@pytest.mark.parametrize(
    ("reports", "lost"),
    [
        ([Report({"t::a[1]", "t::a[2]"}, ran=2), Report({"t::b"}, ran=1)], []),
        ([Report({"t::a", "t::renamed"}, ran=2)], ["t::b"]),
        ([Report({"t::a[1]", "t::b"}, {"t::a[2]": ""}, ran=3)], ["t::a"]),
        ([Report(skipped=2)], ["t::a", "t::b"]),
        ([Report(failed={"t::b": ""}, ran=1)], ["t::b"]),
        ([Report({"other"}, ran=1), Report(ran=5)], []),
        ([None], []),
    ],
)
def test_proof_is_lost_when_it_is_red_or_missing_from_the_named_passes(reports, lost):
    landed = Landed("01-01", "", Work("", ""), "", "proven", "", True, proof=["t::a", "t::b"])
    receipt = Receipt("", "", "", "", "gate", "passed", "", 0, "", 0)
    assert lost_proofs(landed, [Result(Check("", settings.Check("x")), receipt, each) for each in reports]) == lost
