"""The shapes of text that both the config and the ledger hold."""

from typing import Annotated

from msgspec import Meta

Command = Annotated[str, Meta(pattern=r"^\s*[^\s\0][^\0]*$")]
Name = Annotated[str, Meta(pattern=r"^\w[\w-]*$")]
