"""Finding an anchor's text in a file, in any letter case."""

from surefoot.base.text import as_best_read

_ESCAPES = ("\\|", '\\"')
"""A table's cell needs the first, and writers often think that an anchor needs the second."""


class Haystack:
    def __init__(self, data: bytes) -> None:
        self._folded = as_best_read(data).casefold()

    def line_of(self, quote: str, near: int | None = None) -> int | None:
        """`near`, if the text is on that line; else the first line that has it."""
        text, wanted = self._folded, quote.casefold()
        if (at := text.find(wanted)) < 0:
            escape = next((each for each in _ESCAPES if each in quote), None)
            return self.line_of(quote.replace(escape, escape[1]), near) if escape else None
        line = text.count("\n", 0, at) + 1
        if near and near > line and wanted in "".join(text.split("\n", near)[near - 1 : near]):
            return near
        return line
