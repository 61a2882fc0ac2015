"""A whole run that is killed at any boundary, and run again, ends as the undisturbed run does.

One run leaves a copy of the project, its worktrees and its temporary files at every boundary. Each copy is put back at
the same path and resumed. Real kills show that such a copy is what a kill leaves.
"""

import json
import os
import pickle
import re
import shutil
import signal
import stat
from collections import Counter
from pathlib import Path

import pytest

from tests.support.project import SUREFOOT, Project, task
from tests.trust import boundaries

STRIDE, _, FIRST = os.environ.get("SUREFOOT_KILL_STRIDE", "29").partition(":")
"""1 takes every state; 4:0 to 4:3 share them out."""
COMMAND = "run", "1", "--jobs", "1", "--json"
CALLS = ["01-01.1", "01-01.2", "01-02.1", "01-02.skeptic.1", "verifier.1"]

PLAN = "---\nphase: 01-core\n{head}\n---\n\n<objective>\nBuild {id}.\n</objective>\n\n<tasks>\n{task}\n</tasks>\n"
DOCUMENTS = {
    ".planning/ROADMAP.md": """\
# Roadmap

- [ ] **Phase 1: Core** - it

### Phase 1: Core
**Goal**: Both files are there
**Requirements**: CORE-01
**Success Criteria** (what must be TRUE):
  1. The second file builds on the first

Plans:
- [ ] 01-01-PLAN.md
- [ ] 01-02-PLAN.md
""",
    ".planning/REQUIREMENTS.md": "# Requirements\n\n- [ ] **CORE-01**: Both files are there\n",
    ".planning/STATE.md": "# Project State\n\n## Current Position\n\nPhase: 1 of 1 (Core)\nStatus: Ready to execute\n",
    **{
        f".planning/phases/01-core/{plan}-PLAN.md": PLAN.format(id=plan, head=head, task=task(f"test -f {plan}.txt"))
        for plan, head in {
            "01-01": "depends_on: []",
            "01-02": "depends_on: [01-01]\nrequirements: [CORE-01]\nrisk: elevated",
        }.items()
    },
}
AGENT = """\
step=$(sed -E 's/^[{]"id": "([^"]*)".*/\\1/' "$SUREFOOT_STEP")
echo $step >> "$TMPDIR/calls"
case $step:$(grep -o '"attempt": [0-9]*' "$SUREFOOT_STEP") in
    *skeptic* | verifier*) ;;
    01-01*1) echo first > 01-01.txt; touch broken ;;
    01-01*) rm -f broken ;;
    01-02*) cat 01-01.txt > 01-02.txt; git add -A; git commit -qm "feat: build on the first" ;;
esac > /dev/null
echo '{"status": "done", "findings": [], "criteria": [{"id": "C1", "verdict": "met", "evidence": "I saw it"}]}'
"""
CHANCE = re.compile(r"\d{4}-\d\d-\d\d[T\d:.Z]*|\b[0-9a-f]{7,40}\b|(?<=duration: ).*")
"""Times, and the ids of commits and iterations."""


@pytest.fixture
def phase(tmp_path, tools):
    (folder := tmp_path / "world").mkdir()
    project = Project(folder, tools)
    shutil.rmtree(project.root / ".git/hooks", ignore_errors=True)
    project.write(DOCUMENTS)
    project.configure(checks={"test": "test ! -e broken"})
    (project.side / "agent.sh").write_text(AGENT)
    project.agent_flags = ["--agent-command", f"bash {project.side}/agent.sh"]
    return project


def watched(project, expect, **orders):
    """The number of boundaries in a run, and a copy from each at which something had changed."""
    folder = project.root.parent
    project.program = boundaries.program(copy=str(folder), into=str(saved := folder.with_name("copies")), **orders)
    project.surefoot(*COMMAND, expect=expect)
    project.program = SUREFOOT
    return pickle.loads(saved.read_bytes())


