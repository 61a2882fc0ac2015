"""Projects that people made with GSD. Nothing in them is run."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from surefoot.base.text import decode
from tests.support.changes import changed_lines, snapshot

CORPUS, ANSWERS = os.environ.get("SUREFOOT_CORPUS"), os.environ.get("SUREFOOT_PEER_ANSWERS")
NAMES = sorted(path.parent.name for path in Path(CORPUS).glob("*/planning")) if CORPUS else []

MISREAD_BY_GSD = {
    ("DVNghiem__KafPy", "11"): "it does not pair SUMMARY.md with 11-PLAN.md",
    ("shynlee04__hivemind-plugin", "16"): "of two folders with the number, it takes the one without plans",
}


@pytest.fixture(params=NAMES)
def real(request, project):
    shutil.copytree(Path(CORPUS, request.param, "planning"), project.root / ".planning", copy_function=shutil.copyfile)
    for folder in (project.root / ".planning", *(project.root / ".planning").rglob("*/")):
        folder.chmod(0o755)
    project.name = request.param
    return project


def test_reading_changes_nothing_and_every_file_renders_back(real):
    before = snapshot(real.root)
    real.surefoot("status")
    assert all(each["path"] for each in real.surefoot("doctor", "--json", expect=None).json["problems"])
    assert snapshot(real.root) == before
    assert all(decode(data, name).edited([]) == data for name, data in before.items() if name.endswith(".md"))


def test_edits_touch_only_their_own_lines_and_undo_restores_every_byte(real):
    streams = sorted(path.parent.name for path in real.root.glob(".planning/workstreams/*/ROADMAP.md"))
    flags = () if real.has(".planning/ROADMAP.md") else ("--ws", streams[0])
    before, phases = snapshot(real.root), real.phases(*flags)
    real.surefoot("state", "decision", "Keep $1", *flags)
    added = real.surefoot("phase", "add", "Something new", "--json", *flags).json["id"]
    assert real.phases(*flags) == phases | {added: ("unplanned", None)} and added not in phases
    for name, data in snapshot(real.root).items():
        if before.get(name) and data != before[name]:
            removed = b"".join(changed_lines(before[name], data)[0]).decode()
            allowed = r"(?im)\A(?:^(?:.*(?:none|percent|total.p|completed_|%|\d of \d).*|\s*)\n)*\Z"
            assert re.match(allowed, removed) if name.endswith("STATE.md") else not removed, name
    real.surefoot("undo")
    real.surefoot("undo")
    assert snapshot(real.root) == before


def test_phases_and_plans_agree_with_gsd(real):
    if not ANSWERS:
        pytest.skip("SUREFOOT_PEER_ANSWERS does not name a folder of GSD's answers")
    answers = json.loads(Path(ANSWERS, f"{real.name}.json").read_text())
    ours = {row["number"]: row for row in real.gsd_tools("roadmap", "analyze").json["phases"]}
    for theirs in answers["roadmap analyze"]["output"]["phases"]:
        if (real.name, theirs["number"]) not in MISREAD_BY_GSD:
            keys = theirs.keys() & {"name", "plan_count", "summary_count", "disk_status"}
            assert {key: ours[theirs["number"]][key] for key in keys} == {key: theirs[key] for key in keys}
    for verb in (verb for verb in answers if verb.startswith("phase-plan-index")):
        theirs = [(plan["id"], plan["has_summary"]) for plan in answers[verb]["output"]["plans"] if plan.get("id")]
        assert set(theirs) <= {
            (plan["id"], plan["has_summary"]) for plan in real.gsd_tools(*verb.split()).json["plans"]
        }
