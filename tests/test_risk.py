import os

import pytest

from surefoot.base.git import Git
from surefoot.base.repository import Repository
from surefoot.base.work import Work
from surefoot.config.settings import Risk
from surefoot.evidence.diff import Diff
from surefoot.evidence.events import Assessment
from surefoot.operations import ranges
from surefoot.review.risk import classify
from tests.support.risk_table import CASES, FIX, PAGES, constants


def change(project, files):
    pairs = {path: each if isinstance(each, tuple) else (None, each) for path, each in files.items()}
    project.commit({path: old for path, (old, _) in pairs.items() if old is not None})
    for path in (path for path, (_, new) in pairs.items() if new is None):
        (project.root / path).unlink()
    project.commit({path: new for path, (_, new) in pairs.items() if new is not None})
    return last_commit(project)


def last_commit(project):
    return Diff(Git(project.root), Work(*project.git("rev-parse", "HEAD^", "HEAD").split()))


def names(found):
    return [signal.name for signal in found.signals]


def step(project, name):
    project.commit({f"{name}.py": f"{name} = 1\n"})
    return project.git("rev-parse", "HEAD")


def resolve(project, written=None):
    work = ranges.resolve(Repository.at(project.root), written)
    return work.base, work.commit


@pytest.fixture
def pushed(project):
    step(project, "first")
    project.git("init", "-q", "--bare", str(project.side / "origin.git"))
    project.git("remote", "add", "origin", str(project.side / "origin.git"))
    project.git("push", "-qu", "origin", "main")
    return project


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_diff_gets_its_level_under_each_profile(project, case):
    diff = change(project, case.files)
    relaxed, default, strict = (classify(diff, Risk(profile)) for profile in ("relaxed", "default", "strict"))
    assert "".join(each.level[0].upper() for each in (relaxed, default, strict)) == case.levels, default
    assert case.signal in names(default)
    assert (" ".join(default.domains), default.no_qa) == (case.domains, case.no_qa)


@pytest.mark.parametrize("files", [{}, {".planning/auth.md": "password\n" * 99}])
def test_nothing_outside_planning_is_trivial(project, files):
    assert classify(change(project, files), Risk("strict")).assessment == Assessment("trivial")


def test_assessment_names_what_set_the_level(project):
    found = classify(change(project, {"src/login.py": FIX, "src/pages.py": FIX}), Risk())
    assert found.assessment == Assessment("elevated", ["auth: src/login.py"], ["auth"])


def test_one_call_of_git_is_enough(project, monkeypatch):
    diff, calls, run = change(project, {f"m{n}.py": FIX for n in range(30)}), [], Git.run
    monkeypatch.setattr(Git, "run", lambda *args, **options: calls.append(args) or run(*args, **options))
    classify(diff, Risk())
    assert len(calls) == 1


@pytest.mark.parametrize("path", ["a b.py", 'q"uote.py', "new\nline.py", "né.py", ":x.py", os.fsdecode(b"\xff.py")])
def test_lines_are_found_under_odd_paths(project, path):
    found = classify(change(project, {path: "password = 1\n", "plain.py": PAGES}), Risk())
    assert found.signals[0].paths == [path]
    assert found.assessment.signals[0].isprintable()
    assert project.surefoot("risk", "--json").json["domains"] == ["auth"]


def test_lines_that_look_like_a_patch_are_only_lines(project):
    text = "diff --git a/x b/x\nindex 1..2\n@@ -1 +1 @@\n++ x\nBinary files differ\r\npassword = 1"
    assert names(classify(change(project, {"a.py": text}), Risk())) == ["auth", "new-file"]


@pytest.mark.parametrize(
    "files",
    [
        {"gen/a.py": constants(90_000)},
        {f"gen/{n}.py": constants(40_000, f"L{n}") for n in range(4)},
        {"gen/a.py": "password = 1\n", ".gitattributes": ("*.py -diff\n",) * 2},
    ],
    ids=["one huge file", "many large files", "hidden by an attribute"],
)
def test_what_was_not_read_is_never_lowered(project, files):
    found = classify(change(project, files), Risk(paths={"gen/": "trivial"}))
    assert (found.level, names(found)[0]) == ("elevated", "unread")


