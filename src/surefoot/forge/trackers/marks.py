"""The mark at the end of what Surefoot writes to a tracker, by which it is found again."""

import re

from surefoot.base.markdown import code
from surefoot.base.text import digest


def mark(*parts: str) -> str:
    """One word, which every tracker's format keeps. All clones come to the same."""
    return f"surefoot{digest(*parts)[:12]}"


def signed(text: str, sign: str) -> str:
    return f"{text}\n\n{code(sign)}".lstrip("\n")


def is_signed(text: str) -> bool:
    """Whether Surefoot wrote it. An answer that quotes such a comment goes on after the mark."""
    return bool(re.search(r"surefoot[0-9a-f]{12}\W*\Z", text))
