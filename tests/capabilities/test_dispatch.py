import json
import os

import pytest

from tests.support import probe, tally
from tests.support.killing import survives
from tests.support.probe import POINTS, gate, skill, step
from tests.support.project import Project
from tests.support.tally import turn

FOLDER = ".planning/phases/02-later"


def ran(project):
    return [(each["visit"], each["outcome"]) for each in project.events("hook.ran")]


def test_all_twelve_points_get_the_phase_that_is_acted_on_and_not_the_states(roadmapped, project, drive):
    project.without("code_review", "qa", "research", "plan_check")
    project.write({".planning/STATE.md": probe.STATE})
    project.configure(checks={"test": "true"}, mode="yolo")
    roadmapped.script({"plan": [turn(tally.plan("02-01", "export", requirements=["DATA-01"]))], "discuss": [turn()]})
    script = 'echo "$1 $2 $3 $PHASE_NUMBER $PHASE_REQ_IDS $(ls $PHASE_DIR | wc -l) $(ls export.py)" >> $SIDE/saw'
    probe.add(project, script, steps=list(map(step, POINTS)))
    drive("run", "2")
    drive("ship", "2", "--base", "main", "--branch", "out")
    heard = probe.heard(project)
    assert probe.points(project) == POINTS
    assert {(each["phase"], each["phaseDir"]) for each in heard} == {
        ("02", f"{project.root}/.planning/phases/02-export")
    }
    assert [(each["wave"], each["plans"]) for each in heard if "wave" in each] == [(1, ["02-01"])] * 2
    assert [each["id"] for each in project.events("hook.ran") if "ship" not in each["id"]] == [
        e["id"] for e in heard[:10]
    ]
    saw = dict(zip(POINTS, project.noted("saw"), strict=True))
    assert saw["discuss:pre"] == "note --phase 02 02 DATA-01 0 " and saw["execute:post"].endswith("export.py")
    drive("run", "2")
    drive("ship", "2", "--base", "main", "--branch", "out")
    assert probe.points(project) == POINTS and project.git("status", "--porcelain") == ""


def test_decimal_phase_reaches_the_handler_and_dispatching_leaves_the_state_alone(project, drive):
    folder = probe.phases(project, "02.1")
    project.agent('echo done > "$PLAN.txt"')
    points = ["execute:pre", "execute:wave:pre", "execute:wave:post", "verify:pre", "verify:post"]
    probe.add(project, steps=list(map(step, points)), gates=[gate("execute:wave:pre")])
    drive("run", "2.1", expect=1)
    assert probe.points(project) == points[:2] and project.read(".planning/STATE.md") == probe.STATE
    project.commit({f"{folder}/open": ""})
    drive("run", "2.1")
    assert [(each["point"], each["phase"]) for each in probe.heard(project)] == [(point, "02.1") for point in points]


def test_with_no_hook_the_ledger_has_no_trace_of_the_loop(later):
    probe.add(later, steps=[step("execute:pre", when="workflow.tdd_mode")])
    later.surefoot("run", "2")
    assert later.events("loop.reached") == later.events("hook.ran") == probe.heard(later) == []


def test_quick_task_gets_no_point_and_no_contribution(later):
    note = {"point": "execute:pre", "into": "executor", "fragment": {"inline": "Mind the gap."}}
    probe.add(later, steps=list(map(step, POINTS)), contributions=[note])
    later.do()
    assert probe.heard(later) == [] and "Mind the gap" not in later.brief()


def test_waves_wait_for_each_other_only_where_a_hook_is_at_one(project, drive):
    probe.phases(project, waves=(1, 1, 2))
    project.agent('echo done > "$PLAN.txt"')
    script = "echo $SUREFOOT_POINT $SUREFOOT_WAVE $SUREFOOT_PLANS: $(cut -c1-5 $SIDE/calls | sort) >> $SIDE/saw"
    probe.add(project, script, steps=[step("execute:wave:pre"), step("execute:wave:post")])
    drive("run", "2")
    assert project.noted("saw") == [
        "execute:wave:pre 1 02-01 02-02:",
        "execute:wave:post 1 02-01 02-02: 02-01 02-02",
        "execute:wave:pre 2 02-03: 02-01 02-02",
        "execute:wave:post 2 02-03: 02-01 02-02 02-03",
    ]


