"""Finding the commands in a `<verify>` block, which may hold tags, fences, prose or a mixture."""

import itertools
import re
import textwrap
from collections.abc import Iterator
from typing import Literal, NamedTuple

from surefoot.base import shell
from surefoot.planning.markup import elements

_PROGRAMS = re.compile(
    r"""(?x) (?: !\  | \( | \w+=\S*\  )*
    (?: [./~]\S*/\S+ | \./\S+ | (?:bin|scripts?|vendor|node_modules)/\S+ | \[\[? | for\ \w+\ in
      | awk|bash|bats|biome|black|bun|bundle|cargo|cat|cd|cmake|cmp|composer|corepack|ctest|curl|dart|deno|diff|docker
      | dotnet|echo|eslint|exit|false|find|flake8|flutter|gh|git|go|gradle|grep|head|java|jest|jq|just|ls|make|mix|mvn
      | mypy|node|nox|npm|npx|php|pip|pnpm|poetry|pwsh|pyright|pytest|python[\d.]*|rake|rg|Rscript|rspec|ruby|ruff|sed
      | sh|swift|tail|test|tox|true|tsc|uv|vitest|wc|yarn
    ) (?=\s|$)"""
)
_PROSE = {
    *("shows", "show", "returns", "should", "must", "passes", "succeeds", "compiles", "finds", "confirms", "confirm"),
    *("exists", "contains", "starts", "works", "outputs", "prints", "reports", "completes", "exits", "fails"),
    *("matches", "produces", "runs", "builds", "successfully", "is", "are", "the", "has", "and", "→", "—"),
}
_SUCCESS = re.compile(
    r"[\s:,(—–-]*(?:and |to (?:verify|confirm) |should |must |still |all |tests |it |compilation |build )*"
    r"(?:pass(?:es)?|succeeds?|compiles?|builds?|completes?|exits? (?:with )?(?:code )?0|is (?:green|clean))"
    r"(?: successfully| cleanly| without errors?| with no errors?| all tests)?[.)\s]*$",
    re.I,
)
_NOTHING = re.compile(r"\s*(?:returns?|finds?|shows?|should (?:return|find)) (?:no |zero |0 |nothing)\w*[.\s]*$", re.I)
_FENCE = re.compile(r"^[ \t]*```(\w*)[ \t]*\n(.*?)^[ \t]*```", re.S | re.M)
_BULLET = re.compile(r"(?:[-*+]|\d+[.)])[ \t]+(?:\[.\][ \t]+)?")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}


class Item(NamedTuple):
    form: Literal["command", "manual", "prose"]
    text: str


def items(block: str) -> list[Item]:
    automated = [element.body for element in elements(block, "automated")]
    manual = [Item("manual", e.body) for tag in ("human-check", "manual") for e in elements(block, tag) if e.body]
    if automated or manual:
        return [item for body in automated for item in _untagged(body, declared=True)] + manual
    return list(_untagged(block, declared=False))


def _untagged(text: str, *, declared: bool) -> Iterator[Item]:
    text = re.sub(r"(?s)^<!\[CDATA\[(.*)\]\]>$", r"\1", text).strip()
    text = re.sub("|".join(_ENTITIES), lambda entity: _ENTITIES[entity[0]], text)
    if fences := _FENCE.findall(text):
        for language, body in fences:
            script = re.sub(r"(?m)^\$ ", "", textwrap.dedent(body).strip())
            runnable = language.lower() in ("", "bash", "sh", "shell", "console", "zsh")
            yield Item("command" if runnable and _is_command(script, declared=bool(language)) else "prose", script)
    elif _is_command(text, declared=declared):
        yield Item("command", text)
    elif text:
        lines = {line.strip(): _in_sentence(line.strip()) for line in text.splitlines() if line.strip()}
        if any(re.fullmatch(r"cd \S+", command or "") for command in lines.values()):
            lines = dict.fromkeys(lines)  # Taken one by one, the commands would run in the wrong folder.
        yield from (Item("command", command) for command in lines.values() if command)
        if rest := [line for line, command in lines.items() if not command]:
            yield Item("prose", "\n".join(rest))


def _is_command(text: str, *, declared: bool) -> bool:
    """Where the author declared a command, any program will do; elsewhere it must be a well-known one."""
    code = re.sub(r"\A(?:#.*\n\s*)+", "", text)
    if code.startswith("`") or not (declared or _PROGRAMS.match(code)) or not shell.is_valid(text):
        return False
    for name, *arguments in shell.commands(text):
        if re.fullmatch(r"[A-Z][A-Za-z/]*:?|[-*]|\d+\.", name) and name != "Rscript":
            return False
        if name not in ("echo", "printf") and _reads_as_prose(name, arguments):
            return False
    return bool(code)


def _reads_as_prose(name: str, arguments: list[str]) -> bool:
    if name in ("grep", "rg"):
        # The pattern may be any word.
        arguments = [word for word in arguments if not word.startswith("-")]
        return arguments[:1] == ["for"] or any(word in _PROSE for word in arguments[1:])
    after_flag = {word for flag, word in itertools.pairwise(arguments) if flag in ("-k", "-t", "-m")}
    subcommand = arguments[:1] if name in ("git", "pip", "npm") else []
    return any(word.rstrip(",.:") in _PROSE and word not in (*after_flag, *subcommand) for word in arguments)


def _in_sentence(line: str) -> str | None:
    """The command of a line that says no more than "this succeeds" or "this search finds nothing"."""
    line = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
    line = re.sub(r"(?i)^(?:run|execute|verify):? +", "", line)
    if quoted := re.fullmatch(r"`([^`]+)`(.*)", line):
        command, claim = quoted.groups()
    else:
        verb = re.search(r" (?:passes|succeeds|compiles|completes|exits|returns|finds|should|must)\b", line)
        command, claim = (line[: verb.start()], line[verb.start() :]) if verb else (line, "")
    if not _is_command(command, declared=False):
        return None
    if not claim.strip(". ") or _SUCCESS.match(claim):
        return command
    searches = len(shell.commands(command)) == 1 and command.startswith(("grep ", "rg "))
    return f"! {command}" if searches and _NOTHING.match(claim) else None
