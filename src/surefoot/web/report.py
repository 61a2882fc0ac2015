"""Every view in one file, which is fit to be passed on."""

import base64
import hashlib
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from markupsafe import Markup

from surefoot.base import tokens
from surefoot.base.repository import Repository, state_folder
from surefoot.base.tokens import URL_LOGIN
from surefoot.config import keys
from surefoot.evidence.scrubbing import private_paths, scrubbed
from surefoot.web.rendering import Renderer, static
from surefoot.web.site import Site

_SHORTEST_STUMP = 5


def render(repo: Repository) -> tuple[str, int]:
    """The file, and the number of its views."""
    site, renderer, style = Site(repo), Renderer(is_live=False, shown=_discreet(repo)), static("page.css")
    page = renderer.fill(
        "report",
        site=site,
        views=[renderer.view(site, view) for view in site.views.values()],
        style=Markup(style),
        style_hash=Markup(base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()),
        made=time.strftime("%Y-%m-%d %H:%M %Z"),
        commit=repo.git.commit_of("HEAD") if repo.is_checkout else None,
    )
    return page, len(site.views)


def _discreet(repo: Repository) -> Callable[[str], str]:
    """What takes this machine's paths and the secrets in its environment out of a text."""
    own = {state_folder(): "$STATE", repo.common_dir: ".git", Path(sys.prefix): "$PYTHON"}
    own[Path(tempfile.gettempdir())] = "$TMPDIR"
    paths = {path: name for path, name in own.items() if len(path.parts) > 2} | private_paths([repo.root])
    secrets = tokens.secrets_in_environment()

    def shown(text: str) -> str:
        text = tokens.blanked(text, secrets)
        text = keys.without_secrets(_without_stump(text, [*secrets, *map(str, paths)]) if "..." in text else text)
        return str(scrubbed(re.sub(URL_LOGIN, "****", text), paths)) if "/" in text or os.sep in text else text

    return shown


def _without_stump(text: str, private: Iterable[str]) -> str:
    """A title may have been cut short in the middle of a secret or a path."""
    for whole in private:
        for length in range(len(whole) - 1, _SHORTEST_STUMP - 1, -1) if whole[:_SHORTEST_STUMP] in text else ():
            text = text.replace(f"{whole[:length]}...", "...")
    return text


def may_replace(content: bytes) -> bool:
    return not content or b'<meta name="generator" content="surefoot report">' in content[:500]
