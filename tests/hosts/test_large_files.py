"""Git LFS and submodules within the hosts' own confinement."""

from tests.hosts.marks import codex
from tests.hosts.turns import CONTENT, DONE
from tests.support.lfs import is_pointer, use_lfs


def test_agent_commits_an_lfs_file(lab, project):
    use_lfs(project)
    project.configure(checks={"test": "grep -q real data.bin"})
    lab.model(lab.write("new.bin", "fresh\n"), lab.shell("git add new.bin && git commit -m 'feat: art'"), DONE)
    ran = project.do("--json")
    assert [commit["subject"] for commit in ran.json["plans"][0]["commits"]] == ["feat: art"]
    assert is_pointer(project, "new.bin") and project.read("new.bin") == "fresh\n" and "refused" not in ran.err


@codex
def test_reviewer_can_use_git_where_lfs_files_have_changed(lab, project):
    use_lfs(project)
    project.configure(checks={"test": "true"})
    look = lab.shell("git status --short && git diff --stat HEAD~1 && echo looked-$((1+1))")
    lab.model(lab.write("big.py", "A = 1\n" * 50), lab.write("new.bin", "fresh\n"), DONE, look, CONTENT)
    project.do()
    assert "looked-2" in lab.heard


@codex
def test_agent_moves_a_pin_from_within_the_sandbox(lab, checked):
    checked.git("init", "-q", "lib")
    for tag in ("v1", "v2"):
        checked.git("-C", "lib", "commit", "-qm", tag, "--allow-empty")
        checked.git("-C", "lib", "tag", tag)
    checked.commit()
    lab.model(lab.shell("git -C lib checkout -q v1 && git commit -am 'fix: go back'"), DONE, CONTENT)
    checked.do()
    assert checked.git("rev-parse", "main:lib") == checked.git("-C", "lib", "rev-parse", "v1")
