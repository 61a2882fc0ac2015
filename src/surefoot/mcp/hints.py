"""The commands' advice is worded for a shell. Here it becomes advice for a caller of tools."""

import json
import re
import shlex
from typing import Any, get_args

from surefoot.mcp.tools import Answer
from surefoot.operations.driven import Driven

_COMMAND = re.compile(r"`(surefoot [^`]+)`|(?:^|(?<=: ))(surefoot [^`;]+?)(?=$|, or |; )")
_PHRASES = {
    "run the same command": "make the same call",
    "with -C DIR": "with -C DIR where this server is registered",
}
_NEXT_USAGE = (
    'args are the words that follow the command, each whole: next {"command": "do", "args": ["--plan", "TASK"]}'
)


def for_tools(tool: str, document: dict[str, Any]) -> dict[str, Any]:
    """Only `then` and an error's `help` change. All else may hold the user's words."""
    if error := document.get("error"):
        is_manual = tool == "next" and error["code"] == "usage" and error["help"].endswith("--help`")
        return document | {"error": error | {"help": _NEXT_USAGE if is_manual else reworded(error["help"])}}
    if "then" in document:
        return document | {"then": reworded(document["then"])}
    then = _then(tool, document)
    return document | {"then": then} if then else document


def _then(tool: str, document: dict[str, Any]) -> str | None:
    """What the command says to a person, and leaves out of its JSON."""
    match tool, document.get("next"):
        case "status" | "context", _ if document.get("questions"):
            return f"put each question to the user, and call {_call('answer', question='ID', choice='CHOICE')}"
        case "status" | "context", {"command": command}:
            return f"the user may want {as_call(command)}"
        case "context", _ if "guide" in document:
            return f"nothing was written; call {_call('context', action='flush', text='MARKDOWN')}, or add a phase"
        case "submit" | "answer", _:
            return f"go on with {_call('next')}"
    return None


def reworded(advice: str) -> str:
    for old, new in _PHRASES.items():
        advice = advice.replace(old, new)
    return _COMMAND.sub(lambda found: as_call(found[1] or found[2]), advice)


def as_call(command: str) -> str:
    try:
        words = shlex.split(command)[1:]
    except ValueError:
        words = []
    match words:
        case ["next"] | ["status"]:
            return _call(words[0])
        case ["next", "--take-back", *rest]:
            return _call("next", command="".join(rest[:1]), args=rest[1:], take_back=True)
        case ["answer"]:
            return _call("status")
        case ["submit", step]:
            return _call("submit", step=step)
        case ["answer", _, _, *_]:
            values = (word for word in words[1:] if word != "--reason")
            return _call("answer", **dict(zip(Answer.__struct_fields__, values, strict=False)))
        case ["context", "reanchor" | "verify" | "flush" as action]:
            return _call("context", action=action)
        case ["next", name, *args] | [name, *args] if _is_driven(name, args):
            return _call("next", command=name, args=args)
    return f"`{command}` (in a shell)"


def _is_driven(name: str, args: list[str]) -> bool:
    is_for_a_shell = {"--all", "--dry-run", "--help", "--host", "--agent-command"} & set(args) or (
        name == "milestone" and "--idea" not in args
    )
    return name in get_args(Driven) and not is_for_a_shell


def _call(tool: str, **arguments: object) -> str:
    return f"{tool} {json.dumps({name: value for name, value in arguments.items() if value}, ensure_ascii=False)}"
