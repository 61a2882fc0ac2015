"""What scripts rely on only grows. Each snapshot has one line for each such thing, and no line may go."""

import os
import pkgutil
import shlex
import typing
from importlib.util import resolve_name
from pathlib import Path
from unittest import mock

import click
import pytest

from surefoot.base import errors
from surefoot.cli.main import main
from surefoot.config import keys
from surefoot.evidence import events
from tests.support.commands import every_command, name_of
from tests.support.project import Ran

SNAPSHOTS = Path(__file__).with_name("snapshots")

IN_PHASES = """
init --no-time --yes
config set checks.test true
config get checks.test
config list
config models
config unset mode
do 'the task'
do 'a held task' --no-land
status
answer
diff
answer change 'once more'
do 'a held task' --no-land
discard
run 1
log
brief
cost
stats
risk HEAD~1..HEAD
verify --all
check
doctor
phase add Export
phase edit 4 --goal CSV
phase insert 2 Urgent
phase list
phase complete 1
phase remove 4
skip 3
requirements add BED 'Beds have names'
requirements list
state decision 'Whole cents'
capture todo 'Rename it'
capture list
undo --list
undo
milestone audit
context learn 'Beds are square'
context search beds
context verify
context reanchor
adopt
pause 'for lunch'
resume
clean --dry-run
capability list
install claude --local
uninstall claude --local
gsd --list
state blocker 'The key is missing'
state resolve key
state set status Ready
state sync
capture note 'It rains'
capture seed Hedges --when spring
capture thread soil 'It is clay'
capture backlog Ponds
capture done soil
requirements complete BED-01 --on-my-word
requirements reopen BED-01
context predicates
loop render-hooks plan:pre --phase 1
report
ask
audit
completion bash
workstream create mobile
workstream list
workstream switch default
workstream complete mobile
no-such-command
"""
IN_A_QUEUE = """
init --workflow queue --no-time --yes
stage enter scope
stage show
gap add 'It loops on a 429'
gap list
consult add 'Is one store right?'
consult list
lesson add 'Migrate first'
lesson list
survey add 'Who uses it?' Nobody.
survey list
roster surfaces
status
stage journal 'It is scoped'
stage rename spring
gap settle 'loops on' discard 'it has a limit' --term 429
consult rule 'one store' 'Use one.' --rejected Two
consult rulings 'one store'
consult standing
consult settle 'Is one store' answered
consult retire 'one store'
survey cite 'Who uses'
survey verify
roster audits
"""
RESULT_TYPES = {
    "a run": "report.Report",
    "next": "next.Turn",
    "goal .goal": "goal.report.GoalReport",
    "debug .hunt": "debug.account.HuntReport",
    "audit .audit": "audit.report.Audits",
    "ask .answer": "ask.asking.Advice",
    "ticket .batch": "ticket.working.Outcome",
    "ticket triage .triage": "ticket.triage.rule.Order",
    "ticket sync": "ticket.sync.Synced",
    "ticket create": "ticket.create.Outcome",
    "wrap": "wrap.Wrapped",
    "submit": ".drivers.in_host.Submitted",
}
"""Relative to `surefoot.operations`. A script would take long to bring out all of their keys."""


def compare(name, lines):
    path, now = SNAPSHOTS / f"{name}.txt", set(lines)
    promised = set(path.read_text().splitlines())
    if gone := sorted(promised - now):
        advice = f"Bring them back. Only what was never released may be deleted from {path.name}, by hand."
        pytest.fail("\n  ".join([f"These are gone, and scripts may rely on them. {advice}", *gone]), pytrace=False)
    if os.environ.get("SUREFOOT_RECORD"):
        path.write_text("".join(f"{line}\n" for line in sorted(now)))
    elif new := sorted(now - promised):
        pytest.fail("\n  ".join([f"These are new. Run scripts/regenerate to add them to {path.name}.", *new]), False)


def of_command(context):
    yield (name := name_of(context))
    for parameter in context.command.params:
        is_flag = isinstance(parameter, click.Option)
        words = [*parameter.opts, *parameter.secondary_opts] if is_flag else []
        yield from (f"{name} {word}" for word in words)
        yield from (" ".join([name, *words[:1], f"={each}"]) for each in getattr(parameter.type, "choices", ()))


def keys_in(value, path=""):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from keys_in(item, f"{path}.{key}")
    elif isinstance(value, list):
        yield from (key for item in value for key in keys_in(item, f"{path}[]"))


def keys_of(kind, path):
    if names := getattr(kind, "_fields", None) or getattr(kind, "__struct_fields__", None):
        hints = typing.get_type_hints(kind, localns={"Option": events.Option})
        for name in names:
            yield f"{path}.{name}"
            yield from keys_of(hints[name], f"{path}.{name}")
    else:
        step = {list: "[]", tuple: "[]", dict: ".*"}.get(typing.get_origin(kind), "")
        yield from (key for inner in typing.get_args(kind) for key in keys_of(inner, path + step))


@pytest.fixture
def answers(project, monkeypatch, capfd):
    """In this process, as starting Python for each line would take most of the time."""
    monkeypatch.chdir(project.root)

    def of(script):
        with mock.patch.dict(os.environ, project.env, clear=True):
            for line in script.strip().splitlines():
                words = [*shlex.split(line), "--json"]
                if words[0] in ("do", "run"):
                    ran = project.surefoot(*words, expect=None)
                else:
                    ran = Ran(main(words), *capfd.readouterr())
                yield f"{line}: exits {ran.code}"
                yield from (f"{line}: {key}" for key in keys_in(ran.json))

    return of


def test_no_command_flag_or_choice_disappears():
    compare("commands", (line for context in every_command() for line in of_command(context)))


def test_no_config_key_or_value_disappears():
    compare("config", [*keys.names(), *(f"{key} = {each}" for key in keys.names() for each in keys.choices(key))])


def test_no_kind_of_error_changes_its_exit_code():
    kinds = (each for each in vars(errors).values() if isinstance(each, type) and issubclass(each, Exception))
    compare("errors", (f"{kind.__name__}: exits {kind.exit_code}" for kind in kinds))


def test_no_key_of_a_result_type_disappears():
    kinds = {
        name: pkgutil.resolve_name(resolve_name(f".{at}", "surefoot.operations")) for name, at in RESULT_TYPES.items()
    }
    compare("results", (f"{name}: {key}" for name, kind in kinds.items() for key in keys_of(kind, "")))


def test_no_key_or_exit_code_disappears_in_a_project_with_phases(garden, answers):
    garden.agent('echo "$RANDOM" >> "$PLAN.txt"')
    compare("phases", answers(IN_PHASES))


def test_no_key_or_exit_code_disappears_in_a_project_with_a_queue(checked, answers):
    compare("queue", answers(IN_A_QUEUE))
