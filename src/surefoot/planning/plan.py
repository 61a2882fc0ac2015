"""PLAN.md: frontmatter, then loose XML-like markup that is rarely well-formed."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from surefoot.base import markdown
from surefoot.base.text import one_line
from surefoot.planning import frontmatter
from surefoot.planning.frontmatter import Frontmatter


@dataclass(frozen=True)
class Element:
    attributes: dict[str, str]
    body: str


def elements(text: str, tag: str) -> Iterator[Element]:
    """Each `<tag>`, up to its closing tag or, failing that, the next one. A tag quoted as code is not a tag."""
    # Models leave fences unclosed; a tag that starts a line ends any such fence's reach.
    pieces = re.split(r"(?im)^(?=[ \t]*</(?:action|task|verify)>)", text)
    shown = "".join(markdown.visible(piece, inline_code=False) for piece in pieces)
    openings = list(re.finditer(rf"<{tag}(\s[^<>]*)?>", shown, re.I))
    closing = re.compile(rf"</{tag}\s*>", re.I)
    limits = [opening.start() for opening in openings[1:]] + [len(text)]
    for opening, limit in zip(openings, limits, strict=False):
        end = closing.search(shown, opening.end(), limit) or closing.search(text, opening.end(), limit)
        attributes = re.findall(r"""\b([\w-]+)\s*=\s*["“']?([^"”'\s>]*)""", opening[1] or "")
        body = text[opening.end() : end.start() if end else limit]
        yield Element({name.lower(): value for name, value in attributes}, textwrap.dedent(body).strip())


def inner(text: str, tag: str) -> str:
    return next((element.body for element in elements(text, tag)), "")


@dataclass(frozen=True)
class Task:
    number: int
    type: str
    body: str

    @property
    def checkpoint(self) -> str | None:
        """`human-verify`, `decision` or `human-action`, if this task is for a person."""
        if not self.type.startswith("checkpoint"):
            return None
        kind = self.type.partition(":")[2]
        return kind if kind in ("decision", "human-action") else "human-verify"

    @cached_property
    def name(self) -> str:
        own = re.split(r"(?i)<options?\b", self.body)[0]
        return one_line(inner(own, "name") or inner(own, "decision") or f"Task {self.number}")

    @property
    def options(self) -> dict[str, str]:
        """A decision's choices, by id."""
        found = enumerate(elements(self.body, "option"), 1)
        return {o.attributes.get("id") or str(n): one_line(inner(o.body, "name") or o.body) for n, o in found}

    @property
    def prose(self) -> str:
        """The task as a person should read it: its parts under plain labels, without the choices."""
        labels = {
            "decision": "",
            "context": "",
            "what-built": "Built: ",
            "action": "",
            "instructions": "",
            "how-to-verify": "To verify: ",
            "verification": "To verify: ",
        }
        parts = [label + text for tag, label in labels.items() if (text := inner(self.body, tag))]
        return "\n\n".join(parts) or re.sub(r"</?[\w-]+[^<>]*>", "", self.body).strip()


@dataclass(frozen=True)
class Plan:
    id: str
    path: str
    text: str
    head: Frontmatter
    wave: int
    depends_on: list[str] | None
    """None when the plan does not say."""
    files: list[str]
    requirements: list[str]
    superseded: bool

    @property
    def body(self) -> str:
        return self.text[self.head.end :].strip()

    @property
    def summary_path(self) -> str:
        return re.sub(r"(?i)PLAN(?=(?:-\d+|-[A-Z])?\.md$)", "SUMMARY", self.path)

    @cached_property
    def title(self) -> str:
        heading = re.search(r"^#[ \t]+(.+)", markdown.visible(self.body), re.M)
        first = inner(self.body, "objective").partition("\n")[0] or (heading[1] if heading else f"Plan {self.id}")
        return one_line(re.split(r"(?<=[a-z)`]{3})\.(?: |$)", first)[0], 72)

    @cached_property
    def tasks(self) -> list[Task]:
        found = enumerate(elements(self.body, "task"), 1)
        return [Task(number, task.attributes.get("type", "auto").lower(), task.body) for number, task in found]


def parse(plan_id: str, path: str, text: str) -> Plan:
    head = frontmatter.parse(text, path)
    wave = re.match(r"\d+", head.scalar("wave"))
    files = head.items("files_modified") + head.items("files_deleted")
    return Plan(
        id=plan_id,
        path=path,
        text=text,
        head=head,
        wave=int(wave[0]) if wave else 1,
        depends_on=head.items("depends_on") if "depends_on" in head else None,
        files=[name.replace("\\", "/").removeprefix("./") for name in files],
        requirements=head.items("requirements"),
        superseded=head.scalar("status").lower() == "superseded",
    )
