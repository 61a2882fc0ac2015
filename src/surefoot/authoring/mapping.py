"""The map of an existing codebase: seven documents, each stamped with the commit that it describes."""

import re
from collections.abc import Iterator

from surefoot.agents.brief import Brief, Material
from surefoot.authoring import jobs, library
from surefoot.authoring.desk import Desk, Verdict, document, owed
from surefoot.base import markdown, trees
from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput
from surefoot.base.repository import Repository
from surefoot.base.text import apply, today
from surefoot.evidence import code
from surefoot.evidence.events import Finding
from surefoot.planning.document import Document
from surefoot.planning.project import Draft

DOCUMENTS = [name for names in jobs.MAPPERS.values() for name in names]

STAMP = "last_mapped_commit"
_NOT_CODE = r"(?i)(?:.*/)?(?:\.[^/]*|LICEN[CS]E[^/]*|README[^/]*|[^/]*\.(?:md|txt|rst|pdf|png|jpe?g|svg))|\..*"


def has_code(repo: Repository) -> bool:
    return any(not re.fullmatch(_NOT_CODE, path) for path in trees.paths(repo.git, "HEAD"))


def exists(repo: Repository) -> bool:
    return all(repo.disk.exists(f"{library.CODEBASE}/{name}") for name in DOCUMENTS)


def commit_of(repo: Repository, stamp: str) -> str | None:
    return repo.git.commit_of(stamp) if re.fullmatch(r"[0-9a-f]{7,64}", stamp) else None


def is_current(repo: Repository) -> bool:
    stamps = {Document.read(repo.disk, f"{library.CODEBASE}/{name}").head.word(STAMP) for name in DOCUMENTS}
    commits = [commit_of(repo, stamp) for stamp in stamps]
    now = code.tree(repo.git, "HEAD")
    return all(commit and code.tree(repo.git, commit) == now for commit in commits)


def brief(desk: Desk, job: str) -> Brief:
    names = jobs.MAPPERS[job]
    earlier = [
        Material(f"The last {name}", desk.repo.disk.read(f"{library.CODEBASE}/{name}") or "", "extra", library.AGENT)
        for name in names
    ]
    return Brief({"documents": names}, (), earlier)


def vet(desk: Desk, job: str) -> Verdict:
    papers = desk.papers(job)
    findings = owed(papers, jobs.MAPPERS[job])
    for name in jobs.MAPPERS[job]:
        text = document(papers, name)
        findings += (
            Finding("citations", f"{name} names `{path}`, which does not exist") for path in _missing(desk, text)
        )
        try:
            stamped(text, name, desk.commit)
        except BadInput as error:
            findings.append(Finding("output", f"{error}; it needs no frontmatter"))
    return Verdict(findings)


def _missing(desk: Desk, text: str) -> Iterator[str]:
    """Only what is plainly a file of this repository: in backticks, with an extension, under one of its folders."""
    for path in dict.fromkeys(
        re.findall(r"`(\w[\w.-]*+(?:/[\w.-]++)+(?<=\w))(?::[\w:.-]++)?`", markdown.visible(text))
    ):
        is_ours = path.partition("/")[0] in desk.paths and "." in path.rpartition("/")[2] and PLANNING not in path
        if is_ours and path not in desk.paths and not desk.repo.disk.exists(path):
            yield path


def stamped(text: str, name: str, commit: str) -> str:
    return apply(text, Document(text, name).head.setting({STAMP: commit, "last_mapped_at": today()}))


def install(desk: Desk, draft: Draft) -> str:
    for job, names in jobs.MAPPERS.items():
        for name in names:
            draft.write(f"{library.CODEBASE}/{name}", stamped(document(desk.papers(job), name), name, desk.seen[job]))
    return "docs: map the codebase"
