"""A subscription's limit, reached in the middle of the work."""

import json
from datetime import UTC, datetime, timedelta

from tests.support.project import wait_until

LIMITED = """
[ -e half.txt ] && touch whole.txt || {{ touch half.txt; echo "usage limit; {when}" >&2; exit 75; }}
"""


def test_limit_keeps_the_half_done_work_and_shows_the_reset_time(checked):
    day = (datetime.now(UTC) + timedelta(days=2)).date().isoformat()
    checked.env["TZ"] = "UTC"
    checked.agent(LIMITED.format(when=f"try again at {day}T03:04:00Z"))
    error = checked.refusal("do", "the task", expect=4)
    assert error["resets_at"] == f"{day}T03:04:00Z" and f"03:04 UTC on {day}, or now with --wait" in error["help"]
    assert f"03:04 UTC on {day}" in checked.status()["next"]["reason"]
    checked.do()
    assert checked.has("whole.txt") and [call.split()[1] for call in checked.calls] == ["1", "1"]
    assert checked.git("log", "--format=%s").count("feat: the task") == 1


def test_wait_goes_on_by_itself(checked):
    checked.agent(LIMITED.format(when="retry after 1 seconds"))
    assert "waiting until" in checked.do("--wait").err and checked.has("whole.txt")


def test_wait_works_inside_a_host_for_a_role_that_another_program_plays(checked):
    checked.agent(LIMITED.format(when="retry after 1 seconds"))
    config = json.loads(checked.read(".planning/config.json"))
    checked.configure(
        **config, agents={"commands": {"other": checked.agent_flags[1]}}, roles={"executor": {"host": "other"}}
    )
    turn = checked.surefoot("next", "--json", "--wait", "200", "do", "the task", "--wait").json
    assert turn["state"] == "done" and checked.has("whole.txt")


def test_waiting_ends_with_the_budget(checked):
    checked.agent(LIMITED.format(when="retry after 5000 seconds"))
    assert checked.refusal("do", "the task", "--wait", "--max-minutes", "0.05", expect=4)["code"] == "budget"


def test_wait_is_shown_by_status_and_ended_by_cancel(checked):
    checked.agent(LIMITED.format(when="retry after 5000 seconds"))
    process = checked.start("do", "the task", "--wait")
    wait_until(lambda: checked.events("host.limited"))
    assert "waiting for a rate limit, which resets at" in checked.surefoot("status").out
    checked.surefoot("cancel")
    process.communicate()
    assert checked.status()["tasks"][0]["status"] == "skipped"
