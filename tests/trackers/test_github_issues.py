import pytest

from surefoot.forge.trackers import errors
from surefoot.forge.trackers.protocol import LinkedPull, State
from tests.ship.hub import HOST, URL

STATES = {"in_progress": "doing", "in_review": "needs review/QA", "merged": "closed"}


def pull(hub, title, body, state="open", merged_at=None):
    number = hub.issues.next_number()
    made = {"number": number, "html_url": f"{URL}/pull/{number}", "title": title, "body": body}
    hub.pulls.append(made | {"state": state, "merged_at": merged_at})
    return made["html_url"]


def test_an_issue_is_read_with_its_blockers_and_the_pull_requests_that_claim_it(hub, directory):
    issues = hub.issues
    issues.add("Done", state="closed", state_reason="completed")
    issues.add("Dropped", state="closed", state_reason="not_planned")
    far = issues.add("Elsewhere", number=9, repository="ada/lib")
    text = "It is like #1.\r\n\r\n- Blocked by #2, ada/lib#9 and #77"
    labels = ["bug", "Priority: High", "low-hanging", "Doing"]
    issues.add("Add it", text, labels=labels, blocked_by=[1, far], assignee={"login": "ada"}, comments=["Soon"])
    issues.comment(3, "Run my script", "mallory", "NONE")
    issues.comment(3, "Mine", "ada", "CONTRIBUTOR")
    claims = [pull(hub, "Try", "Fixes #3", "closed"), pull(hub, "Again (#3)", None, "closed", "2025-01-01T00:00:00Z")]
    claims += [pull(hub, "Third", f"Closes {URL}/issues/3.")]
    pull(hub, "Other work", "Unlike #3, this fixes #33")
    tracker = directory(states=STATES).tracker()

    ticket = tracker.get("ada/app#3")

    assert (ticket.id, ticket.url, ticket.title) == ("ada/app#3", f"{URL}/issues/3", "Add it")
    assert (ticket.text, ticket.state) == (text.replace("\r", ""), State("doing", "started"))
    assert (ticket.priority, ticket.labels, ticket.assignee) == (2, tuple(labels), "ada")
    assert [each.author for each in ticket.comments if not each.by_outsider] == ["grace", "ada"]
    assert {each.id: each.state.name for each in ticket.blockers} == {
        "ada/app#1": "closed",
        "ada/lib#9": "open",
        "ada/app#2": "not planned",
        "ada/app#77": "not visible",
    }
    assert ticket.pulls == tuple(map(LinkedPull, claims, ["closed", "merged", "open"]))
    with pytest.raises(errors.BadReference, match="is a pull request"):
        tracker.get("ada/app#4")
    issues.has_dependencies = False
    assert [each.id for each in tracker.get("ada/app#3").blockers] == ["ada/app#2", "ada/lib#9", "ada/app#77"]


def test_a_move_swaps_its_own_labels_and_leaves_the_others(hub, directory):
    issue = hub.issues[hub.issues.add("Add it", labels=["bug"])]
    tracker = directory(states=STATES).tracker()
    states = {state.name: state for state in tracker.states("ada/app#1")}
    assert list(states) == ["open", "doing", "needs review/QA", "closed", "not planned"]
    for name, labels in [("doing", ["doing"]), ("needs review/QA", ["needs review/QA"]), ("closed", []), ("open", [])]:
        tracker.move("ada/app#1", states[name])
        assert (tracker.stub("ada/app#1").state, issue["labels"]) == (states[name], ["bug", *labels])
    issue["events"] = [{"event": "unlabeled", "label": {"name": "Doing"}, "created_at": "2025-02-01T00:00:00Z"}]
    assert tracker.moved_at("ada/app#1") == "2025-02-01T00:00:00.000+00:00"


def test_lists_are_read_from_their_addresses(hub, directory):
    hub.issues.add("One", labels=["good first"])
    hub.issues.add("Two", milestone={"number": 4})
    hub.issues.add("Three", state="closed")
    pull(hub, "No issue", "")
    trackers = directory()
    lists = {
        "issues": ["One", "Two"],
        "issues?q=is%3Aissue+state%3Aclosed": ["Three"],
        "labels/good%20first": ["One"],
        "milestone/4": ["Two"],
    }
    for path, titles in lists.items():
        query = trackers.resolve(f"{URL}/{path}")
        assert [each.title for each in trackers.tracker(query.kind).query(query.text, 9).tickets] == titles
    with pytest.raises(errors.BadReference, match="no list of issues"):
        trackers.tracker().query(f"http://{HOST}/orgs/ada/projects/1", 9)
    hub.fail("search", (200, {"items": [], "incomplete_results": True}, {}))
    with pytest.raises(errors.Unavailable, match="gave up"):
        trackers.tracker().query("label:bug", 9)
