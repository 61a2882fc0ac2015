import contextlib
import http.server
import os
import shlex
import shutil
import subprocess
import threading
import time
from pathlib import Path

import pytest

from surefoot.base.repository import Repository
from surefoot.workspace import base_sync
from tests.support.project import task, wait_until

LINES = "".join(f"line {number}\n" for number in range(30))
CODE = "def f():\n    if ready:\n        go()\n"


@pytest.fixture
def repo(project):
    """A clone of a bare remote, with no `.planning/`."""
    project.commit({"a.txt": LINES, "f.py": CODE, ".gitignore": ".env\nnode_modules/\nbuild/\n"})
    project.git("init", "-q", "--bare", "-b", "main", str(project.side / "remote.git"))
    project.git("remote", "add", "origin", str(project.side / "remote.git"))
    project.git("push", "-qu", "origin", "main")
    return project


def clean(repo, *flags, **options):
    """The proof or the reason, by name; a worktree goes by its folder's name with a slash."""
    done = repo.surefoot("clean", "--json", *flags, **options).json
    rows = [*done["retired"], *done["held"]]
    names = [f"{Path(row['name']).name}/" if row["kind"] in ("pool", "worktree") else row["name"] for row in rows]
    return {name: row.get("proof") or row["reason"] for name, row in zip(names, rows, strict=True)}


def branches(repo):
    return repo.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()


def branch(repo, name, *commits):
    repo.git("switch", "-qc", name, "main")
    for files in commits or [{f"{name}.txt": name}]:
        repo.commit(files, f"Work on {name}")
    repo.git("switch", "-q", "main")
    return repo.git("rev-parse", f"refs/heads/{name}")


def merged(repo, name="topic"):
    tip = branch(repo, name)
    repo.git("merge", "-q", "--no-ff", "-m", "Merge", tip)
    return tip


def squash(repo, name="topic"):
    repo.git("merge", "-q", "--squash", name)
    repo.commit(message="Squash")


def upstream(repo, files=None, squashing=None):
    """Someone else moves the remote's main."""
    other = repo.side / "other"
    shutil.rmtree(other, ignore_errors=True)
    repo.git("clone", "-q", str(repo.side / "remote.git"), str(other))
    if squashing:
        repo.git("merge", "-q", "--squash", f"origin/{squashing}", cwd=other)
    for name, text in (files or {}).items():
        (other / name).write_text(text)
    repo.git("add", "-Af", cwd=other)
    repo.git("commit", "-qm", "Upstream", cwd=other)
    repo.git("push", "-q", cwd=other)
    return repo.git("rev-parse", "HEAD", cwd=other)


def age(repo, *folders, hours=4):
    then = time.time() - hours * 3600
    for folder in (*folders, repo.root / ".git/worktrees"):
        for path in (folder, *folder.rglob("*")):
            os.utime(path, (then, then), follow_symlinks=False)


@pytest.fixture
def tree(repo):
    """A linked worktree on a branch that is merged."""
    merged(repo)
    repo.git("worktree", "add", "-q", str(repo.side / "tree"), "topic")
    return repo.side / "tree"


def test_merged_branch_is_retired_and_the_log_brings_it_back(repo):
    tip = merged(repo)
    repo.git("push", "-qu", "origin", "topic")
    assert clean(repo) == {"topic": "ancestor", "main": "current"}
    assert branches(repo) == ["main"]
    assert "topic" not in repo.read(".git/config")
    assert not repo.has(".planning")
    [entry] = repo.surefoot("clean", "--log", "--json").json["deleted"]
    assert entry["restore"] in repo.surefoot("clean", "--log").out
    repo.git(*shlex.split(entry["restore"])[1:])
    assert repo.git("rev-parse", "topic") == entry["tip"] == tip


def test_branch_squashed_on_the_remote_is_retired_after_the_sync(repo):
    branch(repo, "topic", {"b.txt": "1\n"}, {"b.txt": "2\n", "logo.bin": b"\0\1\2"})
    repo.git("push", "-q", "origin", "topic")
    tip = upstream(repo, squashing="topic")
    assert clean(repo, "--no-sync")["topic"] == "unproven"
    assert clean(repo)["topic"] == "squash-equivalent"
    assert repo.head == tip


