"""Changing `config.json`."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from surefoot.base.errors import BadInput
from surefoot.base.text import encodable
from surefoot.capabilities import federation
from surefoot.config import json_text, keys, settings
from surefoot.config.layers import is_knob
from surefoot.planning.project import Draft


class Setting(NamedTuple):
    key: str
    value: Any
    previous: Any
    path: str


def put(draft: Draft, path: str, values: Mapping[str, object]) -> None:
    if not draft.disk.exists(path):
        draft.write(path, "{}\n")
    for key, value in values.items():
        draft.disk.edit(path, json_text.setting(draft.disk.read(path) or "", keys.require_shape(key), value))
    draft.refresh()


def set_value(draft: Draft, key: str, written: str) -> Setting:
    if written == "null":
        return unset(draft, key)
    config = federation.config_of(draft)
    config.require_known(key)
    if is_knob(key):
        return _knob(draft, key, config.typed(key, encodable(written)))
    previous = config.find(key)
    value = config.typed(key, encodable(written))
    if key == "model_profile":
        value = value.strip().lower()
    if objection := config.objection(key, value):
        raise BadInput(
            "bad-value",
            f"{objection}, and {written!r} is not",
            f"it is now {json.dumps(config.get(key).value, ensure_ascii=False)}",
        )
    was_usable = _fault(draft) is None
    outranks = key == "planning.commit_docs" and "commit_docs" in config.merged
    put(draft, config.path, {key: value} | ({"commit_docs": value} if outranks else {}))
    if was_usable and (fault := _fault(draft)):
        raise BadInput("bad-value", fault.message, fault.help)
    return Setting(key, keys.masked(key, value), previous and keys.masked(key, previous.value), config.path)


def unset(draft: Draft, key: str) -> Setting:
    config = federation.config_of(draft)
    if is_knob(key) and (config.find(key) or config.is_known(key)):
        return _knob(draft, key, None)
    if not (previous := config.find(key)):
        config.require_known(key)
    if text := draft.disk.read(config.path):
        draft.disk.edit(config.path, json_text.removing(text, keys.require_shape(key)))
    draft.refresh()
    now = found.value if (found := draft.config.find(key)) else config.default(key)
    return Setting(key, keys.masked(key, now), previous and keys.masked(key, previous.value), config.path)


def _knob(draft: Draft, key: str, value: Any) -> Setting:
    from surefoot.operations import configure_stages

    return configure_stages.set_knob(draft, key, value)


def _fault(draft: Draft) -> BadInput | None:
    try:
        settings.of(draft.config)
    except BadInput as error:
        return error
    return None
