"""What a specialist's file can ask to be given. A document that the project does not have is left out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from surefoot.agents.brief import Material
from surefoot.authoring import library, mapping
from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput
from surefoot.base.repository import Repository
from surefoot.base.stored import Stored
from surefoot.base.text import count, one_line
from surefoot.operations import ranges
from surefoot.planning.project import Project

_REPOSITORY = "the repository"
_CODE = ("--", ".", f":(exclude){PLANNING}")
_MOST_COMMITS = 1000
_ADR = re.compile(
    r"(?i)(?:.*/)?(?:(?:adrs?|decisions|decision[-_]records)/(?:adr[-_]?)?|adr[-_]?)"
    r"(?P<number>[0-9]{1,9})\b[^/]*\.(?:md|markdown|rst|adoc|txt)"
)
_TYPED = r"\w+(?:\(.*?\))?!?: "
_BUMPS = {"major": r"\A\w+(?:\(.*?\))?!:|^BREAKING[ -]CHANGE:", "minor": r"\Afeat(?:\(.*?\))?:"}


def gather(repo: Repository, names: Iterable[str], commit: str = "HEAD") -> list[Material]:
    """Code and history are the commit's. Planning documents are the checkout's, as they need not be committed."""
    project = Project(repo)
    sources: dict[str, Callable[[], list[Material]]] = {
        "project": lambda: library.charter(project, "useful"),
        "roadmap": lambda: library.roadmap(project),
        "requirements": lambda: [Material("The requirements", project.requirements.text)],
        "map": lambda: library.codebase(project, "useful", *mapping.DOCUMENTS),
        "adrs": lambda: _decisions(Stored(repo.git, commit)),
        "diff": lambda: _diff(repo, commit),
        "commits": lambda: _unreleased(repo, commit),
    }
    return [piece for name in names for piece in sources[name]() if piece.text.strip()]


def _decisions(files: Stored) -> list[Material]:
    numbers = {path: int(found["number"]) for path in files.paths if (found := _ADR.fullmatch(path.replace("_", "-")))}
    lines = [f"- {path}: {_title(files, path)}" for path in sorted(numbers, key=numbers.__getitem__)]
    if numbers:
        folder = Counter(PurePosixPath(path).parent for path in numbers).most_common(1)[0][0]
        last = max(number for path, number in numbers.items() if PurePosixPath(path).parent == folder)
        lines.insert(0, f"They are kept in {folder}/, where the next number is {last + 1}.\n")
    else:
        lines.append("The project has no numbered ADRs.")
    lines += (f"- {path}: {_title(files, path)}" for path in files.under(PLANNING) if path.endswith("ADR.md"))
    return [Material("The records of decisions", "\n".join(lines), "essential", _REPOSITORY)]


def _title(files: Stored, path: str) -> str:
    try:
        text = files.read(path) or ""
    except BadInput as error:
        return f"({error.message})"
    found = re.search(r"(?m)^(?:#+|=|title:) +(.+)", text) or re.search(r"(\w.*)", text)
    return one_line(found[1], 120) if found else ""


def _diff(repo: Repository, commit: str) -> list[Material]:
    """What `surefoot review` would read."""
    base = ranges.resolve(repo, None).base
    patch = repo.git.raw("diff-tree", "-p", base, commit, *_CODE).decode(errors="replace")
    return [Material("The changes of this branch", patch, "essential", _REPOSITORY)]


def _unreleased(repo: Repository, commit: str) -> list[Material]:
    git = repo.git
    described = git.run("describe", "--tags", "--abbrev=0", "--match=*[0-9].[0-9]*", commit)
    tag = "" if described.returncode else described.stdout.decode(errors="replace").strip()
    options = ("-z", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--format=%h%x00%B")
    fields = git.fields("log", *options, f"refs/tags/{tag}..{commit}" if tag else commit, *_CODE)
    messages = dict(zip(fields[::2], map(str.strip, fields[1::2]), strict=True))
    lines = [f"The last release is tagged {tag}." if tag else "No release has been tagged."]
    if git.is_shallow():
        lines.append("This clone is shallow, so tags and commits may be missing.")
    lines.append(f"{count(len(messages), 'commit')} since, the latest first.")
    if typed := [text for text in messages.values() if re.match(_TYPED, text)]:
        lines.append(f"The {len(typed)} with a Conventional Commits type call for a {bump(typed)} version at least.")
    lines += (f"\n{name} {message}" for name, message in list(messages.items())[:_MOST_COMMITS])
    return [Material("The commits since the last release", "\n".join(lines), "essential", _REPOSITORY)]


def bump(messages: Iterable[str]) -> str:
    called_for = {part for text in messages for part, mark in _BUMPS.items() if re.search(mark, text, re.M)}
    return next((part for part in _BUMPS if part in called_for), "patch")
