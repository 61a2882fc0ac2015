"""Work that a later step reads outlasts git's garbage collection, and its refs go when the plan lands."""

from tests.support.project import task
from tests.support.tally import CONTENT, built, turn
from tests.trust.garbage import collect_garbage


def test_conflicting_edit_is_kept_until_it_has_been_made_again(checked):
    checked.commit({"news": "old\n"})
    checked.agent("""
        case $ATTEMPT in
            1) echo theirs > news; echo mine > "$REPO/news"; as_user commit -qam Mine ;;
            2) echo '{"status": "blocked", "summary": "Which?"}'; exit ;;
            3) echo both > news ;;
        esac
    """)
    checked.do(expect=3)
    collect_garbage(checked)
    checked.surefoot("answer", "retry")
    checked.do()
    assert "+theirs" in checked.brief() and checked.read("news") == "both\n"
    assert checked.git("for-each-ref", "refs/surefoot") == ""


def test_work_that_a_review_sent_back_is_kept_until_its_fix_has_landed(crew):
    project, finding = crew.project, {"severity": "major", "file": "add.py", "line": 1, "claim": "It is obscure"}
    project.configure(checks={"test": "test ! -e add.py || python -B -m unittest -q"})
    project.plan("01-01", task("test -f add.py"))
    path = ".planning/phases/01-core/01-01-PLAN.md"
    project.commit({path: project.read(path).replace("wave: 1", "risk: elevated")})
    stuck = turn(code={"add.py": "# It adds.\n" + built("add")["code"]["add.py"]}, status="blocked")
    crew.script({"01-01": [built("add"), stuck]}, skeptic=[turn(findings=[finding]), CONTENT])
    project.run(expect=3)
    for worktree in project.worktrees():
        project.git("checkout", "-qf", "--detach", "main", cwd=worktree)
    collect_garbage(project)
    project.surefoot("answer", "recheck")
    project.run()
    assert project.read("add.py").startswith("# It adds.") and project.git("for-each-ref", "refs/surefoot") == ""