def test_links_submodules_and_modes_are_changes(project):
    project.commit({"a.py": PAGES, "run.sh": "true\n"})
    (project.root / "a.py").unlink()
    (project.root / "a.py").symlink_to("run.sh")
    (project.root / "run.sh").chmod(0o755)
    project.git("add", "-A")
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    project.git("commit", "-qm", "Change")
    paths = {signal.name: signal.paths for signal in classify(last_commit(project), Risk()).signals}
    assert (paths["link"], paths["dependencies"], paths["edit"]) == (["a.py"], ["vendor"], ["run.sh"])


@pytest.mark.parametrize(
    ("paths", "files", "level", "domains"),
    [
        ({"core/": "elevated"}, {"core/a.py": FIX}, "elevated", []),
        ({"core/": "elevated"}, {"other/a.py": FIX}, "low", []),
        ({"core/": "elevated"}, {"core/a.py": (PAGES, None), "a.py": PAGES}, "elevated", []),
        ({"till.py": "payments"}, {"shop/till.py": FIX}, "elevated", ["payments"]),
        ({"till.py": "payments", "*": "trivial"}, {"till.py": FIX}, "elevated", ["payments"]),
        ({"*.tex": "documents"}, {"a.tex": "x\n"}, "elevated", ["documents"]),
        ({"*.tex": "documents"}, {"a.tex": "x\n", "a.py": FIX}, "elevated", []),
        ({"gen/": "trivial"}, {"gen/a.py": constants(500)}, "trivial", []),
        ({"gen/": "trivial"}, {"gen/a.py": constants(500), "a.py": FIX}, "low", []),
        ({"gen/": "trivial"}, {"a.py": (PAGES, None), "gen/a.py": PAGES}, "low", []),
        ({"*.ini": "low"}, {"tox.ini": "[tox]\n"}, "low", []),
        ({"*": "trivial"}, {"login.py": FIX}, "elevated", ["auth"]),
        ({"*": "low"}, {".github/workflows/a.yml": "on: push\n"}, "elevated", ["pipelines"]),
        ({"core/": "elevated", "core/gen/": "low"}, {"core/gen/a.py": FIX}, "low", []),
    ],
)
def test_project_rules_raise_anything_and_lower_only_size_and_shape(project, paths, files, level, domains):
    found = classify(change(project, files), Risk(paths=paths))
    assert (found.level, found.domains) == (level, domains)


@pytest.mark.parametrize(
    "paths", [{"a": "high"}, {"a": 3}, *({pattern: "low"} for pattern in ("", " ", "!a", "#a", "a\\", "[z-a]", "a\nb"))]
)
def test_bad_rule_is_refused(project, paths):
    project.configure(risk={"paths": paths})
    error = project.refusal("risk", expect=2)
    assert error["code"] == "bad-config"
    assert "risk.paths" in error["message"]


def test_bad_rule_is_refused_before_an_agent_is_paid(project):
    project.configure(checks={"test": "true"}, risk={"paths": {"a": "high"}})
    project.agent("echo a > a.txt")
    assert "risk.paths" in project.do(expect=2).text and not project.calls


def test_command_says_why_and_needs_no_planning(project):
    work = change(project, {"src/login.py": FIX}).work
    assert project.surefoot("risk", "--json").json == {
        "level": "elevated",
        "signals": [
            {
                "name": "auth",
                "level": "elevated",
                "why": "touches who may sign in or what they may do",
                "paths": ["src/login.py"],
            },
            {"name": "edit", "level": "low", "why": "may change behaviour", "paths": ["src/login.py"]},
        ],
        "domains": ["auth"],
        "no_qa": None,
        "profile": "default",
        "base": work.base,
        "commit": work.commit,
    }
    shown = project.surefoot("risk").out
    assert shown.startswith("Elevated: ")
    assert "src/login.py" in shown
    assert not project.has(".planning")


