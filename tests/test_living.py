import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support import tally
from tests.support.crew import Crew
from tests.support.project import PYTEST, Project

FOLDER, REQUIREMENTS = tally.FOLDER, ".planning/REQUIREMENTS.md"
ADD = tally.plan("01-01", "add", requirements=["COUNT-01"])
SWITCHES = dict.fromkeys(("research", "plan_check", "verifier", "code_review", "qa", "uat"), False)
HOLDING = {"COUNT-01": "holds", "COUNT-02": "holds", "DATA-01": "not-built"}


def in_phase(plans):
    return {f"{FOLDER}/{name}": text for name, text in plans.items()}


def build(project, plans, **config):
    Crew(project)
    project.write(tally.DOCUMENTS | in_phase(plans) | tally.built("base")["code"])
    project.configure(workflow=SWITCHES, **config)
    project.run()
    return project


@pytest.fixture(scope="module")
def original(tmp_path_factory, tools):
    """Phase 1, proven by unittest, which does not name its passes."""
    return build(Project(tmp_path_factory.mktemp("built"), tools), ADD | tally.SHOW, checks={"test": tally.UNITTEST})


@pytest.fixture
def built(project, original):
    """A fresh clone, which has only the published ledger."""
    shutil.rmtree(project.root / ".git")
    project.git("clone", "-q", "--no-local", str(original.root), ".")
    return project


@pytest.fixture
def claimed(project):
    """As GSD leaves a phase: summaries and ticks, with no ledger and no config."""
    plans = tally.plan("01-01", "add", requirements=["COUNT-01"], verify="test -f add.txt")
    plans |= tally.plan("01-02", "show", requirements=["COUNT-02"], verify="test -f show.txt")
    plans |= {"01-01-SUMMARY.md": "# Added\n", "01-02-SUMMARY.md": "# Shown\n"}
    project.write(tally.DOCUMENTS | in_phase(plans) | {"add.txt": "", "show.txt": ""})
    edit(project, REQUIREMENTS, r"\[ \] \*\*COUNT", "[x] **COUNT")
    return project


def edit(project, path, old, new):
    text, changes = re.subn(old, new, project.read(path))
    assert changes
    project.commit({path: text})


def skip_the_proof(project):
    skipped = "    def test_other(self):\n        pass\n\n    @unittest.skip('')\n    def test_add"
    edit(project, "test_add.py", "    def test_add", skipped)


def verify(project, expect=0):
    return project.surefoot("verify", "--all", "--json", expect=expect).json


def rows(project, expect=0):
    return {row["id"]: row for row in verify(project, expect)["requirements"]}


def states(project, expect=0):
    return {name: row["state"] for name, row in rows(project, expect).items()}


def test_proofs_hold_in_a_detached_clone_with_no_identity_and_nothing_changes(built, original):
    built.git("switch", "-q", "--detach")
    (built.home / ".gitconfig").unlink()
    report = verify(built)
    first = report["requirements"][0]
    assert {row["id"]: row["state"] for row in report["requirements"]} == HOLDING
    [plan], [landed] = first["plans"], [each for each in original.events("plan.landed") if each["plan"] == "01-01"]
    assert (first["grade"], plan["commit"], plan["proof"]) == ("proven", landed["work"]["commit"], landed["proof"])
    assert len(report["checks"]) == 3 and Path(report["log"]).read_text().count(f"$ {tally.UNITTEST}\n") == 1
    assert built.git("status", "--porcelain", "--ignored") == "" and not built.events("check.ran")


def test_regression_breaks_only_the_requirement_whose_proof_fails(built):
    edit(built, "add.py", '"add"', '"sum"')
    ran = built.surefoot("verify", "--all", expect=1)
    assert re.search(r"broken +COUNT-01 .*\n +01-01  proven  \w{10}  `python.*\n +broken: .*test_add", ran.out)
    assert re.search(r"holds +COUNT-02", ran.out) and "the project's check" in ran.err


def test_proof_that_is_renamed_away_breaks_though_the_command_is_green(built):
    edit(built, "test_add.py", r"(?s)def test_add.*", "def test_nothing(self):\n        pass\n")
    report = verify(built, 1)
    assert {check["outcome"] for check in report["checks"]} == {"passed"}
    assert [row["state"] for row in report["requirements"]] == ["broken", "holds", "not-built"]


def test_skipped_proof_breaks_where_the_runner_names_its_passes(project):
    plans = tally.plan("01-01", "add", requirements=["COUNT-01", "COUNT-02"], verify="test -f add.py")
    build(project, plans, checks={"test": PYTEST})
    skip_the_proof(project)
    row = rows(project, 1)["COUNT-01"]
    assert row["state"] == "broken" and "no longer runs" in row["reason"]


