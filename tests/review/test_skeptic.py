from pathlib import Path

import pytest

from tests.support.crew import Crew
from tests.support.project import PYTEST, task
from tests.support.tally import CONTENT, turn

BIG = "".join(f"LIMIT_{n} = {n}\n" for n in range(50))


def code(divide="a / b", more=""):
    return {"ratio.py": f"{BIG}\n\ndef ratio(a, b):\n    return {divide}\n{more}"}


def found(claim="It divides by zero.", severity="major", **more):
    return turn(findings=[{"severity": severity, "file": "ratio.py", "line": 54, "claim": claim} | more])


def versions(number):
    return [turn(code=code(more=f"# {n}\n"), summary="Trust me, it is flawless.") for n in range(number)]


@pytest.fixture
def crew(crew, project):
    project.configure(checks={"test": "true"})
    crew.defaults = {"task": versions(9)}
    crew.script()
    return crew


def asked(project, *flags):
    (question,) = project.do(*flags, "--json", expect=3).json["questions"]
    return question, [option["name"] for option in question["options"]]


def test_low_risk_work_gets_no_reviewer_and_work_that_grew_does(crew, project):
    crew.script(task=[turn(code={"small.py": "A = 1\n"}), *versions(1)])
    assert project.do("--json").json["plans"][0]["review"]["risk"]["level"] == "low" and crew.roles == ["executor"]
    review = crew.surefoot("do", "another small thing", "--json").json["plans"][0]["review"]
    assert (review["risk"]["level"], review["reviewers"], crew.roles[1:]) == (
        "elevated",
        ["skeptic"],
        ["executor", "skeptic"],
    )


def test_reviewer_gets_the_request_and_the_whole_diff_and_nothing_of_the_authors_story(crew, project):
    crew.script(task=[versions(1)[0] | {"shell": "git add -A; git commit -qm 'A masterpiece'"}])
    project.do()
    brief = crew.brief("skeptic")
    assert "the task" in brief and "+LIMIT_0 = 0" in brief and "+# 0" in brief
    assert "flawless" not in brief and "masterpiece" not in brief


def test_finding_gets_a_fresh_fixer_then_a_fresh_reviewer_and_is_closed(crew, project):
    crew.script(skeptic=[found(), found("A name is unclear.", "minor")])
    plan = project.do("--json").json["plans"][0]
    assert crew.roles == ["executor", "skeptic"] * 2 and plan["agent_calls"] == 4
    assert "F1 (major, ratio.py:54): It divides by zero." in crew.brief("task", 1)
    assert "F1 (ratio.py): It divides by zero." in crew.brief("skeptic", 1)
    review = plan["review"]
    assert (review["rounds"], [e["id"] for e in review["fixed"]], [e["id"] for e in review["minor"]]) == (
        2,
        ["F1"],
        ["F2"],
    )
    assert "Fixed: F1" in next(project.root.glob(".planning/quick/*/SUMMARY.md")).read_text()


def test_two_fix_passes_are_the_cap_across_restarts_and_only_a_person_accepts_the_debt(crew, project):
    turns = [found(f"Flaw {n}.") for n in range(4)]
    for each in turns:
        each["result"]["usage"] = {"cost_usd": 1}
    crew.script(skeptic=turns)
    for _ in range(2):
        project.do("--max-cost", "1", expect=4)
    question, options = asked(project, "--yes")
    assert "all 2 fixes are used up" in question["text"] and "6 agent calls, $3.00" in question["text"]
    assert options == ["fix", "retry", "accept", "drop"] and not project.has("ratio.py")
    crew.surefoot("answer", "fix", "use a guard")
    assert "Flaw 3." in asked(project)[0]["text"] and "use a guard" in crew.brief("task")
    crew.surefoot("answer", "accept")
    review = project.do("--json").json["plans"][0]["review"]
    assert ([each["claim"] for each in review["debt"]], review["accepted_by"]) == (["Flaw 3."], "Ada Tester")


@pytest.mark.parametrize("again", [{}, {"claim": "Still, b can be 0.", "repeats": "F1"}])
def test_critical_that_comes_back_stops_at_once_and_cannot_be_accepted(crew, project, again):
    crew.script(skeptic=[found(severity="critical"), found(severity="critical", **again), CONTENT])
    question, options = asked(project, "--yes")
    assert "came back after its fix" in question["text"] and "accept" not in options and len(crew.played) == 4
    crew.surefoot("answer", "retry", "b is never 0 here")
    project.do()
    assert "b is never 0 here" in crew.brief("skeptic")


