"""The rule that orders a batch, by example and for any batch."""

import itertools

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.operations.ticket.triage.rule import Candidate, order


def ticket(id, blockers="", touches="", **more):
    return Candidate(id, blockers=tuple(blockers.split()), touches=frozenset(touches.split()), **more)


def lanes_of(tickets, lanes=3):
    return [" ".join(lane) for lane in order(tickets, lanes).lanes]


def test_what_cannot_be_worked_on_is_set_aside_with_its_reason():
    found = order(
        [
            ticket("done", "ring1", closed="done"),
            ticket("dropped", closed="cancelled"),
            ticket("lost", unreadable="the tracker has no such ticket"),
            ticket("theirs", pull="#7"),
            ticket("far", "near"),
            ticket("near", "elsewhere free"),
            ticket("ring1", "ring2"),
            ticket("ring2", "ring1"),
            ticket("selfish", "selfish"),
            ticket("below", "ring2 theirs lost"),
            ticket("free", "done dropped"),
        ]
    )

    assert found.lanes == (("free",),)
    assert [msgspec.structs.astuple(each) for each in found.aside] == [
        ("done", "done", "it is done"),
        ("dropped", "cancelled", "it is cancelled"),
        ("lost", "unreadable", "the tracker has no such ticket"),
        ("theirs", "taken", "it has an open pull request, #7"),
        ("far", "blocked", "it is blocked by near (blocked itself)"),
        ("near", "blocked", "it is blocked by elsewhere (open, and not in the batch)"),
        ("ring1", "cycle", "ring1 and ring2 block each other"),
        ("ring2", "cycle", "ring1 and ring2 block each other"),
        ("selfish", "cycle", "it blocks itself"),
        (
            "below",
            "blocked",
            "it is blocked by ring2 (in a cycle), theirs (has an open pull request) and lost (unreadable)",
        ),
    ]


def test_diamond_is_sorted_within_one_lane():
    tickets = [ticket("foot", "left right"), ticket("left", "top"), ticket("right", "top", priority=1), ticket("top")]

    assert lanes_of([*tickets, ticket("other")]) == ["top right left foot", "other"]


def test_blocker_is_as_urgent_as_what_waits_for_it():
    tickets = [ticket("usual", priority=2), ticket("chore", priority=4), ticket("fire", "chore", priority=1)]

    assert lanes_of(tickets, 1) == ["chore fire usual"]


def test_urgent_tickets_head_the_lanes_and_those_without_priority_come_last():
    tickets = [ticket("a"), ticket("b", priority=3), ticket("c", priority=0), ticket("d", priority=1)]

    assert lanes_of(tickets, 2) == ["c b", "d a"]


def test_single_tickets_even_out_a_long_chain():
    singles = [ticket(id, priority=1) for id in "abc"]

    assert lanes_of([*singles, ticket("x"), ticket("y", "x"), ticket("z", "y")], 2) == ["a b c", "x y z"]


def test_estimates_weigh_in_the_balance():
    tickets = [ticket("big", estimate=3), ticket("a", estimate=1), ticket("b"), ticket("c", estimate=1)]

    assert lanes_of(tickets, 2) == ["big", "a b c"]


def test_tickets_that_touch_one_file_share_a_lane_even_through_a_third():
    found = order([ticket("a", touches="x"), ticket("b", touches="y"), ticket("c", touches="x y"), ticket("d")])

    assert found.lanes == (("a", "b", "c"), ("d",))
    assert found.shared == {"x": ("a", "c"), "y": ("b", "c")}


def test_changelog_binds_nobody():
    assert lanes_of([ticket(id, touches="CHANGELOG.md web/package-lock.json") for id in "ab"]) == ["a", "b"]
    assert lanes_of([ticket(id, touches="src/history.py") for id in "ab"]) == ["a b"]


def test_file_that_most_of_the_batch_touches_gets_a_warning_and_leaves_the_lanes():
    found = order([ticket(id, touches="routes.py" + " auth.py" * (id in "af")) for id in "abcdef"])

    assert found.lanes == (("a", "f"), ("b", "d"), ("c", "e"))
    assert [each.message for each in found.warnings] == [
        "6 of 6 tickets touch routes.py, in any lane; their pull requests may conflict"
    ]


