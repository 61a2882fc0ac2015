"""A specialist is a role that one Markdown file defines: its front matter, and then its prompt."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from pathspec import GitIgnoreSpec

from surefoot.agents import permissions
from surefoot.agents import specialists_schema as schemas
from surefoot.agents.audit_results import Audited
from surefoot.agents.results import Result
from surefoot.agents.roles import ROLES, Role
from surefoot.base import shell
from surefoot.base.disk import PLANNING, Disk
from surefoot.base.errors import BadInput, Problem, listing
from surefoot.base.repository import Repository
from surefoot.base.text import closest, digest, one_line
from surefoot.config import role_files
from surefoot.config.role_files import RoleFile
from surefoot.config.settings import is_pattern
from surefoot.planning.frontmatter import Frontmatter
from surefoot.workspace import messages

ASK, AUDIT = "ask", "audit"
MATERIAL = ("project", "roadmap", "requirements", "map", "adrs", "diff", "commits")

_BASES: dict[str, type[Result]] = {ASK: Result, AUDIT: Audited}
_KEYS = (
    *("description", "kind", "word", "request", "tier", "material"),
    *("web", "server", "checks", "commands", "writes", "commit", schemas.KEY),
)
_NAME = re.compile(r"[a-z][a-z0-9]{0,19}(?:-[a-z0-9]{1,19}){0,3}")
_NAME_RULE = "use small letters, digits and hyphens, such as licence-check"
_COMMAND = re.compile(r"[\w./][\w./@:=+-]*(?: [\w./@:=+-]+)*")
_GIT = (*permissions.READING, *(f"git {verb}" for verb in ("blame", "describe", "restore", "shortlog", "status")))
_COMMIT = re.compile(rf"(?:{messages.KINDS})(?:\([\w-]{{1,30}}\))?")
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False, "": False}
_OUT_OF_BOUNDS = (".git", PLANNING, ".surefoot")


@dataclass(frozen=True, kw_only=True)
class Specialist(Role):
    kind: str
    word: str
    """What follows `surefoot ask` or `surefoot audit`."""
    description: str
    guidance: str
    """Plain text, never a template."""
    path: str | None
    """Of a project's file. None is built in."""
    digest: str
    request: str = ""
    """What it is asked if the user says nothing."""
    allow: tuple[str, ...] = ()
    checks: bool = False
    server: bool = False
    material: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    commit: str = "chore"
    """The Conventional Commits type of what it writes."""
    fields: schemas.Schema = field(default_factory=dict, hash=False)

    @property
    def grants(self) -> list[str]:
        """What it may do besides reading, in words."""
        runs = [*["the project's checks"] * self.checks, *(f"`{each}`" for each in self.allow)]
        grants = {"use the web": self.web, "use the running product": self.server, f"run {', '.join(runs)}": runs}
        return [words for words, given in (grants | {f"write {' '.join(self.writes)}": self.writes}).items() if given]

    def schema(self) -> dict[str, Any]:
        base = super().schema()
        return base | {
            "properties": base["properties"] | self.fields.get("properties", {}),
            "required": [*base["required"], *self.fields.get("required", ())],
        }

    def read(self, text: str) -> Result | str:
        """One that has given up owes no fields."""
        result = super().read(text)
        if isinstance(result, str) or result.status != "done" or not self.fields:
            return result
        faults = schemas.breaches(self.fields, self.own(result))
        return f"its JSON result is not valid: {'; '.join(faults)}" if faults else result

    def own(self, result: Result) -> dict[str, Any]:
        """The fields that its file defines, in that order."""
        values = {name: getattr(result, _attribute(name)) for name in self.fields.get("properties", ())}
        return dict(schemas.without_nulls(values))

    def may_change(self, path: str) -> bool:
        is_barred = any(part.lower() in (*_OUT_OF_BOUNDS, "..") for part in path.split("/"))
        return not is_barred and GitIgnoreSpec.from_lines(self.writes).match_file(path)


