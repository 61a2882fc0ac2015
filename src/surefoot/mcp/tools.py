"""The tools. Each is the arguments of a command, so a tool cannot behave otherwise than its command does."""

import inspect
from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Meta

from surefoot.base.errors import BadInput, listing
from surefoot.operations.driven import Driven

_Word = Annotated[str, Meta(min_length=1)]


class Tool(msgspec.Struct, forbid_unknown_fields=True):
    """A subclass's docstring is what the model reads, in every session, so each byte of it counts."""

    only_reads: ClassVar[bool] = False

    @abstractmethod
    def words(self) -> list[str]:
        """What follows `surefoot`."""

    def stdin(self) -> bytes:
        return b""


class Status(Tool):
    """Phases, tasks, open questions and what is next."""

    only_reads = True

    def words(self) -> list[str]:
        return ["status"]


class Next(Tool):
    """Begin work, such as command do with args ["TASK"] or plan with ["2"]; without command, go on. Do what `then`
    says until state is done. If you have no subagents, follow a step's brief (a file) yourself."""

    command: Driven | msgspec.UnsetType = msgspec.UNSET
    args: list[str] = []
    wait: Annotated[float, Meta(ge=0, description="Seconds")] | msgspec.UnsetType = msgspec.UNSET
    take_back: Annotated[bool, Meta(description="Offer abandoned steps again")] = False

    def words(self) -> list[str]:
        if self.args and not self.command:
            raise BadInput("usage", "args need a command", 'give one too, such as "do"')
        options = [f"--wait={self.wait}"] * (self.wait is not msgspec.UNSET) + ["--take-back"] * self.take_back
        return ["next", *options, *([] if self.command is msgspec.UNSET else [self.command, *self.args])]


class Submit(Tool):
    """Hand in a finished step by its id. result defaults to the file that the brief names."""

    step: _Word
    result: dict[str, Any] | str = ""

    def words(self) -> list[str]:
        return ["submit", "--", self.step, *["-"] * (self.result != "")]

    def stdin(self) -> bytes:
        return self.result.encode() if isinstance(self.result, str) else msgspec.json.encode(self.result)


class Answer(Tool):
    """Record the user's answer to a question. choice is an option's name. Never choose for the user."""

    question: _Word
    choice: _Word
    note: str = ""
    reason: Annotated[str, Meta(description="Why a check is replaced")] = ""

    def words(self) -> list[str]:
        return ["answer", f"--reason={self.reason}", "--", self.question, self.choice, *filter(None, [self.note])]


class Context(Tool):
    """reanchor: where the project stands, after you lost your context. verify: mark stale facts. flush: save what you
    know as text; without text, it says what to write."""

    action: Literal["reanchor", "verify", "flush"]
    phase: str | int = ""
    text: str = ""

    def words(self) -> list[str]:
        if self.text and self.action != "flush":
            raise BadInput("usage", f"{self.action} takes no text", "leave it out, or have flush save it")
        return ["context", self.action, *[f"--phase={self.phase}"] * (self.phase != ""), *["-"] * bool(self.text)]

    def stdin(self) -> bytes:
        return self.text.encode()


TOOLS: dict[str, type[Tool]] = {tool.__name__.lower(): tool for tool in (Status, Next, Submit, Answer, Context)}


def description(tool: type[Tool]) -> str:
    return " ".join((inspect.getdoc(tool) or "").split())


def schema(tool: type[Tool]) -> dict[str, Any]:
    """Without what only a validator needs: `read` has the last word, and says what is wrong."""
    whole = msgspec.json.schema(tool)["$defs"][tool.__name__]
    properties = {
        name: ({"type": "string"} if "enum" in its else {})
        | {k: v for k, v in its.items() if k not in ("default", "minLength")}
        for name, its in whole["properties"].items()
    }
    return {"type": "object", "properties": properties} | ({"required": whole["required"]} if whole["required"] else {})


def read(name: str, arguments: dict[str, Any]) -> Tool:
    if name not in TOOLS:
        raise BadInput("usage", f"there is no tool {name!r}", f"the tools are {listing(list(TOOLS))}")
    fields = TOOLS[name].__struct_fields__
    remedy = f"{name} takes {listing(fields) or 'no arguments'}"
    # Some models fill in every argument, with null for those that they do not mean.
    given = {key: value for key, value in arguments.items() if value is not None}
    try:
        tool = msgspec.convert(given, TOOLS[name], strict=False)
    except msgspec.ValidationError as error:
        raise BadInput("usage", str(error), remedy) from None
    if any("\0" in word for word in tool.words()):
        raise BadInput("usage", "an argument holds a NUL character", "leave that out")
    return tool