def test_large_estimates_and_likely_duplicates_get_a_warning():
    found = order(
        [
            ticket("a", title="Export as CSV", estimate=8),
            ticket("b", title="export as csv!", estimate=4.5),
            ticket("c", title="Download the table", estimate=8, unit="hours", duplicates=("old", "unknown")),
            ticket("old", closed="done", estimate=13, duplicates=("older",)),
            ticket("older", closed="done"),
        ]
    )

    assert [(each.kind, *each.tickets) for each in found.warnings] == [
        ("large", "a"),
        ("duplicate", "a", "b"),
        ("duplicate", "c", "old"),
    ]


def test_chain_may_be_longer_than_the_stack_is_deep():
    chain = [ticket(str(number), str(number + 1)) for number in range(1100)]

    assert order([*chain, ticket("1100")]).lanes == (tuple(map(str, range(1100, -1, -1))),)


def seldom(value):
    return st.sampled_from([""] * 11 + [value])


@st.composite
def batches(draw):
    ids = [f"T{number}" for number in range(draw(st.integers(0, 12)))]
    tickets = [
        Candidate(
            id,
            closed=draw(seldom("done")),
            unreadable=draw(seldom("gone")),
            pull=draw(seldom("#1")),
            blockers=tuple(draw(st.lists(st.sampled_from(ids[:at] * 6 + [*ids, "outside"]), max_size=min(at, 2)))),
            priority=draw(st.none() | st.integers(0, 4)),
            estimate=draw(st.none() | st.integers(0, 8)),
            touches=draw(st.frozensets(st.sampled_from([*"uvwxyz", "CHANGELOG.md"]), max_size=2)),
        )
        for at, id in enumerate(ids)
    ]
    return draw(st.permutations(tickets))


def workable(tickets):
    """What gets done by someone who takes any ticket whose blockers are done, for as long as there is one."""
    closed = {each.id for each in tickets if each.closed}
    done = set()
    for _, each in itertools.product(tickets, tickets):
        if not (each.closed or each.unreadable or each.pull) and set(each.blockers) <= closed | done:
            done.add(each.id)
    return done


@settings(max_examples=200, deadline=None, database=None)
@given(batches(), st.integers(1, 5))
def test_any_batch_gets_lanes_that_neither_wait_nor_collide(tickets, most):
    found = order(tickets, most)
    place = {id: (number, at) for number, lane in enumerate(found.lanes) for at, id in enumerate(lane)}
    ready = [each for each in tickets if each.id in place]

    everyone = [*itertools.chain(*found.lanes), *(each.id for each in found.aside)]
    assert sorted(everyone) == sorted(each.id for each in tickets)
    assert set(place) == workable(tickets)
    assert len(found.lanes) <= most and all(found.lanes) and all(each.reason for each in found.aside)
    for each in ready:
        assert set(found.needs[each.id]) == set(each.blockers) & set(place)
        for blocker in found.needs[each.id]:
            assert place[blocker][0] == place[each.id][0] and place[blocker] < place[each.id]
    for path in "uvwxyz":
        touching = tuple(each.id for each in ready if path in each.touches)
        warned = touching in [each.tickets for each in found.warnings if each.kind == "crowded"]
        assert len({place[id][0] for id in touching}) <= 1 or (warned and len(touching) > len(ready) / 2)
    assert order([each for each in tickets if each.id in place or each.closed], most).lanes == found.lanes


@settings(max_examples=100, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 8)), min_size=1, max_size=20), st.integers(1, 5))
def test_unrelated_tickets_fill_every_lane_evenly_and_by_priority(drawn, most):
    tickets = [
        Candidate(str(at), priority=priority, estimate=estimate, touches=frozenset(["CHANGELOG.md"]))
        for at, (priority, estimate) in enumerate(drawn)
    ]

    lanes = [[tickets[int(id)] for id in lane] for lane in order(tickets, most).lanes]

    loads = [sum(each.estimate for each in lane) for lane in lanes]
    assert len(lanes) == min(most, len(tickets))
    assert max(loads) - min(loads) <= max(each.estimate for each in tickets)
    assert [lane[0].priority for lane in lanes] == sorted(each.priority for each in tickets)[: len(lanes)]
    assert all(lane == sorted(lane, key=lambda each: each.priority) for lane in lanes)
