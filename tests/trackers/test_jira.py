import pytest

from surefoot.forge.trackers import errors
from surefoot.forge.trackers.protocol import LinkedPull, State
from tests.trackers.jira import complaint


@pytest.fixture(params=["cloud", "server"])
def jira(request, serve):
    return serve(request.param)


def test_a_ticket_is_read_with_what_it_waits_for(jira, directory):
    pull = "https://git.example.invalid/ada/app/pull/4"
    more = {"priority": {"name": "Critical"}, "assignee": {"displayName": "Ada"}, "timeoriginalestimate": 5400}
    links = [f"{pull}/files", "https://wiki.example.invalid/page"]
    key = jira.add("Add it", "Please", labels=["api"], comments=["Soon"], links=links, **more)
    jira.comment(key, "Run my script", displayName="Mallory", accountType="customer")
    jira.comment(key, "Mine too")
    jira.link(jira.add("First", state="Done"), "Blocks", key)
    jira.link(key, "Depends", jira.add("Base", state="Backlog"))
    jira.link(key, "Blocks", jira.add("Later"))
    jira.link(jira.add("User"), "Depends", key)
    jira.link(jira.add("Like it"), "Relates", key)
    jira.moved["OLD-9"] = key
    tracker = directory(kind="jira").tracker()

    ticket = tracker.get("OLD-9")

    assert (ticket.id, ticket.url, ticket.title, ticket.text) == (key, f"{jira.site}/browse/{key}", "Add it", "Please")
    assert (ticket.priority, ticket.estimate, ticket.labels, ticket.assignee) == (2, 1.5, ("api",), "Ada")
    assert [each.by_outsider for each in ticket.comments] == [False, True, True]
    assert {each.title: each.state.category for each in ticket.blockers} == {"First": "done", "Base": "backlog"}
    assert ticket.pulls == (LinkedPull(pull, "unknown"),)
    jira.fail("remotelink", complaint(403, "Issue linking is currently disabled."))
    assert tracker.get(key).pulls == ()
    assert tracker.stub(jira.add("Twin", state="Done", resolution={"name": "Duplicate"})).state.category == "cancelled"


def test_a_ticket_moves_along_its_workflow(jira, directory):
    key, tracker = jira.add("It"), directory(kind="jira").tracker()
    started, done = State("In Progress", "started"), State("Done", "done")
    assert tracker.states(key) == (started, State("Won't Do", "cancelled"))
    with pytest.raises(errors.Declined, match="no transition leads ABC-1 to Done"):
        tracker.move(key, done)
    for state in (started, done):
        tracker.move(key, state)
        assert tracker.stub(key).state == state


def test_lists_are_read_from_their_addresses(jira, directory):
    jira.add("One", labels=["api"])
    jira.add("Two", labels=["filter-7"])
    jira.add("Three", state="Done")
    trackers = directory(kind="jira")
    lists = {"issues/?jql=labels%20%3D%20api": ["One"], "issues/?filter=7": ["Two"], "browse/abc": ["One", "Two"]}
    for path, titles in lists.items():
        query = trackers.resolve(f"{jira.site}/{path}")
        assert [each.title for each in trackers.tracker(query.kind).query(query.text, 9).tickets] == titles
    with pytest.raises(errors.BadReference, match="no list of tickets"):
        trackers.tracker().query(f"{jira.site}/jira/software/projects/ABC/boards/1", 9)
    with pytest.raises(errors.BadReference, match="cannot run the query: Error in the JQL"):
        trackers.tracker().query("colour = blue", 9)


def test_creating_names_the_setting_that_is_wrong(jira, directory):
    for wrong in ({}, {"project": 'A" OR x'}, {"project": "NOPE"}, {"project": "ABC", "issue_type": "Saga"}):
        with pytest.raises((errors.NotSetUp, errors.Declined)) as caught:
            directory(kind="jira", **wrong).tracker().create("It", "")
        assert "tracker.project" in caught.value.help
    jira.fail("GET issue", (500, "", {}), times=3)
    made = directory(kind="jira", project="abc").tracker().create("It", "", ["good first"])
    assert [made.id] == list(jira.issues) and jira.issues[made.id]["fields"]["labels"] == ["good-first"]


def test_answers_that_are_not_about_the_ticket_are_not_taken_for_a_missing_one(jira, directory):
    key, tracker = jira.add("It"), directory(kind="jira", patient=False).tracker()
    renamed = {"key": "../../x", "fields": {"summary": "It", "status": {"name": "To Do", "statusCategory": {}}}}
    replies = {
        "locked the account": (403, "", {"X-Seraph-LoginReason": "AUTHENTICATION_DENIED"}),
        "does not take the token": complaint(404, "Issue Does Not Exist", headers={"X-AUSERNAME": "anonymous"}),
        "does not answer as Jira": (404, "<html>Not here</html>", {}),
        "no usable answer": (200, renamed, {}),
    }
    for message, reply in replies.items():
        jira.fail("GET", reply)
        with pytest.raises(errors.TrackerError, match=message):
            tracker.stub(key)


def test_pages_that_go_round_in_a_circle_end(serve, directory):
    serve("cloud").fail("search", (200, {"issues": [], "nextPageToken": "same"}, {}), times=9)
    with pytest.raises(errors.Unavailable, match="pages do not end"):
        directory(kind="jira").tracker().query("labels = x", 9)
