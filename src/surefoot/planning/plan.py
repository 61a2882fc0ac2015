"""PLAN.md: frontmatter, then tasks in loose markup."""

import re
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from surefoot.base.text import one_line
from surefoot.planning import requirements
from surefoot.planning.document import Document
from surefoot.planning.markup import elements, inner


class Task(NamedTuple):
    number: int
    type: str
    body: str
    start: int = 0
    """Where it begins in the plan's text."""

    @property
    def files(self) -> list[str]:
        """Those that `<files>` names."""
        return [path.partition(":")[0] if path[1:2] != ":" else path for path in paths_in(inner(self.body, "files"))]

    @property
    def checkpoint(self) -> str | None:
        """`human-verify`, `decision` or `human-action`, if this task is for a person."""
        if not self.type.startswith("checkpoint"):
            return None
        kind = self.type.partition(":")[2]
        return kind if kind in ("decision", "human-action") else "human-verify"

    @property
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
        return "\n\n".join(parts) or re.sub(r"</?[\w-][^<>]*+>", "", self.body).strip()


class Artifact(NamedTuple):
    """A file that the plan must leave behind."""

    path: str
    min_lines: int
    contains: str
    exports: list[str]


class Link(NamedTuple):
    """A connection that the plan must make. Either end may be prose."""

    source: str
    target: str
    via: str
    pattern: str


class Plan(Document):
    def __init__(self, text: str | None, path: str = "", plan_id: str = "") -> None:
        super().__init__(text, path)
        self.id = plan_id

    def require_valid(self) -> None:
        """Refuse a plan whose place in the order of work cannot be read."""
        _ = self.wave, self.depends_on, self.files, self.requirements

    @cached_property
    def wave(self) -> int:
        found = re.match(r"[0-9]{1,9}", self.head.scalar("wave"))
        return int(found[0]) if found else 1

    @cached_property
    def depends_on(self) -> list[str] | None:
        """None when the plan does not say."""
        return self.head.items("depends_on") if "depends_on" in self.head else None

    @cached_property
    def files(self) -> list[str]:
        names = self.head.items("files_modified") + self.head.items("files_deleted")
        return list(map(_normal, names))

    @cached_property
    def requirements(self) -> list[str]:
        return self.head.items("requirements")

    @cached_property
    def requirement_ids(self) -> list[str]:
        """In upper case, with ranges spelt out and remarks left off."""
        written = (each.upper() for each in self.requirements)
        return [name for each in written for name in ([each] if _is_one_id(each) else requirements.named_in(each))]

    @cached_property
    def superseded(self) -> bool:
        return self.head.word("status").lower() == "superseded"

    @property
    def was_skipped(self) -> bool:
        """By a person, and not in favour of another plan."""
        return self.superseded and "skipped_by" in self.head

    def _must_have(self, kind: str) -> list[object]:
        must_haves = self.head.get("must_haves")
        listed = must_haves.get(kind) if isinstance(must_haves, dict) else None
        return list(listed) if isinstance(listed, list) else []

    @property
    def artifacts(self) -> list[Artifact]:
        found = []
        for item in self._must_have("artifacts"):
            if isinstance(item, str) and len(item.split()) == 1:
                found.append(Artifact(item, 0, "", []))
            elif isinstance(item, dict) and item.get("path"):
                lines, exports = re.match(r"[0-9]{1,9}", str(item.get("min_lines"))), item.get("exports") or []
                names = list(map(str, exports if isinstance(exports, list) else [exports]))
                found.append(
                    Artifact(str(item["path"]), int(lines[0]) if lines else 0, str(item.get("contains") or ""), names)
                )
        return found

    @property
    def links(self) -> list[Link]:
        listed = (item for item in self._must_have("key_links") if isinstance(item, dict) and item.get("from"))
        return [Link(*(str(item.get(key) or "") for key in ("from", "to", "via", "pattern"))) for item in listed]

    @property
    def objective(self) -> str:
        return inner(self.body, "objective").partition("\n")[0]

    @cached_property
    def title(self) -> str:
        first = self.objective or self.heading or f"Plan {self.id}"
        return one_line(re.split(r"(?<=[a-z)`]{3})\.(?: |$)", first)[0], 72)

    @cached_property
    def tasks(self) -> list[Task]:
        found = enumerate(elements(self.text[self.head.end :], "task"), 1)
        return [Task(n, e.attributes.get("type", "auto").lower(), e.body, self.head.end + e.start) for n, e in found]

    @property
    def agent_tasks(self) -> list[Task]:
        return [task for task in self.tasks if not task.checkpoint]


def _is_one_id(written: str) -> bool:
    return bool(re.fullmatch(r"[\w-]++(?:\.[\w-]++)*", written))


def paths_in(text: str) -> Iterator[str]:
    """Of a list in prose, whose items may bear remarks: `a.py (new), Makefile, docs/User Guide.md - the end`."""
    for line in text.splitlines():
        listed = re.split(
            r" [-—–] |: ",
            re.sub(r"(?<!\S)\([^()]*+\)(?![\w/])", "", re.sub(r"^\s*+(?:[-*]|\d++\.) ", "", line).strip()),
        )[0]
        for item in re.split(r",(?: |$)|,(?![\d-])| and ", listed):
            words = re.sub(r"`|(?<![\w/])\*\*(?=\w)|(?<=\w)\*\*", " ", item).strip().removeprefix("@").split() or [""]
            ends = [bool(re.search(r"\.[A-Za-z]\w*+(?:[:#]\S*+)?[.;]?$|\w/$", word)) for word in words]
            if all(ends):
                yield from map(_normal, words)
            elif ends[-1] and not any(ends[:-1]) and "/" in words[0]:
                yield _normal(" ".join(words))
            elif ends[0] or re.fullmatch(r"(?!N/A)\S*\w/\S+|\.\w+|[A-Z]\w*file|LICEN[CS]E|README", words[0]):
                yield _normal(words[0])


def _normal(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./")


def shared_files(one: Iterable[str], other: Collection[str]) -> list[str]:
    """A folder shares all that is in it, and a pattern all that it fits."""

    def covers(wide: str, narrow: str) -> bool:
        return narrow.startswith(wide) or ("*" in wide and fnmatchcase(narrow, wide))

    pairs = ((f"{a.rstrip('/')}/", f"{b.rstrip('/')}/") for a in one for b in other)
    return [max(a, b, key=len)[:-1] for a, b in pairs if covers(a, b) or covers(b, a)]
