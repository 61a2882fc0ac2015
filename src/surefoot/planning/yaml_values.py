"""One key's value in frontmatter. Every scalar is text, and what models get wrong is read where it has one meaning."""

import json
import re
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

DEEPEST = 32
_TOO_DEEP = f"nests deeper than {DEEPEST} levels, which is the limit"

_WORD = r"""(?:[\w./][\w./@+=-]*+(?: [\w./@+=()-]++)*|"[^"\\\x00-\x1f\x7f-\x9f]*+"|'[^'\x00-\x1f\x7f-\x9f]*+')"""
_SIMPLE = rf" *+(?:({_WORD})|\[ *+((?:{_WORD} *+(?:, *+{_WORD} *+)*)?)\])[ \n]*+"
_LINE = r"(?m)^( *+(?:- ++)*(?:[\w-]++: ++)?)(\S.*+)"
_ITEM = r"""(?:^|,)\s*+("[^"]*+"(?=\s*+(?:,|$))|'[^']*+'(?=\s*+(?:,|$))|[^,]++)"""
_CLOSERS = {"[": "]", "{": "}", '"': '"', "'": "'"}
_PLAIN = r"(?:[^\W\d_]|[0-9]++-(?=[a-z]))[\w./,'?!-]*+(?: [\w./,'?!()-]++)*|\d{4}-\d\d-\d\d(?:T[\d:.]++Z)?"
_SPECIAL = r"(?i)y|n|yes|no|on|off|true|false|null"

_simple = re.compile(_SIMPLE).fullmatch


class Reading(NamedTuple):
    value: Any
    """None if it has no single meaning."""
    fault: str = ""
    line: int = 0
    """Where the fault is, counted from the key's line, which is 0."""
    is_over_limit: bool = False


class _Invalid(Exception):
    def __init__(self, fault: str, line: int, *, is_over_limit: bool = False) -> None:
        self.reading = Reading(None, fault, line, is_over_limit)


def read(source: str, anchors: Container[str]) -> Reading:
    """`source` is what follows the key's colon, and `anchors` are those of the whole block."""
    # Most values are a word or a list of words, and importing the library takes longer than a short command.
    if simple := _simple(source):
        words = [_unquoted(word) for word in re.findall(_WORD, simple[1] or simple[2])]
        return Reading(words[0] if simple[1] else words)
    source = "key: " + re.sub(r"(?m)^[ \t]++", lambda indent: indent[0].expandtabs(2), source)
    try:
        return Reading(_load(source, anchors)["key"])
    except _Invalid as invalid:
        reading = invalid.reading
    try:
        return reading if reading.is_over_limit else reading._replace(value=_load(_mended(source), anchors)["key"])
    except _Invalid:
        return reading


def _load(source: str, anchors: Container[str]) -> Any:
    import yaml

    try:
        events = yaml.parse(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        next(events), next(events)
        value = _build(next(events), events, anchors, 0)
        next(events), next(events)
        return value
    except yaml.MarkedYAMLError as error:
        line = min(error.problem_mark.line if error.problem_mark else 0, source.rstrip().count("\n"))
        if "nesting depth" in str(error.problem):
            raise _Invalid(_TOO_DEEP, line, is_over_limit=True) from error
        raise _Invalid(f"is not valid YAML: {error.problem}", line) from error
    except (yaml.YAMLError, ValueError) as error:
        raise _Invalid("holds a control character", 0) from error


def _build(event: Any, events: Iterator[Any], anchors: Container[str], depth: int) -> Any:
    kind, line = type(event).__name__, event.start_mark.line
    if kind == "ScalarEvent":
        return event.value
    if kind == "AliasEvent":
        is_defined = event.anchor in anchors
        fault = "uses a YAML alias, and aliases are refused" if is_defined else "has a value that begins with *"
        raise _Invalid(fault, line, is_over_limit=is_defined)
    if depth > DEEPEST:
        raise _Invalid(_TOO_DEEP, line, is_over_limit=True)
    items = []
    while not type(inner := next(events)).__name__.endswith("EndEvent"):
        items.append(_build(inner, events, anchors, depth + 1))
    if kind == "SequenceStartEvent":
        return items
    return dict(zip(map(str, items[::2]), items[1::2], strict=True))


def _mended(source: str) -> str:
    """Each value that is not YAML on its own line is taken as the text that it shows."""

    def mend(line: re.Match[str]) -> str:
        lead, value = line[1], line[2].rstrip()
        if not lead.strip() or re.fullmatch(r"[\w-]+:", value) or _is_valid(value):
            return line[0]
        if value[0] == "[" and value[-1] == "]":
            return f"{lead}[{', '.join(quoted(_unquoted(i.strip())) for i in re.findall(_ITEM, value[1:-1]))}]"
        is_unclosed = value[0] in _CLOSERS and _CLOSERS[value[0]] not in value[1:]
        return line[0] if is_unclosed else lead + quoted(_unquoted(value))

    return re.sub(_LINE, mend, source)


def _is_valid(value: str) -> bool:
    try:
        return bool(_simple(value) or _load(f"key: {value}", ()))
    except _Invalid:
        return False


def _unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "\"'" else word


def quoted(text: str) -> str:
    """JSON's strings are YAML's, once the characters that only YAML minds are escaped."""
    written = json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda odd: f"\\u{ord(odd[0]):04x}", written)


def written(value: object, indent: str = "") -> str:
    """What follows a key's colon. Text is quoted unless no reader could take it for anything else."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        return "".join(f"\n{inner}{written(str(key))[1:]}:{written(item, inner)}" for key, item in value.items())
    if isinstance(value, list) and value:
        return "".join(f"\n{inner}- {written(item, inner).lstrip()}" for item in value)
    if not isinstance(value, str):
        return f" {json.dumps(value)}"
    plain = re.fullmatch(_PLAIN, value)
    return f" {value if plain and not re.fullmatch(_SPECIAL, value) else quoted(value)}"
