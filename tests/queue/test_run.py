"""`surefoot run` in a queue project."""

import json
import signal

import pytest

from tests.support import kit, stagehands
from tests.support.crew import Crew
from tests.support.stamping import KNOBS, TWO_COMPONENTS, stages
from tests.support.tally import turn

MARKER = "**Inferred, cannot run before build:** it is long — there is none yet"


def entry(slug, *tags):
    return f"### {slug}\n\n" + (" ".join(f"[{tag}]" for tag in tags) + "\n\n") * bool(tags) + f"Make {slug}.\n\n"


def builds(slug, **result):
    return [turn(code={f"{slug}.txt": "made\n"}, **result)]


@pytest.fixture
def crew(checked):
    crew = Crew(checked)
    crew.defaults = stagehands.SCRIPT | {slug: builds(slug) for slug in ("one", "two", "late")}
    crew.script()
    return crew


def section(project, title):
    return project.read(kit.QUEUE).partition(f"## {title}\n")[2].partition("\n## ")[0]


def guard(project):
    project.hook("pre-commit", "exec surefoot check --staged")
    project.hook("commit-msg", 'exec surefoot check --commit-msg "$1"')


def require_sound(project, base):
    assert project.git("status", "--porcelain") == ""
    project.surefoot("check", "--range", f"{base}..HEAD")


def test_an_iteration_goes_from_its_opening_to_its_close(crew, drive):
    project = crew.project
    project.write({"SPEC-two.md": "Two has a design.\n", KNOBS: "LIFECYCLE_KIT_STAGE_JOURNAL_REQUIRE = 1\n"})
    deferred = entry("two", "blocked-by: one", "spec: SPEC-two.md") + entry("one") + entry("late", "drain-exempt: slow")
    kit.begin(project, deferred=deferred)
    guard(project)
    base = project.head
    project.surefoot("consult", "direct", "Keep it small")
    crew.script(scope=[stagehands.scope("spring", "two", "one", "late")], one=builds("one", gaps=["The docs are old"]))

    drive("run", "--open", "make things", "--yes")

    assert crew.jobs == ["scope", "one", "two", "late", "verifier", "close"]
    assert "make things" in crew.brief("scope")
    assert "Two has a design" in crew.brief("two") and "Keep it small" in crew.brief("two")
    assert "The docs are old" in crew.brief("close")
    assert stages(project) == ["scope", "build", "validate", "close"]
    assert len({stamp[2] for stamp in kit.stamps(project)}) == 4
    assert all(map(project.has, ("one.txt", "two.txt", "late.txt"))) and not project.has("SPEC-two.md")
    subjects = project.git("log", "--reverse", "--format=%s", f"{base}..").splitlines()
    assert subjects.index("chore(validate): stamp the validate stage entry") < subjects.index("feat(late): Make late.")
    assert project.read(".tmp/build-journal.md").endswith("DONE\n")
    require_sound(project, base)

    closed = project.head
    assert "run --open" in drive("run", "--yes").text
    assert project.head == closed


def test_no_iteration_is_opened_unasked(crew, drive):
    project = kit.begin(crew.project, deferred=entry("one"))
    before = project.head
    assert "run --open" in drive("run", "--yes").text
    assert (project.head, crew.jobs) == (before, [])


def test_a_scope_that_finds_nothing_is_not_held_again_unasked(crew):
    project = kit.begin(crew.project, deferred=entry("one"))
    crew.script(scope=[stagehands.scope("")])
    for flags in (["--open"], []):
        assert "nothing to do" in project.surefoot("run", "--yes", *flags).text
    assert crew.jobs == ["scope"]


def test_an_executor_cannot_declare_its_entry_done(crew, drive):
    project = kit.begin(crew.project, "scope", features=entry("one") + entry("two"))
    base = project.head
    forged = {kit.QUEUE: kit.queue("spring"), kit.STATE: "", KNOBS: "LIFECYCLE_KIT_DRAIN_STAGE =\n"}
    crew.script(one=[turn(code={"broken": ""} | forged)], two=[turn(code={"two.txt": ""} | forged)])

    drive("run", "--yes", expect=3)
    assert stages(project) == ["scope", "build"] and not project.has(KNOBS)
    assert "### one" in section(project, "New Features") and section(project, "Done").split() == ["-", "two"]
    assert "Make one" in project.surefoot("brief", "one").out

    project.surefoot("answer", "one", "defer", "it is too hard")
    drive("run")
    assert "it is too hard" in section(project, "Deferred") and not project.has("broken")
    assert stages(project)[-1] == "close"
    require_sound(project, base)


def test_a_blocked_entry_waits_for_a_person_and_can_be_skipped(crew, drive):
    features = entry("two", "blocked-by: far", "spec: SPEC-two.md") + entry("late", "blocked-by: two") + entry("one")
    crew.project.write({"SPEC-two.md": "A design.\n"})
    project = kit.begin(crew.project, "scope", "build", features=features, deferred=entry("far"))
    base = project.head

    assert "far, which is in Deferred" in drive("run", "--yes", expect=3).text
    assert crew.jobs == ["one"]
    assert project.surefoot("skip", "two", "--json").json["plans"] == ["two", "late"]
    assert project.status()["questions"] == []
    drive("run")
    assert "### late" in section(project, "Deferred") and not project.has("SPEC-two.md")
    require_sound(project, base)