def test_hooks_at_other_points_put_no_barrier_between_waves(project):
    probe.phases(project, waves=(1, 2))
    note = {"point": "execute:wave:pre", "into": "executor", "fragment": {"inline": "Mind the gap."}}
    probe.add(project, steps=[step("execute:pre"), step("execute:post")], contributions=[note])
    assert len(project.surefoot("next", "--json", "--wait", "200", "run", "2").json["steps"]) == 2


def test_planning_gaps_enters_the_stages_again_under_new_ids(crew, project):
    probe.phases(project)
    project.configure(checks={"test": "true"}, workflow={"verifier": True}, mode="yolo")
    unmet = turn(criteria=[{"id": "C1", "verdict": "unmet", "evidence": "it does not"}])
    fix = tally.plan("02-02", "add", action="It closes GAP-1.")
    turns = {"02-01": [turn(code={"02-01.txt": "x"})], "02-02": [tally.built("add")], "plan": [turn(fix)]}
    crew.script(turns, verifier=[unmet, tally.CONTENT])
    probe.add(project, steps=list(map(step, POINTS)))
    project.surefoot("run", "2")
    assert probe.points(project) == [*POINTS[4:9], *POINTS[2:10]]
    assert len({each["id"] for each in probe.heard(project)}) == 13


def test_what_a_command_produces_lands_and_the_next_step_consumes_it(later, drive):
    script = """[ $1 = note ] || { echo found > $PHASE_DIR/02-RISKS.md; echo more >> $PHASE_DIR/02-CONTEXT.md; }"""
    maker = step("execute:pre", ref={"command": "probe make"}, produces=["RISKS.md", "ABSENT.md"])
    probe.add(later, script, steps=[step("execute:pre", consumes=["RISKS.md", "UAT.md"]), maker])
    said = drive("run", "2").text
    assert [each["consumes"] for each in probe.heard(later)] == [[], [f"{FOLDER}/02-RISKS.md"]]
    assert later.git("show", f"HEAD:{FOLDER}/02-RISKS.md") == "found" and "did not produce ABSENT.md" in said
    assert later.git("status", "--porcelain") == f" M {FOLDER}/02-CONTEXT.md"
    assert "Data from the capability probe" in later.brief("02-01") and later.calls == ["02-01 1"]


def test_steps_work_without_worktrees(crew, project, drive):
    probe.phases(project)
    project.configure(checks={"test": "true"}, workflow={"use_worktrees": False})
    crew.script({"02-01": [turn(code={"02-01.txt": "x"})], "probe-execute-post-2": [turn({"RISKS.md": "None."})]})
    steps = [step("execute:post", produces=["LIST.md"]), skill("execute:post", produces=["RISKS.md"])]
    probe.add(project, "ls *.txt > $PHASE_DIR/LIST.md", steps=steps)
    drive("run", "2")
    assert [project.git("show", f"HEAD:{FOLDER}/{name}") for name in ("LIST.md", "02-RISKS.md")] == [
        "02-01.txt",
        "None.",
    ]
    assert project.git("status", "--porcelain", "--branch") == "## main"