def test_squash_counts_after_the_base_has_edited_the_same_lines(repo):
    branch(repo, "topic", {"b.txt": "1\n", "logo.bin": b"\0\1"}, {"b.txt": "2\n"})
    squash(repo)
    repo.commit({"b.txt": "3\n"})
    assert clean(repo)["topic"] == "squash-equivalent"


def test_content_that_reached_the_base_among_other_changes_is_proof(repo):
    branch(repo, "topic", {"a.txt": "top\n" + LINES})
    repo.commit({"a.txt": "top\n" + LINES + "end\n", "other.txt": "x"})
    assert clean(repo)["topic"] == "content-on-base"


@pytest.mark.parametrize("how", ["revert", "revert and edit", "by hand and edit", "in part"])
def test_squash_that_was_reverted_is_held(repo, how):
    branch(repo, "topic", {"a.txt": "top\n" + LINES}, {"f.py": CODE + "more()\n"})
    squash(repo)
    repo.git("push", "-q")
    if how.startswith("revert"):
        repo.git("revert", "--no-edit", "HEAD")
    else:
        repo.commit({"a.txt": LINES} | ({} if how == "in part" else {"f.py": CODE}))
    if how.endswith("edit"):
        repo.commit({"a.txt": "other\n" + LINES, "f.py": CODE + "other()\n"})
    assert clean(repo)["topic"] == "reverted"


def test_squash_that_differs_by_indentation_is_held(repo):
    branch(repo, "topic", {"f.py": CODE + "        stop()\n"})
    repo.commit({"f.py": CODE + "    stop()\n"})
    assert clean(repo)["topic"] == "unproven"


def test_work_that_the_base_lacks_is_held(repo):
    branch(repo, "later")
    squash(repo, "later")
    repo.git("switch", "-q", "later")
    repo.commit({"more.txt": "more"})
    branch(repo, "undone", {"a.txt": "an experiment"}, {"a.txt": LINES})
    repo.git("switch", "-q", "--orphan", "pages")
    repo.commit({"index.html": "hello"})
    repo.git("switch", "-q", "main")
    assert clean(repo) == {"later": "unproven", "undone": "unproven", "pages": "unproven", "main": "current"}


def test_merge_driver_that_drops_the_work_proves_nothing(repo):
    repo.commit({".gitattributes": "a.txt merge=ours\n"})
    repo.git("config", "merge.ours.driver", "true")
    repo.git("config", "merge.default", "ours")
    branch(repo, "topic", {"a.txt": "top\n" + LINES})
    repo.commit({"a.txt": LINES + "end\n"})
    assert clean(repo)["topic"] == "unproven"


def test_protected_and_present_branches_are_held(repo):
    repo.configure(git={"protected_branches": ["release/*", "staging"], "base_branch": "main"})
    kept = ["develop", "development", "master", "release/1", "staging"]
    for name in (*kept, "here"):
        merged(repo, name)
    repo.git("symbolic-ref", "refs/heads/trunk", "refs/heads/main")
    repo.git("switch", "-q", "here")
    assert clean(repo) == dict.fromkeys([*kept, "main", "trunk"], "protected") | {"here": "current"}


def test_branch_with_no_work_yet_is_held_until_it_is_a_week_old(repo):
    repo.git("branch", "fresh")
    repo.git("push", "-qu", "origin", "fresh")
    repo.git("-c", "core.logAllRefUpdates=false", "branch", "unlogged")
    repo.env["GIT_COMMITTER_DATE"] = f"{int(time.time()) - 8 * 86400} +0000"
    repo.git("branch", "stale")
    del repo.env["GIT_COMMITTER_DATE"]
    repo.commit({"b.txt": "b"})
    repo.git("fetch", "-q", ".", "main:fresh")
    assert clean(repo) == {"stale": "ancestor", "fresh": "unstarted", "unlogged": "unstarted", "main": "current"}


