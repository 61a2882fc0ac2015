"""Views as HTML. Every value that a template prints is escaped, and passes through `shown` before that."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from importlib import resources
from operator import attrgetter
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from surefoot.base.errors import Problem, SurefootError
from surefoot.base.text import REORDERING, count, duration, excerpt, printable
from surefoot.operations import cost
from surefoot.web import chart, layout, patches
from surefoot.web.site import TABS, Site, View


def static(name: str) -> str:
    return resources.files(__package__).joinpath("static", name).read_text(encoding="utf-8")


class Renderer:
    def __init__(self, *, is_live: bool, shown: Callable[[str], str]) -> None:
        def finalize(value: object) -> object:
            if isinstance(value, Markup | int | float):
                return value
            text = re.sub(REORDERING, lambda found: f"<U+{ord(found[0]):04X}>", printable(str(value)))
            return shown(text)

        def link(name: str) -> Markup:
            return Markup(("./" if is_live else "#") + quote(name, safe="", errors="replace"))

        self._templates = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            finalize=finalize,
        )
        self._templates.globals |= {"is_live": is_live, "link": link, "tabs": TABS, "cost": cost}
        self._templates.globals |= {"columns": layout.columns, "by_file": patches.by_file, "over_time": chart.over_time}
        self._templates.filters |= {"counted": count, "duration": duration, "moment": _moment, "excerpt": excerpt}
        self._templates.globals["secret_file"] = patches.SECRET
        self._templates.filters["without_secret_files"] = patches.without_secret_files
        self._templates.filters |= {"spans": _spans, "runs": _runs, "zip": zip, "label": cost.label}

    def view(self, site: Site, view: View) -> Markup:
        """What cannot be read is told in its view, and leaves the others as they are."""
        try:
            return self.fill(view.template, site=site, view=view)
        except SurefootError as error:
            return self.trouble(site, view.name, error.as_problem())

    def trouble(self, site: Site, name: str, problem: Problem) -> Markup:
        return self.fill("trouble", site=site, view=View(name, "trouble", "Not shown"), problem=problem)

    def fill(self, template: str, **values: Any) -> Markup:
        return Markup(self._templates.get_template(f"{template}.html").render(values))


def _moment(at: str) -> str:
    return f"{datetime.fromisoformat(at).astimezone():%Y-%m-%d %H:%M:%S}"


def _spans(text: str) -> Iterator[tuple[bool, str]]:
    """Its pieces, and whether each is code. No more of Markdown is followed, so a text can link or load nothing."""
    for number, piece in enumerate(re.split(r"`([^`\n]+)`", text)):
        yield (True, piece) if number % 2 else (False, re.sub(r"\*\*([^*\n]+)\*\*", r"\1", piece))


def _runs(items: Iterable[Any], attribute: str) -> list[tuple[Any, list[Any]]]:
    """Jinja's `groupby` would sort them."""
    return [(key, list(run)) for key, run in itertools.groupby(items, attrgetter(attribute))]