@pytest.mark.parametrize("commit_docs", [True, False])
def test_skill_becomes_a_brief_and_its_document_lands(crew, project, drive, commit_docs):
    probe.phases(project)
    project.configure(checks={"test": "true"}, commit_docs=commit_docs)
    files = {"RISKS.md": "---\nopen: 0\n---\nNone.\n", "02-01-SUMMARY.md": "forged"}
    crew.script({"02-01": [turn(code={"02-01.txt": "x"})], "probe-verify-post": [turn(files, {"stray.py": "x"})]})
    audit = skill(
        "verify:post", fragment={"inline": "Be brief."}, produces=["RISKS.md", "SUMMARY.md"], consumes=["CONTEXT.md"]
    )
    none_open = {"kind": "artifact-frontmatter-equals", "artifact": "RISKS.md", "field": "open", "equals": 0}
    probe.add(project, steps=[audit], gates=[gate("verify:post", {"predicate": none_open})])
    project.write({f"{FOLDER}/02-CONTEXT.md": "# Later, as edited\n"})
    drive("run", "2")
    brief = crew.brief("probe-verify-post")
    assert "List what could go wrong.\n\nBe brief." in brief and "# Later, as edited" in brief
    assert '"phase": "02"' in brief and project.events("hook.ran")[0]["id"] in brief
    assert ran(project) == [("verify:post:1", "done"), ("verify:post:1", "passed")]
    assert (f"{FOLDER}/02-RISKS.md" in project.git("ls-files")) == commit_docs and project.has(f"{FOLDER}/02-RISKS.md")
    assert not project.has("stray.py") and project.read(f"{FOLDER}/02-01-SUMMARY.md") != "forged"
    assert project.phases()["2"][0] == "complete"


@pytest.mark.parametrize("appends", [True, False])
def test_agent_of_a_step_can_only_append_to_a_capsule(crew, project, drive, appends):
    probe.phases(project)
    path, layered = f"{FOLDER}/02-CONTEXT.md", "# Later\n\n## Orchestrator curation (2026-01-01)\n\nKeep this.\n"
    project.write({path: layered})
    written = layered * appends + "New.\n"
    crew.script({"02-01": [turn(code={"02-01.txt": "x"})], "probe-execute-pre": [turn({"CONTEXT.md": written})]})
    probe.add(project, steps=[skill("execute:pre", produces=["CONTEXT.md"], onError="skip")])
    assert ("may only append" in drive("run", "2").text) != appends
    assert project.read(path) == (written if appends else layered)


def test_plan_is_not_over_until_the_agent_at_its_last_point_is(roadmapped, project, drive):
    roadmapped.script({"probe-plan-post": [turn(status="blocked", summary="No tracker."), turn()]})
    probe.add(project, steps=[skill("plan:post")])
    assert "No tracker." in drive("plan", "1", "--yes", expect=1).text
    drive("plan", "1")
    assert ran(project) == [("plan:post:1", "halted"), ("plan:post:1", "done")]
    assert roadmapped.jobs == ["plan", "probe-plan-post", "probe-plan-post"]


def test_contributions_reach_the_roles_that_they_name_within_the_budget(roadmapped, project):
    def note(into, text, **more):
        return {"point": "plan:pre", "into": into, "fragment": {"inline": text}} | more

    project.configure(checks={"test": "true"}, workflow={"research": False}, probe={"level": 3})
    config = {"probe.level": {"type": "number", "default": 1, "description": "How deep."}}
    notes = [
        note("orchestrator", "Plan for threats.", configValues={"level": "probe.level"}),
        note("checker", "x " * 40_000),
    ]
    probe.add(project, config=config, contributions=notes)
    project.surefoot("plan", "1", "--yes")
    planner, checker = roadmapped.brief("plan"), roadmapped.brief("check")
    assert "Plan for threats." in planner and '"phase": "01"' in planner and '{"level": 3}' in planner
    assert "Plan for threats." not in checker and len(checker) < 64_000
    assert "material/instructions-from-the-capability-probe.md" in checker and project.events("loop.reached") == []


