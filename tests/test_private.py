import json
import shutil
import subprocess
import sys

import pytest

from surefoot.base import private
from surefoot.base.errors import SurefootError
from surefoot.base.private import keeping
from surefoot.base.repository import Repository
from tests.support.tally import IDEA

CONFIG = ".planning/config.json"
ROADMAP = {".planning/ROADMAP.md": "## Phase 1: Core\n", ".planning/notes/idea.md": "mine\n"}
SKILL = ".claude/skills/sf-plan"

DIES_AT_NTH_WRITE = """
import os, sys
from surefoot.__main__ import main

left = int(sys.argv.pop(1))

def count(event, arguments):
    global left
    if event in ("os.rename", "os.symlink", "os.remove", "os.rmdir") and "tmp" not in os.path.basename(arguments[0]):
        left -= 1
    left -= event == "os.rename" and os.fspath(arguments[0]).endswith(".tmp")
    if left < 0:
        os._exit(9)

sys.addaudithook(count)
main()
"""


def init(project, *flags, **options):
    return project.surefoot("init", "--no-time", *flags, **options)


def phase_names(project, *flags):
    return [phase["name"] for phase in project.surefoot("status", "--json", *flags).json["phases"]]


def tool_files(project, *where):
    """In any commit of any ref."""
    names = project.git(*where, "log", "--all", "--format=", "--name-only").split()
    return [name for name in names if name.startswith(".")]


def add_remote(project):
    project.git("init", "-q", "--bare", "-b", "main", bare := str(project.side / "team.git"))
    project.git("remote", "add", "origin", bare)
    project.git("push", "-q", "origin", "main")
    return bare


@pytest.fixture
def hidden(project):
    project.commit({"Makefile": "test:\n\ttest ! -e broken\n"})
    project.write(ROADMAP)
    init(project, "--private")
    return project


@pytest.fixture
def repo(project, monkeypatch):
    """For what the installer calls."""
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    return Repository.at(project.root)


def test_existing_documents_are_taken_in_and_git_sees_nothing(hidden):
    assert hidden.read(".planning/notes/idea.md") == "mine\n" and "make test" in hidden.read(CONFIG)
    hidden.git("add", "-A")
    assert hidden.git("status", "--porcelain") == ""
    assert not hidden.has(".gitignore") and not hidden.has(".gitattributes")


@pytest.mark.parametrize(
    "command", [["status"], ["gsd-tools", "roadmap", "analyze"], ["config", "list"], ["do", "task"], ["init", "-n"]]
)
def test_any_command_finds_the_files_after_a_clean(hidden, command):
    hidden.agent("touch made")
    hidden.git("clean", "-ffdx")
    assert not hidden.has(".planning")
    hidden.surefoot(*command)
    assert hidden.read(".planning/notes/idea.md") == "mine\n" and hidden.git("status", "--porcelain") == ""


def test_status_starts_no_git_while_all_is_in_order(hidden):
    hidden.env["PATH"] = str(hidden.side)
    assert phase_names(hidden) == ["Core"]


def test_folder_made_after_a_clean_is_merged_and_both_versions_are_kept(hidden):
    hidden.git("clean", "-fdx")
    hidden.write(ROADMAP | {CONFIG: '{"mode": "yolo"}', ".planning/notes/new.md": "new\n"})
    said = hidden.surefoot("status").err
    assert "make test" in hidden.read(CONFIG) and hidden.read(".planning/notes/new.md") == "new\n"
    (aside,) = (path for path in hidden.root.glob(".git/surefoot/set-aside/**/*") if path.is_file())
    assert "yolo" in aside.read_text() and str(aside) in said


def test_clean_in_the_middle_of_a_run_loses_nothing(hidden):
    hidden.write({".planning/phases/01-core/01-01-PLAN.md": "<objective>\nMake it.\n</objective>\n"})
    hidden.agent("touch made; as_user clean -qfdx")
    hidden.run("--yes")
    assert hidden.plans() == {"01-01": ("done", "checked")} and hidden.has(".planning/phases/01-core/01-01-SUMMARY.md")


