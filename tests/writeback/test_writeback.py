"""What reaches GitHub's issues, through the real `gh`."""

import os
import signal

import pytest

from surefoot.operations.ticket import writeback
from tests.ship.hub import TOKEN
from tests.ship.replies import complaint
from tests.writeback.test_ticket_sync import LABELS, issue

COMMENTS = r"POST /issues/\d+/comments"


def killed_over(project, hub, request, *words):
    """The tracker does what is asked, and the command dies before it hears so."""
    started = []

    def kill():
        os.killpg(started[0].pid, signal.SIGKILL)
        return complaint(502, "Nobody is listening")

    hub.fail(request, kill, after_doing_it=True)
    started.append(project.start(*words))
    started[0].communicate()
    assert started[0].returncode == -signal.SIGKILL


def test_comment_is_not_posted_again_after_a_crash_between_the_post_and_its_record(project, hub):
    project.track(writeback="manual", states=LABELS)
    ticket, taken = issue(project, hub)
    project.tell(taken, writeback.blocked("why"))
    assert not hub.count("/issues")
    killed_over(project, hub, COMMENTS, "ticket", "sync")
    assert [each["part"] for each in project.events("writeback.settled")] == ["move"]
    project.let_time_pass()
    assert [each["message"] for each in project.sync()["sent"]] == ["the comment is there already"]
    assert (len(ticket["comments"]), ticket["labels"]) == (1, ["stuck"])


@pytest.mark.parametrize("was_made", [True, False])
def test_comment_that_is_not_confirmed_ends_up_there_once(project, hub, was_made):
    ticket, taken = issue(project, hub)
    hub.fail(COMMENTS, complaint(502, "Bad Gateway"), after_doing_it=was_made)
    project.tell(taken, writeback.blocked("why"))
    assert bool(project.sync(expect=int(not was_made))["owed"]) != was_made and hub.count(COMMENTS) == 1
    project.let_time_pass()
    project.sync()
    assert len(ticket["comments"]) == 1


def test_ticket_that_a_person_moved_back_or_cancelled_stays(project, hub):
    project.track(states=LABELS)
    (back, one), (cancelled, two) = issue(project, hub), issue(project, hub)
    project.tell(one, writeback.started())
    assert back["labels"] == ["doing"]
    back["labels"] = []
    cancelled.update(state="closed", state_reason="not_planned")
    writes = hub.count("POST|PATCH|DELETE")
    project.tell(one, writeback.started())
    project.tell(two, writeback.started(), writeback.merged("http://example.invalid/pull/9"))
    assert hub.count("POST|PATCH|DELETE") == writes and not project.sync()["owed"]


def test_reason_is_posted_as_code_without_secrets_or_paths(project, hub):
    ticket, taken = issue(project, hub)
    project.env["SHOP_PASSWORD"] = "hunter2hunter2"
    project.tell(taken, writeback.blocked(f"@all` {project.root}/a.py\n# hunter2hunter2 {TOKEN}"))
    assert ticket["comments"][0]["body"].startswith("Work on this is blocked: `@all' ./a.py # **** ")
    journal = project.read(".git/surefoot/journal/writeback.jsonl")
    assert TOKEN not in ticket["comments"][0]["body"] + journal and "hunter2" not in journal


def test_off_keeps_nothing_for_later_and_what_is_owed_can_be_forgotten(project, hub):
    _, taken = issue(project, hub)
    project.track(writeback="off")
    project.tell(taken, writeback.blocked("why"))
    project.track(writeback="auto")
    assert not project.sync()["sent"]
    hub.issues.clear()
    project.tell(taken, writeback.blocked("why"))
    assert "does not have" in project.sync(expect=1)["owed"][0]["why"]
    project.sync("1", "--forget")
    assert not project.sync()["owed"]


def test_tracker_that_takes_no_writes_fails_no_run_and_sync_makes_up_for_it(project, hub):
    project.begin(tracker={"states": LABELS})
    project.agent("echo done > made.txt")
    ticket = hub.issues[hub.issues.add("Work")]
    for _ in range(2):  # As the work starts, and as the run ends.
        hub.fail(r"POST /issues/1/", complaint(503, "Unavailable"))
    ran = project.surefoot("ticket", "1", "--no-wait", "--no-triager")
    assert "Still owed to the tracker" in ran.out and len(hub.pulls) == 1 and not ticket["labels"]
    project.sync()
    [said] = hub.issues.said(1)
    assert ticket["labels"] == ["review"] and hub.pulls[0]["html_url"] in said


def create(project, *words, expect=0):
    return project.surefoot("ticket", "create", "Export fails", "--json", *words, expect=expect).json


def test_ticket_is_created_only_with_a_yes_to_its_very_words(project, hub):
    hub.issues.add("The export is slow")
    proposal = create(project, "--body", "On empty months.", expect=3)["proposal"]
    assert [each["title"] for each in proposal["similar"]] == ["The export is slow"]
    confirmed = "--body", "On empty months.", "--confirm", proposal["code"]
    assert create(project, "--body", "Always.", *confirmed[2:], expect=3)["outcome"] == "waiting"
    assert "--confirm" in create(project, "--yes", expect=2)["error"]["help"]
    assert create(project, "--body", f"Use {TOKEN}", expect=2)["error"]["code"] == "token-in-text"
    project.env["SUREFOOT_ROLE"] = "executor"
    assert create(project, *confirmed, expect=1)["error"]["code"] == "agent-answer"
    del project.env["SUREFOOT_ROLE"]
    assert not hub.count("POST")

    killed_over(project, hub, "POST /issues", "ticket", "create", "Export fails", *confirmed)
    again = create(project, *confirmed)
    assert (again["outcome"], again["ticket"]["id"], len(hub.issues)) == ("exists", "ada/app#2", 2)
    assert hub.issues[2]["body"].startswith("On empty months.")

    hub.issues[2]["state"] = "closed"
    assert create(project, *confirmed, expect=3)["proposal"]["code"] != proposal["code"]


def test_person_at_a_terminal_is_asked_and_enter_is_no(project, hub):
    code, screen = project.at_terminal("ticket", "create", "Export fails", typed="\n")
    assert code == 1 and "No open ticket is like it" in screen and not hub.issues
    code, screen = project.at_terminal("ticket", "create", "Export fails", typed="y\n")
    assert code == 0 and "Created ada/app#1" in screen and hub.issues[1]["title"] == "Export fails"