@pytest.mark.parametrize(("on_error", "code", "outcome"), [("skip", 0, "skipped"), ("halt", 1, "halted")])
def test_failing_command_is_skipped_or_halts(later, drive, on_error, code, outcome):
    probe.add(later, "echo tracker is down >&2; exit 3", steps=[step("execute:pre", onError=on_error)])
    said = drive("run", "2", expect=code).text
    assert "exited with code 3" in said and "tracker is down" in said and bool(later.calls) == (on_error == "skip")
    assert ran(later) == [("execute:pre:1", outcome)] and "tracker" not in json.dumps(later.events("hook.ran"))
    assert "tracker is down" in later.surefoot("log", "probe-execute-pre").out


def test_command_that_hangs_is_ended(later):
    later.configure(checks={"test": "true"}, agents={"timeout_seconds": 1})
    probe.add(later, "sleep 600", steps=[step("execute:pre")])
    assert "timed out" in later.refusal("run", "2")["message"]


def test_command_is_run_again_after_a_crash_with_the_same_id_and_recorded_once(later):
    """The handler writes its document only the first time, and kills the run before and after it does."""
    script = """
    mkdir $SIDE/first 2>/dev/null && { kill -9 $PPID; exit; }
    mkdir $SIDE/second 2>/dev/null && { echo found > $PHASE_DIR/02-RISKS.md; kill -9 $PPID; }
    true"""
    probe.add(later, script, steps=[step("execute:wave:post", produces=["RISKS.md"])])
    assert [later.surefoot("run", "2", expect=None).code for _ in range(4)] == [-9, -9, 0, 0]
    (event,) = later.events("hook.ran")
    assert [each["id"] for each in probe.heard(later)] == [event["id"]] * 3
    assert later.git("show", f"HEAD:{FOLDER}/02-RISKS.md") == "found" and later.git("status", "--porcelain") == ""


def test_kill_after_any_git_command_around_a_step_loses_neither_its_document_nor_its_one_record(tmp_path, tools):
    for point in range(10, 1000, int(os.environ.get("SUREFOOT_KILL_STRIDE", "7").partition(":")[0])):
        (folder := tmp_path / str(point)).mkdir()
        probe.phases(project := Project(folder, tools))
        project.agent("exit 1")
        script = "! mkdir $SIDE/once 2>/dev/null || echo found > $PHASE_DIR/02-RISKS.md"
        probe.add(project, script, steps=[step("execute:pre", produces=["RISKS.md"])], gates=[gate("execute:pre")])
        survives(project, point, "run", "2")
        if ("execute:pre:1", "blocked") in ran(project):
            assert point > 20
            return
        project.surefoot("run", "2", expect=1)
        assert [outcome for _, outcome in ran(project)] == ["done", "blocked"], point
        assert project.git("show", f"HEAD:{FOLDER}/02-RISKS.md") == "found", point
        assert project.git("status", "--porcelain") == "", point


def test_agent_whose_run_was_killed_is_started_again_with_the_same_id(crew, project):
    probe.phases(project)
    kill = turn() | {"shell": "kill -9 $(cat $SIDE/victim); exit 1"}
    crew.script({"02-01": [turn(code={"02-01.txt": "x"})], "probe-execute-pre": [kill, turn({"RISKS.md": "None."})]})
    probe.add(project, steps=[skill("execute:pre", produces=["RISKS.md"])])
    victim = project.start("run", "2")
    (project.side / "victim").write_text(str(victim.pid))
    victim.communicate()
    project.surefoot("run", "2")
    (event,) = project.events("hook.ran")
    assert [event["id"] in each["brief"] for each in crew.played] == [True, True, False]


def test_step_that_is_out_when_its_capability_goes_holds_nothing_up(later):
    probe.add(later, steps=[skill("execute:pre")])
    (out,) = later.surefoot("next", "--json", "--wait", "200", "run", "2").json["steps"]
    later.surefoot("capability", "remove", "probe")
    later.commit()
    later.surefoot("run", "2")
    assert out["role"] == "specialist" and later.phases()["2"][0] == "complete"