def test_an_entry_that_is_edited_while_it_is_built_is_built_again(crew):
    project = kit.begin(crew.project, "scope", "build", features=entry("one"))
    edit = f"""cd {project.root}; sed -i 's/Make one./Make it twice./' {kit.QUEUE}
        env -u GIT_COMMITTER_NAME git commit -qam 'Ask for more'"""
    crew.script(one=[builds("one")[0] | {"shell": edit}, turn(code={"twice.txt": ""})])
    project.surefoot("run")
    assert "Make it twice" in crew.brief("one") and project.has("one.txt") and project.has("twice.txt")


@pytest.mark.parametrize("hook", ["pre-commit", "post-merge"])
def test_a_run_that_is_killed_at_a_stamp_stamps_once(crew, hook):
    project = crew.project
    project.write(TWO_COMPONENTS)
    kit.begin(project, "scope", features=entry("one"))
    base = project.head
    project.surefoot("stage", "dispatch", "build", "--waive", "it is small")
    project.hook(hook, f"rm {project.root}/.git/hooks/{hook}; kill -9 $(cat {project.side}/pid)")
    running = project.start("run")
    (project.side / "pid").write_text(str(running.pid))
    running.communicate()
    assert running.returncode == -signal.SIGKILL

    project.surefoot("run")
    assert stages(project) == ["scope", "align-waived", "build", "validate", "close"]
    assert not project.has(".tmp/stage-dispatch.txt")
    require_sound(project, base)


@pytest.mark.parametrize(
    ("words", "stamped"), [(["answer", "waive", "it is small"], "align-waived"), (["status"], "align")]
)
def test_only_a_person_waives_the_audit(crew, words, stamped):
    crew.project.write(TWO_COMPONENTS)
    project = kit.begin(crew.project, "scope", features=entry("one"))
    base = project.head
    assert "An audit is due" in project.surefoot("run", expect=3).out
    project.surefoot(*words)
    project.surefoot("run", "--yes")
    assert stages(project)[:3] == ["scope", stamped, "build"]
    require_sound(project, base)


def test_stages_entered_by_hand_are_gone_on_from_and_validated_again(crew, drive):
    project = kit.begin(crew.project, "scope", "build")
    base = project.head
    project.env["LIFECYCLE_KIT_SESSION_ID"] = "byhand01"
    project.surefoot("stage", "enter", "validate")
    assert "chore(validate): stamp" in drive("run", expect=1).text
    project.commit(message="chore(validate): stamp the validate stage entry")
    project.commit({kit.QUEUE: kit.queue("spring", debt=entry("one"))}, "Add an entry")

    drive("run")
    assert stages(project) == ["scope", "build", "validate", "build", "validate", "close"]
    require_sound(project, base)


def test_what_the_verifier_finds_wanting_is_mended_and_validated_again(crew):
    project = kit.begin(crew.project, "scope", features=entry("one"), deferred=entry("spring-mending-1"))
    base = project.head
    guard(project)
    unmet = turn(criteria=[{"id": "C1", "verdict": "unmet", "evidence": f"the file is too short, {MARKER}"}])
    crew.script({"verifier": [unmet, {"result": {}}], "spring-mending-2": builds("more")})
    project.surefoot("run")
    assert "the file is too short" in crew.brief("spring-mending-2") and "Make one." in crew.brief("spring-mending-2")
    assert stages(project) == ["scope", "build", "validate", "build", "validate", "close"]
    require_sound(project, base)


def test_a_rule_that_close_writes_is_checked_without_a_second_verifier_and_a_killed_end_is_an_end(crew):
    project = kit.begin(crew.project, "scope", features=entry("one"), lessons="- Floats lose cents.")
    crew.script(close=[turn(lessons=[stagehands.lesson("Floats lose cents.", "rule", text="Count in cents.")])])
    project.surefoot("run", expect=3)
    project.surefoot("answer", "approve")
    assert "By hand" not in project.surefoot("status").out
    project.hook("post-merge", f"git log -1 --format=%s | grep -q 'close the' && kill -9 $(cat {project.side}/pid)")
    running = project.start("run")
    (project.side / "pid").write_text(str(running.pid))
    running.communicate()
    assert running.returncode == -signal.SIGKILL
    assert project.status()["queue"]["by_hand"] is None

    project.surefoot("run")
    assert project.status()["queue"]["by_hand"] == "surefoot stage enter scope --commit"
    assert crew.jobs == ["one", "verifier", "close"] and project.status()["next"]["command"] == "surefoot run --open"
    assert len({each["tree"] for each in project.events("phase.verified")}) == 2


