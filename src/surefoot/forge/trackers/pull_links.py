"""The pull requests of a Jira or Linear ticket: those that are linked to it, and those that Surefoot has told it of."""

import re
from collections.abc import Callable, Iterable, Sequence

from surefoot.forge.trackers import marks
from surefoot.forge.trackers.protocol import Comment, LinkedPull

Refresh = Callable[[LinkedPull], LinkedPull]
"""Asks the forge, since a tracker's word on a pull request may be old."""

_ADDRESS = r"https?://[\w.:-]+(?:/[\w.~%-]+)+?/(?:pull|pull-requests|merge_requests)/[0-9]+"


def of(links: Iterable[LinkedPull], comments: Sequence[Comment], refresh: Refresh) -> tuple[LinkedPull, ...]:
    """`links` may lead anywhere. A pull request that a person's comment mentions is not work on the ticket."""
    own = (each.text for each in comments if not each.by_outsider and marks.is_signed(each.text))
    told = (re.match(rf"[^`\n]*?({_ADDRESS})", text, re.ASCII) for text in own)
    found = {each[1]: LinkedPull(each[1], "unknown") for each in told if each}
    for link in links:
        if address := re.match(_ADDRESS, link.url, re.ASCII):
            found[address[0]] = LinkedPull(address[0], link.state)
    return tuple(each if each.state == "merged" else refresh(each) for each in found.values())
