import json

import pytest

NODE = json.dumps({"scripts": {"test": "vitest run", "lint": "eslint ."}, "devDependencies": {"vitest": "3"}})
VENV = "python3 -m venv .venv && python -m pip install -q"


@pytest.mark.parametrize(
    ("files", "checks", "setup"),
    [
        ({"test_a.py": "def test_a(): pass"}, {"test": "python3 -m pytest -q"}, None),
        (
            {"tests/test_a.py": "class A(unittest.TestCase): pass"},
            {"test": "python3 -m unittest discover -v -s tests"},
            None,
        ),
        (
            {"pyproject.toml": "[project.optional-dependencies]\ntest = ['pytest']\ndocs = []\n[tool.ruff]\n"},
            {"test": "python -m pytest -q", "lint": "ruff check ."},
            f"{VENV} -e '.[test]' pytest ruff",
        ),
        (
            {"pyproject.toml": "[dependency-groups]\ndev = ['pytest', 'mypy']\n"},
            {"test": "python -m pytest -q"},
            f"{VENV} pytest mypy",
        ),
        ({"requirements.txt": "pytest"}, {"test": "python -m pytest -q"}, f"{VENV} -r requirements.txt pytest"),
        ({"pyproject.toml": "# pytest", "uv.lock": ""}, {"test": "uv run python -m pytest -q"}, "uv sync --all-extras"),
        ({"package.json": NODE, "package-lock.json": ""}, {"test": "npm test", "lint": "npm run lint"}, "npm ci"),
        (
            {"package.json": NODE, "pnpm-lock.yaml": ""},
            {"test": "pnpm test", "lint": "pnpm run lint"},
            "pnpm install --frozen-lockfile",
        ),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, {}, None),
        ({"Cargo.toml": "[workspace]"}, {"test": "cargo test --workspace --no-fail-fast"}, "cargo fetch"),
        ({"go.mod": ""}, {"test": "go test -v ./...", "lint": "go vet ./..."}, "go mod download"),
        ({"Makefile": "test := 1\ncheck lint: all\ndeps:\n"}, {"test": "make check", "lint": "make lint"}, "make deps"),
        ({"Makefile": "test:\n", "go.mod": ""}, {"test": "make test", "lint": "go vet ./..."}, "go mod download"),
        (
            {"Cargo.toml": "", "package.json": '{"scripts": {"test": "node --test"}}'},
            {"node-test": "npm test", "rust-test": "cargo test --no-fail-fast"},
            "cargo fetch",
        ),
    ],
)
def test_commands_are_found_shown_and_written(project, files, checks, setup):
    project.write(files)
    shown = project.surefoot("init", "--no-time").out
    config = json.loads(project.read(".planning/config.json"))
    assert (config.get("checks", {}), config.get("setup")) == (checks, setup)
    assert all(command in shown for command in checks.values())


def test_existing_config_keeps_every_byte(project):
    before = b'\xef\xbb\xbf{\r\n\t"mode":   "yolo",\r\n\t"workflow": {"research": false}\r\n}\r\n'
    project.write({"Makefile": "test:\n", ".planning/config.json": before})
    assert project.surefoot("init", "--no-time", "--json").json["written"]
    added = b',\r\n\t"checks": {\r\n\t\t"test": "make test"\r\n\t}'
    assert (project.root / ".planning/config.json").read_bytes() == before.replace(b"false}", b"false}" + added)


def test_second_init_leaves_the_users_checks(project):
    project.write({"Makefile": "test:\n", ".planning/config.json": '{"checks": {"mine": "true"}}'})
    assert (
        project.surefoot("init", "--no-time", "--json").json.items()
        >= {"written": False, "checks": {"mine": "true"}}.items()
    )


def test_broken_manifest_is_named(project):
    project.write({"package.json": "{"})
    assert "package.json" in project.surefoot("init", expect=2).err
    assert not project.has(".planning")


def test_init_can_be_tried_and_taken_back_but_not_where_a_task_did_it(project):
    project.commit({"Makefile": "test:\n\ttrue\n"})
    assert '+    "test": "make test"' in project.surefoot("init", "--dry-run").out and not project.has(".planning")
    project.surefoot("init", "--no-time")
    project.surefoot("undo")
    assert not project.has(".planning")
    project.agent("touch made")
    project.do()
    assert project.surefoot("undo", "--list", "--json").json["changes"] == []