def put_back(folder, state):
    shutil.rmtree(folder)
    folder.mkdir()
    for name, (mode, data) in state.items():
        path = Path(name)
        if stat.S_ISLNK(mode):
            path.symlink_to(data)
            continue
        path.mkdir() if data is None else path.write_bytes(data)
        path.chmod(mode)


def ending(project):
    """All that a person could tell the outcome by."""
    lines = (line for path in project.root.glob(".planning/ledger/*/*.jsonl") for line in path.read_text().splitlines())
    events = [event for event in map(json.loads, lines) if not event["data"].get("stopped")]
    may_repeat = ("agent.started", "check.ran", "baseline.measured")
    once = (event for event in events if event["type"] not in may_repeat)
    receipts = (event["data"] for event in events if event["type"] == "check.ran")
    files = project.git("ls-files", "--", ":!.planning/ledger").split()
    return {
        "files": {name: CHANCE.sub("*", project.read(name)) for name in files},
        "commits": project.git("log", "--format=%s").splitlines(),
        "uncommitted": project.git("status", "--porcelain", "--ignored"),
        "refs": project.git("for-each-ref", "--format=%(refname)"),
        "iterations": len(list(project.root.glob(".planning/ledger/*"))),
        "facts": Counter((e["type"], *map(e["data"].get, ("plan", "stage", "grade"))) for e in once),
        "receipts": {(each["tree"], each["command"], each["outcome"]) for each in receipts},
    }


def is_unanswered(project):
    """Whether an agent was called whose whole answer is not on disk, so that it has to be called again."""
    outputs = project.root.glob(".git/surefoot/steps/*/*/agent.out")
    return len(project.noted("calls")) > sum(path.read_text().endswith("}\n") for path in outputs)


def faults_on_resuming(project, undisturbed):
    paid = len(CALLS) + is_unanswered(project)
    ran = project.surefoot(*COMMAND, expect=None)
    if ran.code or ran.json["phases"][0]["status"] != "complete":
        return [ran.text]
    now = ending(project)
    faults = [f"{key}: {differing(now[key], was)}" for key, was in undisturbed.items() if now[key] != was]
    return faults + [f"calls: {calls}" for calls in [project.noted("calls")] if len(calls) != paid]


def differing(now, was):
    if isinstance(now, dict):
        return {key: (now.get(key), was.get(key)) for key in now.keys() | was.keys() if now.get(key) != was.get(key)}
    return now ^ was if isinstance(now, set) else now


def test_run_that_is_killed_at_any_boundary_ends_as_an_undisturbed_run_does(phase):
    passed, copies = watched(phase, expect=0)
    undisturbed = ending(phase)
    assert phase.noted("calls") == CALLS
    assert "[ ]" not in phase.read(".planning/ROADMAP.md") + phase.read(".planning/REQUIREMENTS.md")
    kinds = {name.split()[0] for name, _ in copies}
    assert kinds >= {"open", "write", "finish", "rename", "remove", "mkdir", "start"}

    chosen, faults = list(enumerate(copies))[int(FIRST or 0) :: int(STRIDE)], []
    for number, (name, state) in chosen:
        put_back(phase.root.parent, state)
        found = faults_on_resuming(phase, undisturbed)
        faults += [f"state {number}, about to {name}: {fault}" for fault in found]
        print(f"state {number}, about to {name[:160]!r}:", found or "as undisturbed")
    print(f"{passed} boundaries, {len(copies)} states, {len(chosen)} resumed")
    assert not faults


def test_copy_is_what_a_real_kill_leaves(phase):
    folder = phase.root.parent
    start = boundaries.contents(folder)
    phase.surefoot(*COMMAND)
    undisturbed = ending(phase)
    for at, nth in [
        (r"^finish writing .*/journal/", 9),
        (r"^write .*/agent\.out", 2),
        (r"^start git .* --ff-only", 1),
        (r"^remove .*/landing\.json", 2),
    ]:
        put_back(folder, start)
        _, [(name, state)] = watched(phase, expect=-signal.SIGKILL, at=at, nth=nth, signal=signal.SIGKILL)
        assert boundaries.contents(folder) == state, name
        assert faults_on_resuming(phase, undisturbed) == [], name
