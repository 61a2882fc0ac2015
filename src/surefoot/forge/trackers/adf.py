"""Jira Cloud's rich text, the Atlassian Document Format, to and from Markdown."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from surefoot.base.markdown import code, fenced

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode


class Mark(Struct, omit_defaults=True):
    type: str
    attrs: dict[str, Any] = {}


class Node(Struct, omit_defaults=True):
    type: str
    content: list["Node"] | None = None
    text: str = ""
    marks: list[Mark] = []
    attrs: dict[str, Any] = {}
    version: int | None = None

    @property
    def children(self) -> list["Node"]:
        return self.content or []

    @property
    def link(self) -> str:
        return next((str(mark.attrs.get("href", "")) for mark in self.marks if mark.type == "link"), "")

    def has(self, mark: str) -> bool:
        return any(each.type == mark for each in self.marks)

    def styled(self, text: str, delimiters: Mapping[str, str]) -> str:
        """The text within the delimiters of this node's marks. White space stays outside."""
        for delimiter in (delimiters[mark.type] for mark in self.marks if mark.type in delimiters):
            text = text.replace(core, delimiter + core + delimiter, 1) if (core := text.strip()) else text
        return text


_INLINE = ("text", "hardBreak", "mention", "emoji", "date", "status", "inlineCard", "mediaInline", "placeholder")
_DELIMITERS = {"em": "*", "strong": "**", "strike": "~~"}
_MARKS = {"em": "em", "strong": "strong", "s": "strike"}
_CONTAINERS = {"bullet_list": "bulletList", "ordered_list": "orderedList", "table": "table", "tr": "tableRow"}


def to_markdown(node: Node) -> str:
    """Text is not escaped, as it is read and never rendered. Of an unknown node, the text is kept."""
    match node.type:
        case "codeBlock":
            return fenced("".join(each.text for each in node.children), str(node.attrs.get("language") or ""))
        case "heading":
            return f"{'#' * min(_number(node, 'level', 1), 6)} {_inside(node)}"
        case "bulletList" | "orderedList" | "taskList" | "decisionList":
            return "\n".join(_item(each, node, n) for n, each in enumerate(node.children, _number(node, "order", 1)))
        case "blockquote" | "panel":
            return "\n".join(f"> {line}".rstrip() for line in _inside(node).splitlines())
        case "table":
            rows = [[" ".join(_inside(cell).split()).replace("|", r"\|") for cell in r.children] for r in node.children]
            rows[1:1] = [["---"] * len(rows[0])] if rows else []
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        case "expand" | "nestedExpand":
            return f"{node.attrs.get('title') or ''}\n\n{_inside(node)}".strip()
        case "rule":
            return "---"
    return _inside(node) if node.content else _leaf(node)


def _inside(node: Node, between: str = "\n\n") -> str:
    is_line = all(each.type in _INLINE for each in node.children) or node.type in ("paragraph", "heading")
    return ("" if is_line else between).join(filter(None, map(to_markdown, node.children)))


def _item(item: Node, parent: Node, number: int) -> str:
    if item.type == "taskList":
        return "  " + to_markdown(item).replace("\n", "\n  ")
    bullet = f"{number}. " if parent.type == "orderedList" else "- "
    box = ("[x] " if item.attrs.get("state") == "DONE" else "[ ] ") if parent.type == "taskList" else ""
    return bullet + box + _inside(item, "\n").replace("\n", "\n" + " " * len(bullet))


def _leaf(node: Node) -> str:
    match node.type:
        case "text":
            text = node.styled(code(node.text) if node.has("code") else node.text, _DELIMITERS)
            return text if node.link in ("", node.text) else f"[{text}]({node.link})"
        case "hardBreak":
            return "\n"
        case "date":
            return time.strftime("%Y-%m-%d", time.gmtime(_number(node, "timestamp", 0) // 1000))
        case "media" | "mediaInline":
            return f"(attachment: {node.attrs.get('alt') or node.attrs.get('url') or 'not read'})"
    return str(node.attrs.get("text") or node.attrs.get("url") or node.attrs.get("shortName") or node.text)


def _number(node: Node, name: str, default: int) -> int:
    written = str(node.attrs.get(name))
    return int(written) if written.isdecimal() and len(written) < 15 else default


def from_markdown(text: str) -> Node:
    """HTML stays text, and an image becomes a link."""
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 100}).enable(["table", "strikethrough"])
    return Node("doc", _blocks(SyntaxTreeNode(parser.parse(text))), version=1)


def _blocks(parent: "SyntaxTreeNode") -> list[Node]:
    return [block for child in parent.children for block in _block(child)]


def _block(node: "SyntaxTreeNode") -> list[Node]:
    match node.type:
        case "paragraph":
            return [Node("paragraph", list(_spans(node, ())))]
        case "heading":
            return [Node("heading", list(_spans(node, ())), attrs={"level": int(node.tag[1])})]
        case "fence" | "code_block":
            text, language = node.content.removesuffix("\n"), node.info.split()[:1]
            attrs = {"language": language[0]} if language else {}
            return [Node("codeBlock", [Node("text", text=text)] if text else [], attrs=attrs)]
        case "list_item" | "blockquote":
            content = [each for block in _blocks(node) for each in _nestable(block)] or [Node("paragraph", [])]
            return [Node("listItem" if node.type == "list_item" else "blockquote", content)]
        case "th" | "td":
            cell = "tableHeader" if node.type == "th" else "tableCell"
            return [Node(cell, [Node("paragraph", list(_spans(node, ())))])]
        case "hr":
            return [Node("rule")]
        case "thead" | "tbody":
            return _blocks(node)
    start = {"order": node.attrs["start"]} if "start" in node.attrs else {}
    return [Node(_CONTAINERS[node.type], _blocks(node), attrs=start)]


def _nestable(block: Node) -> list[Node]:
    """Jira refuses a whole document for a heading, a quote, a rule or a table inside a list or a quote."""
    if block.type in ("paragraph", "codeBlock", "bulletList", "orderedList"):
        return [block]
    if block.type == "heading":
        return [Node("paragraph", block.content)]
    return [each for child in block.children for each in _nestable(child)]


def _spans(parent: "SyntaxTreeNode", marks: Sequence[Mark]) -> Iterator[Node]:
    links = [mark for mark in marks if mark.type == "link"]
    for node in parent.children:
        if node.type in ("softbreak", "hardbreak"):
            yield Node("hardBreak")
        elif node.type == "code_inline":
            yield Node("text", text=node.content, marks=[Mark("code"), *links])  # Jira allows it no other mark.
        elif node.type in ("link", "image"):
            address = str(node.attrs.get("href") or node.attrs.get("src") or "")
            linked = [*marks, Mark("link", {"href": address})] if address and not links else marks
            yield from list(_spans(node, linked)) or _words(address, linked)
        elif node.children:
            mark = [Mark(_MARKS[node.type])] if node.type in _MARKS else []
            yield from _spans(node, [*marks, *(each for each in mark if each not in marks)])
        else:
            yield from _words(node.content, marks)


def _words(text: str, marks: Sequence[Mark]) -> Iterator[Node]:
    """Jira does not make a link of a bare address."""
    is_linked = any(mark.type == "link" for mark in marks)
    for number, piece in enumerate([text] if is_linked else re.split(r"(https?://[^\s<>]*[\w/])", text)):
        if piece:
            yield Node("text", text=piece, marks=[*marks, *([Mark("link", {"href": piece})] if number % 2 else [])])
