"""Taking down what a session knows, before it is forgotten."""

from importlib import resources

from surefoot.base.errors import BadInput, Refused
from surefoot.base.repository import Repository
from surefoot.base.text import encodable
from surefoot.context import writing
from surefoot.context.sources import Tree
from surefoot.context.writing import Added, Stamp
from surefoot.planning import layers
from surefoot.planning.capsule import has_content
from surefoot.planning.layers import Quality
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft, Project


def guide(command: str = "flush") -> str:
    """What to write, for a model that has seen nothing else of Surefoot."""
    parts = resources.files("surefoot") / "prompts/parts"
    return "\n".join((parts / name).read_text("utf-8") for name in ("capsule.md", "anchors.md", f"{command}.md"))


def flush(draft: Draft, wanted: str | None, text: str) -> Added:
    """Into the capsule of this phase, or else into the master context."""
    phase = unshipped(draft, wanted) if wanted is not None else None
    return writing.add(draft, phase, layers.CURATION, required(text), stamp(draft.repo, "thin"), Tree(draft.repo))


def required(text: str) -> str:
    if not has_content(text):
        raise BadInput("empty-text", "the text is empty", "`surefoot context flush` with no input says what to write")
    return encodable(text).replace("\r\n", "\n").replace("\r", "\n")


def stamp(repo: Repository, quality: Quality) -> Stamp:
    commit = repo.git.commit_of("HEAD") if repo.is_checkout else None
    return Stamp(quality, "session", commit and commit[:12])


def unshipped(project: Project, wanted: str) -> Phase:
    if (phase := project.require(wanted)).shipped:
        remedy = "leave out --phase to add to the master context"
        raise Refused("phase-over", f"phase {phase.id} has shipped, so nothing reads its capsule", remedy)
    return phase
