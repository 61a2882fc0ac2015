import shutil
from datetime import UTC, datetime

from surefoot.operations.ticket import writeback
from tests.ship.replies import complaint

LABELS = {"in_progress": "doing", "in_review": "review", "blocked": "stuck"}


def issue(project, hub, base="main"):
    number = hub.issues.add("Work")
    return hub.issues[number], project.take(f"ada/app#{number}", base)


def test_sync_closes_only_the_tickets_whose_work_has_reached_the_base_branch(project, hub):
    project.track(states=LABELS)
    (squashed, one), (dropped, two), (queued, three) = (issue(project, hub) for _ in range(3))
    stacked, four = issue(project, hub, three.branch)
    pulls = [project.propose(hub, each) for each in (one, two, three, four)]
    hub.merge(pulls[0], "squash")
    pulls[1]["state"], pulls[2]["auto_merge"] = "closed", {"merge_method": "squash"}
    hub.merge(pulls[3], "merge")

    preview = project.surefoot("ticket", "sync", "--dry-run").out
    assert "Would move from open to closed" in preview and "queued" in preview
    assert not hub.count("POST|PATCH") and not project.events("ticket.ended") and not project.events("writeback.due")

    assert project.fates() == {one.id: "merged", two.id: "closed", three.id: "open", four.id: "stacked"}
    assert [each["state"] for each in (squashed, dropped, queued, stacked)] == ["closed", "open", "open", "open"]
    assert queued["labels"] == ["review"] and not dropped["comments"]

    hub.merge(pulls[2], "squash")
    squashed["state"] = "open"
    assert project.fates() == {three.id: "merged", four.id: "merged"}
    assert [each["state"] for each in (squashed, queued, stacked)] == ["open", "closed", "closed"]
    assert [len(each["comments"]) for each in (squashed, queued, stacked)] == [1, 2, 1]
    assert "Nothing to sync" in project.surefoot("ticket", "sync").out


def test_ticket_waits_for_its_other_pull_request(project, hub):
    ticket, taken = issue(project, hub)
    hub.merge(project.propose(hub, taken), "merge")
    hub.git("branch", "theirs", "main")
    _, other, _ = hub._create({"head": "theirs", "base": "main", "title": "More", "body": "Part of #1"})
    assert other["html_url"] in project.sync()["tickets"][0]["message"] and ticket["state"] == "open"
    other["state"] = "closed"
    project.sync()
    assert ticket["state"] == "closed" and len(project.events("ticket.ended")) == 1


def test_fresh_clone_finds_the_merge_and_repeats_nothing_of_another(project, hub):
    ticket, taken = issue(project, hub)
    hub.merge(project.propose(hub, taken), "squash")
    shutil.rmtree(project.root / ".git/surefoot")
    assert "give its id" in project.surefoot("ticket", "sync").out
    assert project.fates("1", "#7") == {"ada/app#1": "merged", "ada/app#7": "none"} and ticket["state"] == "closed"

    shutil.rmtree(project.root / ".git/surefoot")
    ticket["state"] = "open"
    project.sync("1")
    assert ticket["state"] == "open" and len(ticket["comments"]) == 1
    assert project.refusal("ticket", "sync", "no such", expect=2)["code"] == "bad-ticket"


def test_git_proves_a_squash_that_had_no_pull_request(project, hub):
    ticket, taken = issue(project, hub)
    project.push(taken)
    project.git("merge", "-q", "--squash", taken.branch)
    project.git("commit", "-qm", "Squashed")
    assert project.fates() == {taken.id: "none"}
    project.git("push", "-q", "origin", "main")
    assert project.fates() == {taken.id: "merged"} and ticket["state"] == "closed"


def test_github_that_is_down_is_asked_once_and_nothing_counts_as_merged(project, hub):
    for _ in range(3):
        project.propose(hub, issue(project, hub)[1])
    hub.fail("GET /pulls", complaint(502, "Bad Gateway"), 9)
    done = project.sync(expect=1)
    assert len(done["problems"]) == hub.count("GET /pulls") == 1 and not done["tickets"]
    wrapped = project.surefoot("wrap", "--json", expect=1).json
    assert [each["part"] for each in wrapped["failed"]] == ["tracker", "pull requests"] and wrapped["path"]


def test_wrap_lists_tickets_and_leaves_manual_writeback_to_sync(project, hub):
    project.track(writeback="manual", states={"blocked": "stuck"})
    (merged, one), (_, two), (unfinished, three) = (issue(project, hub) for _ in range(3))
    hub.merge(project.propose(hub, one), "squash")
    still_open = project.propose(hub, two)
    project.tell(three, writeback.blocked("why"))

    done = project.surefoot("wrap", "--json").json
    assert [each["url"] for each in done["day"]["pulls"]] == [still_open["html_url"]]
    assert [(each["kind"], each["id"]) for each in done["day"]["unfinished"]] == [("ticket", three.id)]
    assert done["day"]["unfinished"][0]["command"] == f"surefoot ticket '{three.id}'"
    assert [each["name"] for each in done["clean"]["retired"]] == [one.branch]
    assert f"{one.id}: the merge" in done["handoff"] and not hub.count("POST|PATCH")

    project.sync()
    assert merged["state"] == "closed" and unfinished["labels"] == ["stuck"]
    project.track(writeback="auto")
    project.tell(three, writeback.started())
    assert unfinished["labels"] == []


def test_ticket_that_was_reopened_after_the_merge_is_not_closed_again(project, hub):
    project.track(states=LABELS)
    (reopened, one), (untouched, two) = issue(project, hub), issue(project, hub)
    project.tell(two, writeback.started())
    hub.issues.note_change(2, datetime.now(UTC), of_state=True)  # That was Surefoot's own move.
    for each in (one, two):
        hub.merge(project.propose(hub, each), "squash")
    hub.issues.note_change(1, datetime.now(UTC), of_state=True)
    assert "Left at open, as somebody has moved it since the merge" in project.surefoot("ticket", "sync").out
    assert (reopened["state"], untouched["state"], len(reopened["comments"])) == ("open", "closed", 1)
