"""How a person asked for the work to be shipped."""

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
