import os
import pty
import select

import pytest

from tests.support.tally import ADD, CONTENT, FOLDER, SHOW, built, plan, turn

REPORT, UAT = f"{FOLDER}/01-VERIFICATION.md", f"{FOLDER}/01-UAT.md"
CRITERIA = "**Success Criteria**:\n  1. It adds\n  2. It looks | tidy\n**Plans**"


def judged(*verdicts):
    return turn(
        criteria=[{"id": n, "verdict": each, "evidence": f"I found it {each}"} for n, each in enumerate(verdicts, 1)]
    )


def fixes(*numbers):
    return {"plan": [turn(plan(f"01-0{n}", f"fix{n}", action="GAP-1")) for n in numbers]} | {
        f"01-0{n}": [built(f"fix{n}")] for n in numbers
    }


@pytest.fixture
def planned(roadmapped, project):
    roadmap = project.read(".planning/ROADMAP.md").replace("**Plans**", CRITERIA, 1)
    project.commit(
        {".planning/ROADMAP.md": roadmap} | {f"{FOLDER}/{name}": text for name, text in (ADD | SHOW).items()}
    )
    return roadmapped


def test_verifier_judges_each_criterion_and_the_report_traces_the_decisions(planned, project):
    project.commit({f"{FOLDER}/01-CONTEXT.md": "- **D-01:** Zero.\n- **D-02:** Sorted.\n"})
    assert "no plan that was built cites D-02" in project.run().err
    brief, report = planned.brief("verifier"), project.read(REPORT)
    assert "C1: It adds\nC2: It looks | tidy" in brief and "add.py" in brief and "Did it." not in brief
    assert "status: passed" in report and r"| C2 | It looks \| tidy | met | I saw it |" in report
    assert "- D-01: 01-01\n- D-02: no plan cites it" in report


def test_unmet_criterion_becomes_a_plan_and_the_phase_is_verified_again(planned, project):
    planned.script(fixes(3), verifier=[judged("unmet", "met"), CONTENT])
    assert project.run("--json", expect=3).json["questions"][0]["kind"] == "approval"
    assert "status: gaps_found" in project.read(REPORT) and "GAP-1: C1 is unmet: It adds" in planned.brief("plan")
    assert project.refusal("phase", "complete", "1")["code"] == "not-verified"
    project.run("--yes")
    assert project.phases()["1"] == ("complete", "proven") and planned.jobs.count("verifier") == 2


def test_run_plans_gaps_twice_at_most_across_restarts(planned, project):
    planned.script(fixes(3, 4, 5), verifier=[judged("unmet", "met")])
    project.run(expect=3)
    for _ in range(2):
        assert project.refusal("run", "1", "--yes")["code"] == "gaps-found"
    assert (planned.jobs.count("plan"), planned.jobs.count("verifier"), project.phases()["1"][0]) == (2, 3, "verifying")


def test_missing_artifact_is_a_gap_before_a_verifier_is_paid(planned, project):
    head = "must_haves:\n  artifacts:\n    - path: show.py\n      contains: sorted\n"
    project.commit({f"{FOLDER}/{name}": text for name, text in plan("01-02", "show", head=head).items()})
    planned.script(fixes(3))
    project.run(expect=3)
    assert "sorted" in planned.brief("plan").partition("GAP-1:")[2] and "verifier" not in planned.jobs


@pytest.mark.parametrize(
    "bad", [judged("met"), turn(), turn(criteria=judged("met", "met")["result"]["criteria"], code={"add.py": ""})]
)
def test_verifier_that_skips_a_criterion_or_edits_does_not_complete_the_phase(planned, project, bad):
    planned.script(verifier=[bad])
    assert project.run("--yes", "--json", expect=3).json["questions"][0]["kind"] == "no-verdict"
    planned.surefoot("answer", "waive")
    assert [each["kind"] for each in project.run("--yes", "--json", expect=3).json["questions"]] == ["uat", "uat"]


def test_what_only_a_person_can_judge_waits_for_one(planned, project):
    planned.script(verifier=[judged("met", "unknown")])
    (asked,) = project.run("--yes", "--json", expect=3).json["questions"]
    assert asked["text"] == "Try this: It looks | tidy\nI found it unknown"
    assert project.refusal("phase", "complete", "1")["code"] == "not-verified"
    planned.surefoot("answer", "pass")
    project.run()
    assert "met | tried by Ada Tester." in project.read(REPORT) and planned.jobs.count("verifier") == 1


