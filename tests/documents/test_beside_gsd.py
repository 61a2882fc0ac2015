"""The adapter's conventions, and GSD Core itself on the same files."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from surefoot.compat.main import verbs
from tests.support import peer
from tests.support.changes import snapshot
from tests.support.garden import CLAIM

ROOT = Path(__file__).parents[2]
PLAN = ".planning/phases/01-beds/01-01-PLAN.md"


@pytest.fixture(scope="session")
def gsd():
    program = peer.gsd_tools()

    def call(project, *words):
        done = subprocess.run([program, *words], cwd=project.root, env=project.env, capture_output=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return call


def test_gsd_reads_a_project_after_a_run_and_surefoot_after_gsd(garden, gsd):
    garden.run()
    garden.surefoot("phase", "add", "Compost")
    analysis = gsd(garden, "roadmap", "analyze")
    assert [(p["disk_status"], p["roadmap_complete"]) for p in analysis["phases"][:2]] == [
        ("complete", True),
        ("no_directory", False),
    ]
    assert (analysis["phase_count"], gsd(garden, "state", "json")["current_phase"]) == (4, "2")
    assert gsd(garden, "validate", "health")["errors"] == []
    gsd(garden, "phase", "insert", "2", "Fence")
    gsd(garden, "state", "add-decision", "--summary", "Mulch")
    assert list(garden.phases()) == ["1", "2", "02.1", "3", "4"] and garden.phases()["1"] == ("complete", "checked")
    assert "Mulch" in garden.surefoot("state").out


SAME = [
    "roadmap analyze",
    "roadmap get-phase 2",
    "progress",
    "find-phase 1",
    "phase-plan-index 1",
    "phase next-decimal 1",
    "phase list-plans 3",
    "phase mvp-mode 1",
    f"phase tdd-applicable {PLAN}",
    "phases list",
    f"frontmatter get {PLAN}",
    f"frontmatter validate {PLAN} --schema plan",
    "resolve-model gsd-planner",
    "resolve-model gsd-doc-writer",
    "check auto-mode",
    "config-get workflow.research",
    "generate-slug 'Two  words!'",
]


def test_answers_are_those_of_gsd(garden, gsd):
    garden.commit(CLAIM | {PLAN: garden.read(PLAN).replace("Build it.", "\nBuild it.\n")})
    garden.commit(
        {
            ".planning/phases/03-harvest/03-01-SUMMARY.md": "x",
            ".planning/ROADMAP.md": garden.read(".planning/ROADMAP.md"),
        }
    )
    for words in map(shlex.split, SAME):
        assert garden.gsd_tools(*words).json == gsd(garden, *words), words


EVERY_OTHER = f"""
roadmap update-plan-progress 1 | stats | phase uat-passed 1 | verification status .planning/phases/01-beds
state load | state json | state get Status | state validate | state-snapshot | state update Status Paused
state patch --Status Paused | state add-decision --summary x | state add-blocker --text x
state resolve-blocker --text x | state add-roadmap-evolution --phase 2 --note x | state prune
state record-metric --phase 1 --plan 01 --duration 1m | state record-session --stopped-at x | state signal-waiting
state signal-resume | state begin-phase --phase 3 | state planned-phase --phase 3 | state advance-plan
state complete-phase 1 | state update-progress | state sync | state rebuild
config-set workflow.require_evidence false | config-set-model-profile budget | agent-skills gsd-planner --json
init phase-op 2 | init plan-phase 1 | init execute-phase 3 | init manager | init new-milestone | init todos
init complete-milestone | frontmatter set {PLAN} --field wave --value 2 | frontmatter merge {PLAN} --data {{}}
loop render-hooks plan:pre | capability list | capability state
verify artifacts {PLAN} | current-timestamp | validate health | validate consistency | audit-open --json
check decision-coverage-plan .planning/phases/01-beds none.md | windows status | requirements mark-complete BED-02
phase add x | phase add-batch a b | phase insert 1 x | phase remove 2 | phase complete 1 | commit x
milestone complete v1.0 --confirm --force | state milestone-switch --milestone v2.0 | workstream create a
workstream list | workstream get | workstream set a | workstream status a | workstream progress | workstream complete a
research-store put {"a" * 64} --content x --source web --provider exa --confidence LOW --kind web
research-store get {"a" * 64} | research-plan --input questions.json | classify-confidence --provider exa
context-predicates --class DB | verify codebase-drift | verify schema-drift 1
package-legitimacy check --ecosystem npm a
"""


def test_every_verb_answers_and_the_manual_lists_it(garden):
    garden.commit(CLAIM | {PLAN: "---\nmust_haves:\n  artifacts:\n    - path: a.py\n---\n"})
    garden.commit({"questions.json": '{"questions": []}'})
    lines = [line.strip() for line in re.split(r"[|\n]", EVERY_OTHER.strip())]
    for line in lines:
        assert "error" not in garden.gsd_tools(*line.split()).json, line
    tried = [*lines, *SAME, "config-path", "git base-branch", "check predicate"]
    assert [verb for verb in verbs() if not any(line.startswith(verb) for line in tried)] == []
    manual = (ROOT / "docs/reference/gsd-tools.md").read_text()
    assert [
        verb for verb in verbs() if not re.search(r"`{}\b.*\b{}\b".format(*f"{verb} ".split(" ")[:2]), manual)
    ] == []


def test_global_flags_and_exit_codes(garden):
    def ask(line, expect=0):
        return garden.surefoot("gsd-tools", "--cwd", "repo", *line.split(), cwd=garden.root.parent, expect=expect)

    before = snapshot(garden.root)
    assert ask("query find-phase 1 --raw").out == ".planning/phases/01-beds"
    assert ask("query roadmap.analyze --pick phases[-1].name").out == "Harvest"
    assert ask("phase-plan-index 3 --pick incomplete").out == "03-01,03-02"
    assert (ask("git base-branch").out, ask("config-path").out) == ("main\n", f"{garden.root}/.planning/config.json")
    assert ask("config-get runtime --default x --raw").out == "x"
    assert ask("config-get runtime", 1).err.startswith("Error: Key not found")
    assert "no field" in ask("state json --pick nothing", 1).err
    assert (
        ask("frontmatter get none.md").json["error"]
        == ask("frontmatter get none.md --exit-contract=v2", 80).json["error"]
    )
    assert "`worktree base-check` is not supported" in ask("worktree base-check", 1).err
    assert json.loads(ask("nothing --json-errors --exit-contract=v2", 64).err)["ok"] is False
    assert snapshot(garden.root) == before


def test_predicate_gets_the_phase_as_text(garden):
    predicate = json.dumps({"kind": "command-exit-zero", "command": 'test -d "${PHASE_DIR}"'})
    for folder, block in ((".planning", False), ('"; touch made; "', True)):
        assert (
            garden.gsd_tools("check", "predicate", "--predicate", predicate, "--phase-dir", folder).json["block"]
            is block
        )
    assert not garden.has("made")


def test_commit_that_a_hook_refuses_leaves_the_index_as_it_was(garden):
    garden.write({".planning/new.md": "x"})
    garden.hook("pre-commit", "echo no thanks; exit 1")
    assert "no thanks" in garden.gsd_tools("commit", "docs: x").json["error"]
    assert garden.git("status", "--porcelain") == "?? .planning/new.md"
    garden.gsd_tools("config-set", "commit_docs", "false")
    assert garden.gsd_tools("commit", "docs: x").json["reason"] == "skipped_commit_docs_false"


def test_register_of_defects_is_counted_and_never_taken_for_empty(garden):
    garden.write({".planning/WINDOWS.md": '````json\n[{"status": "open"}, {"status": "fixed"}]\n````\n'})
    assert garden.gsd_tools("windows", "status", "--pick", "ledger.open_count").out == "1"
    garden.write({".planning/WINDOWS.md": "```json\n{}\n```\n"})
    assert "WINDOWS.md" in garden.gsd_tools("windows", "status", expect=1).err
