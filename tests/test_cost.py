import json

import pytest

from surefoot.operations import cost
from tests.support.project import Project

PAID = """
echo done > "$PLAN.txt"
echo '{"status": "done", "summary": "Did it.", "usage": {"input_tokens": 900, "output_tokens": 100, "cost_usd": 0.25}}'
exit
"""


def call(**fields):
    return cost.Call(**dict.fromkeys(cost.Call._fields) | fields)


def by(answer, dimension):
    return {group["name"]: group["calls"] for group in answer["by"][dimension]}


def test_a_total_says_what_it_leaves_out():
    total = cost.total([call(tokens=1000, cost_usd=0.5), call(tokens=200)])
    assert (total.token_count, total.money, total.time) == ("1,200", "at least $0.50", "unknown")
    assert total.gaps == ["Money is unknown for 1 of 2 calls.", "Time is unknown for 2 of 2 calls."]
    assert total.seconds is None


def test_a_call_that_was_free_is_not_unknown():
    assert cost.total([call(cost_usd=0.0)]).money == "$0.00"


def test_calls_of_an_unknown_model_are_a_group_of_their_own():
    totals = cost.totals([call(), call(model="b", tokens=1), call(model="a"), call(model="b", tokens=2)], "model")
    assert [(name, each.tokens) for name, each in totals.items()] == [("a", None), ("b", 3), (None, None)]


def test_every_call_is_counted_once_here_and_in_another_clone(checked, tmp_path, tools):
    checked.plan("01-01")
    checked.agent(PAID)
    checked.run()
    checked.do()
    here = checked.surefoot("cost", "--json").json
    assert here["total"]["calls"] == len(here["calls"]) == checked.surefoot("stats", "--json").json["agent_calls"]
    assert (here["total"]["tokens"], here["total"]["cost_usd"]) == (2000, 0.5)
    assert by(here, "role")["executor"] == 2
    assert list(by(here, "phase")) == ["01-core", None]
    assert list(by(here, "developer")) == ["Ada Tester"]
    shown = checked.surefoot("cost", "--by", "iteration").out
    assert shown.splitlines()[-1].split()[:4] == ["Total", "2", "2,000", "$0.50"]
    assert "phase: 01-core" in shown

    (tmp_path / "other").mkdir()
    other = Project(tmp_path / "other", tools)
    other.git("config", "user.name", "Bo Other")
    other.git("pull", "-q", str(checked.root), "main")
    assert other.surefoot("cost", "--json").json == here

    for segment in other.root.glob(".planning/ledger/*/*.jsonl"):
        events = [json.loads(line) for line in segment.read_text().splitlines()]
        for event in events:
            event["data"].pop("developer", None)
        segment.write_text("".join(f"{json.dumps(event)}\n" for event in events))
    other.commit(message="As an earlier release wrote them")
    assert list(by(other.surefoot("cost", "--json").json, "developer")) == ["Ada Tester"]

    assert other.surefoot("cost", "--json", "--since", "1d").json == here
    latest = here["calls"][-1]
    assert other.surefoot("cost", "--json", "--since", latest["at"]).json["calls"] == [latest]


def test_a_project_without_calls_has_no_total(project):
    assert project.surefoot("cost").out == "No agent has been called in this project yet.\n"
    assert project.surefoot("cost", "--json").json["total"]["cost_usd"] is None


@pytest.mark.parametrize("when", ["yesterday", "99999999999d"])
def test_a_time_that_is_not_one_is_refused(project, when):
    assert "such as 7d" in project.surefoot("cost", "--since", when, expect=2).err
