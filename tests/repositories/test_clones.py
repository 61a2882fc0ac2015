import shutil

import pytest


@pytest.fixture
def clone(project):
    """Makes the project a clone of itself, whose remote is then out of reach."""
    project.commit({"near/a.txt": "old\n", "far/b.txt": "far\n"})
    project.commit({"near/a.txt": "near\n"})
    project.configure(checks={"test": "grep -q far far/b.txt"})
    project.git("config", "uploadpack.allowFilter", "true")
    project.agent("echo more >> far/b.txt; echo new > far/c.txt; echo more >> near/a.txt")

    def make(*options, then=()):
        origin = project.root.rename(project.side / "origin")
        project.git("clone", "-q", *options, origin.as_uri(), str(project.root), cwd=project.side)
        if then:
            project.git(*then)
        origin.rename(project.side / "away")

    return make


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_shallow_or_partial_clone_works_without_its_remote(project, clone, option):
    clone(option)
    project.do()
    assert project.read("far/b.txt") == "far\nmore\n"


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_sparse_checkout_stays_sparse_while_agents_and_checks_see_everything(project, clone, do, index):
    clone(then=("sparse-checkout", "set", index, "near", ".planning"))
    do()
    assert project.git("show", "main:far/b.txt", "main:far/c.txt") == "far\nmore\nnew"
    assert project.read("near/a.txt") == "near\nmore\n" and not project.has("far")
    assert not project.git("status", "--porcelain")


def test_sparse_checkout_without_the_planning_folder_is_refused(project, clone):
    clone(then=("sparse-checkout", "set", "near"))
    error = project.refusal("do", "it")
    assert error["code"] == "sparse-planning" and not project.calls and not project.has(".planning")


def test_partial_clone_that_lacks_files_of_head_is_refused_until_they_are_fetched(project, clone):
    clone("--filter=blob:none", "--sparse", then=("sparse-checkout", "set", "near", ".planning"))
    error = project.refusal("do", "it")
    assert error["code"] == "partial-clone" and "git archive HEAD" in error["help"] and not project.calls
    (project.side / "away").rename(project.side / "origin")
    project.git("archive", "HEAD")
    shutil.rmtree(project.side / "origin")
    project.do()


def test_worktree_that_was_moved_keeps_its_entry_and_its_branch(project):
    project.commit()
    project.git("worktree", "add", "-qb", "topic", str(tree := project.side / "tree"))
    project.git("commit", "-qm", "Work", "--allow-empty", cwd=tree)
    project.git("merge", "-q", "topic")
    moved = tree.rename(project.side / "moved")
    (moved / "unsaved").write_text("mine")
    done = project.surefoot("clean", "--json").json
    assert done["retired"] == [] and done["held"][0]["reason"] == "missing"
    assert "git worktree repair" in done["held"][0]["message"]
    project.git("worktree", "repair", cwd=moved)
    assert project.git("status", "-sb", cwd=moved) == "## topic\n?? unsaved"
