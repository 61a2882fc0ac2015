"""`surefoot audit`, on real git, with scripted auditors."""

import json

import pytest

from surefoot.agents import specialists
from surefoot.base.disk import Disk
from tests.review.test_qa import APP, VISIT
from tests.support.tally import FOLDER, built, plan, turn

CODE = {"web/app.py": "import os\n\nos.system(input())\n", "lib/util.py": "A = 1\n", "README.md": "It counts.\n"}
OWN = {"entry_points": [{"where": "stdin", "who": "anyone", "guard": "none"}], "pages": [], "screens": []}
LICENCE = """\
---
description: Every file has its licence header
kind: audit
result:
  required: [counted]
  properties:
    counted: {type: integer}
---
Look for the header.
"""


def finding(claim="Input reaches a shell.", severity="critical", file="web/app.py", line=3, **more):
    return {"severity": severity, "file": file, "line": line, "claim": claim} | more


def audited(*findings, saved=None, **more):
    return turn(saved, **{"findings": list(findings), "examined": ["all of it"], "not_examined": []} | OWN | more)


def gone(*ids):
    return [{"id": each, "evidence": "I tried it again"} for each in ids]


def fix(fixes, module="guard"):
    return turn(plan("TASK-01", module, head=f"risk: low\nfixes: [{fixes}]\n"))


def ids(report):
    return [each["id"] for each in report["findings"]]


def audit(project, *words, expect=1):
    return project.surefoot("audit", *words, "--json", expect=expect).json


@pytest.fixture
def crew(crew, project):
    project.commit(CODE)
    crew.defaults = {"01": [built("guard")]}
    return crew


@pytest.fixture
def set_up(crew, project):
    project.configure(checks={"test": "true"}, workflow={"plan_check": False})
    return crew


def test_each_built_in_audit_has_a_schema_of_its_own(tmp_path):
    roles, problems = specialists.of_kind(Disk(tmp_path), specialists.AUDIT)
    kinds = ["adr", "coverage", "dependency", "docs", "integration", "performance", "security", "ui"]
    assert ([each.word for each in roles], problems) == (kinds, [])
    assert len({tuple(each.fields["required"]) for each in roles}) == len(kinds)
    measured = {"what": "import", "command": "bench", "unit": "s", "runs": [1.0]}
    once = roles[kinds.index("performance")].read(json.dumps({"status": "done", "measurements": [measured]}))
    assert "too short" in once


def test_findings_are_recorded_with_their_tree_paid_for_once_and_need_no_planning(crew, project, drive):
    style = finding("A name is unclear.", "minor", "lib/util.py", 1)
    crew.script({"security-auditor": [audited(style, finding())], "docs-auditor": [audited()]})
    said = drive("audit", "security", "docs", expect=1).text
    assert "F1 (critical, web/app.py:3): Input reaches a shell." in said and "docs: passed" in said
    assert {each["tree"] for each in project.events("audit.reported")} == {project.git("rev-parse", "HEAD^{tree}")}
    assert not project.has(".planning") and project.git("status", "--porcelain") == ""
    assert "audit" not in str(project.status()["next"])
    project.git("checkout", "-q", "--detach")
    again = audit(project, "security")
    (report,) = again["audit"]["reports"]
    assert (again["agent_calls"], again["error"]["code"], ids(report)) == (0, "findings", ["F1", "F2"])
    assert report["details"] == {"entry_points": OWN["entry_points"]}
    assert audit(project, "docs", expect=0)["agent_calls"] == 0
    assert audit(project, "docs", "--again", expect=0)["agent_calls"] == 1


def test_false_places_remembered_advisories_and_silence_are_sent_back(crew, project):
    advisory = finding("It has CVE-2021-44228.", "major")
    wrong = audited(finding(file="gone.py"), finding(line=9), advisory, not_examined=None)
    right = audited(advisory, saved={"scan.md": "log4j: CVE-2021-44228\n"})
    crew.script({"security-auditor": [wrong, right, audited(), audited(gone=gone("F1"))]})
    (report,) = audit(project, "security")["audit"]["reports"]
    assert ids(report) == ["F1"] and report["evidence"][0].endswith("scan.md")
    for fault in ("gone.py, which is not a file", "line 9 of web/app.py", "names CVE-2021-44228", "no `not_examined`"):
        assert fault in crew.brief("security-auditor", 1)
    project.commit({"web/app.py": "print(input())\n"})
    (report,) = audit(project, "security", expect=0)["audit"]["reports"]
    assert "F1 (major, web/app.py:3)" in crew.brief("security-auditor", 2)
    assert "does not account for F1" in crew.brief("security-auditor", 3) and report["gone"] == gone("F1")


def test_partial_or_blocked_audit_does_not_pass(crew, project):
    lacks = [{"what": "the wiki", "why": "it is elsewhere"}]
    blocked = audited(examined=[], not_examined=lacks)
    crew.script({"docs-auditor": [audited(not_examined=lacks)], "security-auditor": [blocked]})
    ran = project.surefoot("audit", "docs", "security", expect=1)
    assert "docs: partial\n  Not examined: the wiki (it is elsewhere)\nsecurity: blocked" in ran.out
    assert "No findings" not in ran.out and audit(project, "docs")["error"]["code"] == "incomplete"


def test_narrow_audit_adds_to_the_whole_one(set_up, project):
    set_up.script({"security-auditor": [audited(), audited(finding())]})
    audit(project, "security", expect=0)
    audit(project, "security", "--path", "web")
    whole = audit(project, "security")
    assert (whole["agent_calls"], ids(whole["audit"]["reports"][0])) == (0, ["F1"])


