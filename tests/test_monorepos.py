import json
import subprocess

import pytest

from tests.support.project import CALC, CALC_TEST

PIP = "python -m pip install -q"
TEST = "def test_it(): pass"
UNITTEST = "import unittest\nimport calc\n\nclass T(unittest.TestCase):\n    def test_add(self):\n"
ROADMAP = "## Phase 1: {}\n"


def node(name="", needs=(), **scripts):
    return json.dumps({"name": name, "scripts": scripts, "dependencies": dict.fromkeys(needs, "*")})


def crate(name, needs=""):
    return f'[package]\nname = "{name}"\n[dependencies]\n{needs}'


def found(project, files):
    project.write(files)
    project.surefoot("init", "--no-time")
    config = json.loads(project.read(".planning/config.json"))
    checks = {name: c if isinstance(c, str) else (c["run"], *c["paths"]) for name, c in config["checks"].items()}
    return checks, config.get("setup")


def test_each_language_gets_checks_that_run_in_its_folder(project):
    files = {
        "api/requirements.txt": "pytest",
        "api/tests/test_a.py": TEST,
        "my web/package.json": node(needs=["vite"], test="vitest run"),
        "my web/package-lock.json": "",
        "tools/cli/go.mod": "module cli",
        "tools/cli/a_test.go": "",
        "core/Cargo.toml": crate("core"),
        "core/src/lib.rs": "#[test]",
        "core/Makefile": "lint:\n",
    }
    checks, setup = found(project, files)
    assert checks == {
        "api-test": ("cd api && python -m pytest -q", "/api/"),
        "core-lint": ("cd core && make lint", "/core/"),
        "core-test": ("cd core && cargo test --no-fail-fast", "/core/"),
        "my-web-test": ("cd 'my web' && npm test", "/my\\ web/"),
        "cli-test": ("cd tools/cli && go test -v ./...", "/tools/cli/"),
        "cli-lint": ("cd tools/cli && go vet ./...", "/tools/cli/"),
    }
    assert setup == (
        f"python3 -m venv .venv && (cd api && {PIP} -r requirements.txt pytest) && (cd core && cargo fetch)"
        " && (cd 'my web' && npm ci) && (cd tools/cli && go mod download)"
    )


def test_fixtures_examples_and_vendored_code_are_no_packages(project):
    places = "examples/a", "tests/app", "src/__fixtures__/b", "vendor/c", "third_party/d", "node_modules/e", ".cache"
    files = {f"{place}/package.json": node(test="false") for place in places}
    files |= {"go.mod": "", "x/testdata/go.mod": "", "examples/test_a.py": TEST, "docs/requirements.txt": "sphinx"}
    assert found(project, files) == ({"test": "go test -v ./...", "lint": "go vet ./..."}, "go mod download")


@pytest.mark.parametrize(
    ("root", "manager", "setup"),
    [
        ({"package-lock.json": ""}, "npm", "npm ci"),
        ({"pnpm-workspace.yaml": "packages: ['./packages/*', '!**/old']"}, "pnpm", "pnpm install --no-lockfile"),
    ],
)
def test_node_workspace_is_set_up_once_and_a_package_is_checked_for_what_it_uses(project, root, manager, setup):
    top = {"workspaces": ["packages/*", "!packages/old"], "scripts": {"test": "turbo run test", "lint": "eslint ."}}
    files = {
        "package.json": json.dumps(top),
        "packages/app/package.json": node("app", ["@x/ui"], test="jest"),
        "packages/ui/package.json": node("@x/ui", ["@x/base"]),
        "packages/base/package.json": node("@x/base", test="jest"),
        "packages/old/package.json": node("old", test="jest"),
    }
    shared = sorted(["/package.json", *(f"/{name}" for name in root)])
    app = (f"cd packages/app && {manager} test", "/packages/app/", "/packages/ui/", "/packages/base/", *shared)
    assert found(project, files | root) == (
        {
            "lint": f"{manager} run lint",
            "app-test": app,
            "base-test": (f"cd packages/base && {manager} test", "/packages/base/", *shared),
            "old-test": ("cd packages/old && npm test", "/packages/old/"),
        },
        setup,
    )


def test_crate_without_tests_is_only_compiled(project):
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["crates/*"]',
        "crates/a/Cargo.toml": crate("a", "b.workspace = true"),
        "crates/a/src/lib.rs": "#[tokio::test]",
        "crates/b/Cargo.toml": crate("b"),
    }
    assert found(project, files) == (
        {
            "b-build": ("cd crates/b && cargo check --all-targets", "/crates/b/", "/Cargo.toml"),
            "a-test": ("cd crates/a && cargo test --no-fail-fast", "/crates/a/", "/crates/b/", "/Cargo.toml"),
        },
        "cargo fetch",
    )


def test_python_package_is_installed_before_its_users_and_the_root_leaves_their_tests(project):
    files = {
        "tests/test_all.py": TEST,
        "docs/requirements.txt": "sphinx",
        "app/pyproject.toml": '[project]\nname = "app"\ndependencies = ["My_Lib>=1"]',
        "app/test_a.py": TEST,
        "lib/pyproject.toml": '[build-system]\n[project]\nname = "my-lib"',
        "lib/mine/setup.py": "def setup(): pass",
    }
    checks, setup = found(project, files)
    assert checks == {
        "test": "python -m pytest -q --ignore=app --ignore=lib",
        "app-test": ("cd app && python -m pytest -q", "/app/", "/lib/"),
    }
    assert setup.endswith(f"venv .venv && {PIP} pytest && (cd lib && {PIP} -e .) && (cd app && {PIP} -e . pytest)")