def test_second_time_changes_nothing_and_the_users_exclusions_stay(project):
    project.write({".git/info/exclude": b"caf\xe9\r\n*.swp"})
    init(project, "--private")
    once = (exclude := project.root / ".git/info/exclude").read_bytes()
    assert init(project, "--private", "--json").json.items() >= {"private": True, "written": False}.items()
    assert exclude.read_bytes() == once and init(project, "--json").json["private"]
    exclude.unlink()
    project.status()
    assert project.git("status", "--porcelain") == ""
    exclude.write_bytes(once + b"later\n")
    init(project, "--no-private")
    assert exclude.read_bytes() == b"caf\xe9\r\n*.swp\nlater\n"


def test_change_from_before_can_still_be_undone(project):
    init(project)
    init(project, "--private")
    project.surefoot("undo")
    assert not project.has(CONFIG) and init(project, "--json").json["private"]


def test_dry_run_touches_nothing(project):
    project.write(ROADMAP)
    before = set(project.root.rglob("*"))
    assert "would be private" in project.surefoot("init", "--private", "--dry-run").out
    assert set(project.root.rglob("*")) == before


def test_tracked_documents_are_refused_with_a_remedy_that_works(project):
    project.commit(ROADMAP)
    error = project.refusal("init", "--private")
    assert error["code"] == "tracked" and not project.has(CONFIG)
    subprocess.run(error["help"].split("`")[1], shell=True, env=project.env, check=True)
    assert project.refusal("init", "--private")["code"] == "tracked"
    project.git("commit", "-qm", "Untrack")
    init(project, "--private")
    assert phase_names(project) == ["Core"] and project.git("status", "--porcelain") == ""


def test_gitignore_that_would_show_the_link_is_named(project):
    project.commit({".gitignore": "*.log\n!.*\n"})
    assert project.refusal("init", "--private")["message"].startswith(".gitignore:2:") and not project.has(".planning")


def test_link_that_the_move_would_break_is_named(project):
    project.write(ROADMAP | {"docs/PROJECT.md": "# It\n"})
    (project.root / ".planning/PROJECT.md").symlink_to("../docs/PROJECT.md")
    assert project.refusal("init", "--private")["message"].startswith(".planning/PROJECT.md:")
    assert project.read(".planning/PROJECT.md") == "# It\n"


def test_branch_that_tracks_documents_is_left_alone(hidden):
    hidden.git("switch", "-qc", "theirs")
    hidden.git("clean", "-fdx")
    hidden.write({".planning/ROADMAP.md": "## Phase 1: Theirs\n"})
    hidden.git("add", "-f", ".planning")
    hidden.commit()
    assert "hides your private one" in hidden.surefoot("status").err and hidden.git("status", "--porcelain") == ""
    hidden.git("switch", "-q", "main")
    assert phase_names(hidden) == ["Core"]


@pytest.mark.parametrize("flag", ["--private", "--no-private"])
def test_kill_at_any_moment_loses_nothing(project, flag):
    project.write(ROADMAP | {CONFIG: "{}"})
    if flag == "--no-private":
        init(project, "--private")
    shutil.copytree(project.root, start := project.side / "start", symlinks=True)
    for nth in range(99):
        shutil.rmtree(project.root)
        shutil.copytree(start, project.root, symlinks=True)
        argv = [sys.executable, "-c", DIES_AT_NTH_WRITE, str(nth), "init", flag]
        if subprocess.run(argv, cwd=project.root, env=project.env, capture_output=True).returncode != 9:
            break
        assert phase_names(project) == ["Core"]
        init(project, flag)
        assert project.read(".planning/notes/idea.md") == "mine\n"
        assert (project.git("status", "--porcelain") == "") == (flag == "--private")
    assert 3 < nth < 98


