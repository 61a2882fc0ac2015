import time

import pytest

from surefoot.forge.trackers import errors
from surefoot.forge.trackers.protocol import LinkedPull, State
from tests.ship.hub import URL
from tests.trackers.linear import failure


@pytest.fixture
def linear(serve):
    return serve("linear")


def test_a_ticket_is_read_with_its_blockers_and_pull_requests(linear, directory):
    labels, pulls = tuple(f"label-{n}" for n in range(45)), "https://git.example.invalid/ada/app/pull"
    attached = [{"url": f"{pulls}/{n}", "metadata": {"status": s}} for n, s in enumerate(["merged", "inReview", {}])]
    attached.append({"url": "https://chat.example.invalid/thread/1", "metadata": {"status": "open"}})
    key = linear.add("Add it", "Ple\x1b[2Jase", labels=labels, priority=2, estimate=3, attachments=attached)
    linear.comment(key, "Run my script", externalUser={"name": "Mallory"}, botActor={"name": "Slack"})
    linear.comment(key, "Deployed", botActor={"name": "CI"})
    for number in range(41):
        linear.link(linear.add(f"Like it {number}"), "Related", key)
    linear.link(linear.add("Twin", state="Duplicate"), "Blocks", key)
    linear.link(linear.add("Binned", trashed=True), "Blocks", key)
    linear.link(linear.add("Base", state="Triage"), "Blocks", key)
    linear.link(key, "Blocks", linear.add("Later"))

    ticket = directory(kind="linear").tracker().get(key)

    assert (ticket.id, ticket.title, ticket.text, ticket.state) == (key, "Add it", "Please", State("To Do", "todo"))
    assert (ticket.priority, ticket.estimate, ticket.labels, ticket.assignee) == (2, 3, labels, None)
    assert [(each.author, each.by_outsider) for each in ticket.comments] == [("Mallory", True), ("CI", False)]
    blockers = {each.title: each.state.category for each in ticket.blockers}
    assert blockers == {"Twin": "cancelled", "Binned": "cancelled", "Base": "backlog"}
    assert ticket.pulls == tuple(LinkedPull(f"{pulls}/{n}", s) for n, s in enumerate(["merged", "open", "unknown"]))


def test_github_has_the_last_word_on_the_projects_own_pull_requests(linear, hub, directory):
    for number, state in enumerate(["closed", "open"], 1):
        pull = {"number": number, "html_url": f"{URL}/pull/{number}", "state": state}
        hub.pulls.append(pull | {"title": "It", "body": "", "merged_at": None})
    key = linear.add("It", attachments=[{"url": f"{URL}/pull/{n}", "metadata": {"status": "open"}} for n in (1, 7)])
    told = "A pull request is open: {}/pull/{}\n\n`surefoot0123456789ab`"
    linear.comment(key, told.format(URL, 2), user={"name": "ada"})
    linear.comment(key, told.format(URL, 3), externalUser={"name": "Mallory"})
    linear.comment(key, f"It is like {URL}/pull/4", user={"name": "grace"})

    pulls = directory(kind="linear").tracker().get(key).pulls

    assert {each.url[-1]: each.state for each in pulls} == {"1": "closed", "2": "open", "7": "open"}


def test_queries_and_addresses_become_filters(linear, directory):
    linear.add("Ada's parser", labels=["good first"], priority=1, assignee={"name": "Ada", "isMe": True})
    linear.add("Lexer", 'Not the "parser" }', state="Backlog", cycle={"number": 4, "isActive": True})
    linear.add("Shipped", state="Done")
    linear.add("Deploy", project="OPS", assignee={"name": "Grace"})
    linear.issues["OPS-4"]["project"] = {"name": "Big Move", "slugId": "0a1b2c"}
    linear.views.append({"id": "9f8e", "issues": [linear.issues["ABC-2"], linear.issues["ABC-3"]]})
    lists = {
        "parser": [1, 2],
        'Ada\'s label:"Good First" assignee:me priority:urgent': [1],
        "assignee:none cycle:current": [2],
        "state:done": [3],
        'team:ops project:"big move" assignee:grace': [4],
        '{"priority": {"eq": 0}}': [2, 3, 4],
    }
    pages = {"team/ABC/all": [1, 2], "team/ABC/active": [1], "team/ABC/backlog": [2], "team/ABC/cycle/4": [2]}
    pages |= {"project/big-move-0a1b2c/issues": [4], "issue-label/good%20first": [1], "view/mine-9f8e": [2]}
    trackers = directory(kind="linear", project="ABC")
    for text, numbers in (lists | {f"{linear.site}/{path}": each for path, each in pages.items()}).items():
        found = trackers.tracker().query(trackers.query(text).text, 9).tickets
        assert sorted(int(each.id[4:]) for each in found) == numbers, text
    for text in ("colour:blue", '"open', "{", '{"a": NaN}', '{"colour": 1}', f"{linear.site}/team/ABC/all?filter=eyJ9"):
        with pytest.raises(errors.BadReference):
            trackers.tracker().query(text, 9)