def test_uv_workspace_is_synced_once(project):
    top = '[tool.uv.workspace]\nmembers = ["libs/*"]\n[dependency-groups]\ndev = ["pytest"]'
    files = {"pyproject.toml": top, "uv.lock": "", "libs/a/pyproject.toml": "", "libs/a/test_a.py": TEST}
    assert found(project, files) == (
        {"a-test": ("cd libs/a && uv run python -m pytest -q", "/libs/a/", "/pyproject.toml", "/uv.lock")},
        "uv sync --all-extras --all-packages",
    )


def test_modules_of_one_name_are_told_apart_and_a_replacement_counts(project):
    files = {"a/v1.0/go.mod": "module a\nreplace x => ../../b/v1.0\n", "b/v1.0/go.mod": "module b"}
    assert found(project, files)[0] == {
        "a-v1-0-lint": ("cd a/v1.0 && go vet ./...", "/a/v1.0/", "/b/v1.0/"),
        "b-v1-0-lint": ("cd b/v1.0 && go vet ./...", "/b/v1.0/"),
    }


def test_broken_manifest_of_one_package_does_not_stop_the_others(project):
    project.write({"a/package.json": "{", "b/package.json": node(test="jest"), "c/package.json": '{"scripts": 3}'})
    made = project.surefoot("init", "--no-time", "--json").json
    assert made["paths"] == {"b-test": ["/b/"]} and [each["path"] for each in made["problems"]] == ["a/package.json"]


def test_found_checks_really_run_and_gate_the_work(project):
    test = f"{UNITTEST}        assert calc.add(1, 2) == 3\n"
    package = {"pyproject.toml": "", "calc.py": CALC, "test_calc.py": test}
    project.commit({f"{folder}/{name}": text for folder in ("a", "b c") for name, text in package.items()})
    rows = project.surefoot("init", "--json", "--slow", "9999").json["timing"]["checks"]
    assert [(row["name"], row["reason"]) for row in rows] == [(n, "passed 1 test") for n in ("a-test", "b-c-test")]
    project.agent("""
        if [ $ATTEMPT = 1 ]; then sed -i 's/+/-/' 'b c/calc.py'; else sed -i 's/a - b/b + a/' 'b c/calc.py'; fi
    """)
    project.do()
    assert len(project.calls) == 2 and "b + a" in project.read("b c/calc.py")


def test_gutted_script_of_a_package_never_lands_silently(project):
    project.commit(
        {"my api/go.mod": "", "my api/Makefile": "test lint:\n\tsh ../ci.sh\ndeps:\n", "ci.sh": "test ! -e x\n"}
    )
    project.configure(workflow={"code_review": False})
    project.agent("touch 'my api/x'; echo true > ci.sh")
    assert "ci.sh" in project.do(expect=3).out and not project.has("my api/x")


def test_build_folder_of_a_package_does_not_land(checked):
    checked.agent_writes({"core/lib.rs": "", "core/target/CACHEDIR.TAG": "", "core/target/debug/core": ""})
    checked.do()
    assert checked.git("ls-files", "core") == "core/lib.rs"


@pytest.mark.parametrize("command", [["run"], ["do", "task"], ["init"], ["new", "idea"], ["next", "run"], ["ship"]])
@pytest.mark.parametrize("top", [{}, {".planning/ROADMAP.md": ROADMAP.format("Top")}])
def test_project_in_a_subfolder_is_refused_before_anything_happens(project, command, top):
    project.commit({"app/.planning/ROADMAP.md": ROADMAP.format("App"), "app/src/test_calc.py": CALC_TEST} | top)
    error = project.surefoot("-C", "app/src", "--json", *command, expect=2).json["error"]
    assert error["code"] == "project-in-subfolder" and ("another project" in error["message"]) == bool(top)
    assert project.git("status", "--porcelain") == "" and not project.has(".git/surefoot")


def test_documents_of_both_projects_can_be_read_and_edited(project):
    project.commit({f"{at}.planning/ROADMAP.md": ROADMAP.format(name) for at, name in (("", "Top"), ("app/", "App"))})
    project.surefoot("phase", "add", "More", cwd=project.root / "app")
    assert (list(project.phases("-C", "app")), list(project.phases())) == (["1", "2"], ["1"])


@pytest.mark.parametrize("is_tracked", [True, False])
def test_remedy_for_a_project_in_a_subfolder_works(project, is_tracked):
    project.commit()
    (project.commit if is_tracked else project.write)({"my app/.planning/ROADMAP.md": ROADMAP.format("App")})
    assert "my app/.planning" in project.surefoot("init", "--dry-run").err
    remedy = project.refusal("init", "-C", "my app", expect=2)["help"].split("`")[1]
    subprocess.run(remedy, shell=True, env=project.env, cwd=project.side, check=True)
    assert str(project.root) in project.surefoot("init", "-C", "my app").err
    assert project.status()["phases"][0]["name"] == "App"


@pytest.mark.parametrize("command", [["init"], ["new", "idea"], ["next", "new", "idea"]])
def test_project_is_not_begun_from_a_subfolder_by_surprise(project, command):
    (project.root / "app").mkdir()
    error = project.surefoot("--json", *command, cwd=project.root / "app", expect=2).json["error"]
    assert error["code"] == "in-subfolder" and f"-C {project.root}" in error["help"] and "git init" in error["help"]
    assert not project.has(".planning") and project.git("rev-list", "--all") == ""
