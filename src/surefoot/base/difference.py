"""A change to files, as git would show it."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from surefoot.base.change_records import FOLDER, Step
from surefoot.base.errors import BadInput
from surefoot.base.git import Git, failure
from surefoot.base.text import decode

_PLAINLY = ("--no-index", "--no-prefix", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames=30%", "-l0")


def of(steps: Sequence[Step]) -> str:
    with tempfile.TemporaryDirectory(prefix="surefoot-") as scratch:
        for side in "ab":
            Path(scratch, side).mkdir()
            for path, node in ((step.path, step.before if side == "a" else step.after) for step in steps):
                if node and node != FOLDER:
                    (file := Path(scratch, side, path)).parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(_readable(node.data))
        done = Git(Path(scratch), ("-c", "core.quotePath=false")).run("diff", *_PLAINLY, "a", "b")
    if done.returncode > 1:
        raise failure("diff", done)
    text = re.sub(r"(?m)^(rename (?:from|to) )[ab]/", r"\1", done.stdout.decode(errors="replace"))
    return re.sub(r"(?m)^index \w+\.\.\w+.*\n", "", text)


def _readable(data: bytes) -> bytes:
    """Git takes UTF-16 for binary."""
    try:
        decoded = decode(data, "")
    except BadInput:
        return data
    return data if decoded.encoding == "utf-8" else decoded.original.encode()