def test_persons_pass_does_not_outrank_a_verdict_on_later_code(planned, project):
    planned.script(verifier=[judged("met", "unknown"), judged("met", "unmet")])
    project.run(expect=3)
    planned.surefoot("answer", "pass")
    project.run()
    project.commit({"new.txt": ""})
    assert project.refusal("verify", "1")["code"] == "gaps-found" and project.phases()["1"][0] == "verifying"


def test_question_about_code_that_has_changed_is_withdrawn(planned, project):
    planned.script(verifier=[judged("met", "unknown"), CONTENT])
    project.run(expect=3)
    project.commit({"new.txt": ""})
    project.run()
    assert planned.questions() == []


def test_verify_runs_checks_that_have_changed_since(planned, project):
    project.run()
    project.configure(checks={"test": "false"})
    assert project.refusal("verify", "1")["code"] == "verify-failed"


def test_unknown_is_not_green_when_nobody_is_to_be_asked(planned, project):
    project.configure(checks={"test": "true"}, workflow={"uat": False, "plan_check": False})
    planned.script(fixes(3), verifier=[judged("met", "unknown")])
    project.run(expect=3)
    assert "status: gaps_found" in project.read(REPORT)


def test_verify_lifts_claimed_plans_and_verifies_a_complete_phase_again_only_on_new_code(planned, project):
    assert project.refusal("verify", "1")["code"] == "plans-left"
    summaries = {f"{FOLDER}/01-0{n}-SUMMARY.md": "Done.\n" for n in (1, 2)}
    project.commit(summaries | built("add")["code"] | built("show")["code"])
    calls = [planned.surefoot("verify", "1", "--json").json["agent_calls"] for _ in range(2)]
    assert project.phases()["1"] == ("complete", "checked")
    project.commit({"new.txt": ""})
    assert [*calls, planned.surefoot("verify", "1", "--json").json["agent_calls"]] == [1, 0, 1]
    project.commit({"add.py": "broken"})
    assert project.refusal("verify", "1")["code"] == "no-evidence"


def test_uat_resumes_writes_its_document_and_its_issues_become_gaps(planned, project):
    manual = plan(
        "01-03", "cli", verify="<automated>test -f cli.py</automated><manual>The colours are legible</manual>"
    )
    project.commit({f"{FOLDER}/{name}": text for name, text in manual.items()})
    project.configure(checks={"test": "true"}, workflow={"verifier": False, "plan_check": False})
    project.run()
    first, second, third = planned.surefoot("uat", "1", "--json", expect=3).json["questions"]
    planned.surefoot("answer", first["id"], "pass")
    planned.surefoot("answer", third["id"], "issue", "grey on grey")
    assert [each["id"] for each in planned.surefoot("uat", "1", "--json", expect=3).json["questions"]] == [second["id"]]
    assert "status: partial" in project.read(UAT)
    planned.surefoot("answer", "skip")
    assert planned.surefoot("uat", "1", "--json").json["next"] == "surefoot plan 1 --gaps"
    assert "### 3. The colours are legible\nresult: issue\nreported: grey on grey" in project.read(UAT)
    planned.script(fixes(4))
    planned.surefoot("plan", "1", "--gaps", "--yes")
    project.run()
    (again,) = planned.surefoot("uat", "1", "--json", expect=3).json["questions"]
    assert "colours" in again["text"] and "grey on grey" in planned.brief("plan") and project.git("status", "-s") == ""


def test_uat_at_a_terminal_goes_on_with_a_document_of_gsd(planned, project):
    project.run()
    theirs = "---\nstatus: testing\n---\n## Tests\n\n### 1. Login\nexpected: A form\nresult: [pending]\n\n## Gaps\n"
    project.commit({UAT: theirs})
    master, slave = pty.openpty()
    process = project.start("uat", "1", stdin=slave, stderr=slave)
    os.write(master, b"pass\n")
    while process.poll() is None:
        if select.select([master], [], [], 0.05)[0]:
            os.read(master, 65536)
    assert project.read(UAT) == theirs.replace("testing", "complete").replace("[pending]", "pass")
