"""What git runs for a file of ours that both sides of a merge have changed."""

import posixpath
from pathlib import Path
from typing import NamedTuple

from surefoot.base import workstreams
from surefoot.base.disk import GAPS, PLANNING
from surefoot.base.files import write_atomic
from surefoot.base.repository import Repository
from surefoot.base.stored import Stored
from surefoot.base.text import Decoded, decode, edits_between
from surefoot.config import knobs
from surefoot.config.machine import Machine
from surefoot.operations.merging import documents, sides, workflow
from surefoot.operations.merging.rendering import Outcome
from surefoot.operations.merging.structure import Structure
from surefoot.operations.merging.versions import Lines, Merged, Three
from surefoot.planning.captures import KINDS
from surefoot.queue import directions
from surefoot.workspace.gitattributes import SCOPED, UNION


class Result(NamedTuple):
    path: str
    clean: bool
    taken_twice: list[str]
    """Numbers and ids that the two sides have given to different things."""


def merge(repo: Repository, driver: str, files: Three[Path], path: str, marker_size: int) -> Result:
    """Leaves the outcome in our file, which is untouched if anything is raised."""
    contents, lines = files.map(Path.read_bytes), Lines(repo.git, marker_size)
    machine = knobs.load(repo.disk)
    structure = _structure(lines, path, machine)
    if driver == UNION and path not in machine.inboxes:
        union = lines.merge(contents.map(lambda data: data.decode(errors="surrogateescape")), "--union")
        write_atomic(files.ours, union.text.encode(errors="surrogateescape"))
        return Result(path, True, [])
    decoded = contents.map(lambda data: decode(data, path))
    texts = decoded.map(lambda each: each.text)
    if driver == UNION or posixpath.dirname(path) == GAPS:
        merged = workflow.inbox(texts, lines)
    elif driver == SCOPED:
        merged = workflow.scoped(texts, lines, sides.find(repo, path, contents), machine)
    elif path == machine.queue_file:
        merged = workflow.queue(texts, structure, lines, sides.find(repo, path, contents), machine)
    elif path == machine.rulings_file:
        merged = workflow.rulings(texts, structure)
    else:
        merged = _document(repo, path, texts, structure, sides.find(repo, path, contents))
    write_atomic(files.ours, _encoded(merged.text, decoded))
    return Result(path, merged.is_clean, list(dict.fromkeys(structure.taken_twice)))


def _structure(lines: Lines, path: str, machine: Machine) -> Structure:
    if posixpath.dirname(path) == KINDS["thread"].folder:
        return Structure(lines, stands_alone=lambda _: True)
    if path in (machine.queue_file, machine.directions_file):
        return Structure(lines, stands_alone=directions.is_one, is_prose=directions.is_one)
    return Structure(lines, is_prose=lambda _: path == machine.rulings_file)


def _encoded(text: str, versions: Three[Decoded]) -> bytes:
    """With the line ends of the side that has changed them, or else ours."""
    is_plain = versions.map(lambda each: "\r" not in each.original)
    like = versions.ours if is_plain.changed == is_plain.ours else versions.theirs
    return like.mark + text.encode(like.encoding) if is_plain.changed else like.edited(edits_between(like.text, text))


def _document(
    repo: Repository, path: str, texts: Three[str], structure: Structure, known: sides.Sides | None
) -> Merged:
    folder, name = posixpath.split(path)
    is_status = folder == PLANNING or posixpath.dirname(folder) == workstreams.FOLDER
    if name == "ROADMAP.md":
        merged = documents.roadmap(texts, structure)
    elif name == "REQUIREMENTS.md":
        merged = documents.requirements(texts, structure)
    elif name == "STATE.md":
        merged = documents.state(texts, structure, theirs_arrives=bool(known and known.theirs_arrives))
    else:
        return (documents.verification if name.endswith("VERIFICATION.md") else documents.other)(texts, structure)
    if not (known and is_status and merged.is_clean):
        return merged
    repo = repo._replace(workstream=None if folder == PLANNING else posixpath.basename(folder))
    return Merged(_rendered(repo, path, merged.text, known.commits))


def _rendered(repo: Repository, path: str, text: str, commits: Three[str]) -> str:
    """Git merges the files one by one, so the roadmap, on which the others rest, is merged here again."""
    roadmap_path = posixpath.join(posixpath.dirname(path), "ROADMAP.md")
    if path == roadmap_path:
        roadmap = text
    else:
        versions = commits.map(lambda commit: Stored(repo.git, commit).read(roadmap_path) or "")
        merged = documents.roadmap(versions, Structure(Lines(repo.git)))
        # While a person has a conflict to settle there, the ticks are known all the same.
        roadmap = merged.text if merged.is_clean else documents.roadmap_as_ours(versions)
    outcome = Outcome(repo, commits, {roadmap_path: roadmap})
    if outcome.project.roadmap.path != roadmap_path:
        return text
    if path == roadmap_path:
        return outcome.roadmap()
    outcome = Outcome(repo, commits, {roadmap_path: outcome.roadmap(), path: text})
    return outcome.state() if path.endswith("STATE.md") else outcome.requirements()
