"""The findings of a reviewer or an auditor: which earlier one each repeats, and whether its place is there."""

from collections.abc import Iterator, Mapping, Sequence

from surefoot.base import trees
from surefoot.base.git import Git
from surefoot.base.work import Work
from surefoot.evidence.events import Defect


def repeated(defect: Defect, repeats: str, earlier: Mapping[str, Defect]) -> str | None:
    """The id that it says it repeats, or else that of one in the same file and words."""
    same = (key for key, old in earlier.items() if (old.file, old.claim) == (defect.file, defect.claim))
    return repeats if repeats in earlier else next(same, None)


def misplaced(git: Git, work: Work, defects: Sequence[Defect]) -> Iterator[str]:
    """A file that the change deletes can be cited as it was. One about something missing need cite nothing."""
    cited = [each for each in defects if each.file]
    known = {*trees.paths(git, work.commit), *trees.paths(git, work.base)} if cited else set()
    for each in cited:
        if each.file not in known:
            yield f"a finding cites {each.file}, which is not a file of the repository"
        elif each.line is not None:
            new, old = trees.read(git, [f"{commit}:{each.file}" for commit in (work.commit, work.base)])
            lines = max(len(((old if new is None else new) or b"").splitlines()), 1)
            if not 1 <= each.line <= lines:
                yield f"a finding cites line {each.line} of {each.file}, which has {lines}"