def role(repo: Repository, name: str) -> Specialist | None:
    file = role_files.of(repo.disk).get(name)
    return load(name, file) if file else None


def every(disk: Disk) -> tuple[list[Specialist], list[Problem]]:
    """A file that cannot be used is a problem, and hides no other."""
    found: dict[tuple[str, str], Specialist] = {}
    problems = []
    for name, file in role_files.of(disk).items():
        try:
            each = load(name, file)
            if other := found.get((each.kind, each.word)):
                message = f"`{each.kind} {each.word}` calls {other.name} already"
                remedy = f"give it another `word`, or name the file {other.name}.md to replace that role"
                raise BadInput("bad-role", message, remedy, path=file.path)
            found[each.kind, each.word] = each
        except BadInput as error:
            problems.append(error.as_problem())
    return sorted(found.values(), key=lambda each: each.word), problems


def of_kind(disk: Disk, kind: str) -> tuple[list[Specialist], list[Problem]]:
    found, problems = every(disk)
    return [each for each in found if each.kind == kind], problems


def called(disk: Disk, kind: str, word: str) -> Specialist:
    """By its word or its name. If the file that is meant cannot be used, that is the error."""
    found, problems = every(disk)
    files = {file.path: (name, file) for name, file in role_files.of(disk).items()}
    for problem in problems:
        name, file = files[problem.path or ""]
        if word == name or _call(name, file, role_files.built_in().get(name)) == (kind, word):
            raise BadInput.of(problem)
    fitting = [each for each in found if each.word == word] + [each for each in found if each.name == word]
    if chosen := next((each for each in fitting if each.kind == kind), None):
        return chosen
    words = listing([each.word for each in found if each.kind == kind], 30)
    remedy = f"run `surefoot {fitting[0].kind} {word}`" if fitting else f"there are {words}"
    raise BadInput("unknown-role", f"`surefoot {kind}` has no specialist called {one_line(word, 60)!r}", remedy)


def load(name: str, file: RoleFile) -> Specialist:
    if not _NAME.fullmatch(name):
        raise BadInput("bad-role", f"{name!r} cannot be a role's name", f"rename it: {_NAME_RULE}", path=file.path)
    if name in (*ROLES, "all"):
        remedy = f"rename the file, and set `word: {name}`; {PLANNING}/prompts/{name}.extra.md adds to its prompt"
        raise BadInput("bad-role", f"the name {name!r} is taken by Surefoot itself", remedy, path=file.path)
    text = file.disk.read(file.path) or ""
    head = _head(text, file.path)
    usual_kind, usual_word = _call(name, role_files.built_in().get(name))
    kind = _one_of(head, "kind", list(_BASES)) or usual_kind
    fields = schemas.read(head, _BASES[kind].__struct_fields__)
    if not (guidance := text[head.end :].strip()):
        remedy = "below the front matter, tell the agent what to do"
        raise BadInput("bad-role", "it has no prompt", remedy, path=file.path, line=text.count("\n", 0, head.end) + 1)
    if not _NAME.fullmatch(word := head.scalar("word") or usual_word):
        raise head.error("word", f"word cannot be {word!r}", _NAME_RULE)
    return Specialist(
        name,
        _result(_BASES[kind], fields),
        web=_switch(head, "web"),
        kind=kind,
        word=word,
        description=one_line(head.scalar("description"), 200),
        guidance=guidance,
        path=None if file.is_built_in else file.path,
        digest=digest(text),
        request=head.scalar("request").strip(),
        tier=int(_one_of(head, "tier", ["1", "2", "3"]) or 0) or None,
        allow=_commands(head),
        checks=_switch(head, "checks"),
        server=_switch(head, "server"),
        material=_material(head),
        writes=_writes(head, kind),
        commit=_commit(head),
        fields=fields,
    )


