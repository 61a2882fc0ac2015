"""The fields that a specialist's file adds to its result, as JSON Schema."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import yaml

from surefoot.base.errors import BadInput, listing
from surefoot.base.markdown import line_of
from surefoot.base.text import one_line
from surefoot.planning.frontmatter import Frontmatter

KEY = "result"
Schema = dict[str, Any]

_KEYWORDS = (
    *("type", "description", "title", "properties", "required", "additionalProperties", "items", "enum", "anyOf"),
    *("minItems", "maxItems", "minLength", "maxLength", "pattern", "minimum", "maximum"),
)
"""Those that models' structured outputs know. Without `$ref`, a schema cannot make the validator fetch anything."""
_AT_THE_TOP = ("type", "properties", "required")
_LITERAL = re.compile(r"true|false|-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,17})?")
_FIELD = re.compile(r"[a-z][a-z0-9_]{0,39}")
_EXAMPLE = "write it as `result: {properties: {verdict: {type: string}}, required: [verdict]}`"
_MOST_FAULTS = 5

_Place = Sequence[str | int]


def read(head: Frontmatter, taken: Collection[str]) -> Schema:
    """`taken` are the fields that every result of its kind has."""
    if not head.get(KEY):
        return {}
    start, end = head.span(KEY)
    try:
        document: Any = yaml.compose(f"{KEY}:{head.text[start:end]}", yaml.BaseLoader)
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", error)
        raise head.error(KEY, f"{KEY} is not valid YAML: {problem}", "indent with spaces, and quote text") from error
    root = document.value[0][1]
    schema: Schema = _value(root)
    for place, fault, remedy in _faults(schema, taken):
        key, line = ".".join(map(str, [KEY, *place])), line_of(head.text, start) + _line(root, place)
        raise BadInput("bad-frontmatter", f"{key} {fault}", remedy, path=head.path, line=line)
    return schema


def breaches(schema: Schema, fields: dict[str, Any]) -> list[str]:
    from jsonschema import Draft202012Validator

    errors = list(Draft202012Validator(schema).iter_errors(fields))[:_MOST_FAULTS]
    return [f"{_shortened(error.message)} - at `{error.json_path}`" for error in errors]


def without_nulls(value: Any) -> Any:
    """A host with strict outputs has its model write null for a field that it would leave out."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def _shortened(message: str) -> str:
    """The library quotes the value first, and says what is wrong last."""
    return message if len(message) < 200 else f"{message[:60]} ... {message[-120:]}"


def _value(node: yaml.Node) -> Any:
    """With JSON's scalars, so that `no` and `2025-01-01` stay text."""
    if isinstance(node, yaml.MappingNode):
        return {str(key.value): _value(item) for key, item in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_value(item) for item in node.value]
    is_plain = isinstance(node, yaml.ScalarNode) and not node.style
    return json.loads(node.value) if is_plain and _LITERAL.fullmatch(node.value) else node.value


def _line(node: yaml.Node, place: _Place) -> int:
    line = 0
    for step in place:
        pairs = node.value if isinstance(node, yaml.MappingNode) else [(item, item) for item in node.value]
        key, node = pairs[step] if isinstance(step, int) else [pair for pair in pairs if pair[0].value == step][-1]
        line = key.start_mark.line
    return line


def _faults(schema: Any, taken: Collection[str]) -> Iterator[tuple[_Place, str, str]]:
    """Only the first is to be taken: each rule relies on those before it."""
    from jsonschema import Draft202012Validator as Validator
    from jsonschema.exceptions import best_match

    if not isinstance(schema, dict) or "properties" not in schema or schema.get("type", "object") != "object":
        yield [], "must be the JSON Schema of an object, with `properties`", _EXAMPLE
    meta = Validator(Validator.META_SCHEMA, format_checker=Validator.FORMAT_CHECKER)
    if error := best_match(meta.iter_errors(schema)):
        yield list(error.absolute_path), f"is not valid JSON Schema: {one_line(error.message, 200)}", _EXAMPLE
    yield from _oddities(schema, [], _AT_THE_TOP)
    for name in schema["properties"]:
        if name in taken:
            yield ["properties", name], "is a field that the result has already", "remove it, or give it another name"
        if not _FIELD.fullmatch(name):
            yield ["properties", name], "cannot be a field's name", "use small letters, digits and underscores"


def _oddities(schema: Any, place: _Place, known: Sequence[str] = _KEYWORDS) -> Iterator[tuple[_Place, str, str]]:
    """JSON Schema passes over a word that it does not know, so a slip would switch a rule off."""
    if not isinstance(schema, dict):
        return
    for word in schema:
        if word not in known:
            yield [*place, word], "is not a keyword that can be used here", f"those are {listing(known, 20)}"
    properties = schema.get("properties", {})
    for name in schema.get("required", ()):
        if name not in properties:
            yield [*place, "required"], f"names {name!r}, which is not a property", "add it to `properties`"
    for name, inner in properties.items():
        yield from _oddities(inner, [*place, "properties", name])
    for index, inner in enumerate(schema.get("anyOf", ())):
        yield from _oddities(inner, [*place, "anyOf", index])
    for word in ("items", "additionalProperties"):
        yield from _oddities(schema.get(word), [*place, word])
