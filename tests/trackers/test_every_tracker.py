"""What holds for GitHub, both kinds of Jira, and Linear."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import formatdate
from typing import Any

import pytest

from surefoot.forge.trackers import errors
from tests.ship.hub import TOKEN
from tests.support.loopback import HANG_UP, SILENCE

READ, WRITE = "^(GET|query)", "^(POST.*comment|mutation)"


@dataclass
class Site:
    service: Any
    tickets: Any
    connect: Any
    prefix: str
    token: str

    def add(self, *words, **more):
        """The ticket's id."""
        return self.prefix + str(self.tickets.add(*words, **more))

    def said(self, id):
        return self.tickets.said(self.key(id))

    def key(self, id):
        return int(id.removeprefix(self.prefix)) if self.prefix else id


@pytest.fixture(params=["github", "cloud", "server", "linear"])
def site(request, serve, directory):
    if request.param == "github":
        hub = request.getfixturevalue("hub")
        return Site(hub, hub.issues, lambda **more: directory(**more).tracker(), "ada/app#", TOKEN)
    service = serve(request.param)

    def connect(**more):
        return directory(kind=service.kind, project="ABC", **more).tracker()

    return Site(service, service, connect, "", service.token)


def test_comments_and_lists_are_read_to_their_last_page(site):
    numbers = [f"No. {number}" for number in range(130)]
    first = site.add("Talked about", comments=numbers)
    ready = {site.add(title, labels=["ready"]) for title in numbers}
    tracker = site.connect()
    query = "labels = ready" if tracker.kind == "jira" else "label:ready"

    assert [each.text for each in tracker.get(first).comments] == numbers
    found = tracker.query(query, 130)
    assert ({each.id for each in found.tickets}, found.has_more) == (ready, False)
    asked = len(site.service.requests)
    some = tracker.query(query, 5)
    assert (len(some.tickets), some.has_more, len(site.service.requests) - asked) == (5, True, 1)


def test_what_is_written_can_be_found_again(site):
    site.add("The parser is slow")
    site.add("Unrelated")
    tracker, text = site.connect(), "See https://example.invalid/a_b/pull/3\n\n`surefoot0123456789ab`"

    made = tracker.create("Speed up the slow parser", text)
    said = tracker.comment(made.id, text)

    assert [(each.stub, each.text) for each in tracker.newest(1)] == [(made, text)]
    assert (tracker.comments(made.id), said.text, said.by_outsider) == ((said,), text, False)
    assert [each.title for each in tracker.similar("A slow parser")] == ["The parser is slow", made.title]


def test_the_last_change_of_state_is_found_among_other_changes(site):
    id, tracker = site.add("It"), site.connect()
    assert tracker.moved_at(id) is None
    for minute in range(160):
        at = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=minute)
        site.tickets.note_change(site.key(id), at, of_state=minute in (3, 110))
    assert tracker.moved_at(id) == "2025-01-01T01:50:00.000+00:00"


def test_a_missing_ticket_and_a_wrong_token_are_told_apart(site, project, waits):
    id = site.add("It")
    for ask in (site.connect().get, lambda id: site.connect().comment(id, "Hello")):
        with pytest.raises(errors.NotFound, match=f"{id}7"):
            ask(f"{id}7")

    project.env = {name: "wrong-token" if value == site.token else value for name, value in project.env.items()}
    tracker = site.connect()
    for ask in (tracker.get, lambda id: tracker.query("labels = ready", 5), lambda id: tracker.comment(id, "Hello")):
        with pytest.raises(errors.LoggedOut) as caught:
            ask(id)
        assert caught.value.exit_code == 4
    assert (waits, site.said(id)) == ([], [])


def test_a_short_limit_is_waited_out_and_a_long_one_pauses(site, waits):
    id, tracker = site.add("It"), site.connect()
    site.service.fail(WRITE, (429, {}, {"Retry-After": "30"}))
    tracker.comment(id, "Once")
    site.service.fail(READ, lambda: (429, {}, {"Retry-After": formatdate(time.time() + 50, usegmt=True)}))
    assert tracker.stub(id).title == "It"
    assert 20 < waits[0] <= 30 < waits[1] <= 50 and site.said(id) == ["Once"]

    later = int(time.time()) + 3600
    site.service.fail(READ, (429, {}, {"Retry-After": formatdate(later, usegmt=True)}))
    with pytest.raises(errors.Throttled) as caught:
        tracker.stub(id)
    assert (caught.value.resets_at, caught.value.exit_code, len(waits)) == (later, 4, 2)


def test_a_read_is_tried_three_times_and_never_taken_for_empty(site, waits):
    id, tracker = site.add("It", comments=["Hello"]), site.connect()
    for reply in [(502, "Bad Gateway", {}), (200, "<html>Log in</html>", {})]:
        site.service.fail(READ, reply)
    assert (len(tracker.comments(id)), waits) == (1, [1, 3])

    site.service.fail(READ, (200, {"data": None}, {}), times=3)
    with pytest.raises(errors.Unavailable):
        tracker.comments(id)


def test_a_write_that_may_have_been_made_is_not_repeated(site):
    id, tracker = site.add("It"), site.connect()
    for number, reply in enumerate([HANG_UP, (503, "Unavailable", {}), (200, "{", {})], 1):
        site.service.fail(WRITE, reply, after_doing_it=True)
        with pytest.raises(errors.Unconfirmed, match="may have made"):
            tracker.comment(id, "Hello")
        assert len(site.said(id)) == number


def test_silence_ends_at_the_deadline(site):
    id, tracker = site.add("It"), site.connect(timeout_seconds=0.3, patient=False)
    site.service.fail(".", SILENCE, times=2)
    with pytest.raises(errors.Unavailable, match=r"took over 0\.3 seconds"):
        tracker.stub(id)
    with pytest.raises(errors.Unconfirmed, match=r"took over 0\.3 seconds"):
        tracker.comment(id, "Hello")


def test_a_token_that_the_server_repeats_is_blanked(site):
    said = f"Use {site.token} here"
    id, tracker = site.add(said, said, comments=[said]), site.connect()
    ticket = tracker.get(id)
    assert {ticket.title, ticket.text, ticket.comments[0].text} == {"Use **** here"}

    body = {"errors": [{"message": said}]} if tracker.kind != "jira" else {"errorMessages": [said]}
    site.service.fail(WRITE, (403, body, {}))
    with pytest.raises(errors.Declined, match=r"refused: Use \*\*\*\* here"):
        tracker.comment(id, "Hello")