def test_checkout_of_someone_elses_merged_branch_is_retired(repo):
    merged(repo)
    repo.git("push", "-q", "origin", "topic")
    repo.git("branch", "-D", "topic")
    repo.git("branch", "topic", "origin/topic")
    assert clean(repo)["topic"] == "ancestor"


def test_commit_that_only_a_branchs_reflog_has_holds_it(repo):
    lost = branch(repo, "topic", {"b.txt": "b"}, {"c.txt": "c"})
    repo.git("branch", "-f", "topic", "topic^")
    repo.git("merge", "-q", "topic")
    assert clean(repo)["topic"] == "loose-commits"
    repo.git("tag", "kept", lost)
    assert clean(repo)["topic"] == "ancestor"


def test_amended_and_rebased_commits_hold_nothing(repo):
    branch(repo, "topic", {"b.txt": "typo\n"})
    repo.commit({"c.txt": "c"})
    repo.git("switch", "-q", "topic")
    repo.write({"b.txt": "right\n"})
    repo.git("commit", "-qa", "--amend", "--no-edit")
    repo.git("rebase", "-q", "main")
    repo.commit({"b.txt": "better\n"})
    repo.git("switch", "-q", "main")
    squash(repo)
    assert clean(repo)["topic"] == "squash-equivalent"


def test_tip_is_recorded_before_it_is_deleted(repo):
    tip = merged(repo)
    repo.hook("reference-transaction", f'[ "$1" != prepared ] || cat .git/surefoot/cleaned/* > {repo.side}/seen')
    clean(repo, "--no-sync")
    assert tip in (repo.side / "seen").read_text()


def test_nothing_is_deleted_that_cannot_be_recorded(repo):
    merged(repo)
    repo.write({".git/surefoot/cleaned": "in the way"})
    assert repo.refusal("clean")["code"] == "system"
    assert "topic" in branches(repo)


def test_branch_that_moves_after_its_proof_is_not_deleted(repo):
    merged(repo, "first")
    merged(repo, "second")
    new = branch(repo, "work")
    repo.hook("reference-transaction", f"grep -q heads/first && echo {new} > .git/refs/heads/second; true")
    assert clean(repo, "--no-sync")["second"] == "refused"
    assert repo.git("rev-parse", "second") == new
    assert [entry["name"] for entry in repo.surefoot("clean", "--log", "--json").json["deleted"]] == ["first"]


def test_idle_worktree_goes_with_its_branch_and_caches(repo, tree):
    (tree / "node_modules").mkdir()
    (tree / "node_modules/x.js").write_text("x")
    age(repo, tree)
    assert clean(repo) == {"tree/": "ancestor", "topic": "ancestor", "main": "current"}
    assert not tree.exists()
    for entry in repo.surefoot("clean", "--log", "--json").json["deleted"]:
        repo.git(*shlex.split(entry["restore"])[1:])
    assert (tree / "topic.txt").exists()


def test_dry_run_says_what_a_real_one_does_and_changes_nothing(repo, tree):
    repo.git("push", "-q")
    upstream(repo, {"b.txt": "b"})
    age(repo, tree)
    before = repo.git("for-each-ref", "refs/heads")
    assert "Would retire" in repo.surefoot("clean", "--dry-run").out
    foretold = clean(repo, "--dry-run")
    assert (repo.git("for-each-ref", "refs/heads"), tree.exists(), repo.has(".git/surefoot")) == (before, True, False)
    assert clean(repo) == foretold


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("echo x >> a.txt", "dirty"),
        ("echo x > new.txt; git add new.txt; rm new.txt", "dirty"),
        ("git config status.showUntrackedFiles no; echo x > notes.txt", "untracked"),
        ("echo SECRET=1 > .env", "ignored"),
        ("mkdir build; echo x > build/results.csv", "ignored"),
        ("git update-index --skip-worktree a.txt; echo x >> a.txt", "hidden-changes"),
        ("git update-index --assume-unchanged a.txt; echo x >> a.txt", "hidden-changes"),
        ("git worktree lock --reason mine .", "locked"),
        ("git bisect start", "operation"),
        ("GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' git rebase -qi HEAD^", "operation"),
        ("git init -q node_modules/patched", "nested-repository"),
        ("git switch -qd; echo x > x; git add x; git commit -qm x; git switch -q topic", "loose-commits"),
        ("git update-ref refs/worktree/x $(git commit-tree -m x HEAD^{tree})", "loose-commits"),
        ("echo x > x; git add x; git commit -qm x", "unproven"),
        ("rm .git", "unreadable"),
    ],
)
def test_worktree_with_something_to_lose_is_held_with_its_branch(repo, tree, script, reason):
    subprocess.run(["bash", "-ec", script], cwd=tree, env=repo.env, check=True, capture_output=True)
    age(repo, tree)
    assert clean(repo, "--no-sync") == {"tree/": reason, "topic": "checked-out", "main": "current"}
    assert (tree / "a.txt").exists()


