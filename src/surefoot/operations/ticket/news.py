"""What a tracker is told, and in which words."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from surefoot.base import tokens
from surefoot.base.markdown import code
from surefoot.base.repository import Repository, state_folder
from surefoot.base.text import one_line
from surefoot.base.tokens import URL_LOGIN
from surefoot.evidence import scrubbing
from surefoot.evidence.events.writeback import NewsDue
from surefoot.forge.trackers import marks
from surefoot.operations.ticket.forward import Stage

NAMES = {"in_progress": "the start", "in_review": "the pull request", "blocked": "the blockage", "merged": "the merge"}
_LONGEST_REASON = 600
_SECRET = re.compile(
    URL_LOGIN + r"|(?i:(?<=bearer )[\w.~+/=-]{16,})"
    r"|\b(?:gh[pousr]_|github_pat_|lin_api_|ATATT|sk-|xox[abp]-|AKIA)[\w=-]{16,}"
)
_GRADES = {
    "proven": "a test failed before the change and passes after it",
    "checked": "the project's checks pass",
    "attested": "a person accepted it",
    "claimed": "nothing was run",
}


class News(NamedTuple):
    stage: Stage
    url: str = ""
    grade: str | None = None
    is_draft: bool = False
    why: str = ""
    commit: str = ""
    """Of work that was merged without a pull request."""
    at: str | None = None
    """When it came true, if that is not now."""


def comment(repo: Repository, news: News) -> str:
    """Others' words go in as code, which no tracker formats or takes for a mention. A start needs no comment."""
    if news.stage == "in_review":
        evidence = f"\n\nEvidence: {news.grade} ({_GRADES[news.grade]})." if news.grade in _GRADES else ""
        return f"A {'draft ' * news.is_draft}pull request is open: {news.url}{evidence}"
    if news.stage == "blocked":
        why = one_line(public(repo, news.why), _LONGEST_REASON).replace("`", "'")
        return f"Work on this is blocked: {code(why)}" if why else "Work on this is blocked."
    if news.stage == "merged":
        return (
            f"The pull request is merged: {news.url}" if news.url else f"The work is merged: {code(news.commit[:10])}"
        )
    return ""


def public(repo: Repository, text: str) -> str:
    """Without this machine's paths, the secrets in its environment, and whatever looks like a token."""
    text = _SECRET.sub("****", tokens.blanked(text, tokens.secrets_in_environment()))
    private = scrubbing.private_paths([repo.root, repo.common_dir.parent, state_folder()])
    return str(scrubbing.scrubbed(text, {Path(tempfile.gettempdir()): "TMP"} | private))


def mark_of(news: NewsDue) -> str:
    return marks.mark(news.ticket, news.stage, news.url or news.comment)


def is_new(earlier: Sequence[NewsDue], news: NewsDue) -> bool:
    """Each thing is told once, however often the work is restarted. Only a blockage makes it news again."""
    if news.stage == "merged":
        return not any(mark_of(each) == mark_of(news) for each in earlier)
    own = [each for each in earlier if each.work == news.work]
    stages = [each.stage for each in own]
    if news.work and "merged" in stages:
        return False
    if news.stage == "blocked":
        return stages[-1:] != ["blocked"]
    since = own[len(own) - stages[::-1].index("blocked") :] if "blocked" in stages else own
    return not any(each.url == news.url for each in since) if news.url else not since
