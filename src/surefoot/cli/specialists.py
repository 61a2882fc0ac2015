"""The list that a bare `ask` or `audit` prints."""

from collections.abc import Iterator, Sequence

from surefoot.agents import specialists
from surefoot.agents.specialists import Specialist
from surefoot.base.disk import Disk
from surefoot.base.repository import Repository
from surefoot.cli.output import Output

_KEYS = ("word", "name", "description", "writes", "path")


def show(out: Output, kind: str, hint: str) -> int:
    """Outside a repository too."""
    repo = Repository.around(directory := out.directory.resolve())
    found, problems = specialists.of_kind(repo.disk if repo else Disk(directory), kind)
    listed = [{key: getattr(each, key) for key in _KEYS} for each in found]
    out.result({"specialists": listed, "problems": problems}, [*_rows(found), "", hint])
    out.warn(() if out.as_json else problems)
    return 0


def _rows(found: Sequence[Specialist]) -> Iterator[str]:
    width = max((len(each.word) for each in found), default=0)
    for each in found:
        yield f"{each.word:<{width}}  {each.description}" + " (changes files)" * bool(each.writes)
        if each.path:
            yield f"{'':<{width}}  from {each.path}" + "".join(f"; may {words}" for words in each.grants)
