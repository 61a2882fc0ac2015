"""Worktrees that behave like the real project, and the mode that does without them."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.support.project import CALC, CALC_TEST, PYTEST, task, wait_until


def test_worktree_sees_none_of_the_checkouts_untracked_files(project):
    project.with_calc()
    project.write({"conftest.py": "raise SystemExit('the user is halfway through this')", "pytest.ini": "broken"})
    project.agent("touch new.txt")
    project.do()
    assert [path for path in project.worktrees() if path.is_relative_to(project.root)] == []


def test_state_folder_inside_the_checkout_is_refused(checked):
    checked.env["SUREFOOT_STATE_DIR"] = str(checked.root / "state")
    checked.agent("touch new.txt")
    assert "inside the checkout" in checked.do(expect=1).err


def test_recreated_worktree_cannot_commit_to_a_repository_above_it(checked):
    checked.git("init", "-q", cwd=checked.home)
    checked.write({"unfinished": ""})
    checked.agent("""
        if [ $ATTEMPT = 1 ]; then here=$PWD; cd ..; rm -rf $here; mkdir $here; cd $here; fi
        touch new.txt; git add -A; git commit -qm work
    """)
    checked.do()
    assert checked.git("rev-list", "--all", cwd=checked.home) == ""
    assert checked.git("status", "--porcelain") == "?? unfinished"


def test_worktree_that_the_user_deleted_is_made_again(checked):
    checked.agent("echo more >> new.txt")
    checked.do()
    shutil.rmtree(checked.worktrees()[0])
    checked.do("--again")
    assert checked.read("new.txt") == "more\nmore\n"


def test_pool_is_reused_and_safe_to_fill_at_once(checked):
    for number in range(1, 9):
        checked.plan(f"01-0{number}")
    checked.agent("touch $PLAN.txt")
    checked.run("--jobs", "4")
    assert len(checked.calls) == 8 and len(checked.worktrees()) <= 5


def test_setup_runs_once_per_worktree_and_again_when_a_manifest_changes(project):
    project.write({"package.json": "{}"})
    setup = f"echo ran >> {project.side}/setups; mkdir -p deps; cp package.json deps/"
    project.configure(setup=setup, checks={"test": '[ "$(cat package.json)" = "$(cat deps/package.json)" ]'})
    project.agent("test -d deps && echo more >> new.txt; git add -Af; git commit -qm work")
    project.do()
    project.do("--again")
    assert (project.side / "setups").read_text() == "ran\n"
    project.agent("""echo '{"dependencies": {}}' > package.json""")
    project.do("--again")
    assert (project.side / "setups").read_text() == "ran\nran\n" and not project.has("deps")


def test_failing_setup_stops_before_any_token(project):
    project.configure(setup="echo no network; false", checks={"test": "true"})
    project.agent("touch new.txt")
    assert "no network" in project.do(expect=4).err
    assert project.calls == []


def test_work_that_breaks_setup_goes_back_to_an_agent(project):
    project.write({"package.json": "{}"})
    project.configure(setup="! grep nonsense package.json", checks={"test": "true"})
    project.agent(
        """[ $ATTEMPT = 1 ] && word=nonsense || word=sense; echo "{\\"name\\": \\"$word\\"}" > package.json"""
    )
    project.do()
    assert "set-up command" in project.brief()


def test_listed_ignored_files_are_copied_and_never_land(project):
    project.write({".gitignore": ".env\ncerts/\n", ".env": "KEY=1", "certs/dev.pem": "pem"})
    project.configure(copy_files=[".env", "certs"], checks={"test": "grep KEY .env && test -f certs/dev.pem"})
    project.agent("touch new.txt; git add -f .env certs; git commit -qm oops")
    project.do()
    assert project.git("log", "--", ".env", "certs") == ""


def test_caches_in_a_project_that_ignores_none_do_not_land(checked):
    checked.agent(
        "mkdir -p src/__pycache__ node_modules/x; touch src/a.py src/__pycache__/a.pyc node_modules/x/i.js; git add -A"
    )
    assert checked.do("--json").json["plans"][0]["files"] == [{"path": "src/a.py", "change": "created"}]


def test_two_versions_of_one_size_and_time_are_not_taken_for_each_other(project):
    project.with_calc(
        checks={"test": "touch -t 202001010000 calc.py; python -c 'import calc; assert calc.add(1, 2) == 3'"}
    )
    project.agent("""
        touch -t 202001010000 calc.py; env -u PYTHONDONTWRITEBYTECODE python -c 'import calc'
        sed -i 's/a + b/a - b/' calc.py
    """)
    project.do(expect=3)
    assert project.read("calc.py") == CALC


@pytest.fixture
def users_venv(project):
    """An activated environment inside the checkout, which can also import pytest."""
    venv = project.root / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    site = next(venv.glob("lib/*/site-packages"))
    (site / "tools.pth").write_text(sysconfig.get_path("purelib"))
    project.env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{project.env['PATH']}"}
    project.write({".gitignore": ".venv\n", "tests/test_calc.py": CALC_TEST})
    project.write({"src/calc/__init__.py": "from calc.core import add\n", "src/calc/core.py": CALC})
    return site


FINDER = """
import importlib.util, os, sys
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        file = {{"calc": "__init__.py", "calc.core": "core.py"}}.get(name)
        return file and importlib.util.spec_from_file_location(name, os.path.join({folder!r}, file))
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("install", ["path", "import hook", "copy", "PYTHONPATH"])
@pytest.mark.parametrize("damage", ["sed -i 's/a + b/a - b/' src/calc/core.py", "rm src/calc/core.py"])
def test_installed_checkout_does_not_stand_in_for_the_worktree(project, users_venv, install, damage):
    source = project.root / "src"
    if install == "path":
        (users_venv / "calc.pth").write_text(str(source))
    elif install == "import hook":
        (users_venv / "calc_finder.py").write_text(FINDER.format(folder=str(source / "calc")))
        (users_venv / "calc.pth").write_text("import calc_finder")
    elif install == "copy":
        shutil.copytree(source / "calc", users_venv / "calc")
    else:
        project.env["PYTHONPATH"] = str(source)
    project.configure(checks={"test": PYTEST})
    project.agent(damage)
    assert "Not merged" in project.do(expect=3).out
    assert project.calls and project.read("src/calc/core.py") == CALC


