"""How branches, commits and pull requests name a ticket. Its title reaches them only as harmless words."""

import itertools
import re
from collections.abc import Collection

from msgspec.structs import replace

from surefoot.base.text import printable, slug
from surefoot.config.settings import Commits
from surefoot.evidence.events.tickets import Taken
from surefoot.forge.address import Address
from surefoot.operations.ship import markup

_LONGEST_TITLE = 100


def branch_prefix(ticket: str) -> str:
    """Jira and Linear link a branch to the ticket whose key is in its name."""
    return f"ticket/{re.sub(r'[^A-Za-z0-9]+', '-', ticket.rpartition('/')[2]).strip('-')}-"


def branch(ticket: str, title: str, used: Collection[str], earlier: int) -> str:
    """`earlier` counts its pull requests, whose branches may have been deleted."""
    stem = branch_prefix(ticket) + (slug(printable(title), 40) or "work")
    names = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(earlier + 1))
    return next(name for name in names if name not in used)


def short(ticket: str, here: Address | None) -> str:
    """`#12`, for an issue of the repository that gets the work."""
    own = f"{here.owner}/{here.name}#".lower() if here else None
    return f"#{ticket.removeprefix(own)}" if own and ticket.startswith(own) else ticket


def in_commits(rules: Commits, name: str) -> Commits:
    """Where the team's template has no place for the ticket, a trailer names it."""
    template = rules.message_template or "{subject}"
    template += "" if "{ticket}" in template else "\nRefs: {ticket}"
    return replace(rules, message_template=template.replace("{ticket}", name))


def title(name: str, taken: Taken) -> str:
    words = markup.inert(taken.title, _LONGEST_TITLE)
    return f"{words} ({name})" if taken.kind == "github" else f"{name}: {words}"


def opening(name: str, taken: Taken, after: str) -> str:
    """`after` is the pull request, or else the branch, that it is stacked on."""
    lines = [f"Closes {name}" if taken.kind == "github" else f"Ticket: [{name}]({markup.address(taken.url)})"]
    if after:
        lines.append(f"Stacked on {after}, which is to be merged first.")
    if taken.earlier:
        lines.append(f"Rework after {', '.join(map(markup.address, taken.earlier))}.")
    return "\n\n".join(lines)
