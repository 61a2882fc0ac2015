"""The server and the report, without a browser."""

import contextlib
import http.client
import json
import os
import pty
import re
import shutil
from urllib.parse import urlsplit

import psutil

from surefoot.base.repository import Repository
from surefoot.web import report
from tests.support import kit, stagehands, tally
from tests.support.crew import Crew
from tests.support.project import wait_until
from tests.web.browser import served, started


def request(url, path=None, body=None, **headers):
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.hostname, address.port, timeout=120)
    connection.request("GET" if body is None else "POST", path or address.path, body, headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def views_of(root):
    _, *parts = re.split(r'<div class="view" id="(.*?)"', report.render(Repository.around(root))[0])
    return dict(zip(parts[::2], parts[1::2], strict=True))


def test_only_the_page_itself_with_its_token_can_look_or_answer(crew, project):
    project.configure(checks={"test": "true"})
    crew.script(task=[tally.turn(status="blocked", summary="Which?")])
    project.do(expect=3)
    (question,) = crew.questions()
    given = json.dumps({"question": question["id"], "choice": "retry", "note": "This one"})
    with served(project) as url:
        address = urlsplit(url)
        own, answer = f"http://{address.netloc}", f"{address.path}answer"
        sockets = (each for child in psutil.Process().children() for each in child.net_connections())
        assert {each.laddr.ip for each in sockets if each.laddr.port == address.port} == {"127.0.0.1"}
        for refused in (
            request(url, "/"),
            request(url, "/page.css"),
            request(url, f"{address.path[:-2]}/"),
            request(url, "/%C3%A9/"),
            request(url, Host=f"example.invalid:{address.port}"),
            request(url, Host="127.0.0.1:1"),
            request(url, Origin="http://example.invalid"),
            request(url, "/answer", given, Origin=own),
            request(url, answer, given),
            request(url, answer, given, Origin="null"),
            request(url, answer, given, Origin="http://127.0.0.1:1"),
            request(url, answer, given, Host="example.invalid", Origin="http://example.invalid"),
        ):
            assert refused.status == 403 and address.path[1:-2] not in refused.text
        shown = request(url, Host=f"localhost:{address.port}")
        assert "Which?" in shown.text and "default-src 'none'" in shown.getheader("Content-Security-Policy")
        version = re.search('data-version="(.*?)"', shown.text)[1]
        assert request(url, f"{address.path}?shown={version}").status == 204
        assert request(url, f"{address.path}plan-9").status == 404
        bad = {"{": "bad-answer", given.replace("retry", "x"): "unknown-choice"}
        bad['{"question": "retry", "choice": "x"}'] = "no-question"
        for body, code in bad.items():
            assert json.loads(request(url, answer, body, Origin=own).text)["error"]["code"] == code
        assert project.events("question.answered") == []

        assert json.loads(request(url, answer, given, Origin=own).text)["next"].startswith("surefoot do 'the task'")
        assert request(url, answer, given, Origin=own).status == 409
        assert [each["note"] for each in project.events("question.answered")] == ["This one"]
        assert project.refusal("ui", "--port", str(address.port))["code"] == "port-taken"

    crew.script(task=[tally.turn(status="blocked", summary="And now?")])
    project.do(expect=3)
    project.env["SUREFOOT_ROLE"] = "executor"
    with served(project) as other:
        assert request(other, address.path).status == 403
        again = urlsplit(other)
        said = request(other, f"{again.path}answer", given.replace(".q1", ".q2"), Origin=f"http://{again.netloc}")
        assert json.loads(said.text)["error"]["code"] == "agent-answer"


def test_run_that_waits_at_its_own_prompt_takes_the_pages_answer(crew, project):
    project.configure(checks={"test": "true"})
    asks = (tally.turn(status="blocked", summary=text) for text in ("Which?", "And now?"))
    crew.script(task=[*asks, tally.turn(code={"a.txt": "a"})])
    keyboard, terminal = pty.openpty()
    screen = project.side / "screen"
    os.set_blocking(keyboard, False)

    def has_prompted(times):
        with contextlib.suppress(BlockingIOError), screen.open("ab") as file:
            file.write(os.read(keyboard, 65536))
        return screen.read_bytes().count(b"Choice and any note") == times

    with served(project) as url, started(project, "do", "the task", stdin=terminal, stderr=terminal) as run:
        wait_until(lambda: has_prompted(1))
        os.write(keyboard, b"dr")
        given = json.dumps({"question": project.events("question.asked")[0]["id"], "choice": "retry", "note": "This"})
        said = request(url, f"{urlsplit(url).path}answer", given, Origin=f"http://{urlsplit(url).netloc}")
        assert json.loads(said.text)["next"] is None
        wait_until(lambda: has_prompted(2))
        os.write(keyboard, b"retry That\n")
        wait_until(lambda: has_prompted(2) and run.poll() is not None)
    os.close(keyboard)
    os.close(terminal)
    assert run.returncode == 0 and [each["note"] for each in project.events("question.answered")] == ["This", "That"]


def test_report_replaces_only_a_report_and_an_empty_project_says_how_to_begin(project):
    project.write({"notes.html": "mine"})
    assert project.refusal("report", "notes.html")["code"] == "file-exists" and project.read("notes.html") == "mine"
    project.surefoot("report")
    assert "No work yet." in project.read("surefoot-report.html")
    project.write(tally.DOCUMENTS)
    project.surefoot("report")
    assert "No plans yet." in project.read("surefoot-report.html")


def test_what_cannot_be_read_is_told_and_hides_nothing_else(project):
    cycle = tally.plan("01-01", "a", needs=["01-02"]) | tally.plan("01-02", "b", needs=["01-01"])
    project.write(tally.DOCUMENTS | {f"{tally.FOLDER}/{name}": text for name, text in cycle.items()})
    project.write({".planning/REQUIREMENTS.md": b"\xff\x00", ".planning/MASTER-CONTEXT.md": b"\xff\x00"})
    text, _ = report.render(Repository.around(project.root))
    assert "forms a cycle" in text and "The tally can b" in text
    assert "REQUIREMENTS.md:1: this is not UTF-8" in text and "MASTER-CONTEXT.md:1: this is not UTF-8" in text
    project.write({".planning/ledger/abc/1.jsonl": "{\n", ".planning/ROADMAP.md": b"\xff\x00"})
    text, _ = report.render(Repository.around(project.root))
    assert "this is not an event" in text and "ROADMAP.md:1: this is not UTF-8" in text


def test_cost_of_an_unreadable_ledger_is_not_shown_as_none(project):
    project.write({".planning/ledger/abc/1.jsonl": '{"v": 99}\n'})
    text, _ = report.render(Repository.around(project.root))
    assert "upgrade Surefoot" in text.partition('id="cost"')[2] and "No agent has been called" not in text


def test_queue_is_shown_and_another_clone_has_its_diffs_and_receipts_but_no_briefs(checked):
    crew = Crew(checked)
    kit.begin(checked, deferred="### one\n\nMake one.\n\n### two\n\n[blocked-by: one]\n\nMake two.\n\n")
    crew.defaults = stagehands.SCRIPT
    turns = {"one": [tally.turn(code={"one.txt": "made\n"})], "two": [tally.turn(status="blocked", summary="How?")]}
    crew.script(turns, scope=[stagehands.scope("spring", "one", "two")])
    checked.surefoot("run", "--open", "make things", "--yes", expect=3)
    checked.git("clone", "-q", ".", str(checked.side / "clone"))
    own, other = (views_of(root) for root in (checked.root, checked.side / "clone"))
    assert all(words in own["now"] for words in ("spring", "Make one.", "Make two.", "How?"))
    assert "How?" in own["entry-two"] and "How?" not in own["entry-one"] and "one.1" in own["entry-one"]
    assert all(words in other["entry-one"] for words in ("one.txt", "test ! -e broken", "Briefs stay in the clone"))


def test_every_view_of_real_projects_can_be_shown(corpus, tmp_path):
    for source in corpus:
        shutil.copytree(source / "planning", tmp_path / source.name / ".planning")
        text, views = report.render(Repository.around(tmp_path / source.name))
        names = re.findall(r'<div class="view" id="(.*?)"', text)
        assert len(set(names)) == views and set(re.findall(r'<a [^>]*href="#(.*?)"', text)) <= set(names), source.name
        assert "<h1>This cannot be shown" not in text or "add --ws NAME" in text, source.name