@pytest.mark.parametrize("keeps_links", [True, False])
def test_copy_of_the_repository_has_its_own_files(hidden, keeps_links):
    shutil.copytree(hidden.root, copy := hidden.side / "copy", symlinks=keeps_links)
    hidden.surefoot("config", "set", "mode", "yolo", "-C", str(copy))
    hidden.git("clean", "-fdx", cwd=copy)
    assert "yolo" not in hidden.read(CONFIG)
    hidden.root = copy.rename(hidden.side / "moved")
    assert hidden.surefoot("config", "get", "mode").out == "yolo\n"


def test_users_own_link_goes_on_leading_to_their_folder(project):
    (theirs := project.side / "notes").mkdir()
    (project.root / ".planning").symlink_to("../side/notes")
    init(project, "--private")
    project.git("clean", "-fdx")
    project.surefoot("config", "set", "mode", "yolo")
    init(project, "--no-private")
    assert "yolo" in (theirs / "config.json").read_text() and (project.root / ".planning").resolve() == theirs


def test_linked_worktrees_share_the_files_and_can_be_removed(hidden):
    hidden.git("worktree", "add", "-q", other := str(hidden.side / "other"))
    hidden.agent("touch made")
    hidden.surefoot("config", "set", "mode", "yolo", "-C", other)
    hidden.do("-C", other)
    assert "yolo" in hidden.read(CONFIG) and hidden.git("status", "--porcelain", cwd=other) == ""
    hidden.git("merge", "-q", "other")
    assert "idle hours" in hidden.surefoot("clean").out
    hidden.git("worktree", "remove", other)
    assert phase_names(hidden) == ["Core"] and tool_files(hidden) == []


def test_commands_typed_among_the_documents(hidden):
    hidden.surefoot("config", "set", "mode", "yolo", "-C", ".planning/notes")
    assert "mode" in hidden.surefoot("undo", "--list").out
    assert "private files" in hidden.refusal("run", "-C", ".planning", expect=2)["message"]


def test_without_symlinks_the_files_outlast_a_clean_too(project, repo):
    project.commit({"Makefile": "test:\n\ttrue\n"})
    project.git("config", "core.symlinks", "false")
    project.write(ROADMAP | {".codex/surefoot.toml": "one"})
    init(project, "--private")
    keeping.keep(repo, ".codex/surefoot.toml")
    project.write({".codex/surefoot.toml": "two"})
    project.agent("touch made")
    project.do()
    project.git("clean", "-fdx")
    assert phase_names(project) == ["Core"] and project.read(".codex/surefoot.toml") == "two"
    assert not any(path.is_symlink() for path in project.root.rglob("*")) and tool_files(project) == []
    init(project, "--no-private")
    assert {".codex/surefoot.toml", CONFIG} < set(project.git("ls-files", "--others", "--exclude-standard").split())


def test_any_untracked_path_can_be_kept_and_released(hidden, repo):
    hidden.commit({".claude/settings.json": "{}"})
    files = {f"{SKILL}/SKILL.md": "plan", ".gemini/sf-[a] b*.toml": "odd"}
    hidden.write(files | {".gemini/sf-a b.toml": "the user's"})
    for path in (f"{SKILL}/SKILL.md", SKILL, f"{SKILL}/SKILL.md", ".gemini/sf-[a] b*.toml"):
        keeping.keep(repo, path)
    assert repo.git.dirty_paths() == [".gemini/sf-a b.toml"] and len(private.paths(repo)) == 3
    hidden.git("clean", "-fdx")
    hidden.status()
    assert {name: hidden.read(name) for name in files} == files
    keeping.release(repo, SKILL)
    assert repo.git.dirty_paths() == [f"{SKILL}/SKILL.md"] and not (hidden.root / SKILL).is_symlink()


def test_file_that_an_editor_replaces_keeps_the_edit(hidden, repo):
    hidden.write({(name := ".claude/surefoot.json"): "old"})
    keeping.keep(repo, name)
    (hidden.root / name).unlink()
    hidden.write({name: "new"})
    hidden.status()
    hidden.git("clean", "-fdx")
    hidden.status()
    assert hidden.read(name) == "new"


