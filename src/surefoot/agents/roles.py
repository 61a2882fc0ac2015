"""A role is a prompt, the shape of its result, and the paths that it may write."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import msgspec

from surefoot.agents import debug_results, goal_results, queue_results, results, triage_results
from surefoot.agents.results import Result
from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput, listing
from surefoot.base.repository import Repository

_RESERVED = re.compile(
    r"(?i)(?:workstreams/[^/]+/)?(?:(?:ledger|prompts|roles|learnings)/.*|config\.json|state\.json|(?:ROADMAP|STATE)\.md)"
    r"|(?:.*/)?(?:[^/]*-)?(?:PLAN|SUMMARY)(?:-\w+)?\.md|(?:.*/)?(?:[^/]*-)?(?:VERIFICATION|UAT)\.md"
)
_OBJECT_START = re.compile(r'\{\s*"')
_MOST_STARTS = 2000


@dataclass(frozen=True)
class Role:
    name: str
    result: type[Result] = Result
    web: bool = False
    tier: int | None = None
    """Its usual one, if GSD's table has no row for it."""

    def schema(self) -> dict[str, Any]:
        schema = msgspec.json.schema(self.result)
        own: dict[str, Any] = schema["$defs"].pop(self.result.__name__)
        return own | {"$defs": schema["$defs"]}

    def may_write(self, path: str, declared: Collection[str]) -> bool:
        """Code, and those of the planning files that the plan declares and that hold no status or instruction."""
        top, _, rest = path.partition("/")
        if top.lower() != PLANNING:
            return True
        is_declared = any(path == name or path.startswith(name.rstrip("/") + "/") for name in declared)
        return is_declared and bool(rest) and not _RESERVED.fullmatch(rest)

    def read(self, text: str) -> Result | str:
        """The result in an agent's last words, or what is wrong with them."""
        found = last_json_object(text)
        if (found is None or "status" not in found) and (fault := _syntax_error(text)):
            return f"its result is not valid JSON: {fault}"
        if found is None:
            return "it returned no JSON result"
        try:
            return msgspec.convert(found, self.result, strict=False)
        except msgspec.ValidationError as error:
            return f"its JSON result is not valid: {error}{self._choices(str(error))}"

    def _choices(self, error: str) -> str:
        """msgspec says which field has a value that it does not know, but not which it does."""
        if not (field := re.match(r"Invalid enum value .*\.(\w+)`$", error)):
            return ""
        schema = self.schema()
        shapes = (each.get("properties", {}).get(field[1], {}) for each in (schema, *schema["$defs"].values()))
        values = next((each["enum"] for each in shapes if "enum" in each), None)
        return f"; choose among {listing(list(map(str, values)), 20)}" if values else ""


EXECUTOR = Role("executor", results.Built)
ROLES = {
    role.name: role
    for role in (
        Role("mapper"),
        Role("interviewer", results.Questions),
        Role("researcher", results.Researched, web=True),
        Role("synthesizer"),
        Role("roadmapper", results.Outline),
        Role("distiller"),
        Role("scout", results.Scouting),
        Role("advisor", results.Discussion),
        Role("analyst", results.Assumptions),
        Role("ui-designer"),
        Role("phase-researcher", results.PhaseResearched, web=True),
        Role("planner", results.Planned),
        Role("navigator", results.Course),
        Role("architect", results.Framing),
        Role("plan-checker", results.Critique),
        EXECUTOR,
        Role("skeptic", results.Review),
        Role("qa", results.Judgement),
        Role("verifier", results.Judgement),
        Role("specialist"),
        Role("scoper", queue_results.Scope),
        Role("aligner", queue_results.Alignment),
        Role("closer", queue_results.Closing),
        Role("triager", triage_results.Forecasts),
        Role("assessor", goal_results.Assessed),
        Role("debugger", debug_results.Diagnosis),
    )
}


def find(repo: Repository, name: str) -> Role:
    """One of the engine's, or else a specialist."""
    from surefoot.agents.specialists import role

    if found := ROLES.get(name) or role(repo, name):
        return found
    raise BadInput("unknown-role", f"the role {name} has a step open, and no file any more", "put its file back")


def _syntax_error(text: str) -> str | None:
    """Of what was meant to be the result. An object inside that may well be whole."""
    starts = [match.start() for match in re.finditer(r'\{\s*"status"', text)]
    try:
        if starts:
            json.JSONDecoder(strict=False).raw_decode(text[starts[-1] :])
    except (ValueError, RecursionError) as error:
        return str(error)
    return None


def last_json_object(text: str) -> dict[str, Any] | None:
    decoder, found, position = json.JSONDecoder(strict=False), None, 0
    text = text[-(1 << 20) :]
    for start in [match.start() for match in _OBJECT_START.finditer(text)][-_MOST_STARTS:]:
        if start >= position:
            try:
                found, position = decoder.raw_decode(text, start)
            except (ValueError, RecursionError):
                continue
    # JSON can spell half a character, which nothing could then write.
    return found and dict(json.loads(json.dumps(found, ensure_ascii=False).encode(errors="replace")))
