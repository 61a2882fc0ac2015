"""How a person asked for the work to be shipped."""

from collections.abc import Callable
from typing import NamedTuple


class Request(NamedTuple):
    phase: str | None = None
    base: str | None = None
    branch: str | None = None
    remote: str | None = None
    draft: bool = False
    merge: bool = False
    merge_method: str | None = None
    no_wait: bool = False
    ci_timeout: float = 1800
    ci_poll: float = 15

    @property
    def words(self) -> list[str]:
        """The command that asks for the same again."""
        words = ["ship", *filter(None, [self.phase])]
        for name, value in self._asdict().items():
            if name != "phase" and value != self._field_defaults[name]:
                words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
        return words


class Origin(NamedTuple):
    """What the work answers, such as a ticket. Its shipment leaves the user's base branch where it is."""

    title: str
    opening: str
    """Markdown, with which the description begins."""
    on_pull: Callable[[int, str], None]
    """It is given the pull request's number and address, before CI is waited for."""
