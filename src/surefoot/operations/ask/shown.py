"""The fields of a specialist's result as lines for a person, whatever their schema."""

from collections.abc import Iterator, Mapping
from typing import Any

_PLACE = ("file", "line")


def lines(fields: Mapping[str, Any]) -> Iterator[str]:
    """Each field that takes several lines is set off by empty ones."""
    was_short = False
    for name, value in _filled(fields).items():
        block = list(_field(name.capitalize(), value))
        yield from [""] * (not (was_short and len(block) == 1)) + block
        was_short = len(block) == 1


def _field(name: str, value: Any) -> Iterator[str]:
    body, label = list(_value(value)), name.replace("_", " ")
    if len(body) == 1 and not isinstance(value, list):
        yield f"{label}: {body[0]}"
    else:
        yield from (f"{label}:", *(f"  {line}".rstrip() for line in body))


def _value(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        fields = _filled(value)
        if "file" in fields:
            yield ":".join(str(fields.pop(key)) for key in _PLACE if key in fields)
        for name, item in fields.items():
            yield from _field(name, item)
    elif isinstance(value, list):
        for item in value:
            yield from (f"{' ' if number else '-'} {line}" for number, line in enumerate(_value(item)))
    else:
        yield from (("yes" if value else "no") if isinstance(value, bool) else str(value)).strip().splitlines()


def _filled(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}