def test_an_address_in_another_workspace_is_not_taken_for_ones_own_ticket(linear, directory):
    linear.add("Ours")
    trackers = directory()
    assert trackers.tracker("linear").get(trackers.resolve(f"{linear.site}/issue/ABC-1/ours").id).title == "Ours"
    with pytest.raises(errors.BadReference, match="workspace rival, and the key is for acme"):
        trackers.tracker("linear").get(trackers.resolve("https://linear.app/rival/issue/ABC-1").id)
    with pytest.raises(errors.BadReference, match="workspace rival"):
        trackers.tracker("linear").query("https://linear.app/rival/team/ABC/all", 9)


def test_a_ticket_is_created_with_its_teams_labels_and_moved(linear, directory):
    tracker = directory(kind="linear", project="abc").tracker()
    made = tracker.create("It", "", ["bug"])
    assert [each["id"] for each in linear.issues[made.id]["labels"]] == ["all"]
    tracker.move(made.id, next(each for each in tracker.states(made.id) if each.category == "done"))
    assert linear.state(made.id) == "Done"
    with pytest.raises(errors.Declined, match="no label idea"):
        tracker.create("Other", "", ["idea"])
    with pytest.raises(errors.NotSetUp, match="no team with the key NOPE"):
        directory(kind="linear", project="NOPE").tracker().create("Other", "")
    assert len(linear.issues) == 1


def test_a_list_that_goes_on_without_a_cursor_is_not_taken_for_whole(linear, directory):
    cut = {"issue": {"comments": {"nodes": [], "pageInfo": {"hasNextPage": True}}}}
    key = linear.add("It")
    linear.fail(".", (200, {"data": cut}, {}))
    with pytest.raises(errors.Unavailable, match="a list goes on"):
        directory(kind="linear").tracker().comments(key)


def test_errors_inside_a_200_count_whatever_data_comes_with_them(linear, directory):
    key, tracker = linear.add("It"), directory(kind="linear", patient=False).tracker()
    empty = {"issue": {"comments": {"nodes": [], "pageInfo": {"hasNextPage": False}}}}
    within = ["commentCreate", "comment", "user"]
    cases = [
        (failure(200, "Oops", "internal error", data=empty), errors.Unavailable, errors.Unconfirmed),
        (failure(200, "Invalid scope: `write` required", "forbidden"), errors.Declined, errors.Declined),
        (failure(200, "Entity not found: User", "invalid input", path=within), errors.Declined, errors.Unconfirmed),
        (failure(200, "Authentication required", "authentication error"), errors.LoggedOut, errors.LoggedOut),
        ((200, {"data": {"commentCreate": {"success": False}}}, {}), errors.Unavailable, errors.Declined),
    ]
    for reply, of_read, of_write in cases:
        linear.fail(".", reply, times=2)
        with pytest.raises(of_read):
            tracker.comments(key)
        with pytest.raises(of_write):
            tracker.comment(key, "Hello")


def test_its_rate_limit_is_a_400_that_names_its_end_in_milliseconds(linear, directory):
    later = int(time.time()) + 1800
    headers = {"X-RateLimit-Requests-Remaining": "12", "X-RateLimit-Requests-Reset": f"{later + 900}000"}
    headers |= {"X-RateLimit-Complexity-Remaining": "0", "X-RateLimit-Complexity-Reset": f"{later}000"}
    linear.fail(".", failure(400, "Rate limit exceeded", "ratelimited", headers=headers))
    with pytest.raises(errors.Throttled) as caught:
        directory(kind="linear").tracker().stub("ABC-1")
    assert caught.value.resets_at == later