def test_audit_that_never_used_the_running_product_is_partial(crew, project):
    project.write({"app.py": APP, "page.txt": "hello"})
    project.configure(checks={"test": "true"}, qa={"server": f"python app.py {project.side}/servers"})
    crew.script({"ui-auditor": [audited(), audited() | {"shell": VISIT}]})
    (report,) = audit(project, "ui")["audit"]["reports"]
    assert (report["outcome"], report["not_examined"][0]["what"]) == ("partial", "the running product")
    audit(project, "ui", "--again", expect=0)
    assert project.noted("seen") == ["hello"]


def test_projects_own_audit_is_listed_and_narrowed_like_any(crew, project):
    project.write({".planning/ROADMAP.md": "- [ ] Phase 1: Count\n", ".planning/roles/licence.md": LICENCE})
    project.commit({f"{FOLDER}/{name}": text for name, text in plan("01-01", "a", files="lib/").items()})
    project.commit({"README.md": "It counts more.\n"})
    listed = audit(project, expect=0)["specialists"]
    assert {each["word"]: each["path"] for each in listed}["licence"] == ".planning/roles/licence.md"
    crew.script(licence=[audited(counted=3)])
    for words, named in {"--path ./web/": "web", "--phase 1": "lib/util.py", "--range HEAD~1..": "README.md"}.items():
        assert audit(project, "licence", *words.split(), expect=0)["audit"]["reports"][0]["details"] == {"counted": 3}
        assert f"## The scope\n\n```text\n{named}\n```" in crew.brief("licence")
    assert "+It counts more." in crew.brief("licence")
    for words, code in {
        "nonsense": "unknown-role",
        "licence --path nowhere": "bad-path",
        "licence --path ../outside": "bad-path",
        "licence --range nowhere": "bad-range",
        "licence --phase 1 --path web": "empty-scope",
        "licence --only F1": "usage",
        "licence --path web --fix --only F9": "unknown-finding",
    }.items():
        assert audit(project, *words.split(), expect=2)["error"]["code"] == code
    assert len(crew.played) == 3


def test_findings_become_approved_plans_and_are_fixed_once_a_fresh_auditor_finds_them_gone(set_up, project, drive):
    both, minor = [finding(), finding("No limit.", "major")], finding("A name is unclear.", "minor")
    looks = [audited(*both, minor), audited(minor, gone=gone("F1", "F2"))]
    set_up.script({"security-auditor": looks}, plan=[fix("F1"), fix("F1, F2")])
    drive("audit", "security", expect=1)
    assert "fixes F2 (major, web/app.py:3): No limit." in drive("audit", "security", "--fix", expect=3).text
    assert "no plan has F2 in its `fixes`" in set_up.brief("plan") and "unclear" not in set_up.brief("plan")
    assert "--fix" in project.surefoot("answer", "approve").text or drive.is_in_host
    said = drive("audit", "security", "--fix").text
    assert all(f"{each} is fixed, by Q" in said for each in ("F1", "F2")) and "-01 (proven)" in said
    roles = [step["role"] for step in set_up.played]
    assert roles == ["security-auditor", "planner", "planner", "executor", "skeptic", "verifier", "security-auditor"]
    assert "Input reaches a shell." in set_up.brief("01") and "Input reaches a shell." in set_up.brief("skeptic")
    assert audit(project, "security", "--fix", expect=0)["agent_calls"] == 0
    project.surefoot("check")
    assert (
        project.git("status", "--porcelain") == "" and len(list(project.root.glob(".planning/quick/*/*PLAN.md"))) == 1
    )


def test_finding_that_comes_back_stops_the_fixing_and_others_can_be_picked(crew, project):
    minor = finding("A name is unclear.", "minor")
    back = finding("It still does.", "minor", repeats="F1")
    looks = [audited(finding(), minor), audited(back, minor), audited(back, gone=gone("F2"))]
    crew.script(
        {"security-auditor": looks, "01": [built("guard"), built("name")]},
        plan=[fix("F1"), fix("F2", "name")],
        check=[turn(findings=[])],
    )
    audit(project, "security")
    first = audit(project, "security", "--fix", "--yes")
    assert (first["error"]["code"], [each["id"] for each in first["audit"]["not_fixed"]]) == ("reraised", ["F1"])
    assert first["audit"]["reports"][0]["findings"][0]["severity"] == "critical"
    second = audit(project, "security", "--fix", "--yes")
    assert (second["error"]["code"], second["agent_calls"]) == ("reraised", 0)
    third = audit(project, "security", "--fix", "--yes", "--only", "f2")
    assert ([each["id"] for each in third["audit"]["fixed"]], third["error"]["code"]) == (["F2"], "findings")


def test_fix_goes_on_after_a_kill_is_not_begun_twice_and_can_be_given_up(set_up, project):
    project.configure(checks={"test": "true"}, workflow={"plan_check": False}, commit_docs=False)
    kill = {"shell": "kill -9 $(cat $SIDE/pid); sleep 60"}
    looks = [audited(finding()), audited() | kill, audited(gone=gone("F1"))]
    set_up.script({"security-auditor": looks, "docs-auditor": [audited()]}, plan=[fix("F1")])
    audit(project, "security", "--fix", expect=3)
    assert audit(project, "security", "docs", "--fix")["error"]["code"] == "unfinished"
    project.surefoot("cancel", project.status()["tasks"][0]["id"])
    process = project.start("audit", "security", "--fix", "--yes")
    (project.side / "pid").write_text(str(process.pid))
    process.communicate()
    assert process.returncode == -9 and project.has("guard.py")
    last = audit(project, "security", "--fix", "--yes", expect=0)
    assert (last["agent_calls"], [each["id"] for each in last["audit"]["fixed"]]) == (1, ["F1"])
