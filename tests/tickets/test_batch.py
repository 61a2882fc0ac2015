import re

from tests.ship.replies import complaint
from tests.support.drivers import InHost
from tests.support.project import wait_until
from tests.tickets.desk import by_number, code_in, statuses


def add(hub, count, **blockers):
    """`of_2=[1]` has the second wait for the first."""
    for number in range(1, count + 1):
        hub.issues.add(f"Thing {number}", blocked_by=blockers.get(f"of_{number}", ()))


def answer(project, ticket, *words):
    (asked,) = (each for each in project.status()["questions"] if each["task"].endswith(f"#{ticket}"))
    project.surefoot("answer", asked["id"], *words)


def test_lanes_work_at_once_and_a_chain_is_stacked(project, hub):
    add(hub, 3, of_1=[2])
    project.executor("""\
case $TICKET in
  1) test -f 2.txt || exit 9;;
  *) touch "$SIDE/at-$TICKET"; await 'test -e "$SIDE/at-2" -a -e "$SIDE/at-3"';;
esac""")

    batch = project.ticket(1, 2, 3, "--no-wait")["batch"]

    rows = by_number(batch["tickets"])
    assert batch["lanes"] == [["ada/app#2", "ada/app#1"], ["ada/app#3"]] and sorted(project.worked) == ["1", "2", "3"]
    assert [rows[number]["base"] for number in (1, 2, 3)] == [rows[2]["branch"], "main", "main"]
    assert all(code_in(hub, hub.pull(row["pull"])) == [f"{number}.txt"] for number, row in rows.items())
    upper, lower = hub.pull(rows[1]["pull"]), hub.pull(rows[2]["pull"])
    assert f"Stacked on #{lower['number']}" in upper["body"] and "builds on ada/app#2" in project.brief_of(1)

    hub.merge(lower, "merge")
    report = project.surefoot("ticket", "--json", *project.agent_flags).json

    assert statuses(by_number(report["batch"]["tickets"])) == {1: "shipped", 2: "merged", 3: "shipped"}
    assert (upper["base"]["ref"], report["agent_calls"]) == ("main", 0)
    due = project.events("writeback.due")
    assert [each["since"] for each in due if each["stage"] == "merged"] == [lower["merged_at"]]


def test_with_merge_a_chain_goes_on_from_the_base_branch(project, hub):
    add(hub, 2, of_2=[1])
    before = project.tip
    project.git("switch", "-q", "--detach")

    rows = project.tickets(1, 2, "--merge", "--merge-method", "squash")

    assert [(row["status"], row["base"]) for row in rows.values()] == [("merged", "main")] * 2
    assert {"1.txt", "2.txt"} <= set(hub.git("ls-tree", "--name-only", "main").split()) and project.tip == before


def test_without_pull_requests_a_merge_by_hand_is_found_in_git(project, hub):
    add(hub, 2, of_2=[1])
    project.git("remote", "add", "plain", str(hub.bare))
    first = project.tickets(1, "--remote", "plain")[1]
    assert (first["status"], first["pull"]) == ("shipped", None) and "not on GitHub" in first["reason"]
    hub.git("branch", "-M", first["branch"], "main")

    second = project.tickets(2, "--remote", "plain")[2]

    assert (second["status"], second["base"]) == ("shipped", "main")


def test_blocked_tickets_do_not_stop_the_rest(project, hub):
    add(hub, 6, of_5=[1])
    project.executor("""\
[ $TICKET = 1 ] && ! grep -q blue "$SIDE/ticket-1" && ask
[ $TICKET = 2 ] && touch broken""")
    hub.fail("GET /issues/3$", complaint(403, "Not for you"))
    hub.fail("POST /pulls", complaint(422, "No more pull requests"))
    words = 1, 2, 3, 4, 5, 6, "--lanes", 1, "--no-wait"

    ran = project.surefoot(*project.ticket_words(*words), expect=3)

    assert re.findall(r"(?m)^(\w[\w ]+) \((\d)\)", ran.out) == [
        ("Shipped", "1"),
        ("Blocked", "3"),
        ("Waiting for another ticket", "1"),
        ("Set aside", "1"),
    ]
    for why in ("Which colour?", "`test ! -e broken` failed", "Not for you", "No more pull", "it needs ada/app#1"):
        assert re.search(f"Why: .*{why}", ran.out)

    answer(project, 1, "retry", "blue")
    answer(project, 2, "drop")
    hub.issues[3]["state"] = "closed"
    hub.fail(r"GET /pulls/\d+$", complaint(502, "Bad gateway"), 2)
    hub.fail("POST /pulls", None, 2, after_doing_it=True)
    hub.fail("POST /pulls", complaint(422, "No more pull requests"))
    before = len(project.worked)
    report = project.ticket(*words, expect=1)

    rows = by_number(report["batch"]["tickets"])
    assert statuses(rows) == {1: "shipped", 2: "abandoned", 3: "set-aside", 4: "shipped", 5: "blocked", 6: "shipped"}
    assert (report["outcome"], report["error"]["code"]) == ("failed", "tickets-blocked")
    assert project.worked[before:] == ["1", "5"] and project.lanes == [project.root / rows[5]["checkout"]]

    report = project.ticket(*words)

    assert (report["agent_calls"], len(hub.pulls), project.lanes) == (0, 4, [])


