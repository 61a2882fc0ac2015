"""The skills and the subagent: one source, whatever the host."""

from typing import NamedTuple

from surefoot.base.templates import TEMPLATES
from surefoot.install.gsd_names import ALIASES

_SKILLS = {
    "new": ("Turn an idea into requirements and a roadmap with Surefoot", "IDEA"),
    "do": ("Have Surefoot build, check and merge one task", "TASK"),
    "discuss": ("Settle the open choices of a Surefoot phase", "PHASE"),
    "plan": ("Research and plan a Surefoot phase", "PHASE"),
    "run": ("Build and merge Surefoot phases or a queue's iteration, or go on with unfinished work", "[PHASE]"),
    "verify": ("Verify a Surefoot phase, or all requirements", "PHASE | --all"),
    "review": ("Have Surefoot's fresh reviewers read a range of commits", "[RANGE] [--fix]"),
    "ship": ("Open a pull request with Surefoot's evidence, and see it through CI", "[PHASE] [--merge]"),
    "status": ("Show where a Surefoot project stands, and what comes next", ""),
    "debug": ("Have Surefoot hunt down a bug, reproduce it and prove the fix", "SYMPTOM"),
    "ticket": ("Take GitHub, Jira or Linear tickets to pull requests with Surefoot", "ID|URL..."),
    "goal": ("Have Surefoot iterate until a condition holds", "CONDITION"),
    "audit": ("Have Surefoot audit security, dependencies, coverage, docs or more", "KIND [--fix]"),
    "ask": ("Ask a Surefoot specialist to investigate, design, or write docs, an ADR or a release", "KIND REQUEST"),
    "wrap": ("End the working day in a Surefoot project", "[NOTE]"),
    "stage": ("Work one stage of a Surefoot task queue yourself, such as scope or build", "STAGE [ENTRY]"),
    "consult": ("Advise on a Surefoot task queue, and record the user's rulings and directions", "[TOPIC]"),
    "context": ("Save, check or reload what a Surefoot project knows", "[flush|reanchor|verify|seed|scout]"),
    "help": ("Explain Surefoot's commands, and pick the right one", "[QUESTION]"),
}


class Prompt(NamedTuple):
    name: str
    description: str
    body: str
    hint: str = ""
    is_alias: bool = False


def skills() -> list[Prompt]:
    others = {f"sf-{name} {hint}".strip(): description for name, (description, hint) in _SKILLS.items()}
    return [Prompt(f"sf-{name}", about, _text(name, skills=others), hint) for name, (about, hint) in _SKILLS.items()]


def aliases() -> list[Prompt]:
    return [Prompt(f"gsd-{each.name}", each.summary, _text("alias", alias=each), each.hint, True) for each in ALIASES]


def worker() -> Prompt:
    return Prompt("sf-worker", "Carries out one Surefoot step. Use only with the path of a brief", _text("worker"))


def standing_note() -> str:
    """For the instruction file of a host in which no hook can say this."""
    return _text("standing-note")


def _text(name: str, **facts: object) -> str:
    return TEMPLATES.get_template(f"skills/{name}.md").render(**facts)
