"""Rewriting a shell script so that a failure in it is its exit status.

`set -e -o pipefail` would be too blunt: `grep -c x file | grep -qx 0` is right although its first half exits 1.
"""

import itertools
import re
import shlex
from collections.abc import Iterator

from tree_sitter import Node

from surefoot.base import shell
from surefoot.base.shell import name_of, parse, text_of, walk

_VIEWERS = {"cat", "head", "less", "more", "tail"}
_SINKS = {*_VIEWERS, "tee", "sed", "cut", "tr", "sort", "uniq", "column"}
_STOP_IF_FAILED = b'{ _status=$?; [ "$_status" = 0 ] || exit "$_status"; }; '
_PIPED_ON = re.compile(rb"(?:[ \t]*\d*>&\d+)*\s*\|(?!\|)")
_REDIRECTED = re.compile(rb"[ \t]*(?:\d*>|&>)")
_SAYS_IT_FAILED = re.compile(r"echo\s+\W*(?:FAIL|ERROR|MISSING)")
_BAD_NEWS = re.compile(r"fail|missing|error|\bnot\b", re.I)

_Insertion = tuple[int, bytes]


def strict(script: str) -> str:
    # The grammar misreads `! { a; }`, and takes its braces for commands.
    if not shell.is_valid(script) or any(words[0] == "}" for words in shell.commands(script)):
        return script
    source = _with_strict_inner_scripts(without_viewers(script).encode())
    root = parse(source)
    insertions = [*_around_sinks(root, source), *_around_bad_news(root, source), *_between_statements(root)]
    for loop in _deciding(root, "for_statement", source):
        insertions += _in_loop(loop)
    for position, text in sorted(insertions, key=lambda pair: (pair[0], pair[1] != _STOP_IF_FAILED), reverse=True):
        source = source[:position] + text + source[position:]
    return source.decode()


def without_viewers(script: str) -> str:
    """The script without any `| tail` or the like that only shortens what it prints."""
    source = script.encode()
    while pipeline := next(_ending_in_a_viewer(source), None):
        source = source[: pipeline.children[-2].start_byte].rstrip(b" ") + source[pipeline.end_byte :]
    return source.decode()


def cannot_fail(script: str) -> bool:
    """Whether every way through the script ends in `true` or `echo`."""
    rewritten = strict(script)
    root = parse(rewritten.encode())
    if any(words[0] == "exit" for words in shell.commands(rewritten)) or len(statements := _statements(root)) != 1:
        return False
    return _fallback(root) is not None or name_of(statements[0]) == "echo"


def _statements(block: Node) -> list[Node]:
    return [child for child in block.named_children if child.type != "comment"]


def _fallback(root: Node) -> Node | None:
    """The `true` or `echo ...` of a script that ends in `|| true` or `|| echo ...`."""
    for last in _statements(root)[-1:]:
        if last.type == "list" and last.children[-2].type == "||":
            return last.children[-1] if name_of(last.children[-1]) in ("true", ":", "echo", "printf") else None
    return None


def _deciding(root: Node, kind: str, source: bytes) -> Iterator[Node]:
    """The nodes of this kind that decide an exit status, rather than feed something else."""
    outer = (node for around in ("command_substitution", "process_substitution") for node in walk(root, around))
    substituted = {inner.id for node in outer for inner in walk(node, kind)}
    return (n for n in walk(root, kind) if n.id not in substituted and not _PIPED_ON.match(source, n.end_byte))


def _ending_in_a_viewer(source: bytes) -> Iterator[Node]:
    for pipeline in _deciding(parse(source), "pipeline", source):
        if name_of(pipeline.children[-1]) in _VIEWERS and not _REDIRECTED.match(source, pipeline.end_byte):
            yield pipeline


def _with_strict_inner_scripts(source: bytes) -> bytes:
    for command in reversed(list(walk(parse(source), "command"))):
        arguments = command.children_by_field_name("argument")
        inline = name_of(command) == "bash" and len(arguments) > 1 and text_of(arguments[0]) == "-c"
        if inline and (inner := arguments[1]).type == "raw_string":
            rewritten = shlex.quote(strict(shell.unquoted(text_of(inner))))
            source = source[: inner.start_byte] + rewritten.encode() + source[inner.end_byte :]
    return source


def _around_sinks(root: Node, source: bytes) -> Iterator[_Insertion]:
    """`| tee log` and `| tail > log` write a file and so must stay; the command before them decides."""
    for pipeline in _deciding(root, "pipeline", source):
        stages = [name_of(stage) in _SINKS for stage in reversed(pipeline.named_children)]
        if stages[0] and not all(stages):
            parent = pipeline.parent
            whole = parent if parent and parent.type == "redirected_statement" else pipeline
            yield whole.start_byte, b"{ "
            yield whole.end_byte, b'\n(exit "${PIPESTATUS[@]: -%d:1}"); }' % (stages.index(False) + 1)


def _around_bad_news(root: Node, source: bytes) -> Iterator[_Insertion]:
    """A script that prints FAIL for a person to read means to fail."""
    fallback = _fallback(root)
    for command in _deciding(root, "command", source):
        says_so = _SAYS_IT_FAILED.match(text_of(command)) and not _REDIRECTED.match(source, command.end_byte)
        if says_so or (command == fallback and _BAD_NEWS.search(text_of(command))):
            yield command.start_byte, b"{ "
            yield command.end_byte, b"; exit 1; }"


def _between_statements(block: Node) -> Iterator[_Insertion]:
    for before, after in itertools.pairwise(_statements(block)):
        reads_status = re.search(r"\$\?|PIPESTATUS", text_of(after)) and name_of(after) != "echo"
        if not reads_status and before.type != "variable_assignment":
            yield after.start_byte, _STOP_IF_FAILED


def _in_loop(loop: Node) -> Iterator[_Insertion]:
    """A loop's status is that of its last round alone. One that retries is meant to fail at first."""
    body = loop.child_by_field_name("body")
    if body and not re.search(r"\b(?:break|continue|sleep|exit|return)\b", text_of(body)):
        yield from _between_statements(body)
        yield body.children[-1].start_byte, _STOP_IF_FAILED
