"""A limit strikes halfway through an agent's work."""

import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from surefoot.agents.hosts.limits import reset_time
from tests.hosts.marks import claude, codex
from tests.hosts.turns import DONE

BERLIN = ZoneInfo("Europe/Berlin")


def moment(text):
    return datetime.fromisoformat(text).timestamp()


NOW = moment("2030-03-30T12:00:00+01:00")  # The clocks in Berlin go forward that night.


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("You've hit your limit · resets 3pm (Asia/Shanghai)", "2030-03-31T15:00:59+08:00"),
        ("You've hit your 5-hour limit · resets 10:25pm (Asia/Kolkata)", "2030-03-30T22:25:59+05:30"),
        ("You've hit your weekly limit · resets Apr 3, 7:45am (UTC)", "2030-04-03T07:45:59Z"),
        ("resets Jan 2 at 12am (America/New_York)", "2031-01-02T00:00:59-05:00"),
        ("5-hour limit reached ∙ resets 9am", "2030-03-31T09:00:59+02:00"),
        ("Your limit will reset at 12pm.", "2030-03-30T12:00:59+01:00"),
        ("or try again at 11:58 AM.", "2030-03-30T11:58:59+01:00"),
        ("or try again at 10:25\u202fPM.", "2030-03-30T22:25:59+01:00"),
        ("or try again at Apr 2nd, 2030 7:45 AM.", "2030-04-02T07:45:59+02:00"),
        ("You will regain access on 2030-04-01 at 00:00 UTC.", "2030-04-01T00:00:59Z"),
        ("rate limited until 2030-03-30T18:00:00Z", "2030-03-30T18:00:00Z"),
        ("resets at 2030-03-30T18:00:07.250-07:00", "2030-03-30T18:00:07-07:00"),
        ("Reset time: 2030-03-30T18:00:00+00:00", "2030-03-30T18:00:00Z"),
        ("retry after 2030-03-30 18:00:00", "2030-03-30T18:00:00+01:00"),
        ("rate limited\n2030-03-30T18:00:00+0530\n", "2030-03-30T18:00:00+05:30"),
    ],
)
def test_time_of_day_is_read_in_its_zone(said, expected):
    assert reset_time(said, NOW, BERLIN) == moment(expected)


@pytest.mark.parametrize(
    ("said", "seconds"),
    [
        ("retry after 90 seconds", 90),
        ("Retry-After: 90\n", 90),
        ("Please try again in 6m0s.", 360),
        ("Please try again in 1.5s", 1.5),
        ("try again in 500ms", 0.5),
        ("or try again in 5 days 22 hours 11 minutes.", 511860),
        ("wait for 1 hour and 5 minutes", 3900),
        ("retry in 5s\nretry in 10s\ngiving up; resets in 2h", 7200),
        ('{"resets_in_seconds":600}', 600),
        (f"usage limit reached|{NOW + 99:.0f}", 99),
        (f'{{"resetsAt": {NOW + 99:.0f}000}}', 99),
        (f"X-RateLimit-Reset: {NOW + 99:.0f}", 99),
        (f"{NOW + 99:.0f}\n", 99),
    ],
)
def test_span_or_epoch_is_read(said, seconds):
    assert reset_time(said, NOW, BERLIN) == NOW + seconds


@pytest.mark.parametrize(
    "said",
    [
        "",
        "Please try again later.",
        "exceeded retry limit, last status: 429 Too Many Requests",
        "2030-03-30T11:00:01Z ERROR rate limited",
        f"request {NOW + 99:.0f} was refused",
        "retry 3",
        "retry after 3 attempts",
        "retry after 2 months",
        "resets 3pm (Mars/Olympus)",
        "resets 3pm (../../etc/passwd)",
        "resets 3pm CST",
        "resets 3pm (Pacific Time)",
        "resets 13pm",
        "resets at 25:00",
        "resets Feb 30, 3pm",
        "resets at 2029-01-01T00:00:00Z",
        "retry after 99999999 days",
        "try again at 10 de jul. de 2030, 11:52",
    ],
)
def test_time_that_cannot_be_read_is_not_guessed(said):
    assert reset_time(said, NOW, BERLIN) is None