def test_detached_worktree_goes_only_if_the_base_has_its_commits(repo, tree):
    repo.git("switch", "-qd", cwd=tree)
    (tree / "x").write_text("x")
    repo.git("add", "x", cwd=tree)
    repo.git("commit", "-qm", "x", cwd=tree)
    age(repo, tree)
    assert clean(repo)["tree/"] == "loose-commits"
    squash(repo, repo.git("rev-parse", "HEAD", cwd=tree))
    assert clean(repo)["tree/"] == "squash-equivalent"


def test_worktree_in_recent_or_present_use_is_held(repo, tree):
    age(repo, tree, hours=2.9)
    assert clean(repo)["tree/"] == "active"
    age(repo, tree)
    assert clean(repo, cwd=tree) == {"tree/": "current", "topic": "current", "main": "protected"}
    with subprocess.Popen(["cat"], cwd=tree, stdin=subprocess.PIPE):
        assert clean(repo)["tree/"] == "active"
    (tree / "a.txt").touch()
    assert clean(repo)["tree/"] == "active"


def test_worktree_on_a_branch_with_no_work_yet_is_held(repo):
    repo.git("worktree", "add", "-q", str(tree := repo.side / "fresh"))
    age(repo, tree)
    assert clean(repo)["fresh/"] == "unstarted"


@pytest.mark.skipif(os.geteuid() == 0, reason="root can delete anything")
def test_worktree_that_git_half_removes_stays_in_the_log(repo, tree):
    (cache := tree / "node_modules").mkdir()
    (cache / "x.js").write_text("x")
    age(repo, tree)
    cache.chmod(0o555)
    assert clean(repo)["tree/"] == "refused"
    cache.chmod(0o755)
    assert str(tree) in repo.surefoot("clean", "--log").out


def test_sparse_worktree_is_retired(repo, tree):
    repo.git("sparse-checkout", "set", "--no-cone", "/a.txt", cwd=tree)
    age(repo, tree)
    assert clean(repo)["tree/"] == "ancestor"


def test_entry_of_a_deleted_folder_is_held_and_its_staged_work_named(repo, tree):
    repo.git("worktree", "add", "-qd", str(staged := repo.side / "staged"))
    (staged / "x").write_text("x")
    repo.git("add", "x", cwd=staged)
    shutil.rmtree(tree)
    shutil.rmtree(staged)
    age(repo)
    assert clean(repo) == {"tree/": "missing", "topic": "checked-out", "staged/": "dirty", "main": "current"}
    assert set(repo.worktrees()) == {staged, tree}


@pytest.fixture
def pooled(repo):
    """The pool's worktree after a plan has landed, with a copy, products of `setup`, and leavings of a check."""
    repo.write({".env": "SECRET=1"})
    check = "mkdir -p build; echo x > build/out; echo x > check.log"
    repo.configure(checks={"test": check}, setup="echo x > generated.txt")
    repo.plan("01-01")
    repo.agent('echo done > "$PLAN.txt"; git add "$PLAN.txt"; git commit -qm "Add it"')
    repo.run()
    [path] = repo.worktrees()
    return path


