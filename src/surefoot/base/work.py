"""A piece of work, named by the line of commits that holds it."""

import msgspec


class Work(msgspec.Struct, frozen=True):
    base: str
    commit: str

    @property
    def is_empty(self) -> bool:
        return self.base == self.commit
