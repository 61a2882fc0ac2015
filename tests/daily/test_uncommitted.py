"""A checkout with edits that are not committed."""

import os

import pytest

from tests.support.project import CALC


def test_dirty_tree_is_pointed_out_before_the_agent_starts(checked):
    checked.write({"draft.py": "x = 1"})
    checked.agent("touch new.txt")
    said = checked.do().err
    assert said.index("uncommitted changes to draft.py") < said.index("agent started") and "--here" in said


def test_the_report_is_not_taken_for_uncommitted_work(checked):
    checked.surefoot("report")
    checked.agent("touch new.txt")
    assert "uncommitted" not in checked.do().err


def test_dirty_tree_is_pointed_out_with_the_first_step(checked):
    checked.write({"draft.py": "x = 1"})
    turn = checked.surefoot("next", "--json", "--wait", "200", "do", "the task").json
    assert turn["steps"] and any("draft.py" in note for note in turn["notes"])


@pytest.mark.parametrize(("typed", "commits"), [("here\n", False), ("\n", True)])
def test_person_at_a_terminal_is_asked_whether_the_task_needs_their_edits(checked, typed, commits):
    checked.commit({"calc.py": CALC})
    checked.write({"calc.py": "# mine\n"})
    before = checked.head
    checked.agent("touch new.txt")
    code, screen = checked.at_terminal("do", "the task", typed=typed)
    assert code == 0 and "calc.py" in screen and checked.has("new.txt") and (checked.head != before) == commits


def test_here_builds_on_the_edits_and_leaves_only_its_change_uncommitted(project, drive):
    project.commit({"calc.py": CALC, "gone.txt": "x", ".gitignore": "secret\n"})
    project.configure(checks={"test": "grep -q mine calc.py && test -e draft.py && test ! -e gone.txt -a ! -e secret"})
    project.write({"calc.py": f"# mine\n{CALC}", "draft.py": "", "staged.txt": "s", "secret": "s"})
    project.git("add", "staged.txt")
    (project.root / "gone.txt").unlink()
    before = project.head, project.git("status", "--porcelain"), project.git("ls-files", "--stage")
    project.agent(
        "echo '# theirs' >> calc.py; mkdir -p bin/x; echo hi > bin/x/run; chmod +x bin/x/run; git commit -qam w"
    )
    drive.do("--here")
    assert project.read("calc.py") == f"# mine\n{CALC}# theirs\n" and os.access(project.root / "bin/x/run", os.X_OK)
    assert set(project.git("status", "--porcelain").splitlines()) == {*before[1].splitlines(), "?? bin/"}
    assert (project.head, project.git("ls-files", "--stage")) == before[::2] and not project.git("stash", "list")
    assert "+# mine" not in project.surefoot("diff").out

    project.surefoot("undo")
    assert (project.head, project.git("status", "--porcelain"), project.git("ls-files", "--stage")) == before
    assert project.read("calc.py") == f"# mine\n{CALC}" and project.status()["tasks"][0]["status"] == "skipped"


def test_here_writes_no_config_and_runs_no_hook(project):
    project.commit({"Makefile": "test:\n\ttest -e Makefile\n"})
    project.hook("pre-commit", "exit 1")
    project.agent("touch new.txt")
    assert project.do("--here", "--json").json["plans"][0]["uncommitted"]
    assert project.git("status", "--porcelain") == "?? new.txt"


def test_edits_made_while_a_result_is_held_are_kept_and_checked_with_it(project):
    lines = [f"{number}\n" for number in range(20)]
    project.commit({"list.txt": "".join(lines)})
    project.configure(checks={"test": f"head -1 list.txt >> {project.side}/saw"})
    project.agent("echo theirs >> list.txt")
    project.do("--here", "--no-land")
    project.write({"list.txt": "".join(["mine\n", *lines])})
    project.surefoot("accept")
    assert project.read("list.txt") == "".join(["mine\n", *lines, "theirs\n"]) and project.noted("saw")[-1] == "mine"


def test_here_never_overwrites_an_ignored_file(checked):
    checked.write({".git/info/exclude": "notes.txt\n", "notes.txt": "mine"})
    checked.agent("echo theirs > notes.txt; git add -f notes.txt")
    assert checked.refusal("do", "the task", "--here")["code"] == "collision" and checked.read("notes.txt") == "mine"


def test_here_keeps_the_checkouts_line_ends(checked):
    checked.commit({".gitattributes": "*.txt text eol=crlf\n", "a.txt": b"one\r\n"})
    checked.agent("printf 'two\\r\\n' >> a.txt")
    checked.do("--here")
    assert (checked.root / "a.txt").read_bytes() == b"one\r\ntwo\r\n"


def test_task_that_collides_with_an_edit_can_be_finished_here_without_paying_again(checked):
    lines = "".join(f"{number}\n" for number in range(20))
    checked.commit({"list.txt": lines})
    checked.write({"list.txt": f"mine\n{lines}"})
    checked.agent("echo theirs >> list.txt")
    assert "--here" in checked.refusal("do", "the task")["help"]
    checked.do("--here")
    assert checked.read("list.txt") == f"mine\n{lines}theirs\n" and len(checked.calls) == 1


def test_amending_a_task_done_here_stays_here(checked):
    before = checked.head
    checked.agent("echo line >> new.txt")
    checked.do("--here")
    checked.surefoot("do", "--amend", "once more")
    assert checked.read("new.txt") == "line\nline\n" and checked.head == before


def test_here_never_overwrites_an_edit_that_git_is_told_to_overlook(checked):
    checked.commit({"local.cfg": "a=1\n"})
    checked.git("update-index", "--skip-worktree", "local.cfg")
    checked.write({"local.cfg": "a=mine\n"})
    checked.agent("echo b=2 >> local.cfg")
    assert (
        checked.refusal("do", "the task", "--here")["code"] == "collision" and checked.read("local.cfg") == "a=mine\n"
    )


def test_file_that_never_rests_is_named_rather_than_chased(project):
    project.configure(checks={"test": f"test ! -e new.txt || echo more >> {project.side}/../repo/server.log"})
    project.agent("touch new.txt")
    assert "server.log" in project.refusal("do", "the task", "--here")["message"]


def test_held_result_can_be_accepted_once_the_edit_that_it_clashed_with_is_gone(checked):
    checked.agent("echo theirs > new.txt")
    checked.do("--here", "--no-land")
    checked.write({"new.txt": "mine\n"})
    assert "conflicts with your edits" in checked.refusal("accept")["message"]
    (checked.root / "new.txt").unlink()
    checked.surefoot("accept")
    assert checked.read("new.txt") == "theirs\n"
