"""Understanding shell commands, and running them so that their exit status can be believed."""

import functools
import itertools
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import tree_sitter
import tree_sitter_bash
from tree_sitter import Node

from surefoot.base.errors import Refused

_BASH = tree_sitter.Language(tree_sitter_bash.language())
_VIEWERS = {"cat", "head", "less", "more", "tail"}
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_STOP_IF_FAILED = b'{ _status=$?; [ "$_status" = 0 ] || exit "$_status"; }; '
_PIPED_ON = re.compile(rb"(?:[ \t]*\d*>&\d+)*\s*\|(?!\|)")
_REDIRECTED = re.compile(rb"[ \t]*(?:\d*>|&>)")
_BAD_NEWS = re.compile(r"fail|missing|error|\bnot\b", re.I)


@functools.cache
def _bash() -> str:
    # On Windows, the bash on PATH may be WSL's, which sees another file system.
    git = shutil.which("git") if sys.platform == "win32" else None
    found = shutil.which("bash", path=Path(git).parents[1] / "bin" if git else None) or shutil.which("bash")
    if not found:
        raise Refused("no-bash", "bash is not on PATH, and checks are bash commands", "install bash")
    return found


def argv(script: str) -> list[str]:
    return [_bash(), "-c", script]


def _parse(script: bytes) -> Node:
    return tree_sitter.Parser(_BASH).parse(script).root_node


def _walk(node: Node, kind: str) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type == kind:
            yield node
        pending += reversed(node.children)


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def _name(command: Node) -> str:
    return _text(command.child_by_field_name("name"))


def is_valid(script: str) -> bool:
    return not _parse(script.encode()).has_error


def commands(script: str) -> list[list[str]]:
    """The words of each simple command, as written: quotes stay on."""
    found = _walk(_parse(script.encode()), "command")
    return [[_name(node), *map(_text, node.children_by_field_name("argument"))] for node in found]


def unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" else word


def program(words: list[str]) -> str:
    return PurePosixPath(unquoted(words[0])).name


def _fallback(root: Node) -> Node | None:
    """The `true` or `echo ...` of a script that ends in `|| true` or `|| echo ...`."""
    last = next((child for child in reversed(root.named_children) if child.type != "comment"), None)
    if last and last.type == "list" and last.children[-2].type == "||":
        return last.children[-1] if _name(last.children[-1]) in ("true", ":", "echo", "printf") else None
    return None


def cannot_fail(script: str) -> bool:
    """Whether every way through the script ends in `true` or `echo`."""
    root = _parse(strict(script).encode())
    statements = [child for child in _parse(script.encode()).named_children if child.type != "comment"]
    exits = any(words[0] == "exit" for words in commands(script))
    return len(statements) == 1 and not exits and (_fallback(root) is not None or _name(statements[0]) == "echo")


def strict(script: str) -> str:
    """The script, rewritten so that a failure in it is its exit status.

    `pipefail` would be too blunt: `grep -c x file | grep -qx 0` is right although its first half exits 1. So only
    a pipeline's trailing viewers lose their say. Each statement must succeed, and `|| echo FAIL` fails.
    """
    if not is_valid(script):
        return script
    source = without_viewers(script).encode()
    root = _parse(source)
    insertions = [*_around_sinks(root, source), *_between_statements(root)]
    if (fallback := _fallback(root)) and _BAD_NEWS.search(_text(fallback)):
        insertions += [(fallback.start_byte, b"{ "), (fallback.end_byte, b"; false; }")]
    for position, text in sorted(insertions, key=lambda pair: (pair[0], pair[1] != _STOP_IF_FAILED), reverse=True):
        source = source[:position] + text + source[position:]
    return source.decode()


def without_viewers(script: str) -> str:
    """The script without any `| tail` or the like that only shortens what it prints."""
    source = script.encode()
    while (shorter := _without_a_viewer(source)) is not None:
        source = shorter
    return source.decode()


def _deciding_pipelines(root: Node, source: bytes) -> Iterator[Node]:
    """The pipelines whose last command decides an exit status, rather than feeding something else."""
    substituted = {
        inner.id for kind in _SUBSTITUTIONS for outer in _walk(root, kind) for inner in _walk(outer, "pipeline")
    }
    for pipeline in _walk(root, "pipeline"):
        if pipeline.id not in substituted and not _PIPED_ON.match(source, pipeline.end_byte):
            yield pipeline


def _without_a_viewer(source: bytes) -> bytes | None:
    for pipeline in _deciding_pipelines(_parse(source), source):
        if _name(pipeline.children[-1]) in _VIEWERS and not _REDIRECTED.match(source, pipeline.end_byte):
            return source[: pipeline.children[-2].start_byte].rstrip(b" ") + source[pipeline.end_byte :]
    return None


def _around_sinks(root: Node, source: bytes) -> Iterator[tuple[int, bytes]]:
    """`| tee log` and `| tail > log` write a file and so must stay; the command before them decides."""
    for pipeline in _deciding_pipelines(root, source):
        stages = [_name(stage) in {*_VIEWERS, "tee"} for stage in reversed(pipeline.named_children)]
        if stages[0] and not all(stages):
            parent = pipeline.parent
            whole = parent if parent and parent.type == "redirected_statement" else pipeline
            yield whole.start_byte, b"{ "
            yield whole.end_byte, b'\n(exit "${PIPESTATUS[@]: -%d:1}"); }' % (stages.index(False) + 1)


def _between_statements(root: Node) -> Iterator[tuple[int, bytes]]:
    statements = [child for child in root.named_children if child.type != "comment"]
    for before, after in itertools.pairwise(statements):
        reads_status = re.search(r"\$\?|PIPESTATUS", _text(after)) and _name(after) != "echo"
        if not reads_status and before.type != "variable_assignment":
            yield after.start_byte, _STOP_IF_FAILED
