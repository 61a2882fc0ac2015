"""Which plans start first when jobs are scarce."""

from surefoot.engine.units import Unit, with_chains
from surefoot.planning.plan import Plan


def unit(name, *needs, files=""):
    return Unit(name, "", "", "", "", Plan(f"---\nfiles_modified: [{files}]\n---\n", name, name), needs=needs)


def chains(*units):
    return [each.chain for each in with_chains(units)]


def test_chain_is_the_longest_row_of_plans_that_wait():
    assert chains(unit("a"), unit("b"), unit("c", "a"), unit("d", "a", "b"), unit("e", "c")) == [2, 1, 1, 0, 0]


def test_plan_with_a_chain_does_not_overtake_one_that_shares_its_files():
    assert chains(unit("a", files="src/"), unit("b", files="src/x.py"), unit("c", "b")) == [2, 1, 0]


def test_longest_chain_starts_first_when_jobs_are_scarce(checked):
    for plan in ("01-01", "01-02", "01-03"):
        checked.plan(plan)
    checked.plan("01-04", needs=["01-03"])
    steps = checked.surefoot("next", "--json", "--wait", "200", "run", "1", "--jobs", "2").json["steps"]
    assert len(steps) == 2 and {each["plan"] for each in checked.events("agent.started")} == {"01-01", "01-03"}