def test_flag_beats_the_configured_profile(project):
    project.configure(risk={"profile": "strict"})
    change(project, {"a.py": FIX})
    assert project.surefoot("risk", "--json").json["level"] == "elevated"
    assert project.surefoot("risk", "--profile", "default", "--json").json["level"] == "low"
    assert project.refusal("risk", "--profile", "lax", expect=2)["code"] == "usage"


@pytest.mark.parametrize("written", ["nope", "main..nope", "", "^main", "main^{tree}", "main@{u}", "a..b..c", "..-x"])
def test_bad_range_is_refused(project, written):
    step(project, "first")
    assert project.refusal("risk", written, expect=2)["code"] == "bad-range"


def test_repository_without_commits_is_refused(project):
    assert project.refusal("risk")["code"] == "no-commits"


def test_root_commit_is_compared_with_nothing(project):
    project.commit({"login.py": PAGES})
    assert project.surefoot("risk", "--json").json["domains"] == ["auth"]


def test_ranges_hold_only_the_commits_of_their_own_side(project):
    fork = step(project, "fork")
    project.git("switch", "-qc", "feature/x")
    one, two = step(project, "one"), step(project, "two")
    project.git("tag", "v1")
    project.git("switch", "-q", "main")
    later = step(project, "later")
    assert resolve(project) == resolve(project, "main") == (fork, later)
    for written in ("feature/x", "main..feature/x", "main...feature/x", "..feature/x"):
        assert resolve(project, written) == (fork, two)
    assert resolve(project, two) == resolve(project, "v1") == (one, two)
    project.git("switch", "-q", "feature/x")
    assert (resolve(project), resolve(project, "HEAD")) == ((fork, two), (one, two))
    project.git("switch", "-q", "--detach")
    assert resolve(project) == (fork, two)


def test_base_branch_means_what_is_not_pushed_or_else_its_last_commit(pushed):
    first, one, two = pushed.head, step(pushed, "one"), step(pushed, "two")
    assert resolve(pushed) == (first, two)
    pushed.git("push", "-q")
    assert resolve(pushed) == (one, two)


def test_stale_local_base_adds_nothing_to_a_branch(pushed):
    pushed.git("switch", "-qc", "feature")
    theirs = step(pushed, "theirs")
    pushed.git("push", "-q", "origin", "HEAD:main")
    mine = step(pushed, "mine")
    assert resolve(pushed) == (theirs, mine)


def test_base_branch_is_the_configured_one_then_origins_then_a_usual_name(pushed):
    repo = Repository.at(pushed.root)
    assert ranges.base_branch(repo) == "main"
    pushed.git("branch", "develop")
    assert ranges.base_branch(repo) == "develop"
    assert pushed.gsd_tools("git", "base-branch").out == "main\n"
    pushed.git("remote", "set-head", "origin", "main")
    assert ranges.base_branch(repo) == "main"
    pushed.configure(git={"base_branch": "release"})
    assert ranges.base_branch(repo) == "release"
    assert pushed.refusal("risk", expect=2)["code"] == "no-base-branch"


def test_without_a_base_branch_the_last_commit_is_meant(project):
    project.git("switch", "-qc", "trunk")
    commits = step(project, "one"), step(project, "two")
    assert ranges.base_branch(Repository.at(project.root)) is None
    assert resolve(project) == commits


def test_unrelated_and_shallow_histories_are_refused(project):
    step(project, "one"), step(project, "two")
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), str(project.side / "shallow"))
    assert project.refusal("risk", "-C", str(project.side / "shallow"))["code"] == "shallow-clone"
    project.git("switch", "-q", "--orphan", "other")
    step(project, "three")
    assert project.refusal("risk", expect=2)["code"] == "bad-range"
