"""The rich text of Jira Server and Data Center, its wiki markup."""

import re

from surefoot.base.markdown import code, fenced
from surefoot.forge.trackers.adf import Node

_DELIMITERS = {"em": "_", "strong": "*", "strike": "-"}
_SPECIAL = re.compile(r"[{}\[\]|!*^~]|(?<![^\W_])[-_+#]|[-_+](?![^\W_])|\?(?=\?)")
_BACKSLASH = "&#92;"
"""Two in a row would break the line."""
_VERBATIM = re.compile(r"(?s)(?<!\\)\{(code|noformat)(?::(\w*)[^{}\n]*)?\}\n?(.*?)\{\1\}")
_SPAN = re.compile(
    r"\\(?P<escaped>[-{}\[\]|!*^~_+#?])|\{\{(?P<code>(?:\\.|[^\\\n]){1,2000}?)\}\}"
    r"|\[(?:(?P<label>(?:\\.|[^][|\\\n])*)\|)?(?P<address>https?://[^][|\s]+)\]"
)


def from_document(node: Node, bullets: str = "") -> str:
    match node.type:
        case "text":
            return _span(node)
        case "hardBreak":
            return "\n"
        case "rule":
            return "----"
        case "codeBlock":
            text = "".join(each.text for each in node.children)
            macro = "{code:none}" if "{noformat" in text else "{noformat}"
            return f"{macro}\n{text}\n{macro.replace(':none', '')}"
        case "heading":
            return f"h{node.attrs['level']}. {_inside(node, '')}"
        case "blockquote":
            return "\n".join(["{quote}", _inside(node, "\n\n"), "{quote}"])
        case "bulletList" | "orderedList":
            bullets += "*" if node.type == "bulletList" else "#"
            return "\n".join(f"{bullets} " + _inside(item, "\n", bullets) for item in node.children)
        case "tableRow":
            bar = "||" if node.children[0].type == "tableHeader" else "|"
            return bar.join(["", *(_inside(cell, " ") or " " for cell in node.children), ""])
    return _inside(node, {"doc": "\n\n", "table": "\n"}.get(node.type, ""))


def _inside(node: Node, between: str, bullets: str = "") -> str:
    return between.join(from_document(each, bullets) for each in node.children)


def _span(node: Node) -> str:
    address = re.sub(r"[][|]", lambda found: f"%{ord(found[0]):02X}", node.link)
    if node.text == node.link:
        return f"[{address}]"
    text = _BACKSLASH.join(_SPECIAL.sub(r"\\\g<0>", part) for part in node.text.split("\\"))
    text = node.styled("{{" + text + "}}" if node.has("code") else text, _DELIMITERS)
    return f"[{text}|{address}]" if address else text


def to_markdown(text: str) -> str:
    """Code, headings, lists and links. The rest reads well enough as it is."""
    pieces, position = [], 0
    for block in _VERBATIM.finditer(text):
        before = _prose(text[position : block.start()])
        language = "" if block[2] == "none" else block[2] or ""
        pieces += [before, "\n" * (before[-1:] not in ("", "\n")), fenced(block[3], language)]
        position = block.end()
        pieces.append("\n" * (text[position : position + 1] not in ("", "\n")))
    return "".join([*pieces, _prose(text[position:])])


def _prose(text: str) -> str:
    text = re.sub(r"(?m)^([*#]*)([*#]) ", lambda m: "   " * len(m[1]) + ("- " if m[2] == "*" else "1. "), text)
    text = re.sub(r"(?m)^h([1-6])\. ", lambda found: "#" * int(found[1]) + " ", text)
    return _SPAN.sub(_read_span, text).replace(_BACKSLASH, "\\")


def _read_span(found: re.Match[str]) -> str:
    if found["code"]:
        return code(re.sub(r"\\(\W|_)", r"\1", found["code"]))
    if found["label"]:
        return f"[{_SPAN.sub(_read_span, found['label'])}]({found['address']})"
    return found["escaped"] or found["address"]
