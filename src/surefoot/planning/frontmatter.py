"""The YAML block at the top of a document. Every scalar is text, and one bad key does not hide the others."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from surefoot.base.errors import BadInput
from surefoot.base.markdown import Edit, line_of

_BLOCK = re.compile(r"\s*---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.S | re.M)
_KEY = re.compile(r"^([A-Za-z_][\w-]*)[ \t]*:", re.M)
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass(frozen=True)
class Frontmatter:
    """Values are parsed when they are asked for, so a key that nobody reads can neither fail nor cost time."""

    text: str
    path: str
    end: int = 0
    spans: dict[str, list[tuple[int, int]]] = field(default_factory=dict)

    def __contains__(self, key: str) -> bool:
        return key in self.spans

    def line(self, key: str) -> int | None:
        return line_of(self.text, self.spans[key][0][0]) if key in self else None

    def scalar(self, key: str) -> str:
        value = self._value(key)
        if not isinstance(value, str):
            raise self.error(key, f"{key} must be a single value", f"write it as `{key}: value`")
        return value

    def items(self, key: str) -> list[str]:
        """A list of text, written as a list or as one comma-separated value."""
        value = self._value(key)
        values = value.split(",") if isinstance(value, str) else value
        if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
            raise self.error(key, f"{key} must be a list of plain values", f'write it as `{key}: ["a", "b"]`')
        return [item.strip() for item in values if item.strip().lower() not in ("", "null", "none", "~")]

    def replacement(self, key: str, value: str) -> list[Edit]:
        """The edit that sets a one-line key; none if the document lacks the key."""
        for start, end in self.spans.get(key, ()):
            if written := re.fullmatch(r"[^:]+:[ \t]*([^\r\n]+)\s*", self.text[start:end]):
                plain = re.fullmatch(r"[a-z]{6,}|\d{4}-\d\d-\d\d", value)
                text = value if plain else json.dumps(value, ensure_ascii=False)
                return [Edit(start + written.start(1), start + written.end(1), text)]
        return []

    def error(self, key: str, message: str, help: str) -> BadInput:
        return BadInput("bad-frontmatter", message, help, path=self.path, line=self.line(key))

    def _value(self, key: str) -> Any:
        values = [self._load(key, start, end) for start, end in self.spans.get(key, ())]
        if any(value != values[0] for value in values):
            raise self.error(key, f"{key} is set twice, to different values", "remove one of them")
        return values[0] if values else ""

    def _load(self, key: str, start: int, end: int) -> Any:
        source = self.text[start:end].expandtabs(2).replace(":", ": ", 1)
        try:
            return next(iter(yaml.load(source, _LOADER).values()))
        except yaml.MarkedYAMLError as error:
            message = f"{key} is not valid YAML: {error.problem}"
            raise self.error(key, message, "close its brackets, and quote values that hold punctuation") from error
        except yaml.YAMLError as error:
            raise self.error(key, f"{key} holds a control character", "remove it") from error


def parse(text: str, path: str) -> Frontmatter:
    block = _BLOCK.match(text)
    if block is None:
        if re.match(r"\s*---[ \t]*\r?\n[\w-]+:", text):
            raise BadInput(
                "bad-frontmatter", "the frontmatter is never closed", "end it with a line `---`", path=path, line=1
            )
        return Frontmatter(text, path)
    keys = list(_KEY.finditer(text, block.start(1), block.end(1)))
    ends = [key.start() for key in keys[1:]] + [block.end(1)]
    spans: dict[str, list[tuple[int, int]]] = {}
    for key, end in zip(keys, ends, strict=False):
        spans.setdefault(key[1].lower().replace("-", "_"), []).append((key.start(), end))
    return Frontmatter(text, path, block.end(), spans)


def render(values: dict[str, Any]) -> str:
    return f"---\n{yaml.safe_dump(values, sort_keys=False, allow_unicode=True, width=1 << 30)}---\n"
