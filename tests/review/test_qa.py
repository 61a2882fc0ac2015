"""QA against a real web app on loopback."""

import socket
import sys

import pytest

from tests.support.project import is_alive, wait_until
from tests.support.tally import CONTENT, FOLDER, plan, turn

APP = """\
import os, pathlib, sys
from wsgiref.simple_server import make_server

def app(environ, respond):
    respond("200 OK", [])
    return [pathlib.Path("page.txt").read_bytes() if pathlib.Path("page.txt").exists() else b""]

with open(sys.argv[1], "a") as file:
    print(os.getpid(), os.environ["PORT"], file=file)
make_server("127.0.0.1", int(os.environ["PORT"]), app).serve_forever()
"""
VISIT = "python -c 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())' $URL >> $SIDE/seen"


def work(text):
    return turn(code={"page.txt": text, "big.py": "A = 1\n" * 50})


def saw(*verdicts, visits=True):
    criteria = [{"id": f"S{n}", "verdict": each, "evidence": "GET / said so"} for n, each in enumerate(verdicts, 1)]
    return turn({"response.txt": "hello"}, criteria=criteria) | ({"shell": VISIT} if visits else {})


@pytest.fixture
def crew(crew, project):
    project.write({"app.py": APP})
    crew.configure = lambda **qa: project.configure(
        checks={"test": "true"},
        workflow={"code_review": False, "verifier": False},
        qa={"server": f"python app.py {project.side}/servers"} | qa,
    )
    crew.configure()
    crew.defaults = {"task": [work(f"version {n}") for n in range(9)]}
    crew.script()
    return crew


def servers(project):
    return [tuple(map(int, line.split())) for line in (project.side / "servers").read_text().splitlines()]


def all_are_stopped(project):
    for _, port in servers(project):
        with socket.socket() as probe:
            assert probe.connect_ex(("127.0.0.1", port)) != 0
    return not any(is_alive(pid) for pid, _ in servers(project))


def asked(project, *flags):
    (question,) = project.do("--yes", *flags, "--json", expect=3).json["questions"]
    return question["text"], [option["name"] for option in question["options"]]


def with_scenarios(crew, head, *qa):
    crew.project.write({".planning/ROADMAP.md": "- [ ] Phase 1: Count\n"})
    files = plan("01-01", "page", head=head, verify="<automated>test -f page.txt</automated>")
    crew.project.commit({f"{FOLDER}/{name}": text for name, text in files.items()})
    crew.script({"01-01": crew.defaults["task"]}, qa=qa or [CONTENT])


TWO = "qa_criteria:\n  scenarios:\n    - description: The page greets\n    - description: It survives a reload\n"


def test_qa_uses_the_work_on_a_server_that_is_then_stopped_and_its_evidence_is_kept(crew, project):
    crew.script(qa=[saw("met")])
    assert project.do("--json").json["plans"][0]["review"]["qa"] == "PASS"
    assert (project.side / "seen").read_text() == "version 0\n" and all_are_stopped(project)
    assert [file.name for file in project.root.glob(".git/surefoot/steps/*/*.qa.1/evidence/*")] == ["response.txt"]


def test_reading_source_never_passes_and_only_a_person_accepts_unverified_work(crew, project):
    crew.script(qa=[saw("met", visits=False)])
    text, options = asked(project)
    assert (
        "QA is INCONCLUSIVE" in text
        and "no request reached the server" in text
        and options == ["retry", "accept", "drop"]
    )
    crew.surefoot("answer", "accept")
    assert "QA: INCONCLUSIVE; Ada Tester accepted it unverified." in project.do("--json").json["plans"][0]["notes"]


def test_failure_is_fixed_and_tried_again(crew, project):
    crew.script(qa=[saw("unmet"), saw("met")])
    project.do()
    assert "Seen: GET / said so" in crew.brief("task") and project.read("page.txt") == "version 1"
    assert (project.side / "seen").read_text().split("\n")[:2] == ["version 0", "version 1"]


def test_same_failure_after_its_fix_stops_at_once_and_cannot_be_accepted(crew, project):
    crew.script(qa=[saw("unmet")])
    text, options = asked(project)
    assert "the same scenarios failed again" in text and options == ["fix", "retry", "drop"] and len(crew.played) == 4


