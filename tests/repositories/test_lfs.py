import contextlib
import shlex
import shutil
import socket
from pathlib import Path

import pytest

from tests.support.lfs import ATTRIBUTES, is_pointer, use_lfs

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 5\n"


@pytest.fixture
def repo(project):
    """Its LFS server would never answer, and must not be asked."""
    use_lfs(project)
    project.configure(checks={"test": "grep -q real data.bin"})
    project.agent("echo new > new.txt")
    with socket.create_server(("127.0.0.1", 0)) as server:
        project.git("config", "lfs.url", f"http://127.0.0.1:{server.getsockname()[1]}")
        yield project
        server.setblocking(False)
        with contextlib.suppress(BlockingIOError):
            assert not server.accept()


@pytest.mark.parametrize("then", ["", "git add -A; git commit -qm data"])
def test_new_and_changed_files_land_as_pointers_with_their_content(repo, do, then):
    repo.configure(checks={"test": "grep -q real data.bin && { test ! -e new.bin || grep -q fresh new.bin; }"})
    repo.agent(f"echo more >> data.bin; echo fresh > new.bin; {then}")
    do()
    assert (repo.read("data.bin"), repo.read("new.bin")) == ("real content\nmore\n", "fresh\n")
    assert is_pointer(repo, "data.bin") and is_pointer(repo, "new.bin")
    assert "OK" in repo.git("lfs", "fsck") and not repo.git("status", "--porcelain")
    assert [each["kind"] for each in repo.surefoot("clean", "--json").json["retired"]] == ["pool"]


def test_checks_see_content_even_if_the_user_skips_it(repo):
    repo.git("lfs", "install", "--skip-smudge")
    repo.git("config", "lfs.fetchexclude", "*")
    repo.do()
    assert repo.has("new.txt")


def test_store_may_be_elsewhere(repo):
    shutil.move(repo.root / ".git/lfs", repo.side / "store")
    repo.git("config", "lfs.storage", str(repo.side / "store"))
    repo.do()
    assert repo.has("new.txt")


def test_agent_may_give_a_new_kind_of_file_to_lfs(repo):
    repo.agent("git lfs track '*.psd' >&2; echo layers > 'a b.psd'")
    repo.do()
    assert is_pointer(repo, "a b.psd") and repo.read("a b.psd") == "layers\n"


def test_pointer_to_content_that_nobody_has_is_discarded(repo):
    repo.agent(f"printf '{POINTER}' | tee made-up.bin > fixture.txt")
    assert "discarded its changes to made-up.bin" in repo.do().err
    assert repo.has("fixture.txt") and not repo.has("made-up.bin")


def test_missing_content_is_refused(repo, do):
    repo.commit({"gone.bin": POINTER})
    said = do(expect=1).text
    assert "gone.bin" in said and "git lfs pull" in said and not repo.calls


def test_commit_that_arrives_during_the_run_without_its_content_stops_it_with_no_download(repo):
    repo.agent("touch new.txt")
    (step,) = repo.surefoot("next", "--json", "--wait", "200", "do", "the task").json["steps"]
    repo.commit({"gone.bin": POINTER})
    Path(step["directory"], "new.txt").touch()
    repo.surefoot("submit", step["id"], '{"status": "done", "summary": "Did it."}')
    assert repo.refusal("next", "--wait", "200")["code"] == "lfs-objects-missing"
    repo.git("rm", "-q", "gone.bin")
    repo.commit()
    repo.do()
    assert repo.has("new.txt") and not repo.calls


def test_remedy_for_missing_content_works(repo):
    origin = repo.side / "origin"
    shutil.copytree(repo.root, origin)
    repo.git("remote", "add", "origin", origin.as_uri())
    repo.git("config", "--unset", "lfs.url")
    repo.git("config", "lfs.fetchexclude", "*")
    shutil.rmtree(repo.root / ".git/lfs/objects")
    repo.write({"data.bin": repo.git("cat-file", "blob", "main:data.bin") + "\n"})
    repo.git(*shlex.split(repo.refusal("do", "it")["help"].split("`")[1])[1:])
    repo.do()


def test_lfs_that_is_not_set_up_is_refused(repo):
    repo.git("lfs", "uninstall")
    error = repo.refusal("do", "it")
    assert error["code"] == "lfs-not-configured" and "git lfs install" in error["help"] and not repo.calls


@pytest.mark.parametrize("was_set_up", [True, False])
def test_missing_program_is_refused(checked, was_set_up):
    checked.commit({"art/.gitattributes": ATTRIBUTES, "art/data.bin": POINTER})
    if was_set_up:
        checked.git("config", "filter.lfs.process", "git-lfs filter-process")
        checked.git("config", "filter.lfs.required", "true")
    checked.agent("true")
    error = checked.refusal("do", "it")
    assert error["code"] == "lfs-missing" and "art/data.bin" in error["message"] and not checked.calls


def test_attributes_that_match_no_file_need_no_lfs(checked):
    checked.commit({".gitattributes": ATTRIBUTES})
    checked.agent("touch new.txt")
    checked.do()


def test_file_that_should_be_a_pointer_is_refused_until_it_is(repo):
    repo.commit({"old.dat": "whole\n", "empty.bin": ""})
    repo.write({".gitattributes": ATTRIBUTES + ATTRIBUTES.replace("bin", "dat")})
    repo.git("commit", "-qm", "Track", ".gitattributes")
    assert repo.refusal("do", "it")["code"] == "lfs-not-pointers"
    repo.git("add", "--renormalize", ".")
    repo.commit()
    repo.do()


def test_lfs_works_without_worktrees(repo):
    repo.configure(checks={"test": "grep -q real data.bin"}, workflow={"use_worktrees": False})
    repo.agent("echo more >> data.bin")
    repo.do()
    assert is_pointer(repo, "data.bin") and repo.read("data.bin") == "real content\nmore\n"
