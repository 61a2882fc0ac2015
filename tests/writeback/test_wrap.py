import json
from datetime import datetime

from surefoot.engine import routes
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import Opened
from surefoot.evidence.events.tickets import Ordered, Passed
from surefoot.evidence.ledger import new_uid
from surefoot.operations.wrap import day
from tests.support.project import wait_until

HANDOFF = ".planning/continue-here.md"
QUIET = {"checks": {"test": "true"}, "workflow": {"code_review": False}}


def reports(project, status, lesson, script="true"):
    result = json.dumps({"status": status, "summary": "Which dialect?", "learnings": [lesson]})
    project.agent(f"{script}\necho '{result}'; exit")


def files(project):
    return {path: path.read_bytes() for path in (project.root / ".planning").rglob("*") if path.is_file()}


def test_wrap_tells_the_day_and_a_second_one_changes_nothing(project):
    project.configure(**QUIET)
    project.git("init", "-q", "--bare", str(project.side / "origin.git"))
    project.git("remote", "add", "origin", str(project.side / "origin.git"))
    project.git("switch", "-qc", "old")
    project.commit({"old.txt": "old"})
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge", "old")
    project.git("push", "-q", "origin", "main")
    reports(project, "done", "Amounts are in cents", "touch made.txt")
    project.surefoot("do", "Make the file")
    reports(project, "blocked", "The export is Latin-1")
    project.surefoot("do", "Read the export", expect=3)
    project.write({"old.txt": "changed"})
    project.git("stash", "push", "-qm", "half an idea")
    project.write({"draft.txt": "draft"})
    words = ["wrap", "## ask <!-- Finance", "--learn", "amounts are in cents.", "--learn", "CI has no network"]

    before = files(project)
    preview = project.surefoot(*words, "--dry-run").out
    assert "Would retire branch old" in preview and "CI has no network" in preview
    assert files(project) == before and project.git("branch", "--list", "old")

    done = project.surefoot(*words, "--json").json
    today = done["day"]
    assert [(each["title"], each["branch"]) for each in today["landed"]] == [("Make the file", "main")]
    assert [(each["title"], each["state"]) for each in today["unfinished"]] == [("Read the export", "blocked")]
    assert today["next"]["command"] == f"surefoot answer {today['questions'][0]['id']}"
    assert "draft.txt" in today["uncommitted"] and "half an idea" in today["stashes"][0]
    assert [each["branch"] for each in today["unpushed"]] == ["main"] and not project.git("branch", "--list", "old")
    assert {each["text"]: each["state"] for each in today["learnings"]} == {
        "Amounts are in cents": "filed",
        "CI has no network": "filed",
        "The export is Latin-1": "unlanded",
    }
    assert len(list(project.root.glob(".planning/learnings/*.md"))) == 2

    after = files(project)
    project.surefoot(*words)
    assert files(project) == after
    project.surefoot("check")
    handoff = project.surefoot("resume", "--json").json["handoff"]
    assert handoff.count("## ask <!-- Finance") == 1 and not project.has(HANDOFF)
    assert all(each in handoff for each in ("Make the file", "Read the export", "half an idea", "Latin-1", "draft.txt"))


def test_part_that_fails_stops_no_other_and_notes_are_kept(project):
    project.configure(git={"base_branch": "gone"})
    project.write({HANDOFF: "---\nwritten_by: me\n---\nMy own words.\n"})
    done = project.surefoot("wrap", "a note", "--learn", " ", "--learn", "Ports clash", "--json", expect=1).json
    assert [(each["part"], each["code"]) for each in done["failed"]] == [
        ("learnings", "empty-text"),
        ("clean-up", "no-base-branch"),
    ]
    assert all(each in project.read(HANDOFF) for each in ("My own words.", "a note", "Ports clash", "gone"))

    project.write({".planning/config.json": "{"})
    assert "config.json" in project.surefoot("wrap", "another", expect=1).out
    assert "a note" in project.read(HANDOFF) and "another" in project.read(HANDOFF)

    project.env["SUREFOOT_ROLE"] = "executor"
    assert project.refusal("wrap")["code"] == "agent-answer"


def test_wrap_leaves_a_run_at_work_and_says_how_to_stop_it(project):
    project.configure(**QUIET)
    project.agent("""await 'test -e "$SIDE/go"'; touch made.txt""")
    run = project.start("do", "Make the file")
    try:
        wait_until(lambda: project.calls)
        said = project.surefoot("wrap", "--learn", "Ports clash").out
    finally:
        (project.side / "go").touch()
        output = run.communicate()
    assert "is still running" in said and "surefoot pause" in said and "Make the file" in project.read(HANDOFF)
    assert run.returncode == 0 and project.has("made.txt"), output


def test_batch_is_listed_until_every_ticket_has_had_its_turn(project):
    project.configure(**QUIET)
    batch = Iteration(project.repo, new_uid())
    batch.record(Opened(routes.BATCH, "APP-1 APP-2", "main"))
    batch.record(Ordered([["APP-1", "APP-2"]]))
    assert 'Batch "APP-1 APP-2" is unfinished' in project.surefoot("wrap", "--dry-run").out
    batch.record(Passed())
    assert "Unfinished" not in project.surefoot("wrap", "--dry-run").out


def test_repository_without_commits_gets_a_handoff(project):
    assert "Nothing landed today" in project.surefoot("wrap", "a note").out and "a note" in project.read(HANDOFF)


def test_small_hours_belong_to_the_day_before():
    assert [day.began(datetime(2025, 3, 7, hour)).day for hour in (0, 3, 4, 23)] == [6, 6, 7, 7]