def test_new_skip_is_unknown_where_the_runner_names_no_passes(built):
    skip_the_proof(built)
    assert states(built, 1) == HOLDING | {"COUNT-01": "unknown"}


def test_shallow_clone_gives_the_recorded_commit(project, original):
    shutil.rmtree(project.root / ".git")
    project.git("clone", "-q", "--depth=1", original.root.as_uri(), ".")
    commits = {plan["commit"] for row in rows(project).values() for plan in row["plans"]}
    assert commits == {each["work"]["commit"] for each in original.events("plan.landed")}


def test_squashed_history_needs_none_of_the_original_commits(built):
    squashed = built.git("commit-tree", "HEAD^{tree}", "-m", "All of it")
    built.git("reset", "-q", "--hard", squashed)
    built.git("remote", "remove", "origin")
    built.git("reflog", "expire", "--expire=now", "--all")
    built.git("gc", "-q", "--prune=now")
    built.commit({"later.txt": ""})
    row = rows(built)["COUNT-01"]
    assert (row["state"], row["grade"], row["plans"][0]["commit"]) == ("holds", "proven", squashed)


def test_shipped_requirement_is_kept_apart_from_a_new_one_with_its_id(built):
    built.surefoot("milestone", "complete", "v1.0", "--force", "--verify")
    built.commit({REQUIREMENTS: built.read(REQUIREMENTS) + "\n## Next\n\n- [x] **COUNT-01**: Counts have colours\n"})
    found = [(r["id"], r["milestone"], r["state"], r["grade"]) for r in verify(built, 1)["requirements"]]
    assert found == [
        ("COUNT-01", "v1.0", "holds", "proven"),
        ("COUNT-02", "v1.0", "holds", "proven"),
        ("DATA-01", None, "not-built", None),
        ("COUNT-01", None, "unknown", "claimed"),
    ]


def test_renumbered_phase_keeps_its_proofs(project):
    Crew(project)
    plans = tally.plan("02-01", "export", requirements=["DATA-01"])
    project.write(tally.DOCUMENTS | {f".planning/phases/02-export/{name}": text for name, text in plans.items()})
    project.configure(checks={}, workflow=SWITCHES)
    project.surefoot("run", "2")
    project.surefoot("phase", "remove", "1", "--force")
    row = rows(project)["DATA-01"]
    assert (row["state"], row["grade"], row["plans"][0]["id"]) == ("holds", "proven", "01-01")


def test_reverted_plan_is_not_built_and_broken_if_still_ticked(built):
    built.surefoot("undo", "--plan", "01-01")
    row = rows(built)["COUNT-01"]
    assert row["state"] == "not-built" and "reverted" in row["reason"]
    edit(built, REQUIREMENTS, r"\[ \] \*\*COUNT", "[x] **COUNT")
    assert states(built, 1) == HOLDING | {"COUNT-01": "broken"}


def test_superseded_plan_gives_way_to_its_successor(built):
    edit(built, f"{FOLDER}/01-01-PLAN.md", "depends_on", "status: superseded\ndepends_on")
    assert "superseded" in rows(built, 1)["COUNT-01"]["reason"]
    edit(built, f"{FOLDER}/01-02-PLAN.md", r"\[COUNT-02", "[COUNT-01, COUNT-02")
    assert [plan["id"] for plan in rows(built)["COUNT-01"]["plans"]] == ["01-02"]


def test_older_ledger_falls_back_on_the_plans_commands(built):
    for path in built.root.glob(".planning/ledger/*/*.jsonl"):
        events = list(map(json.loads, path.read_text().splitlines()))
        for event in (event for event in events if event["type"] == "plan.landed"):
            del event["data"]["checks"], event["data"]["proof"]
        path.write_text("".join(json.dumps(event) + "\n" for event in events))
    [plan] = rows(built)["COUNT-01"]["plans"]
    assert (plan["state"], plan["grade"], plan["checks"]) == ("holds", "proven", [f"{tally.UNITTEST} test_add"])


def test_commands_that_a_person_has_changed_replace_the_recorded_ones(built):
    edit(built, f"{FOLDER}/01-01-PLAN.md", "-q test_add", "-v test_add")
    built.configure(checks={"test": "python -m unittest -b"})
    commands = built.surefoot("verify", "--all", "--dry-run", "--json").json["commands"]
    assert sorted(command.removeprefix("python -m unittest ") for command in commands) == [
        "-b",
        "-q test_show",
        "-v test_add",
    ]