def test_failure_outlives_the_removal_of_the_server(crew, project):
    crew.script(qa=[saw("unmet"), saw("unmet"), saw("unmet", visits=False)])
    asked(project)
    project.configure(checks={"test": "true"}, workflow={"code_review": False})
    crew.surefoot("answer", "fix")
    assert "QA fails" in asked(project)[0]


def test_three_fixes_are_the_cap_across_restarts(crew, project):
    turns = [saw("unmet", "met"), saw("met", "unmet")] * 2
    turns[1]["result"]["usage"] = {"cost_usd": 1}
    with_scenarios(crew, TWO, *turns)
    project.run("--max-cost", "1", expect=4)
    (question,) = project.run("--json", expect=3).json["questions"]
    assert "all 3 fixes are used up" in question["text"] and crew.jobs == ["01-01", "qa"] * 4
    assert "S2: It survives a reload" in crew.brief("qa")


def test_scenario_that_could_not_be_tried_makes_it_partial(crew, project):
    with_scenarios(crew, TWO, saw("met"), saw("met", "unknown"))
    assert "QA is PARTIAL" in project.run(expect=3).out and "no verdict on S2" in crew.brief("qa", 1)


def test_missing_tool_blocks_before_an_agent_is_paid(crew, project, tools):
    (project.side / "python").symlink_to(sys.executable)
    project.env["PATH"] = f"{project.side}:{tools}"  # Without the Playwright that is installed beside Python.
    with_scenarios(crew, "qa_criteria: {scenarios: [{description: It looks right, method: browser}]}\n")
    assert "QA is BLOCKED.\n  It needs chromium or" in project.run(expect=3).out and crew.jobs == ["01-01"]
    crew.configure(tools=["python"])
    crew.script({"01-01": crew.defaults["task"]}, qa=[saw("met")])
    crew.surefoot("answer", "retry")
    project.run()


@pytest.mark.parametrize(
    ("server", "why"), [("echo no database; exit 1", "ended before"), ("sleep 600", "did not answer")]
)
def test_server_that_never_starts_blocks(crew, project, server, why):
    crew.configure(server=server, timeout_seconds=0.5)
    assert why in asked(project)[0] and len(crew.played) == 1


def test_work_that_breaks_the_server_fails_and_its_fixer_gets_the_output(crew, project):
    broken = turn(code=work("x")["code"] | {"app.py": "raise SystemExit('no such setting')"})
    crew.script(task=[broken, turn(code={"app.py": APP})], qa=[saw("met")])
    project.do()
    assert "no such setting" in crew.brief("task", 1)


def test_agent_that_is_blocked_says_what_it_lacks(crew, project):
    crew.script(qa=[turn(status="blocked", summary="I need a login.")])
    assert "QA is BLOCKED.\nI need a login." in asked(project)[0] and all_are_stopped(project)


@pytest.mark.parametrize("signal", [2, 9])
def test_server_is_stopped_when_the_run_is(crew, project, signal):
    crew.script(qa=[saw("met") | {"shell": "touch $SIDE/busy; sleep 600"}, saw("met")])
    process = project.start("do", "the task")
    wait_until((project.side / "busy").exists)
    process.send_signal(signal)
    process.communicate()
    wait_until(lambda: not is_alive(servers(project)[0][0]))
    project.do()
    assert all_are_stopped(project)


def test_skip_reasons(crew, project):
    with_scenarios(crew, "qa_criteria: {qa_skip: too-busy}\n")
    assert "docs-only" in project.refusal("run", "1", expect=2)["help"]
    with_scenarios(crew, "qa_criteria: {qa_skip: type-only-refactor}\n")
    assert project.run("--json").json["plans"][0]["review"]["qa"] == "type-only-refactor"
    project.configure(checks={"test": "true"}, workflow={"code_review": False})
    crew.script(task=[turn(code={"more.py": "B = 1\n" * 50})])
    assert project.do("--json").json["plans"][0]["review"]["qa"] == "pure-backend-library" and "qa" not in crew.jobs


def test_server_stays_up_while_the_step_is_out_with_the_users_agent(crew, project):
    crew.script(qa=[saw("met")])
    for words in (("do", "the task"), ()):
        step = crew.next(*words)["steps"][0]
        crew.play(step)
        crew.surefoot("submit", step["id"])
    assert step["role"] == "qa" and crew.next()["state"] == "done" and all_are_stopped(project)
