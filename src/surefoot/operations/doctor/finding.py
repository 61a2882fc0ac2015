from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from surefoot.base.errors import Problem, SurefootError
from surefoot.base.text import Edit


class Finding(NamedTuple):
    problem: Problem
    repair: Sequence[Edit] = ()
    """Edits of the problem's file, where they can only bring a rendering into line with what it renders."""


def guarded(check: Callable[..., Iterable[Finding]], *arguments: object) -> Iterator[Finding]:
    """What stops one check is a finding, and does not stop the others."""
    try:
        yield from check(*arguments)
    except SurefootError as error:
        yield Finding(error.as_problem())