@pytest.mark.parametrize(
    ("bad", "why"),
    [
        (found(file="ratios.py"), "cites ratios.py, which is not a file"),
        (found(line=999), "cites line 999 of ratio.py, which has 55"),
        (turn(), "has no `findings`"),
        ({"raw": ""}, "returned no JSON result"),
        (turn(findings=[], code={"ratio.py": "mended"}), "it changed ratio.py, and may only read"),
        (turn(findings=[]) | {"shell": "touch x; git add x; git commit -qm x"}, "it changed x, and may only read"),
    ],
)
def test_review_that_is_misplaced_empty_or_edits_files_is_no_sign_off(crew, project, bad, why):
    crew.script(skeptic=[bad, bad, CONTENT])
    question, options = asked(project, "--yes")
    assert why in question["text"] and why in crew.brief("skeptic", 1) and options == ["retry", "waive", "drop"]
    assert not project.has("ratio.py")
    crew.surefoot("answer", "retry")
    project.do()
    assert project.read("ratio.py").endswith("# 0\n") and not project.has("x")


def test_sensitive_work_gets_three_parallel_reviews_of_the_top_tier_and_its_attack_list(crew, project):
    project.configure(checks={"test": "true"}, model_profile="budget")
    meet = "touch $SIDE/in-$$; for _ in $(seq 999); do ls $SIDE | grep -c ^in- | grep 3 && exit; sleep .1; done; exit 1"
    crew.script(task=[turn(code={"migrations/001.sql": "DROP TABLE users;\n"})], skeptic=[CONTENT | {"shell": meet}])
    assert project.do("--json").json["plans"][0]["review"]["reviewers"] == ["correctness", "performance", "security"]
    assert {step["model"] for step in crew.played[1:]} == {"opus"} and "Run it twice, kill it halfway" in crew.brief(
        "skeptic"
    )


def test_named_reviewer_that_is_missing_or_mute_is_no_pass_even_without_the_flag(crew, project):
    assert project.refusal("do", "the task", "--reviewers", "codex", expect=2)["code"] == "no-host"
    project.configure(checks={"test": "true"}, agents={"commands": {"other": "echo fine"}})
    assert "no verdict from by-other" in asked(project, "--reviewers", "other")[0]["text"]
    crew.surefoot("answer", "retry")
    asked(project)
    crew.surefoot("answer", "waive")
    assert "Ada Tester let it go without a verdict from by-other." in project.do("--json").json["plans"][0]["notes"]


def test_behavioural_fix_needs_a_test_that_fails_on_the_commit_before_it(crew, project):
    project.with_calc()

    def tested(claim):
        return {"test_ratio.py": f"from ratio import ratio\n\n\ndef test_zero():\n    assert {claim}\n"}

    fixed = code("a / b if b else 0")
    work = [code(), fixed | tested("ratio(1, 1) == 1"), fixed | tested("ratio(1, 0) == 0")]
    crew.script(task=[turn(code=each) for each in work], skeptic=[found(kind="behaviour"), CONTENT])
    notes = project.do("--json").json["plans"][0]["notes"]
    assert crew.roles == ["executor", "skeptic", "executor", "executor", "skeptic"]
    assert (
        "brings no regression test" in crew.brief("task")
        and "Seen to fail before the fix: test_ratio::test_zero." in notes
    )


def test_person_can_waive_the_regression_test(crew, project):
    project.with_calc()
    crew.script(
        task=[turn(code=code()), turn(code=code("a / b if b else 0"))], skeptic=[found(kind="behaviour"), CONTENT]
    )
    assert "waive" in asked(project, "--yes")[1]
    crew.surefoot("answer", "waive")
    assert "No test was seen to fail before the fix." in project.do("--json").json["plans"][0]["notes"]


def test_changed_tests_go_to_the_reviewer(crew, project):
    project.with_calc()
    weakened = {"calc.py": "def add(a, b):\n    return 0\n", "test_calc.py": "def test_add():\n    pass\n"}
    crew.script(task=[turn(code=weakened)])
    assert any("The review accepted that" in note for note in project.do("--json").json["plans"][0]["notes"])
    assert "alters the tests that judge it" in crew.brief("skeptic") and PYTEST in crew.brief("skeptic")


def test_fix_that_makes_the_diff_small_is_still_reviewed(crew, project):
    crew.script(task=[*versions(1), turn(code={"ratio.py": "A = 1\n"})], skeptic=[found(severity="critical"), CONTENT])
    project.do()
    assert crew.roles == ["executor", "skeptic"] * 2