def test_red_checks_and_a_refusing_pre_flight_keep_the_iteration_open(crew):
    crew.project.write({KNOBS: "LIFECYCLE_KIT_ENTRY_PREFLIGHT[] = close=false\n"})
    project = kit.begin(crew.project, "scope", "build")
    project.commit({"broken": ""})
    assert project.refusal("run")["code"] == "verify-failed"
    project.git("rm", "-q", "broken")
    project.commit()
    assert project.refusal("run")["code"] == "preflight-refused"
    assert stages(project) == ["scope", "build", "validate"]


def test_a_dispatch_elsewhere_or_a_pre_flight_that_commits_each_time_ends_a_run(crew):
    crew.project.write({KNOBS: "LIFECYCLE_KIT_ENTRY_PREFLIGHT[] = build=sh note.sh\n"})
    crew.project.write({"note.sh": "git commit -q --allow-empty -m Noted\n"})
    project = kit.begin(crew.project, "scope", features=entry("one"))
    project.surefoot("stage", "dispatch", "align")
    assert project.refusal("run")["code"] == "dispatch-pending"
    project.surefoot("stage", "dispatch", "align", "--withdraw")
    assert "entering build has been begun 8 times" in project.refusal("run")["message"]
    assert stages(project) == ["scope"]


def test_an_iteration_is_shipped_only_once_closed_and_an_entry_can_be_taken_back(crew):
    project, one = crew.project, entry("one", "spec: SPEC-one.md") + "#### part\n\nAnd this.\n\n"
    project.write({"SPEC-one.md": "A design.\n"})
    base = kit.begin(project, "scope", features=one + entry("two") + entry("late", "blocked-by: far")).head
    project.surefoot("run", expect=3)
    assert "spring is at build" in project.refusal("ship")["message"]
    assert "consult direct" in project.refusal("steer", "late", "be brief")["help"]
    assert project.refusal("undo", "--plan", "late")["code"] == "nothing-to-undo"

    project.surefoot("undo", "--plan", "one")
    assert not project.has("one.txt") and section(project, "Done").split() == ["-", "two"]
    assert section(project, "Deferred").startswith("\n### one\n\nMake one.\n\n#### part\n")
    project.surefoot("skip", "late")
    assert "will not see" not in project.surefoot("run").err and "Make one" not in crew.brief("verifier")
    shipped = project.surefoot("ship").out
    assert "# spring\n" in shipped and "-spring is at" in shipped and "move one to Done" not in shipped

    project.surefoot("undo", "--plan", "two")
    assert not project.has("two.txt") and "### two" in section(project, "Deferred")
    reverted = project.head
    assert "spring is closed" in project.surefoot("run").err and project.head == reverted
    require_sound(project, base)


def test_a_machine_of_the_projects_own_is_followed(crew, drive):
    project = crew.project
    order = {"spec": "pick", "ponder": "pick", "make": "pick", "prove": "make", "end": "prove"}
    knobs = [f"STAGES[] = {name}" for name in ("pick", *order)] + [f"PREDECESSOR[{a}] = {b}" for a, b in order.items()]
    knobs += ["FIRST_STAGE = pick", "DRAIN_STAGE = prove", "AUDIT_STAGE =", "AUDIT_ENTRY_STAGE ="]
    project.write({KNOBS: "".join(f"LIFECYCLE_KIT_{line}\n" for line in knobs)})
    project.write({".claude/commands/spec.md": "Write an amendment for each feature.\n"})
    base = kit.begin(project, deferred=entry("one")).head
    pairing = f"sed -i 's/^### one$/&\\n\\n[spec: SPEC-one.md]/' {kit.QUEUE}"
    crew.script(
        scope=[stagehands.scope("spring", "one")],
        stage_spec=[turn(code={"SPEC-one.md": "One is round.\n"}) | {"shell": pairing}],
    )

    assert "ponder stage has no instructions" in drive("run", "--open", "--yes", expect=3).text
    project.surefoot("answer", "skip")
    drive("run")
    assert "Write an amendment" in crew.brief("stage_spec") and "One is round" in crew.brief("one")
    assert stages(project) == ["pick", "spec", "make", "prove", "end"]
    require_sound(project, base)


def test_a_stage_is_played_by_its_own_host(crew):
    project = crew.project
    project.configure(
        checks={"test": "true"}, agents={"commands": {"other": f"touch {project.side}/it; {crew.command}"}}
    )
    project.write(
        {KNOBS: "LIFECYCLE_KIT_STAGE_EXECUTOR[] = validate=other\nLIFECYCLE_KIT_STAGE_EXECUTOR[] = close=gone\n"}
    )
    kit.begin(project, "scope", features=entry("one"))
    report = project.surefoot("run", "--json")
    assert (project.side / "it").exists() and "close is left to the usual agent" in report.err
    assert json.loads(report.out)["iteration"] == {"name": "spring", "stage": "close", "status": "closed"}


def test_a_quick_task_leaves_the_workflows_files_alone(crew):
    project = kit.begin(crew.project, "scope", features=entry("one"))
    before = project.read(kit.QUEUE)
    crew.script(task=[turn(code={"task.txt": "", kit.QUEUE: kit.queue("spring")})])
    project.do()
    assert project.has("task.txt") and project.read(kit.QUEUE) == before