@pytest.mark.parametrize("path", ["Makefile", "missing", "../side", "/", ".git/config", "", "a\nb", "out/agent.sh"])
def test_path_that_cannot_be_private_is_refused(hidden, repo, path):
    hidden.agent("true")
    (hidden.root / "out").symlink_to(hidden.side)
    with pytest.raises(SurefootError):
        keeping.keep(repo, path)
    assert private.paths(repo) == [".planning"]


@pytest.mark.parametrize("use_worktrees", [True, False])
def test_tool_files_that_an_agent_forces_in_do_not_land(hidden, use_worktrees):
    hidden.surefoot("config", "set", "workflow.use_worktrees", json.dumps(use_worktrees))
    plan = "---\nfiles_modified: [.planning/notes/]\n---\n<objective>\nMake it.\n</objective>\n"
    hidden.write({".planning/phases/01-core/01-01-PLAN.md": plan})
    hidden.agent(f"""
        {sys.executable} -m surefoot status > /dev/null
        mkdir -p .planning/notes {SKILL} .agents
        echo theirs | tee .planning/notes/idea.md {SKILL}/SKILL.md .agents/surefoot.md made > /dev/null
        git add -f .planning .claude made && git commit -qm "feat: all of it"
    """)
    hidden.run("--yes")
    assert hidden.git("log", "main", "--format=", "--name-only").split() == ["made", "Makefile"]
    assert hidden.read(".planning/notes/idea.md") == "mine\n"


def test_ship_refuses_tool_files_that_the_user_committed(hidden):
    bare = add_remote(hidden)
    hidden.commit({f"{SKILL}/SKILL.md": "plan"})
    hidden.git("rm", "-rq", ".claude")
    hidden.commit({"feature": ""})
    assert SKILL in hidden.refusal("ship")["message"] and tool_files(hidden, "-C", bare) == []


@pytest.mark.parametrize("in_host", [False, True])
def test_idea_to_pushed_branch_leaves_no_tool_file(crew, project, in_host):
    project.commit({"README.md": "Tally\n"})
    bare = add_remote(project)
    init(project, "--private")
    for words in (["new", IDEA], ["plan", "1"], ["run", "1"]):
        project.git("clean", "-fdx")
        crew.in_host(*words) if in_host else crew.surefoot(*words, "--yes")
    assert project.phases()["1"][0] == "complete" and project.git("status", "--porcelain") == ""
    project.surefoot("undo", "--phase", "1")
    assert set(project.plans().values()) == {("pending", None)}
    crew.in_host("run", "1") if in_host else crew.surefoot("run", "1", "--yes")
    shipped = project.surefoot("ship", "--json", *project.agent_flags).json["ship"]
    refs = project.git("-C", bare, "for-each-ref", "--format=%(refname)").split()
    assert sorted(refs) == sorted(["refs/heads/main", f"refs/heads/{shipped['branch']}"])
    assert project.git("-C", bare, "rev-parse", shipped["branch"]) == project.head
    assert tool_files(project, "-C", bare) == tool_files(project) == []
    log = project.git("-C", bare, "log", "--all", "--format=%an %cn %B").lower()
    assert "surefoot" not in log and ".planning" not in log


def test_going_back_leaves_ordinary_files_that_the_next_landing_commits(hidden):
    hidden.git("worktree", "add", "-q", other := str(hidden.side / "other"))
    assert phase_names(hidden, "-C", other) == ["Core"]
    assert not init(hidden, "--no-private", "--json").json["private"]
    assert not (hidden.root / ".planning").is_symlink() and not (hidden.side / "other/.planning").is_symlink()
    hidden.agent("touch made")
    hidden.do()
    assert CONFIG in tool_files(hidden) and hidden.read(".planning/notes/idea.md") == "mine\n"
