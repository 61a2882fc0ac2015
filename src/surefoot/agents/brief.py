"""All that an agent is told for a step."""

from collections.abc import Sequence
from dataclasses import dataclass

import jinja2

from surefoot.agents.roles import Role
from surefoot.base import markdown

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("surefoot", "prompts"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= {"fenced": markdown.fenced, "code": markdown.code}


@dataclass(frozen=True)
class Brief:
    directory: str
    checkout: str | None
    """The user's checkout, if the text names it."""
    plan: str | None
    """The plan's id; None for a quick task."""
    text: str
    decisions: str
    now: Sequence[str]
    """The tasks for this step, where checkpoints divide the plan."""
    more_follows: bool
    checks: Sequence[str]
    already_red: Sequence[str]
    answers: Sequence[tuple[str, str]]
    earlier_commits: Sequence[str]
    interrupted: bool
    failure: str
    left_out: str
    feedback: str
    conflicting_patch: str

    def render(self, role: Role) -> str:
        return _TEMPLATES.get_template(f"roles/{role.name}.md").render(vars(self))