def test_idle_pool_is_retired_and_the_next_run_makes_another(repo, pooled):
    repo.write({".env": "SECRET=2"})
    assert clean(repo) == {"1/": "ancestor", "main": "current"}
    assert (repo.worktrees(), pooled.parent.exists()) == ([], False)
    repo.plan("01-02")
    repo.run()
    assert repo.has("01-02.txt")


def test_pool_worktree_with_a_persons_work_is_held(repo, pooled):
    edits = {"a.txt": "dirty", ".env": "ignored", "notes.txt": "untracked", "generated.txt": "untracked"}
    for name, reason in edits.items():
        place = pooled / name
        before = place.exists() and place.read_text()
        place.write_text("mine")
        assert clean(repo, "--no-sync")["1/"] == reason
        place.write_text(before) if before else place.unlink()
    (pooled / "generated.txt").unlink()
    (pooled / "a.txt").write_text("mine")
    repo.git("commit", "-qam", "Mine", cwd=pooled)
    assert clean(repo)["1/"] == "loose-commits"


def test_pool_of_another_checkout_is_retired_too(repo, pooled, tree):
    assert clean(repo, cwd=tree)["1/"] == "ancestor"
    assert repo.worktrees() == [tree]


def test_run_holds_everything_and_its_agents_work_outlasts_a_crash(repo):
    repo.configure(checks={"test": "true"})
    merged(repo)
    repo.agent('echo half > half.txt; touch "$SIDE/started"; await false')
    with repo.start("do", "the task") as run:
        try:
            wait_until((repo.side / "started").exists)
            assert set(clean(repo).values()) == {"running"}
        finally:
            run.kill()
    assert clean(repo) == {"1/": "agent-work", "topic": "ancestor", "main": "current"}
    assert (repo.worktrees()[0] / "half.txt").exists()


def test_unfinished_work_holds_its_ref_its_branch_and_the_worktree_that_shows_it(repo):
    repo.configure(checks={"test": "true"})
    repo.plan("01-01", task(), '<task type="checkpoint:human-verify"><name>Look</name></task>')
    repo.git("switch", "-qc", "topic")
    repo.agent("echo done > done.txt")
    repo.run(expect=3)
    repo.git("switch", "-q", "main")
    ref = repo.git("for-each-ref", "--format=%(refname)", "refs/surefoot")
    assert clean(repo) == dict.fromkeys(["1/", "topic", ref], "unfinished") | {"main": "current"}


def test_branch_on_which_a_task_landed_is_retired_once_merged(repo):
    repo.configure(checks={"test": "true"})
    repo.git("switch", "-qc", "topic")
    repo.agent("echo done > done.txt")
    repo.do()
    repo.git("switch", "-q", "main")
    assert clean(repo) == {"1/": "idle", "topic": "unproven", "main": "current"}
    repo.git("merge", "-q", "topic")
    assert clean(repo)["topic"] == "ancestor"


def test_leftover_refs_go_only_on_proof(repo):
    repo.git("update-ref", "refs/surefoot/0123456789ab/01-01", merged(repo))
    repo.git("update-ref", "refs/surefoot/rescued/1234", branch(repo, "work"))
    assert clean(repo)["refs/surefoot/0123456789ab/01-01"] == "ancestor"
    assert repo.git("for-each-ref", "--format=%(refname)", "refs/surefoot") == "refs/surefoot/rescued/1234"


def test_base_can_be_named_and_the_usual_one_stays_protected(repo):
    repo.git("branch", "next", branch(repo, "topic"))
    repo.git("switch", "-qd")
    assert clean(repo, "--base", "next") == {"topic": "ancestor", "next": "protected", "main": "protected"}