def test_setup_never_installs_into_the_users_environment(project, users_venv):
    install = "python -c \"import sysconfig; open(sysconfig.get_path('purelib') + '/installed.py', 'w')\""
    project.write({"pyproject.toml": ""})
    project.configure(setup=f"{install}; pip --version", checks={"test": "python -c 'import installed'"})
    project.agent("touch new.txt")
    project.do()
    assert not (users_venv / "installed.py").exists()


@pytest.fixture
def in_place(project):
    project.with_calc(workflow={"use_worktrees": False})
    return project


def is_back(project):
    return (project.git("branch", "--show-current"), project.git("status", "--porcelain")) == ("main", "")


def test_without_worktrees_plans_run_one_by_one_in_the_checkout(in_place):
    in_place.plan("01-01")
    in_place.plan("01-02", task(PYTEST))
    in_place.agent("""
        [ "$PWD" = "$REPO" ] && mkdir "$SIDE/alone" && touch $PLAN.txt; echo FORGED >> .planning/ROADMAP.md
        if [ $PLAN = 01-02 ]; then
            echo 'def two(): return 2' >> calc.py
            printf 'import calc\\ndef test_two(): assert calc.two() == 2' > test_two.py
        fi
        sleep 0.2; rm -r "$SIDE/alone"
    """)
    in_place.run("--jobs", "4")
    assert in_place.plans() == {"01-01": ("done", "checked"), "01-02": ("done", "proven")}
    assert is_back(in_place) and in_place.worktrees() == [] and "FORGED" not in in_place.git("log", "-p")