def halts_and_goes_on(lab, project, refusal):
    """Returns the error. The second agent's command works only on top of what the first one left."""
    lab.model(
        lab.write("committed", "1\n"),
        lab.shell("git add committed && git commit -m half"),
        lab.write("loose", "2\n"),
        refusal,
    )
    error = project.do("--json", expect=4).json["error"]
    assert not project.has("committed")
    lab.model(lab.shell("git mv loose whole"), DONE)
    project.do()
    assert (project.read("committed"), project.read("whole")) == ("1\n", "2\n")
    assert not any("failure" in finished for finished in project.events("agent.finished"))
    return error


@claude
def test_claudes_subscription_limit_gives_its_reset_and_keeps_the_work(lab, checked):
    checked.env["CLAUDE_CODE_OAUTH_TOKEN"] = checked.env.pop("ANTHROPIC_API_KEY")
    reset = int(time.time()) + 7200
    limit = {"status": "rejected", "reset": reset, "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
    error = halts_and_goes_on(lab, checked, {"status": 429, "headers": headers})
    assert (error["code"], moment(error["resets_at"])) == ("rate-limit", reset)


@codex
@pytest.mark.parametrize("hours", [2, 80])
def test_codexs_subscription_limit_gives_its_reset_and_keeps_the_work(lab, checked, hours):
    checked.env["TZ"] = "Asia/Kolkata"
    reset = int(time.time()) + hours * 3600
    limit = {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": reset}
    error = halts_and_goes_on(lab, checked, {"status": 429, "error": limit})
    assert (error["code"], moment(error["resets_at"])) == ("rate-limit", reset // 60 * 60 + 59)


@claude
def test_retry_after_that_claude_reports_is_the_reset(lab, checked):
    before = time.time()
    error = halts_and_goes_on(lab, checked, {"status": 429, "headers": {"retry-after": 55}})
    assert moment(error["resets_at"]) >= int(before) + 55


@claude
def test_monthly_limit_that_comes_as_a_bad_request_uses_no_attempt(lab, checked):
    day = time.strftime("%Y-%m-%d", time.gmtime(time.time() + 5 * 86400))
    said = f"You have reached your specified API usage limits. You will regain access on {day} at 00:00 UTC."
    error = halts_and_goes_on(lab, checked, {"status": 400, "error": {"message": said}})
    assert error["resets_at"] == f"{day}T00:00:59Z"


def test_retry_after_that_the_host_keeps_to_itself_gives_no_time(lab, checked):
    lab.model({"status": 429, "headers": {"retry-after": 3600}})
    error = checked.do("--json", expect=4).json["error"]
    assert error["code"] == "rate-limit" and "resets_at" not in error


def test_empty_balance_is_not_something_to_wait_for(lab, checked):
    refusal = {
        "claude": {"status": 400, "error": {"message": "Your credit balance is too low to access the API."}},
        "codex": {"status": 429, "error": {"type": "insufficient_quota", "code": "insufficient_quota"}},
    }
    error = halts_and_goes_on(lab, checked, refusal[lab.host])
    assert error["code"] == "no-credit" and "waiting will not mend" in error["help"]


def test_agent_command_says_when_on_stderr(checked):
    reset = int(time.time()) + 600
    checked.agent(f"touch half; echo 'retry after {reset}' >&2; seq 200 | xargs echo trace >&2; exit 75")
    assert moment(checked.do("--json", expect=4).json["error"]["resets_at"]) == reset
    checked.agent("echo 'Your credit balance is too low' >&2; exit 75")
    assert checked.do("--json", expect=4).json["error"]["code"] == "no-credit"
    checked.agent("mv half whole")
    checked.do()
    assert checked.has("whole") and {call.split()[1] for call in checked.calls} == {"1"}
