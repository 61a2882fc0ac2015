"""All that an agent is told for a step: the role's prompt, then material, within a budget of bytes."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import jinja2

from surefoot.agents import sections
from surefoot.agents.roles import ROLES, Role
from surefoot.agents.specialists import Specialist
from surefoot.base.disk import PLANNING, Disk
from surefoot.base.errors import BadInput, listing
from surefoot.base.templates import TEMPLATES
from surefoot.base.text import slug
from surefoot.config import role_files
from surefoot.config.layers import Config
from surefoot.context import telling
from surefoot.context.sources import Source
from surefoot.workspace.interface import SCRATCH

PROMPTS = f"{PLANNING}/prompts"
OUTBOX, RESULT, ENVIRONMENT = f"{SCRATCH}/outbox", f"{SCRATCH}/result.json", f"{SCRATCH}/env"

_BUDGET, _RICH_BUDGET, _RICH_WINDOW = 64_000, 256_000, 500_000
_FRAME = 250
"""More than the heading, the note and the fences around one piece of material."""


class Material(NamedTuple):
    title: str
    text: str
    need: Literal["essential", "useful", "extra"] = "useful"
    """The essential is cut only if nothing else is left to drop. The extra is shown only to a large window."""
    source: str = ""
    """Who wrote it, unless that is the person in charge. Such text is marked as data."""
    is_anchored: bool = False
    """Its claims may have anchors, which are checked before an agent is told them."""

    @property
    def size(self) -> int:
        return len(self.text.encode(errors="replace"))

    @property
    def file(self) -> str:
        return f"{SCRATCH}/material/{slug(self.title)}.md"


class HouseRules(NamedTuple):
    """What a project says about briefs."""

    budget: int = _BUDGET
    is_rich: bool = False
    prompts: Mapping[str, str] = {}
    """By file name."""
    contributed: Callable[[str], Sequence[Material]] | None = None
    """What capabilities add for a role."""

    @classmethod
    def of(cls, disk: Disk, config: Config) -> "HouseRules":
        window = str(config["context_window"])
        is_rich = window.isdecimal() and int(window) >= _RICH_WINDOW
        roles = [*ROLES, *role_files.of(disk)]
        known = {name for role in (*roles, "all") for name in (f"{role}.md", f"{role}.extra.md")} - {"all.md"}
        names = [
            name for name in disk.names(PROMPTS) if name.endswith(".md") and name[0] != "." and name != "README.md"
        ]
        if odd := next((name for name in names if name not in known), None):
            remedy = f"name it ROLE.md, ROLE.extra.md or all.extra.md; the roles are {listing(roles, 60)}"
            raise BadInput("unknown-role", "this prompt is for no role", remedy, path=f"{PROMPTS}/{odd}")
        prompts = {name: disk.read(f"{PROMPTS}/{name}") or "" for name in names}
        for name, text in prompts.items():  # A fault shows before any agent is paid.
            sections.select(text, f"{PROMPTS}/{name}", None)
        return cls(config["agents.brief_bytes"] or (_RICH_BUDGET if is_rich else _BUDGET), is_rich, prompts)

    def where(self, holding: Collection[str] | None) -> "HouseRules":
        """For a step of which these conditions hold."""
        return self._replace(
            prompts={name: sections.select(text, name, holding) for name, text in self.prompts.items()}
        )


class Rendered(NamedTuple):
    text: str
    files: dict[str, str]
    """What was left out or cut, by its path in the step's directory."""


@dataclass(frozen=True)
class Brief:
    facts: Mapping[str, object] = field(default_factory=dict)
    """For the role's template."""
    background: Sequence[Material] = ()
    """What many steps share. It comes early, where a model's cache can find it."""
    material: Sequence[Material] = ()

    def extended(self, facts: Mapping[str, object], material: Sequence[Material]) -> "Brief":
        return Brief({**self.facts, **facts}, self.background, [*self.material, *material])

    def rechecked(self, source: Source) -> "Brief":
        def again(pieces: Sequence[Material]) -> list[Material]:
            return [
                each._replace(text=telling.rechecked(each.text, source)) if each.is_anchored else each
                for each in pieces
            ]

        return Brief(self.facts, again(self.background), again(self.material))

    def render(self, role: Role, rules: HouseRules, directory: Path, *, handed_out: bool = False) -> Rendered:
        added = rules.contributed(role.name) if rules.contributed else ()
        pieces = [piece for piece in (*added, *self.material, *self.background) if piece.text.strip()]

        def text(shown: Mapping[Material, str]) -> str:
            return _template(role).render(
                **self.facts,
                **_frame(role, rules, handed_out),
                directory=str(directory),
                background=[(piece, shown[piece]) for piece in (*self.background, *added) if piece in shown],
                material=[(piece, shown[piece]) for piece in self.material if piece in shown],
                left_out=[piece for piece in pieces if shown.get(piece) != piece.text],
            )

        shown = _fitted(pieces, rules.budget - len(text({}).encode(errors="replace")), is_rich=rules.is_rich)
        return Rendered(text(shown), {piece.file: piece.text for piece in pieces if shown.get(piece) != piece.text})


def prompt(role: Role, rules: HouseRules) -> str:
    """The start of the role's briefs, which is the same for every step."""
    template = _template(role)
    return template.render(**_frame(role, rules.where(None), handed_out=False), directory=None)


def _template(role: Role) -> jinja2.Template:
    return TEMPLATES.get_template(f"{role.kind}.md" if isinstance(role, Specialist) else f"roles/{role.name}.md")


def _frame(role: Role, rules: HouseRules, handed_out: bool) -> dict[str, object]:
    extras = (rules.prompts.get(name) for name in ("all.extra.md", f"{role.name}.extra.md"))
    return {
        "own_guidance": rules.prompts.get(f"{role.name}.md"),
        "extra_guidance": "\n\n".join(filter(None, extras)),
        "handed_out": handed_out,
        "outbox": OUTBOX,
        "result_file": RESULT,
        "environment_file": ENVIRONMENT,
    } | (_from_file(role) if isinstance(role, Specialist) else {})


def _from_file(role: Specialist) -> dict[str, object]:
    fields = json.dumps(role.fields, ensure_ascii=False) if role.fields else ""
    return {"guidance": role.guidance, "fields": fields, "writes": role.writes}


def _fitted(pieces: Sequence[Material], room: int, *, is_rich: bool) -> dict[Material, str]:
    """The essential pieces share the room, the smallest first. Then the others come whole or not at all."""
    shown: dict[Material, str] = {}
    essential = sorted((piece for piece in pieces if piece.need == "essential"), key=lambda piece: piece.size)
    for left, piece in zip(range(len(essential), 0, -1), essential, strict=True):
        if (share := room // left - _FRAME) > 0:
            start = piece.text.encode(errors="replace")[:share].decode(errors="ignore")
            shown[piece] = piece.text if piece.size <= share else start
            room -= min(piece.size, share) + _FRAME
    for need in ("useful", "extra") if is_rich else ("useful",):
        for piece in pieces:
            if piece.need == need and piece.size + _FRAME <= room:
                shown[piece] = piece.text
                room -= piece.size + _FRAME
    return shown
