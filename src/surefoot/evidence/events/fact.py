"""What every fact is."""

from typing import ClassVar

from msgspec import Struct


class Fact(Struct, frozen=True, omit_defaults=True):
    type: ClassVar[str]