def test_attested_work_is_unknown(project):
    Crew(project)
    plans = tally.plan("01-01", "add", requirements=["COUNT-01", "COUNT-02"], verify="It reads well.")
    project.write(tally.DOCUMENTS | in_phase(plans))
    project.configure(checks={}, workflow=SWITCHES)
    project.run(expect=3)
    project.surefoot("answer", project.status()["questions"][0]["id"], "approve")
    project.run()
    row = rows(project, 1)["COUNT-01"]
    assert (row["state"], row["grade"]) == ("unknown", "attested") and "accepted by" in row["reason"]


def test_claimed_plans_run_their_commands_at_head_and_no_config_is_written(claimed):
    landed = claimed.head
    claimed.git("rm", "-q", "show.txt")
    report = verify(claimed)
    assert [problem["code"] for problem in report["problems"]] == ["uncommitted"]
    assert (report["requirements"][1]["grade"], report["requirements"][1]["plans"][0]["commit"]) == ("claimed", landed)
    claimed.commit()
    assert states(claimed, 1) == HOLDING | {"COUNT-02": "broken"} and not claimed.has(".planning/config.json")


def test_milestone_whose_phases_were_left_in_place_is_covered(claimed):
    archive = {
        f".planning/milestones/v1-{name}": claimed.read(f".planning/{name}")
        for name in ("ROADMAP.md", "REQUIREMENTS.md")
    }
    (claimed.root / REQUIREMENTS).unlink()
    claimed.commit(archive | {".planning/ROADMAP.md": "# Roadmap\n"})
    assert states(claimed) == HOLDING


def test_plans_that_name_no_requirement_speak_for_those_of_their_phase(claimed):
    edit(claimed, f"{FOLDER}/01-02-PLAN.md", "COUNT-02", "")
    assert [[plan["id"] for plan in row["plans"]] for row in rows(claimed).values()] == [["01-01"], ["01-02"], []]


def test_no_pass_is_reused_and_a_dry_run_runs_nothing(claimed):
    for plan in ("01-01", "01-02"):
        edit(claimed, f"{FOLDER}/{plan}-PLAN.md", r"test -f \w+.txt", "bash check.sh")
    claimed.commit({"check.sh": f"echo ran >> {claimed.side}/calls; test -f ready"})
    claimed.configure(setup="touch ready")
    said = claimed.surefoot("verify", "--all", "--dry-run").out
    assert said == "Would set up with: touch ready\nWould run: bash check.sh\n" and not claimed.worktrees()
    assert states(claimed) == states(claimed) == HOLDING and claimed.calls == ["ran", "ran"]


def test_failed_set_up_is_unknown_and_leaves_its_output(claimed):
    claimed.configure(setup="echo no network; false")
    report = verify(claimed, 1)
    assert report["counts"]["unknown"] == 2 and "no network" in Path(report["log"]).read_text()


def test_missing_runner_and_unreadable_plan_are_unknown(claimed):
    edit(claimed, f"{FOLDER}/01-01-PLAN.md", "test -f add.txt", "<automated>./absent.sh</automated>")
    assert states(claimed, 1) == HOLDING | {"COUNT-01": "unknown"}
    edit(claimed, f"{FOLDER}/01-02-PLAN.md", r"depends_on: \[\]", "depends_on: {a: [")
    row = rows(claimed, 1)["COUNT-02"]
    assert row["state"] == "unknown" and "01-02-PLAN.md" in row["reason"]


@pytest.mark.parametrize("words", ["", "1 --all", "1 --dry-run", "--all --host claude"])
def test_bad_usage_is_refused(project, words):
    assert project.refusal("verify", *words.split(), expect=2)["code"] == "usage"


def test_project_without_requirements_is_not_green(checked):
    assert checked.refusal("verify", "--all", expect=2)["code"] == "no-requirements"


def test_suite_that_stops_at_its_first_failure_shows_nothing_of_the_proof(project):
    command = f"{tally.UNITTEST} -f"
    verify = f"<automated>{command}</automated>"
    plan = tally.plan("01-01", "add", requirements=["COUNT-01", "COUNT-02"], verify=verify)
    build(project, plan, checks={"test": command})
    earlier = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self):\n        self.fail()\n"
    project.commit({"test_a.py": earlier, "test_add.py": project.read("test_add.py") + "        self.fail()\n"})
    assert "unknown" in project.surefoot("verify", "--all", expect=1).out
