import re
from types import SimpleNamespace

import pytest

from surefoot.evidence.events.tickets import Taken
from surefoot.operations.ticket import briefing, naming


@pytest.mark.parametrize(("earlier", "is_elevated", "tier"), [(0, False, 1), (1, True, 1), (2, True, 3)])
def test_each_earlier_pull_request_brings_more_scrutiny(earlier, is_elevated, tier):
    taken = Taken("github", "", "", "", "", "", "", earlier=[f"pull/{number}" for number in range(earlier)])

    terms = briefing.terms(SimpleNamespace(taken=taken, task_key="key"), None, None, None)

    assert terms.review and (bool(terms.elevated), terms.least_tier) == (is_elevated, tier)


@pytest.mark.parametrize("title", ["", "...", "--force", "a..b@{1}.lock", "$(id);`id`\n\0", "日本語", "x" * 500])
def test_any_title_gives_a_plain_branch_name(title):
    assert re.fullmatch(r"ticket/app-12(-[a-z0-9]{1,40})+", naming.branch("ada/app#12", title, [], 0))


def test_branch_that_is_there_already_is_not_taken_over():
    assert naming.branch("ABC-7", "Round", ["ticket/ABC-7-round"], 0) == "ticket/ABC-7-round-2"
