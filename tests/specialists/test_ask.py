import json

from tests.support.drivers import InHost

CALC = "def add(a, b):\n    return a + b\n"
LICENCE = """\
---
description: Names the licence
word: licence
tier: 1
commands: [licensee detect]
material: [project]
result:
  properties:
    spdx: {enum: [MIT, other]}
  required: [spdx]
---
Name the licence, {{ and }} {% nothing %} else.
"""
ADR = "docs/adr/0002-use-sqlite.md"


def done(**fields):
    return {"status": "done", "summary": "It adds."} | fields


def found(line):
    evidence = [{"file": "calc.py", "line": line, "quote": "a + b", "shows": "the sum"}]
    return {"result": done(evidence=evidence, coverage="complete", confidence="high")}


def adr(text="# 2. Use SQLite\n", **more):
    return {"code": {ADR: text} | more, "result": done(file=ADR)}


def set_up(crew, turns, **config):
    crew.project.write({"calc.py": CALC, "docs/adr/0001-use-python.md": "# 1. Use Python\n"})
    crew.project.configure(**{"checks": {"test": "! grep -r TODO docs"}} | config)
    crew.script(turns)
    return crew.project


def test_false_citation_is_sent_back_and_the_answer_is_kept_for_its_tree(crew, drive):
    project = set_up(crew, {"investigator": [found(40), found(2)]})
    before = project.head

    ran = drive("ask", "investigator", "what does add do?")
    assert "you cite calc.py:40, and the file has 2 lines" in crew.brief("investigator")
    assert "- calc.py:2" in ran.out
    assert "Confidence: high" in ran.out
    assert (project.head, project.git("status", "--porcelain")) == (before, "")

    project.commit({".planning/notes.md": "no code"})
    kept = project.surefoot("ask", "investigator", "what does add do?", "--json").json
    assert (kept["agent_calls"], kept["answer"]["commit"]) == (0, before)
    assert kept["answer"]["result"]["evidence"][0]["line"] == 2

    project.commit({"other.py": ""})
    drive("ask", "investigator", "what does add do?")
    drive("ask", "investigator", "what does add do?", "--again")
    assert len(crew.played) == 4


def test_project_adds_a_role_with_its_own_schema_by_one_file(crew):
    project = set_up(crew, {"licence-reader": [{"result": done(spdx="GPL")}, {"result": done(spdx="MIT")}]})
    project.write({".planning/roles/licence-reader.md": LICENCE, ".planning/roles/broken.md": "---\nteir: 1\n---\n"})

    listed = project.surefoot("ask")
    assert "Names the licence" in listed.out
    writers = {line.split()[0] for line in listed.out.splitlines() if line.endswith("(changes files)")}
    assert "adr" in writers and "investigator" not in writers
    assert "may run `licensee detect`" in listed.out
    assert "broken.md:2: teir is not a key" in listed.err
    assert "broken.md:2" in project.surefoot("doctor", expect=1).text
    assert "broken.md:2" in project.refusal("ask", "broken", "x", expect=2)["message"]

    assert project.surefoot("ask", "licence", "which?", "--json").json["answer"]["result"] == {"spdx": "MIT"}
    assert "'GPL' is not one of ['MIT', 'other']" in crew.brief("licence-reader")
    assert crew.brief("licence-reader").startswith("Name the licence, {{ and }} {% nothing %} else.")
    assert crew.played[-1]["tier"] == 1

    project.surefoot("config", "set", "roles.licence-reader.tier", "3")
    project.write({".planning/prompts/licence-reader.extra.md": "Read COPYING too."})
    assert "Read COPYING too." in project.surefoot("brief", "licence-reader").out
    roles = project.surefoot("config", "models", "--host", "claude", "--json").json["roles"]
    assert [each["model"] for each in roles if each["role"] == "licence-reader"] == ["opus"]

    step = crew.next("ask", "licence", "which?")["steps"][0]
    assert step["tier"] == 3
    assert (
        "'spdx' is a required property" in project.surefoot("submit", step["id"], json.dumps(done()), expect=None).text
    )
    project.commit({"meanwhile.py": ""})
    project.surefoot("submit", step["id"], json.dumps(done(spdx="other")))
    assert "Spdx: other" in crew.next()["report"]


def test_what_a_role_writes_lands_with_no_executor_and_can_be_undone(crew, drive):
    project = set_up(crew, {"adr-writer": [adr(**{"calc.py": "broken", ".planning/roles/new.md": "x"})]})
    before = project.head

    ran = drive("ask", "adr", "use SQLite")
    assert "may not write" in ran.text
    assert "where the next number is 2" in crew.brief("adr-writer")
    assert (project.read(ADR), project.read("calc.py")) == ("# 2. Use SQLite\n", CALC)
    assert not project.has(".planning/roles/new.md")
    assert "docs(adr): use SQLite" in project.git("log", "--format=%s").splitlines()
    assert "executor" not in [each["role"] for each in crew.played]
    project.surefoot("check", "--range", f"{before}..HEAD")

    calls, landed = len(crew.played), project.head
    drive("ask", "adr", "use SQLite")
    assert (len(crew.played), project.head) == (calls, landed)

    project.surefoot("undo")
    assert not project.has(ADR)


def test_draft_that_fails_a_check_is_mended_within_its_paths_and_held(crew):
    mend = {"code": {ADR: "# 2. Mended\n", "calc.py": "broken"}, "result": done()}
    project = set_up(crew, {"adr-writer": [adr("TODO\n")], "task": [mend]}, commit_docs=False)

    report = project.surefoot("ask", "adr", "use SQLite", "--no-land", "--json").json
    assert (report["outcome"], report["answer"]["files"]) == ("held", [ADR])
    assert not project.has(ADR)

    project.surefoot("accept")
    assert (project.read(ADR), project.read("calc.py")) == ("# 2. Mended\n", CALC)
    assert project.status()["questions"] == []


def test_draft_does_not_overwrite_what_was_committed_meanwhile(crew):
    project = set_up(crew, {"adr-writer": [adr(), {"result": done(file=ADR)}]})
    step = crew.next("ask", "adr", "use SQLite")["steps"][0]
    project.commit({ADR: "# 2. Mine\n"})
    InHost(project).play(step)

    InHost(project)()
    assert project.read(ADR) == "# 2. Mine\n"
    assert crew.jobs == ["adr-writer", "adr-writer"]


def test_question_of_a_blocked_role_is_answered_and_the_same_command_goes_on(crew):
    blocked = {"result": {"status": "blocked", "summary": "Which add?"}}
    project = set_up(crew, {"investigator": [blocked, found(2)]})

    project.surefoot("ask", "investigator", "what does it do?", expect=3)
    [question] = crew.questions()
    answered = project.surefoot("answer", question["id"], "retry", "the one in calc.py")
    assert "surefoot ask investigator 'what does it do?'" in answered.out

    assert "calc.py:2" in project.surefoot("ask", "investigator", "what does it do?").out
    assert "the one in calc.py" in crew.brief("investigator")


def test_bad_requests_are_refused_before_any_agent(checked):
    assert "architect" in checked.refusal("ask", "oracle", "x", expect=2)["help"]
    assert checked.refusal("ask", "architect", " ", expect=2)["code"] == "empty-request"
    assert "writes nothing" in checked.refusal("ask", "architect", "x", "--no-land", expect=2)["message"]
    assert "not a role" in checked.refusal("config", "set", "roles.oracle.tier", "1", expect=2)["message"]
