"""Writing the project's commands into the config."""

import json
import re
from dataclasses import dataclass

from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.repository import Repository
from surefoot.base.text import Decoded, decode
from surefoot.config import detect, settings


@dataclass(frozen=True)
class Configured:
    path: str
    checks: dict[str, str]
    setup: str | None
    written: bool


def init(repo: Repository) -> Configured:
    """A config that already has `checks` is left as it is; any other keeps every byte that it has."""
    current = settings.load(repo)
    found: dict[str, object] = {}
    if current.checks is None:
        commands = detect.detect(repo)
        found = {"checks": commands.checks} if commands.checks else {}
        if commands.setup and current.setup is None:
            found["setup"] = commands.setup
    before = read_if_present(repo.root / settings.PATH)
    written = bool(found) or before is None
    if written:
        file = Decoded("{}\n") if before is None else decode(before, settings.PATH)
        after = file.encode(_with_keys(file.text, found))
        if (
            before in (None, read_if_present(settings.generated_copy(repo)))
            or settings.PATH not in repo.git.dirty_paths()
        ):
            write_atomic(settings.generated_copy(repo), after)
        write_atomic((repo.root / settings.PATH).resolve(), after)
        current = settings.load(repo)
    return Configured(
        settings.PATH, {name: check.run for name, check in current.project_checks.items()}, current.setup, written
    )


def _with_keys(text: str, keys: dict[str, object]) -> str:
    """The JSON object with these keys added at its end, in its own indentation and line ends."""
    existing = settings.as_json(text)
    if not keys or existing.keys() & keys.keys():
        return json.dumps(existing | keys, indent=2, ensure_ascii=False) + "\n"
    indent = found[1] if (found := re.search(r"\n([ \t]+)\"", text)) else "  "
    added = json.dumps(keys, indent=indent, ensure_ascii=False)[1:-1].replace("\n", "\r\n" if "\r\n" in text else "\n")
    closing = text.rindex("}")
    return text[:closing].rstrip() + ("," if existing else "") + added + text[closing:]
