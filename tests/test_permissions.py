"""What an agent is allowed. `tests/hosts` shows that the real hosts hold to it."""

import pytest

from surefoot.agents.hosts.claude import Claude
from surefoot.agents.hosts.codex import Codex
from surefoot.agents.hosts.protocol import Grant
from surefoot.agents.permissions import allowed_prefixes
from surefoot.config.settings import Agents


@pytest.mark.parametrize(
    ("check", "allowed"),
    [
        ("uv run pytest -q tests/", "uv run pytest"),
        ("cd web && CI=1 npm run lint -- --fix", "npm run lint"),
        ("npm test", "npm test"),
        ("npx vitest run src", "npx vitest"),
        ("cargo test --workspace", "cargo test"),
        ("python3 -m unittest discover", "python3 -m unittest"),
        ("python -m pytest -q", "pytest"),
        ("bash scripts/check.sh all", "bash scripts/check.sh"),
        ("python -c 'import x'", "python -c 'import x'"),
        ("./gradlew build", "./gradlew"),
    ],
)
def test_agent_may_run_a_checks_runner_but_not_any_program(check, allowed):
    prefixes = allowed_prefixes([check], [])
    assert allowed in prefixes
    assert not {"uv", "uv run", "npm", "npx", "python", "python -c", "python3 -m", "bash", "git"} & set(prefixes)


@pytest.mark.parametrize("host", [Claude, Codex])
@pytest.mark.parametrize("configured", [False, True])
def test_bypass_flag_is_passed_only_when_configured(host, configured):
    argv = host("program", Agents(bypass_permissions=configured)).argv(Grant(["pytest"], [], None), None)
    assert any("dangerously" in word for word in argv) == configured