def test_again_is_neither_doubled_nor_lost_while_the_batch_is_unfinished(project, hub):
    add(hub, 3, of_3=[2])
    for number in (1, 2, 3):
        hub.git("branch", f"theirs-{number}", "main")
        hub._create({"head": f"theirs-{number}", "base": "main", "title": "Mine", "body": f"Fixes #{number}"})
    project.executor('[ $TICKET = 2 ] && ! grep -q blue "$SIDE/ticket-2" && ask')

    for _ in range(2):
        rows = project.tickets(1, 2, 3, "--again", "--no-wait", expect=3)
        assert statuses(rows) == {1: "shipped", 2: "blocked", 3: "waiting"}
    answer(project, 2, "retry", "blue")

    assert set(statuses(project.tickets(1, 2, 3, "--no-wait")).values()) == {"shipped"}
    assert sorted(project.worked) == ["1", "2", "2", "3"]


def test_answer_given_while_other_lanes_work_is_taken_up(project, hub):
    add(hub, 2)
    project.executor("""\
[ $TICKET = 1 ] && ! grep -q blue "$SIDE/ticket-1" && ask
[ $TICKET = 2 ] && until grep -qs blue "$SIDE/ticket-1"; do sleep 0.1; done""")
    running = project.start(*project.ticket_words(1, 2, "--no-wait"))
    try:
        wait_until(lambda: hub.issues.said(1))
        answer(project, 1, "retry", "blue")
        out, _ = running.communicate(timeout=240)
    finally:
        running.kill()

    assert running.returncode == 0 and "Shipped (2)" in out


def test_red_baseline_is_asked_about_once_and_is_no_news_for_the_tracker(project, hub):
    add(hub, 2)
    project.begin(checks={"test": "true", "lint": "false"})
    words = 1, 2, "--lanes", 1, "--no-wait"

    assert statuses(project.tickets(*words, expect=3)) == {1: "blocked", 2: "pending"}
    assert hub.issues.said(1) == []
    answer(project, 1, "tolerate")

    assert statuses(project.tickets(*words)) == {1: "shipped", 2: "shipped"}


def test_pause_stops_the_batch_and_resume_says_how_to_go_on(project, hub):
    add(hub, 2)
    project.executor(
        '[ $TICKET = 1 ] && (cd "$REPO" && env -u SUREFOOT_ROLE -u SUREFOOT_STEP python -m surefoot pause >&2)'
    )

    report = project.ticket(1, 2, "--lanes", 1, "--no-wait", expect=4)

    assert by_number(report["batch"]["tickets"])[2]["status"] == "pending"
    assert project.surefoot("resume", "--json").json["next"]["command"].startswith("surefoot ticket 1 2 --lanes 1")
    project.surefoot("ticket", *project.agent_flags)
    assert project.worked == ["1", "2"] and len(hub.pulls) == 2


def test_in_a_host_each_lane_has_a_step_out_and_a_question_holds_only_its_ticket(project, hub):
    add(hub, 2)
    project.executor('[ $TICKET = 1 ] && ! grep -q blue "$SIDE/ticket-1" && ask')
    host, words = InHost(project), project.ticket_words(1, 2, "--no-wait")

    turn = project.surefoot("next", "--json", "--wait", "200", *words).json
    steps = turn["steps"]
    while len(steps) < 2:
        steps += project.surefoot("next", "--json", "--wait", "200").json["steps"]
    for step in steps:
        host.play(step)
    turn = host(expect=None).json

    assert [each["task"] for each in turn["questions"]] == ["Resolve ticket ada/app#1"] and len(hub.pulls) == 1
    answer(project, 1, "retry", "blue")
    turn = host().json
    assert turn["state"] == "done" and "Shipped (2), not merged yet" in turn["report"]
    assert turn["then"].endswith("`surefoot ticket sync`")


def test_triage_orders_a_batch_and_the_batch_does_not_pay_for_it_again(project, hub):
    project.commit({"cart.py": "", "price.py": ""})
    project.git("push", "-q", "origin", "main")
    add(hub, 7, of_4=[5], of_5=[4], of_6=[7])
    hub.issues[1]["body"] = "It is in `cart.py`."
    hub.issues.add("Old", state="closed")
    project.triager({1: [], 2: ["price.py"], 3: ["cart.py"]})
    names = "1", "2", "3", "4", "5", "6", "8"

    report = project.surefoot("ticket", "triage", *names, "--json").json

    found = report["triage"]
    assert found["lanes"] == [["ada/app#1", "ada/app#3"], ["ada/app#2"]] and report["agent_calls"] == 1
    kinds = {number: each["kind"] for number, each in by_number(found["aside"]).items()}
    assert kinds == {4: "cycle", 5: "cycle", 6: "blocked", 8: "done"}
    assert all(request.startswith("GET") for request in hub.requests) and project.git("status", "--porcelain") == ""
    assert "shares cart.py with ada/app#3" in project.surefoot("ticket", "triage", *names).out

    project.executor("ask")
    report = project.surefoot("ticket", *names, "--json", expect=3).json

    assert (report["batch"]["lanes"], report["agent_calls"]) == (found["lanes"], 3)
