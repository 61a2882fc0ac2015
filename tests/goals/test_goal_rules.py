"""When nothing improves, and how long a goal has been at work."""

import itertools

import pytest

from surefoot.agents.goal_results import Remainder
from surefoot.config import settings
from surefoot.evidence import reports
from surefoot.evidence.checks import Check, Result
from surefoot.evidence.events import Receipt
from surefoot.evidence.events.goals import Measured
from surefoot.evidence.ledger import Event
from surefoot.operations.goal import assessing, progress, reading, record


def ran(output):
    receipt = Receipt("goal", "c", "k", "t", "gate", "failed", "failed", 1, "", 0)
    return Result(Check("goal", settings.Check("c")), receipt, reports.from_output(output), output)


def measured(after, output, tree=None, condition="it holds"):
    runs = [ran(each) for each in ([output] if isinstance(output, str) else output)]
    return Measured(after, tree or f"tree{after}", False, "failed", reading.distance(runs, condition), "c")


def stops_after(*outputs, **more):
    series = [measured(number, each, **more) for number, each in enumerate(outputs)]
    return next((n for n in range(len(series)) if progress.stalled(series[: n + 1])), None)


def failing(names, seconds=1):
    lines = "".join(f"FAILED test_a.py::test_{name} - assert 0\n" for name in names)
    return f"{lines}=== {len(names)} failed, 3 passed in {seconds}s ==="


@pytest.mark.parametrize(
    "outputs",
    [
        [failing("abcde"[:n]) for n in (5, 4, 3, 2, 1)],
        [failing(each) for each in ("a", "bcd", "cd", "cd", "d")],
        [f"a.c:{n}: error: no {name}\n1 error generated" for n, name in enumerate("vwxyz")],
        [f"FAIL: coverage is {n}%, and must be 90%" for n in (50, 60, 70, 80, 85)],
        [f"{n} TODOs left" for n in (9, 7, 8, 5, 5, 4)],
        ["12", "9", "7", "3", "1"],
    ],
)
def test_real_progress_goes_on(outputs):
    assert stops_after(*outputs) is None


@pytest.mark.parametrize(
    ("outputs", "after"),
    [
        (["", "", "", ""], 2),
        ([failing("ab", seconds) for seconds in (9.5, 4.25, 1.5, 0.5)], 2),
        ([f"2026-01-0{n}T10:0{n}:00Z not ready, took {90 - 20 * n} ms <A at 0x7f{n}>" for n in range(1, 5)], 2),
        ([f"a.py:{n}:1: error: no x\nreal\t0m{n}.00{n}s" for n in range(1, 5)], 2),
        ([[f"no\nrequest {run}{n}" for run in "ab"] for n in range(4)], 2),
        ([f"{n} problems" for n in (5, 6, 7, 8, 9)], 3),
        ([failing(each) for each in "ababab"], 4),
        ([failing(each) for each in ("abc", "ab", "ab", "ab")], 3),
    ],
)
def test_noise_regress_and_circles_are_no_progress(outputs, after):
    assert stops_after(*outputs) == after


def test_times_are_the_measure_of_a_goal_that_is_about_time():
    assert stops_after(*(f"took {n}s" for n in (9, 7, 5, 4, 3)), condition="the import takes under 2 seconds") is None
    assert stops_after(*(f"took {n}s" for n in (9, 8.9, 8.8, 8.7)), condition="the import is faster") == 2


def test_code_that_was_there_before_ends_it_at_once_unless_a_person_has_changed_it():
    first, second = measured(0, "3 left", "a"), measured(1, "2 left", "b")
    assert progress.stalled([first, second, measured(2, "1 left", "b")]) == "iteration 2 changed no code"
    assert "went back" in progress.stalled([first, second, measured(2, "3 left", "a")])
    assert progress.stalled([first, second, measured(2, "2 left", "b"), measured(2, "2 left", "c")]) is None


def test_what_remained_before_keeps_its_id():
    left = [Remainder("new words", repeats="R2"), Remainder("one"), Remainder("more", repeats="R9")]
    assert assessing.named(left, {"R1": "one", "R2": "two"}) == {"R2": "new words", "R1": "one", "R3": "more"}


def test_time_while_dead_or_waiting_for_a_person_does_not_count():
    course = [
        *[("goal.pursued", 0), ("agent.started", 1), ("agent.finished", 5), ("question.asked", 1)],
        *[("question.answered", 200), ("goal.pursued", 200), ("agent.started", 1), ("goal.pursued", 200)],
        *[("agent.started", 2), ("step.returned", 500)],
    ]
    minutes = itertools.accumulate(gap for _, gap in course)
    times = (f"2026-01-01T{each // 60:02}:{each % 60:02}:00.000Z" for each in minutes)
    events = [Event(1, "", [], at, kind, {"submitted": True}) for (kind, _), at in zip(course, times, strict=True)]
    assert record.seconds_at_work(events, longest_step=30 * 60) == (10 + 30) * 60
