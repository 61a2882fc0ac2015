"""From a query, or the address of a list, to a filter of Linear's API. Linear has no query language of its own."""

import re
import shlex
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

import msgspec

from surefoot.base import tokens
from surefoot.base.text import one_line
from surefoot.forge.trackers.errors import BadReference

Filter = dict[str, Any]
OPEN: Filter = {"state": {"type": {"nin": ["completed", "canceled", "duplicate"]}}}
QUERY_HELP = (
    "use words and team:ENG label:bug state:Todo assignee:me project:Name cycle:current priority:high, "
    "or one of Linear's issue filters as JSON"
)

_PRIORITIES = ("none", "urgent", "high", "medium", "low")
_CYCLES = {"current": "isActive", "active": "isActive", "next": "isNext", "upcoming": "isNext"}
_TABS = {"all": None, "active": ["unstarted", "started"], "backlog": ["backlog"], "triage": ["triage"]}


class Listed(NamedTuple):
    workspace: str
    filter: Filter
    view: str | None = None


def of_team(key: str) -> Filter:
    return {"team": {"key": {"eqIgnoreCase": key}}}


def of_query(text: str, team: str | None) -> Filter:
    """Open tickets of the team, unless the text says otherwise. JSON is taken as it is."""
    try:
        if text.lstrip().startswith("{"):
            return msgspec.json.decode(text, type=dict)
        lexer = shlex.shlex(text, posix=True)
        lexer.whitespace_split, lexer.quotes, lexer.commenters = True, '"', ""
        terms = list(lexer)
    except (ValueError, RecursionError) as error:
        raise BadReference(f"the query cannot be read: {error}", QUERY_HELP) from None
    named = {term.partition(":")[0].lower() for term in terms if ":" in term}
    scope = ([] if "state" in named else [OPEN]) + ([of_team(team)] if team and "team" not in named else [])
    return {"and": [*scope, *map(_of_term, terms)]}


def _of_term(term: str) -> Filter:
    name, value = found.groups() if (found := re.fullmatch(r"([A-Za-z]+):(?!//| )(.*)", term)) else ("", term)
    same = {"eqIgnoreCase": value}
    match name.lower(), value.lower():
        case "", _:
            return {"or": [{field: {"containsIgnoreCase": term}} for field in ("title", "description")]}
        case "team", _:
            return of_team(value)
        case "label", _:
            return {"labels": {"some": {"name": same}}}
        case ("state" | "project") as field, _:
            return {field: {"name": same}}
        case "assignee", "me" | "@me":
            return {"assignee": {"isMe": {"eq": True}}}
        case "assignee", "none":
            return {"assignee": {"null": True}}
        case "assignee", _:
            return {"assignee": {"or": [{field: same} for field in ("displayName", "name", "email")]}}
        case "cycle", word if word in _CYCLES:
            return {"cycle": {_CYCLES[word]: {"eq": True}}}
        case "cycle", word if re.fullmatch("[0-9]{1,9}", word):
            return {"cycle": {"number": {"eq": int(word)}}}
        case "priority", word if word in _PRIORITIES:
            return {"priority": {"eq": _PRIORITIES.index(word)}}
    raise BadReference(f"a query for Linear cannot hold {one_line(tokens.blanked(term))}", QUERY_HELP)


def of_address(url: str) -> Listed:
    """One that holds a filter of the page's is refused: without that, it would give more than the page showed."""
    parts = urlsplit(url)
    workspace, *path = map(unquote, parts.path.strip("/").split("/"))
    match [] if "filter=" in parts.query else path:
        case ["team", key, tab] if tab in _TABS:
            states = {"state": {"type": {"in": _TABS[tab]}}} if _TABS[tab] else OPEN
            return Listed(workspace, of_team(key) | states)
        case ["team", key, "cycle", cycle]:
            return Listed(workspace, of_team(key) | OPEN | _of_term(f"cycle:{cycle}"))
        case ["project", slug] | ["project", slug, "issues" | "overview"]:
            return Listed(workspace, OPEN | {"project": {"slugId": {"eq": slug.rpartition("-")[2]}}})
        case ["issue-label", label]:
            return Listed(workspace, OPEN | _of_term(f"label:{label}"))
        case ["view", slug]:
            return Listed(workspace, OPEN, slug.rpartition("-")[2])
    remedy = "give the address of a ticket, a team's list, a cycle, a project, a label or a saved view; or use --query"
    raise BadReference(f"{one_line(tokens.blanked(url))} is no list of tickets that Surefoot can read", remedy)
