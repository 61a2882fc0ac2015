"""The manual's pages, as their links, anchors and commands."""

import re
import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
README, WALK = ROOT / "README.md", ROOT / "docs/getting-started.md"
PAGES = [README, ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
CALL = re.compile(r"(?m)(?:^|[|&;(] *)surefoot(?= |$)")


@dataclass
class Shown:
    command: str
    output: list[str]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def _spans(page):
    return [span for token in _tokens(page) for span in token.children or ()]


def links(page):
    """Each relative link or picture, as the file and the anchor that it names."""
    targets = (span.attrs.get("href") or span.attrs.get("src") for span in _spans(page))
    parts = (target.partition("#") for target in targets if target and "://" not in target)
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in parts]


def anchors(page):
    """As GitHub makes them, without the numbers that tell a repeated heading from the first."""
    tokens = _tokens(page)
    titles = (tokens[at + 1].children for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", "".join(s.content for s in title)).lower().replace(" ", "-") for title in titles}


def mentions(page):
    """The command lines in running text."""
    return [s.content for s in _spans(page) if s.type == "code_inline" and s.content.startswith("surefoot ")]


def fences(page):
    return [(token.info, token.content) for token in _tokens(page) if token.type == "fence"]


def commands(page):
    """Those of the blocks `sh`, and those after a prompt in the blocks `console`, with the output below them."""
    shown = []
    for language, text in fences(page):
        for line in text.splitlines() if language in ("sh", "console") else ():
            if shown and _goes_on(shown[-1].command):
                shown[-1].command += f"\n{line}"
            elif language == "console" and not line.startswith("$ "):
                shown[-1].output.append(line)
            elif line.strip() and not line.startswith("#"):
                shown.append(Shown(line.removeprefix("$ "), []))
    return shown


def examples(pattern):
    """The words after `surefoot` of each different command, on any page, whose start fits."""
    lines = (line.removeprefix("$ ") for page in PAGES for _, text in fences(page) for line in text.splitlines())
    return sorted({tuple(shlex.split(line, comments=True)[1:]) for line in lines if re.match(pattern, line)})


def _goes_on(command):
    if "<<'EOF'" in command:
        return not command.endswith("\nEOF")
    try:
        shlex.split(command, comments=True)
    except ValueError:  # An open quotation, or a backslash at the end.
        return True
    return False


def calls(command):
    """The arguments of each call of `surefoot` in a line of shell."""
    found = []
    for call in CALL.finditer(command):
        lexer = shlex.shlex(command[call.end() :].replace("\\\n", " "), posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        found.append([])
        for word in lexer:
            if word in ("|", "||", "&&", ";", "<", ">", ")"):
                break
            found[-1].append(word)
    return found


def missing(shown, printed):
    """The shown lines that were not printed. Ids, times and spacing may differ, and `...` stands for anything."""
    lines = [_steady(line) for line in printed.splitlines()]
    patterns = {line: ".*".join(map(re.escape, _steady(line).split("..."))) for line in shown if line.strip()}
    return [line for line, pattern in patterns.items() if not any(re.fullmatch(pattern, each) for each in lines)]


def _steady(line):
    line = re.sub(r"\[\d+:\d\d\]|\b(\d+m ?)?[\d.]+s\b", "TIME", line)
    return " ".join(re.sub(r"\b[0-9a-f]{6,40}\b", "ID", line).split())


def pictured(svg):
    """The lines of a picture of a terminal. One that is wrapped is a part of what was printed."""
    return [f"...{''.join(line.itertext()).strip()}..." for line in ElementTree.parse(svg).findall("{*}text")]
