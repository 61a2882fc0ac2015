"""Commit messages in a team's form."""

import re
from collections.abc import Iterator

KINDS = "build|chore|ci|docs|feat|fix|perf|refactor|style|test"
"""The types of Conventional Commits, as a pattern."""
_TYPED = re.compile(r"(\w+)(\([^()]*\))?!?: +(.+)")
_TICKET = re.compile(r"(?<![A-Za-z0-9])[A-Z][A-Z0-9]+-[0-9]+")
_SHORT = 50


def ticket_in(branch: str, task: str) -> str:
    return found[0] if (found := _TICKET.search(branch) or _TICKET.search(task)) else ""


def templated(message: str, template: str, ticket: str) -> str:
    """The template's first line makes the subject, and its other lines end the message. Neither is done twice."""
    subject, _, body = message.strip().partition("\n")
    first, _, last = template.replace("{ticket}", ticket).partition("\n")
    pieces = re.split(r"(\{subject\}|\{summary\})", first)
    if not re.fullmatch("".join(".+" if odd % 2 else re.escape(each) for odd, each in enumerate(pieces)), subject) or (
        first == "{summary}"
    ):
        words = {"{subject}": subject, "{summary}": typed[3] if (typed := _TYPED.fullmatch(subject)) else subject}
        subject = "".join(words.get(each, each) for each in pieces)
    return "\n\n".join(filter(None, (subject, body.strip(), "" if last.strip() in body else last.strip())))


def forms(message: str, ticket: str, earlier: str) -> Iterator[str]:
    """The message, and then others that say the same, for a hook that refuses it.

    `earlier` is a subject that the hook has accepted for the same piece of work.
    """
    subject, _, body = message.strip().partition("\n")
    kind, _, summary = typed.groups() if (typed := _TYPED.fullmatch(subject)) else ("chore", "", subject)
    plain = f"{kind}: {summary[:1].lower()}{summary[1:]}".rstrip(".")
    sentence = f"{summary[:1].upper()}{summary[1:]}".rstrip(".")
    with_ticket = [f"{ticket} {sentence}", f"{ticket}: {sentence}", f"[{ticket}] {sentence}", f"{plain} ({ticket})"]
    yield message
    for other in dict.fromkeys([*with_ticket * bool(ticket), plain, sentence]):
        yield f"{other}\n{body}"
    for other in filter(None, (earlier, *(_short(each) for each in (plain, sentence) if len(each) > _SHORT))):
        yield f"{other}\n\n{message}"


def _short(subject: str) -> str:
    return subject[: _SHORT + 1].rpartition(" ")[0]
