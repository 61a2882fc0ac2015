import json
import signal
from collections import Counter

from tests.support.loopback import HANG_UP
from tests.tickets.desk import by_number, code_in, statuses

TICKETS = range(1, 51)
BLOCKERS = {11: 10, 12: 11, 31: 30, 50: 1}
CUT_SHORT = 40
WORDS = "--query", "label:ready", "--no-wait"

EXECUTOR = f"""\
if [ $TICKET = {CUT_SHORT} ] && mkdir "$SIDE/cut-short" 2> /dev/null; then
  kill -9 "$(cat "$SIDE/pid")"
  sleep 600
fi
"""


class Killer:
    """Each kill is set off by one lane, and finds the other lanes wherever they happen to be."""

    def __init__(self, project, hub):
        self.project, self.hub, self._process = project, hub, None

    def once_done(self, request, *, skipping):
        """GitHub carries the request out, and Surefoot never hears of it."""
        self.hub.fail(request, None, skipping, after_doing_it=True)
        self.hub.fail(request, self._kill, after_doing_it=True)

    def _kill(self):
        self._process.kill()
        return HANG_UP

    def run(self):
        self._process = self.project.start(*self.project.ticket_words(*WORDS), "--json")
        (self.project.side / "pid").write_text(str(self._process.pid))
        out, err = self._process.communicate(timeout=1800)
        assert self._process.returncode in (0, -signal.SIGKILL) and "Traceback" not in err, f"{out}\n{err[-3000:]}"
        return json.loads(out) if self._process.returncode == 0 else None


def steps(project, kind):
    """How many each task has had, of its executor and of its reviewer."""
    return Counter((each["plan"], each.get("seat", "")) for each in project.events(kind) if not each.get("stopped"))


def test_fifty_tickets_killed_three_times_are_each_done_once(project, hub):
    for number in TICKETS:
        hub.issues.add(f"Thing {number}", labels=["ready"], blocked_by=filter(None, [BLOCKERS.get(number)]))
    project.executor(EXECUTOR)
    killer, at_kills = Killer(project, hub), []
    killer.once_done("POST /pulls", skipping=7)
    killer.once_done(r"POST /issues/\d+/comments", skipping=19)

    while (report := killer.run()) is None:
        at_kills.append((steps(project, "agent.finished"), steps(project, "agent.started")))
        assert len(at_kills) <= 3

    rows = by_number(report["batch"]["tickets"])
    assert len(at_kills) == 3 and statuses(rows) == dict.fromkeys(TICKETS, "shipped")
    assert sorted(row["pull"] for row in rows.values()) == [pull["number"] for pull in hub.pulls]
    assert set(hub.branches) == {"main", *(row["branch"] for row in rows.values())}
    for number, row in rows.items():
        pull, (comment,) = hub.pull(row["pull"]), hub.issues.said(number)
        assert f"{pull['html_url']}\n" in comment and f"Closes #{number}\n" in pull["body"]
        assert "Review: 1 round" in pull["body"]
        assert pull["base"]["ref"] == (rows[BLOCKERS[number]]["branch"] if number in BLOCKERS else "main")
        assert code_in(hub, pull) == [f"{number}.txt"]
    assert len(project.events("plan.landed")) == len(TICKETS)
    assert report["batch"]["owed"] == [] and project.lanes == []
    assert project.git("status", "--porcelain", "--branch") == "## main"

    started = steps(project, "agent.started")
    for finished, started_by_then in at_kills:
        assert finished and all(started[step] == started_by_then[step] for step in finished)
    assert set(steps(project, "agent.finished").values()) == {1}
    calls = Counter(project.worked), Counter(project.noted("reviewed"))
    assert all(set(each) == set(map(str, TICKETS)) for each in calls) and calls[0][str(CUT_SHORT)] == 2
    in_flight = sum(sum((by_then - finished).values()) for finished, by_then in at_kills)
    assert sum(each.total() for each in calls) <= 2 * len(TICKETS) + in_flight