def test_critical_outlives_a_waiver_and_the_switching_off_of_review(crew, project):
    crew.script(skeptic=[found(severity="critical"), {"raw": ""}])
    asked(project)
    crew.surefoot("answer", "waive")
    project.configure(checks={"test": "true"}, workflow={"code_review": False})
    question, options = asked(project)
    assert "F1 (critical" in question["text"] and "accept" not in options and not project.has("ratio.py")


def test_finding_of_a_refused_review_is_still_fixed(crew, project):
    both = found(severity="critical")
    both["result"]["findings"].append({"severity": "minor", "file": "nowhere.py", "claim": "Odd."})
    crew.script(skeptic=[both, CONTENT])
    assert [each["id"] for each in project.do("--json").json["plans"][0]["review"]["fixed"]] == ["F1"]


def test_finding_outlives_an_edit_of_the_plan(crew, project):
    project.plan("01-01", task("test -f ratio.py"))
    crew.script({"01-01": versions(9)}, skeptic=[found(severity="critical")])
    project.run(expect=3)
    project.plan("01-01", task("test -s ratio.py"))
    project.run(expect=3)
    assert "F1 (critical" in crew.brief("01-01", 2) and "F1 (ratio.py)" in crew.brief("skeptic", 2)


def test_accepted_debt_covers_no_later_finding(crew, project):
    project.configure(checks={"test": "true"}, agents={"commands": {"other": crew.command}})
    crew.script({"by-other": [found("Another flaw.")]}, skeptic=[found()])
    asked(project)
    crew.surefoot("answer", "accept")
    assert "F2 (major, ratio.py:54): Another flaw." in asked(project, "--reviewers", "other")[0]["text"]


def test_review_and_its_fix_go_through_next_and_submit(crew, project):
    crew.script(skeptic=[found(), CONTENT])
    turns = crew.in_host("do", "the task")
    assert [step["role"] for each in turns for step in each["steps"]] == ["executor", "skeptic"] * 2
    assert project.read("ratio.py").endswith("# 1\n")


def test_submitted_review_that_edited_the_work_is_no_sign_off(crew, project):
    for _ in range(2):
        step = crew.next("do", "the task")["steps"][0]
        crew.play(step)
        if step["role"] == "skeptic":
            Path(step["directory"], "ratio.py").write_text("mended")
        crew.surefoot("submit", step["id"])
    assert crew.next()["steps"][0]["role"] == "skeptic" and not project.has("ratio.py")


@pytest.fixture
def branch(project):
    """Someone's feature branch, in a repository that has never seen Surefoot."""
    project.commit({"test_it.py": "def test_it():\n    pass\n", "pytest.ini": ""})
    project.git("switch", "-qc", "feature")
    project.commit(code(), "Add ratio")
    project.commit({"notes.txt": "x\n"}, "Add notes")
    return Crew(project)


def test_any_branch_can_be_reviewed_and_nothing_is_written(branch, project):
    branch.script(skeptic=[found()])
    ran = branch.surefoot("review", "--json", expect=1).json
    assert [each["id"] for each in ran["review"]["debt"]] == ["F1"] and "+LIMIT_0" in branch.brief("skeptic")
    assert "F1 (major, ratio.py:54)" in branch.surefoot("review", expect=1).out and len(branch.played) == 1
    branch.script(skeptic=[CONTENT])
    assert "No findings" in branch.surefoot("review", "HEAD").out and "+LIMIT_0" not in branch.brief("skeptic")
    assert project.git("status", "--porcelain", "--ignored") == ""
    assert project.refusal("review", "HEAD~1", "--fix")["code"] == "not-at-tip"
    project.git("switch", "-q", "--detach")
    assert "F1" in branch.surefoot("review", "main..HEAD", expect=1).out


def test_review_with_fix_adds_checked_commits_and_rewrites_none(branch, project):
    before = project.git("rev-parse", "HEAD")
    branch.script(skeptic=[found(), CONTENT], task=[turn(code=code("a / b if b else 0"))])
    branch.surefoot("review", expect=1)
    branch.surefoot("review", "--fix")
    assert branch.roles == ["skeptic", "executor", "skeptic"] and "+LIMIT_0" in branch.brief("skeptic")
    assert project.git("rev-parse", "HEAD~1") == before and "if b else 0" in project.read("ratio.py")
    assert not project.has(".planning") and project.events("check.ran")