def test_without_worktrees_failed_work_still_stays_off_the_branch(in_place):
    before = in_place.head
    in_place.agent("sed -i 's/a + b/a - b/' calc.py; touch extra; git commit -qam work")
    in_place.do(expect=3)
    assert in_place.head == before and is_back(in_place) and not in_place.has("extra")


def test_without_worktrees_the_checkout_must_be_clean(in_place):
    in_place.write({"mine": ""})
    in_place.agent("touch new.txt")
    assert "changes in mine" in in_place.do(expect=1).err
    assert in_place.calls == []


def test_without_worktrees_untracked_documents_are_protected_too(in_place):
    in_place.plan("01-01")
    in_place.git("reset", "HEAD~")
    plan = ".planning/phases/01-core/01-01-PLAN.md"
    before = in_place.read(plan)
    in_place.agent(f"echo FORGED | tee {plan} {plan.replace('PLAN', 'SUMMARY')}; git add -A; git commit -qm all")
    assert "that version is kept in" in in_place.run(expect=3).err
    assert in_place.read(plan) == before and in_place.plans() == {"01-01": ("blocked", None)}


def test_without_worktrees_a_killed_run_comes_back_with_its_work(in_place):
    in_place.agent('[ -e half ] || { touch half "$SIDE/working"; sleep 600; }; touch whole')
    process = in_place.start("do", "the task")
    wait_until((in_place.side / "working").exists)
    os.killpg(process.pid, 9)
    process.communicate()
    in_place.do()
    assert in_place.has("half") and in_place.has("whole") and is_back(in_place)


@pytest.mark.parametrize("then", ["", "git -C app add .; git -C app commit -qm start; git add -A; git commit -qm app"])
def test_folder_in_which_a_generator_ran_git_init_lands_as_files(checked, then):
    checked.agent(f"git init -q app; echo 1 > app/a.py; {then}")
    checked.do()
    assert checked.read("app/a.py") == "1\n" and "160000" not in checked.git("log", "--raw")


def test_ignored_source_file_is_named_to_the_next_agent_and_the_user(project):
    project.write({".gitignore": "lib/\n"})
    project.configure(checks={"test": "[ ! -e uses ] || [ -e lib/a ]"})
    project.agent("mkdir lib; touch lib/a new.txt; [ $ATTEMPT = 1 ] && touch uses || rm uses")
    assert "as git ignores it, `setup` makes it or a submodule holds it: lib/" in project.do().out
    assert "the set-up makes them: lib/" in project.brief()


def test_edit_among_the_products_of_setup_cannot_make_a_check_pass(project):
    project.configure(
        setup="mkdir -p gen; touch gen/made", checks={"test": "[ -e gen/made ] && [ ! -e uses -o -e gen/mine ]"}
    )
    project.agent("touch uses gen/mine")
    project.do(expect=3)
    assert not project.has("uses")


@pytest.mark.parametrize(("damage", "code"), [("", 0), ("echo 'bad(' > calc.py", 3)])
def test_without_worktrees_ignored_files_survive_a_rewritten_gitignore(in_place, damage, code):
    in_place.commit({".gitignore": ".env\ndata/\n", ".env": "KEY=1", "data/db": "rows"})
    in_place.agent(f"echo other > .gitignore; git add -A; git commit -qm scaffold; {damage}")
    in_place.do(expect=code)
    assert (in_place.read(".env"), in_place.read("data/db")) == ("KEY=1", "rows")
    assert in_place.git("log", "main", "--", ".env", "data") == ""


def test_without_worktrees_a_checks_litter_does_not_stop_the_run(project):
    project.configure(checks={"test": "touch report.out"}, workflow={"use_worktrees": False})
    project.agent("touch new.txt")
    assert project.do("--json").json["plans"][0]["files"] == [{"path": "new.txt", "change": "created"}]
