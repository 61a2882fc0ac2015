"""What must not reach the base branch, and what must not be called shipped."""

from tests.review.test_audit import audited, finding, gone
from tests.review.test_skeptic import code, found
from tests.ship.hub import GREEN, Ci, Job, red
from tests.support.tally import CONTENT, turn

TESTS = "def test_a():\n    assert 1\n"


def begin_reviewed(project):
    project.begin(workflow={})
    project.git("switch", "-qc", "feature")


def rebase_on_a_newer_base(project):
    project.git("switch", "-qc", "other", "origin/main")
    project.commit({"other.txt": ""}, "Other work")
    project.git("push", "-q", "origin", "other:main")
    project.git("switch", "-q", "main")
    project.git("rebase", "origin/main")


def test_open_critical_stops_the_push_until_a_later_review_covers_it(project, hub, crew):
    begin_reviewed(project)
    project.commit(code(), "Add ratio")
    crew.script(skeptic=[found(severity="critical"), CONTENT])
    crew.surefoot("review", *project.agent_flags, expect=1)
    project.commit(code("b and a / b"), "Mend ratio")
    crew.surefoot("review", "HEAD~1..HEAD", *project.agent_flags)
    error = project.stopped("--merge")
    assert error["code"] == "findings" and "divides by zero" in error["message"] and "feature" not in hub.branches
    crew.surefoot("review", *project.agent_flags)
    assert project.shipped("--merge")["state"] == "merged"


def test_audits_critical_finding_stops_only_work_that_changes_its_file(project, hub, crew):
    project.commit({"README.md": "key = 1234\n"})
    begin_reviewed(project)
    project.commit({"web/app.py": "import os\n\nos.system(input())\n"}, "Add the app")
    elsewhere = finding("A key is in the text.", file="README.md", line=1)
    crew.script(**{"security-auditor": [audited(finding(), elsewhere), audited(elsewhere, gone=gone("F1"))]})
    crew.surefoot("audit", "security", *project.agent_flags, expect=1)
    error = project.stopped()
    assert error["code"] == "findings" and "reaches a shell" in error["message"] and "feature" not in hub.branches
    project.commit({"web/app.py": "print(input())\n"}, "Keep input from the shell")
    assert project.stopped()["code"] == "findings"
    crew.surefoot("audit", "security", *project.agent_flags, expect=1)
    assert project.shipped()["state"] == "open"


def test_rebase_does_not_hide_an_unfinished_phase(project, hub):
    project.plan("01-01")
    project.plan("01-02", needs=["01-01"])
    project.git("push", "-q", "origin", "main")
    project.agent('[ $PLAN = 01-02 ] || echo done > "$PLAN.txt"')
    project.run(expect=3)
    rebase_on_a_newer_base(project)
    assert project.stopped("--merge")["code"] == "unfinished"


def test_rebase_keeps_accepted_debt_in_the_text(project, hub, crew):
    project.begin(workflow={})
    crew.script(task=[turn(code=code(more=f"# {n}\n")) for n in range(3)], skeptic=[found()])
    project.do(expect=3)
    project.surefoot("answer", "accept")
    project.do()
    rebase_on_a_newer_base(project)
    shipped = project.shipped("--no-wait")
    assert "divides by zero" in shipped["text"].partition("## Accepted debt")[2].partition("##")[0]
    assert "rebased or amended" in shipped["text"] and shipped["without_evidence"]


def test_ci_fix_that_removes_a_test_is_reviewed(project, hub, crew):
    project.write({"test_a.py": f"{TESTS}\n\ndef test_b():\n    assert 0\n"})
    begin_reviewed(project)
    project.commit({"new.txt": ""})
    crew.script(task=[turn(code={"test_a.py": TESTS})])
    hub.says_by_commit(red("FAILED test_b"), GREEN)
    (fix,) = project.ship()["plans"]
    assert fix["review"]["reviewers"] == ["skeptic"] and "-def test_b" in crew.brief("skeptic")


def test_branch_that_a_pattern_protects_is_not_pushed_to(project, hub):
    project.begin(git={"protected_branches": ["release/*"]})
    project.git("switch", "-qc", "release/1.0")
    project.commit({"new.txt": ""}, "Mend it")
    assert project.shipped("--no-wait")["branch"] == "surefoot/mend-it" and "release/1.0" not in hub.branches
    assert project.stopped("--branch", "release/2.0", expect=2)["code"] == "base-branch"


def test_skipped_run_does_not_hide_an_earlier_failure(feature, hub):
    jobs = [Job("test", "failure", suite=1), Job("test", "skipped", suite=2)]
    hub.says(Ci(jobs, {"cla": "success"}, workflows={1: "failure", 2: "skipped"}))
    assert feature.ship("--merge", expect=None)["ship"].items() >= {"state": "open", "ci": "red"}.items()


def test_conflict_is_not_green(feature, hub):
    feature.ship("--no-wait")
    hub.pulls[0]["mergeable"] = False
    report = feature.ship(expect=1)
    assert (report["error"]["code"], report["ship"]["ci"]) == ("conflict", "inconclusive")


def test_merge_into_another_base_does_not_count(feature, hub):
    feature.git("push", "-q", "origin", "main:stack")
    feature.ship("--no-wait", "--base", "stack")
    hub.merge(hub.pulls[0], "merge")
    assert feature.shipped("--no-wait")["state"] == "open" and len(hub.pulls) == 2


def test_paths_of_this_machine_stay_out_of_branch_title_and_text(project, hub):
    project.surefoot("do", f"Fix {project.root}/a.py, see file://{project.root}/a.html", *project.agent_flags)
    project.commit({"new.txt": ""}, f"Mend {project.root}/b.py")
    shipped = project.shipped("--no-wait")
    assert "fix-a-py" in shipped["branch"] and "Mend ./b.py" in shipped["text"]
    assert str(project.root) not in (shipped["title"] + shipped["text"]).replace("\\", "")