def _call(name: str, *files: RoleFile | None) -> tuple[str, str]:
    """The kind and the word, from the first file that tells. It may be one with a fault."""
    heads = []
    for file in filter(None, files):
        with contextlib.suppress(BadInput):
            heads.append(Frontmatter(file.disk.read(file.path) or "", file.path))
    kinds, words = ([head.word(key).lower() for head in heads] for key in ("kind", "word"))
    return next((each for each in kinds if each in _BASES), ASK), next(filter(None, words), name.lower())


def _head(text: str, path: str) -> Frontmatter:
    head = Frontmatter(text, path)
    for key in head.values():
        if key.lower() not in _KEYS:
            raise head.error(key, f"{key} is not a key of a role", _choices(key, _KEYS))
    if not head.scalar("description").strip():
        remedy = "begin the file with the lines `---`, `description: WHAT IT DOES` and `---`"
        raise BadInput("bad-role", "description is missing", remedy, path=path, line=head.line("description") or 1)
    return head


def _choices(given: str, known: Sequence[str]) -> str:
    near = closest(given.lower(), known)
    return f"did you mean {near}?" if near else f"choose among {listing(known, 20)}"


def _one_of(head: Frontmatter, key: str, known: Sequence[str]) -> str:
    if (value := head.scalar(key).lower()) and value not in known:
        raise head.error(key, f"{key} cannot be {value!r}", _choices(value, known))
    return value


def _switch(head: Frontmatter, key: str) -> bool:
    if (value := head.scalar(key).lower()) not in _SWITCHES:
        raise head.error(key, f"{key} cannot be {value!r}", "write true or false")
    return _SWITCHES[value]


def _material(head: Frontmatter) -> tuple[str, ...]:
    names = [name.lower() for name in head.items("material")]
    if odd := next((name for name in names if name not in MATERIAL), None):
        raise head.error("material", f"material names {odd!r}, which Surefoot cannot give", _choices(odd, MATERIAL))
    return tuple(dict.fromkeys(names))


def _commands(head: Frontmatter) -> tuple[str, ...]:
    """Plain words only, since hosts read brackets, commas and stars as parts of their own rules."""
    for each in (commands := head.items("commands")):
        if not _COMMAND.fullmatch(each):
            remedy = "give the plain words with which a command starts, such as `npm audit`"
            raise head.error("commands", f"commands has {each!r}, which cannot be allowed", remedy)
        words = each.split()
        is_open_ended = len(permissions.prefix([*words, "ANY"]).split()) > len(words)
        if is_open_ended or (shell.program(words) == "git" and " ".join(words[:2]) not in _GIT):
            remedy = "name the script or the verb too, and of git only one that reads; `agents.allow` can grant more"
            raise head.error("commands", f"commands has {each!r}, which is more than a role may grant itself", remedy)
    return tuple(commands)


def _commit(head: Frontmatter) -> str:
    if not _COMMIT.fullmatch(kind := head.scalar("commit") or "chore"):
        raise head.error("commit", f"commit cannot be {kind!r}", "give a type such as docs, or chore(release)")
    return kind


def _writes(head: Frontmatter, kind: str) -> tuple[str, ...]:
    patterns = head.items("writes")
    if patterns and kind == AUDIT:
        raise head.error("writes", "writes is set, and an audit changes nothing", "remove it; `audit --fix` mends")
    for pattern in patterns:
        if {*_OUT_OF_BOUNDS, ".."} & set(pattern.lower().split("/")) or "\\" in pattern or not is_pattern(pattern):
            remedy = f"write paths as in .gitignore, such as docs/ or *.md, inside the project and outside {PLANNING}/"
            raise head.error("writes", f"writes has {pattern!r}, which a role cannot be given", remedy)
    return tuple(patterns)


def _attribute(name: str) -> str:
    """A field may be called `class`."""
    return f"own_{name}"


def _result(base: type[Result], fields: schemas.Schema) -> type[Result]:
    own = [(_attribute(name), Any, msgspec.field(default=None, name=name)) for name in fields.get("properties", ())]
    return msgspec.defstruct(base.__name__, own, bases=(base,))  # type: ignore[return-value]
