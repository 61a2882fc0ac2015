"""What the Tab key offers. Every command loads this module, so each completer imports what it reads."""

import contextlib
import functools
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

import click
from click.shell_completion import CompletionItem, shell_complete

from surefoot.base.repository import Repository
from surefoot.base.text import one_line, printable
from surefoot.cli.output import Output

if TYPE_CHECKING:
    from surefoot.planning.project import Project

VARIABLE = "_SUREFOOT_COMPLETE"

_Offers = Mapping[str, str]
"""Words, each with what it stands for."""
_Completer = Callable[[click.Context, click.Parameter, str], list[CompletionItem]]


def answer(root: click.Command, request: str) -> int:
    """An error would land in the middle of the line that is being typed, so whatever fails offers nothing."""
    with contextlib.suppress(Exception):
        return shell_complete(root, {"obj": Output([])}, "surefoot", VARIABLE, request)
    return 0


def matching(offers: _Offers, begun: str) -> list[CompletionItem]:
    """Bash puts a word on the line unquoted, so one of the project's that would need quotes is left out.

    Click's script for fish ends a description at its first comma.
    """
    return [
        CompletionItem(word, help=one_line(printable(about).replace(",", ""), 70) or None)
        for word, about in offers.items()
        if word.startswith(begun) and re.fullmatch(r"[\w.:@/+-]+", word)
    ]


def _completer(offer: Callable[[click.Context], _Offers]) -> _Completer:
    @functools.wraps(offer)
    def complete(context: click.Context, _: click.Parameter, begun: str) -> list[CompletionItem]:
        return matching(offer(context), begun)

    return complete


def _repository(context: click.Context) -> Repository:
    """Unlike `Output.documents`, this finishes no change that was cut short, and so writes nothing."""
    directory = context.obj.directory.resolve()
    nowhere = Repository(directory, directory / ".git", directory / ".git", is_checkout=False)
    return Repository.around(directory, context.obj.workstream) or nowhere


def _project(context: click.Context) -> "Project":
    from surefoot.planning.project import Project

    return Project(_repository(context))


def _phases(context: click.Context) -> _Offers:
    return {phase.id: phase.name for phase in _project(context).current}


def _plans(context: click.Context) -> _Offers:
    return {plan.id: plan.title for phase in _project(context).current for plan in phase.all_plans}


def _specialists(context: click.Context, kind: str) -> _Offers:
    from surefoot.agents.specialists import of_kind

    return {each.word: each.description for each in of_kind(_repository(context).disk, kind)[0]}


phases = _completer(_phases)
plans = _completer(_plans)
plans_and_phases = _completer(lambda context: {**_plans(context), **_phases(context)})
audits = _completer(lambda context: _specialists(context, "audit"))
specialists = _completer(lambda context: _specialists(context, "ask"))


@_completer
def answers(context: click.Context) -> _Offers:
    """A question, and then its choices. With one question open, those come at once."""
    from surefoot.operations.answer import is_named, open_questions

    words, questions = context.params["words"] or (), open_questions(_repository(context))
    meant = [each for each in questions if not words or (len(words) == 1 and is_named(words[0], each.id))]
    choices = {option.name: option.effect for option in meant[0].options} if len(meant) == 1 else {}
    return choices if words else choices | {each.id: each.text for each in questions}


@_completer
def landed_tasks(context: click.Context) -> _Offers:
    from surefoot.operations.undo_tasks import committed

    return {each.id: each.task for each in committed(_repository(context))}


@_completer
def config_keys(context: click.Context) -> _Offers:
    from surefoot.capabilities import federation
    from surefoot.config import keys, meanings

    config = federation.config_of(_project(context))
    names = sorted({*keys.names(), *config.declared, *(each.key for each in config.set_values())})
    return {name: meanings.MEANINGS.get(name, "") for name in names}


@_completer
def config_values(context: click.Context) -> _Offers:
    from surefoot.config import keys

    key = context.params["key"]
    return _hosts(context) if key == "agents.host" else dict.fromkeys(keys.choices(key), "")


def _hosts(context: click.Context) -> _Offers:
    from surefoot.agents.hosts import names
    from surefoot.config import settings

    return dict.fromkeys(names(settings.load(_repository(context)).agents), "")


hosts = _completer(_hosts)


@_completer
def installable_hosts(_: click.Context) -> _Offers:
    from surefoot.install.hosts import HOSTS

    return {host.name: host.title for host in HOSTS}


@_completer
def workstreams(context: click.Context) -> _Offers:
    from surefoot.base.workstreams import names

    return dict.fromkeys(names(_repository(context).disk), "")


def files(_: click.Context, __: click.Parameter, begun: str) -> list[CompletionItem]:
    return [CompletionItem(begun, type="file")]