def test_unknown_base_or_bad_config_deletes_nothing(repo):
    merged(repo)
    for name in ("nowhere", "*", "a:b", ""):
        assert repo.refusal("clean", "--base", name, expect=2)["code"] == "no-base-branch"
    repo.git("remote", "remove", "origin")
    repo.git("branch", "-m", "trunk")
    assert repo.refusal("clean")["code"] == "no-base-branch"
    repo.configure(git={"protected_branches": "topic"})
    assert repo.refusal("clean", "--base", "trunk", expect=2)["code"] == "bad-config"
    assert "topic" in branches(repo)


def sync(repo, *flags):
    return repo.surefoot("clean", "--json", *flags).json["sync"]["outcome"]


def test_sync_moves_nothing_when_level_ahead_or_diverged(repo):
    assert sync(repo) == "up-to-date"
    repo.commit({"mine.txt": "mine"})
    tip = repo.head
    assert sync(repo) == "ahead"
    upstream(repo, {"b.txt": "b"})
    repo.git("config", "remote.origin.fetch", "+refs/heads/*:refs/heads/*")
    repo.git("switch", "-qd")
    assert (sync(repo), repo.head) == ("diverged", tip)


@pytest.mark.parametrize("where", ["here", "nowhere", "elsewhere"])
def test_sync_fast_forwards_wherever_the_base_is_checked_out(repo, where):
    if where != "here":
        repo.git("switch", "-qc", "topic")
    if where == "elsewhere":
        repo.git("worktree", "add", "-q", str(repo.side / "tree"), "main")
    repo.write({"a.txt": "unrelated edit"})
    tip = upstream(repo, {"b.txt": "b"})
    assert (sync(repo), repo.head) == ("fast-forwarded", tip)
    assert (repo.has("b.txt"), (repo.side / "tree/b.txt").exists()) == (where == "here", where == "elsewhere")
    assert repo.git("status", "--porcelain") == " M a.txt"


@pytest.mark.parametrize("name", ["a.txt", "new.txt", ".env"])
def test_sync_overwrites_and_stashes_nothing(repo, name):
    repo.git("config", "merge.autoStash", "true")
    tip = repo.head
    upstream(repo, {name: "theirs"})
    repo.write({name: "mine"})
    assert (sync(repo), repo.head, repo.read(name), repo.git("stash", "list")) == ("dirty", tip, "mine", "")


def test_sync_leaves_a_base_that_is_being_rebased(repo):
    repo.commit({"b.txt": "b"})
    repo.git("push", "-q")
    tip = repo.head
    upstream(repo, {"c.txt": "c"})
    repo.git("-c", "sequence.editor=sed -i s/pick/edit/", "rebase", "-qi", "HEAD^")
    assert (sync(repo), repo.head) == ("refused", tip)


def test_cleaning_goes_on_without_the_remote(repo):
    repo.git("branch", "next")
    assert sync(repo, "--base", "next") == "no-branch"
    merged(repo)
    shutil.rmtree(repo.side / "remote.git")
    assert sync(repo) == "fetch-failed"
    assert "topic" not in branches(repo)
    repo.git("remote", "remove", "origin")
    assert sync(repo) == "no-remote"


class _WantsPassword(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.end_headers()


def test_sync_asks_for_no_password(repo):
    repo.hook("ask", f"touch {repo.side}/asked")
    repo.env["GIT_ASKPASS"] = repo.env["SSH_ASKPASS"] = str(repo.root / ".git/hooks/ask")
    with http.server.HTTPServer(("127.0.0.1", 0), _WantsPassword) as server, contextlib.ExitStack() as stack:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
        repo.git("remote", "set-url", "origin", f"http://127.0.0.1:{server.server_port}/repo.git")
        assert "terminal prompts disabled" in repo.surefoot("clean").out
    assert not (repo.side / "asked").exists()


def test_sync_gives_up_on_a_remote_that_never_answers(repo, monkeypatch):
    repo.git("config", "remote.origin.uploadpack", "sleep 600; true")
    monkeypatch.setattr(os, "environ", repo.env)
    monkeypatch.setattr(base_sync, "FETCH_SECONDS", 0.3)
    synced = base_sync.sync(Repository.at(repo.root), "main", "origin")
    assert synced == ("fetch-failed", "could not fetch main from origin: no answer in 0.3s")
