import pytest

from surefoot.evidence.events.writeback import NewsDue
from surefoot.forge.pulls import End, Pull
from surefoot.forge.trackers.protocol import State
from surefoot.operations.ticket import forward, merges, news

STATES = {
    name: State(name, category)
    for category, names in {
        "backlog": ["Backlog"],
        "todo": ["To Do", "Waiting"],
        "started": ["In Progress", "In Review", "QA", "Blocked"],
        "done": ["Done", "Released"],
        "cancelled": ["Won't Do"],
    }.items()
    for name in names
}


def move(stage, now, ours=None, offered=STATES, **named):
    return forward.move(
        forward.Board(named), stage, STATES[now], [STATES[name] for name in offered], [ours] if ours else []
    )


@pytest.mark.parametrize(
    ("stage", "to", "sources"),
    [
        ("in_progress", "In Progress", {"Backlog", "To Do", "Waiting"}),
        ("in_review", "In Review", {"Backlog", "To Do", "Waiting", "In Progress"}),
        ("blocked", "Blocked", {"Backlog", "To Do", "Waiting", "In Progress"}),
        ("merged", "Done", {"Backlog", "To Do", "Waiting", "In Progress", "In Review", "QA", "Blocked"}),
    ],
)
def test_ticket_moves_only_from_states_before_the_target(stage, to, sources):
    moves = {now: move(stage, now) for now in STATES}
    assert {now for now, target in moves.items() if target == STATES[to]} == sources
    assert all(isinstance(moves[now], forward.Stay) for now in STATES.keys() - sources)


def test_only_surefoots_own_blockage_is_lifted_and_only_its_own_state_is_blocked():
    assert move("in_progress", "Blocked", ours="Blocked") == STATES["In Progress"]
    assert isinstance(move("in_review", "Blocked", ours="In Progress"), forward.Stay)
    assert move("blocked", "In Review", ours="In Review") == STATES["Blocked"]
    assert isinstance(move("blocked", "Backlog", ours="In Progress"), forward.Stay)


def test_configured_names_rank_the_states_whatever_their_category():
    assert move("merged", "In Review", merged="qa") == STATES["QA"]
    assert isinstance(move("in_review", "QA", merged="QA"), forward.Stay)
    assert move("blocked", "In Progress", blocked="Waiting") == STATES["Waiting"]
    assert isinstance(move("merged", "Done", merged="Released"), forward.Stay)
    assert isinstance(move("in_progress", "To Do", in_progress="Backlog"), forward.Stay)


def test_missing_state_is_owed_only_if_the_config_names_it():
    assert isinstance(move("in_review", "In Progress", offered=["Done"]), forward.Stay)
    lacking = move("in_review", "In Progress", offered=["QA", "Done"], in_review="Reveiw")
    assert isinstance(lacking, forward.Lacking) and "'Reveiw'" in lacking.why and "QA and Done" in lacking.why
    assert isinstance(move("merged", "In Review", merged="Won't Do"), forward.Lacking)


def test_restarts_are_no_news_but_a_blockage_and_another_round_are():
    said = "1:in_progress 1:in_progress 1:in_review 1:in_progress 1:in_review 1:blocked 1:blocked 1:in_progress"
    said += " 1:in_review 1:merged 1:in_review 1:merged 2:in_progress 2:in_review"
    told = []
    for work, stage in (each.split(":") for each in said.split()):
        due = NewsDue("jira", "APP-1", work, stage, f"pull/{work}" * (stage in ("in_review", "merged")))
        told += [due] * news.is_new(told, due)
    assert " ".join(f"{each.work}:{each.stage}" for each in told) == (
        "1:in_progress 1:in_review 1:blocked 1:in_progress 1:in_review 1:merged 2:in_progress 2:in_review"
    )


def pull(number, base, merged_at=None, state="closed", **more):
    return Pull(number, "", state, "", End(f"b{number}", ""), End(base, ""), merged_at=merged_at, **more)


@pytest.mark.parametrize(
    ("state", "own", "others"),
    [
        ("merged", pull(1, "main", "10"), []),
        ("open", pull(1, "main", state="open", auto_merge={"merge_method": "squash"}), []),
        ("closed", pull(1, "main"), []),
        ("stacked", pull(2, "b1", "10"), []),
        ("stacked", pull(2, "b1", "10"), [pull(1, "main", state="open")]),
        ("stacked", pull(2, "b1", "11"), [pull(1, "main", "10")]),
        ("merged", pull(3, "b2", "10"), [pull(2, "b1", "11"), pull(1, "main", "12")]),
        ("stacked", pull(2, "b1", "10"), [pull(1, "b2", "10"), pull(2, "b1", "10")]),
    ],
)
def test_pull_request_is_merged_once_it_has_reached_the_trunk(state, own, others):
    assert merges.fate_of(own, "main", {each.head.ref: each for each in others}.get).state == state
