"""Sorting a plan's `<verify>` commands by what they are good for, before any token is spent."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from surefoot.base import shell
from surefoot.base.strict import cannot_fail
from surefoot.base.text import one_line
from surefoot.planning import verify_text
from surefoot.planning.markup import inner
from surefoot.planning.plan import Plan, Task

Kind = Literal["final", "intermediate", "external", "unusable"]

LONGEST_COMMAND, MOST_SUBSTITUTIONS = 64 << 10, 100

_SERVICES = {"aws", "az", "docker", "flyctl", "gcloud", "gh", "heroku", "kubectl", "open", "ssh", "vercel", "xdg-open"}
_NEVER_ENDS = re.compile(r"\b(?:(?:npm|pnpm|yarn|bun)(?: run)? (?:dev|start|serve)|tauri dev|runserver|--watch)(?!\S)")
_PUBLISHES = re.compile(r"\b(?:git (?:push|fetch|ls-remote)|(?:npm|pnpm|cargo) (?:publish|view))\b")
_RENDERED = re.compile(r"\.planning/\S{0,255}(?:SUMMARY|ROADMAP|STATE)\.md")
_HOME = re.compile(r"""(?<![\w./-])(?:/home/|/Users/|/root/|~/|[A-Z]:[\\/]Users[\\/])[^\s"'`;|&)]+""")
_EXPECTS_NOTHING = re.compile(r"(?i)(?:^|\s)# *(?:should|expect)[^\n]{0,20}\b(?:no|nothing|empty|0|zero)\b")
_TEST_FIRST = re.compile(r"\bRED\b|(?i:\bfailing (?:\w+ ){0,2}tests?\b)")
_MAKES_GREEN = re.compile(r"\bGREEN\b|(?i:\b(?:fix|implement|repair|pass)\w*\b)")
_EXPECTS_RED = re.compile(
    r"(?i:(?<!no )\b(?:tests?|cases|run) (?:should |must |all |(?:is |are )?expected to )?fails?\b|\bshows? failing\b)"
    r"|\bRED (?:state|phase)\b|(?i:expect) RED\b"
)


@dataclass(frozen=True)
class Verification:
    task: int
    kind: Kind
    text: str
    """The command to run, or the words that hold none."""
    reason: str
    is_command: bool
    is_manual: bool = False
    """The plan says that it is for a person."""


def sort(plan: Plan, root: Path) -> list[Verification]:
    """Only the `final` ones gate the plan."""
    work = plan.agent_tasks
    found = [item for task in work for item in _sorted(inner(task.body, "verify"), task, root)]
    if not any(item.kind == "final" for item in found):
        whole = Task(work[-1].number if work else 0, "auto", "")
        outside_tasks = re.split(r"(?i)</task>", plan.body)[-1]
        found += _sorted(inner(outside_tasks, "verification") or inner(outside_tasks, "verify"), whole, root)
    return found


def _sorted(block: str, task: Task, root: Path) -> list[Verification]:
    found, must_be_red = [], _must_be_red(task, block)
    for form, text in verify_text.items(block):
        kind: Kind
        if form == "manual":
            kind, reason = "external", "it is for a person"
        elif must_be_red:
            kind, reason = "intermediate", "a test-first task must be red at this point"
        elif len(text) > LONGEST_COMMAND or text.count("$(") > MOST_SUBSTITUTIONS:
            kind, reason = "unusable", "it is too long to be sorted; put it in a script"
        elif form == "prose":
            kind, reason = "unusable", "it is prose, not a command"
        else:
            text = relocated(text, root)
            kind, reason = _judge_command(text, root)
        shown = text if form == "command" else one_line(text)
        found.append(Verification(task.number, kind, shown, reason, form == "command", form == "manual"))
    return found


def objection(command: str, root: Path) -> str:
    """Why the command could not gate a plan; empty if it could."""
    found = _sorted(f"<automated>{command}</automated>", Task(0, "auto", ""), root)
    return next((item.reason for item in found if item.kind != "final"), "" if found else "it is empty")


def _must_be_red(task: Task, block: str) -> bool:
    # "Write failing tests for the fix" is test-first; "Fix the failing tests" is not.
    red = _TEST_FIRST.search(task.name)
    if red and not _MAKES_GREEN.search(task.name[: red.start()]):
        return not re.search(r"\bGREEN\b|(?i:\b(?:and|then) (?:implement|fix|make)\b)", task.name)
    done = inner(task.body, "done")
    turns_green = _MAKES_GREEN.search(f"{task.name} {done}")
    return bool(_EXPECTS_RED.search(block) or (_EXPECTS_RED.search(done) and not turns_green))


def relocated(command: str, root: Path) -> str:
    """The command with paths into this checkout made relative, so that it tests the worktree that it runs in."""
    here = re.escape(str(root))
    command = re.sub(rf"""^cd (["']?){here}/?\1 *(?:&&|;) *""", "", command)
    later = re.sub(r"^cd ", "", command)
    if re.search(r"\bcd ", later) or (command.startswith("cd ") and len(re.findall(here, command)) > 1):
        return command
    return re.sub(rf"""(?<![\w./-]){here}(?![^/\s"';&|)])(?!/\.?venv/)""", ".", command)


def _judge_command(command: str, root: Path) -> tuple[Kind, str]:
    commands = shell.commands(command)
    programs = {shell.program(words) for words in commands}
    unquoted = "\n".join(" ".join(word for word in words if word[0] not in "'\"") for words in commands)
    if place := _foreign_path(command, commands, root):
        return "unusable", f"it names {place}, which is not in the worktree"
    if _RENDERED.search(command):
        return "unusable", "it reads a document that Surefoot writes afterwards"
    if cannot_fail(command):
        return "unusable", "it cannot fail"
    if _EXPECTS_NOTHING.search(command):
        return "unusable", "only its comment says what to expect"
    starts_server = re.search(r"(?<![&>|])&(?![&>])", command)
    if service := sorted(programs & (_SERVICES if starts_server else _SERVICES | {"curl", "wget"})):
        return "external", f"`{service[0]}` needs a service outside the worktree"
    if _PUBLISHES.search(unquoted):
        return "external", "it talks to a remote service"
    if _NEVER_ENDS.search(unquoted) and not starts_server and "timeout" not in programs:
        return "external", "it starts a program that does not end"
    return "final", ""


def _foreign_path(command: str, commands: list[list[str]], root: Path) -> str | None:
    """A path that would make the command test some other checkout, or that only the author's machine has."""
    for name, *arguments in commands:
        for word in map(shell.unquoted, arguments):
            path = Path(word).expanduser() if word.startswith("~/") else Path(word)
            if not path.is_absolute() or len(path.parts) < 3 or len(word.encode()) > 255 or shutil.which(path):
                continue
            in_checkout = any((folder / ".git").exists() for folder in (path, *path.parents))
            if in_checkout or (name in ("cd", "pushd") and "mkdir" not in command):
                return word
    missing = (path for path in _HOME.findall(command) if not os.path.lexists(Path(path).expanduser()))
    return next((path for path in missing if not str(root).startswith(path)), None)
