"""A change to files, as a unified diff."""

import difflib
from collections.abc import Iterator, Mapping, Sequence

from surefoot.base.changes import FOLDER, Node, Step
from surefoot.base.errors import BadInput
from surefoot.base.text import decode

_CONTEXT = 3


def of(steps: Sequence[Step], moved: Mapping[str, str]) -> str:
    """`moved` gives a file's old path by its new one."""
    files = [step for step in steps if FOLDER not in (step.before, step.after)]
    before, sources = {step.path: step.before for step in files}, set(moved.values())
    lines: list[str] = []
    for path, old, new in files:
        if new and before.get(moved.get(path, path)) and path in moved:
            if old and path not in sources:
                lines += _file(path, old, None, None)
            lines += (f"rename from {moved[path]}", f"rename to {path}")
            lines += _file(moved[path], before[moved[path]], path, new)
        elif new or path not in sources:
            lines += _file(path if old else None, old, path if new else None, new)
    return "".join(f"{line}\n" for line in lines)


def _file(old_path: str | None, old: Node | None, new_path: str | None, new: Node | None) -> Iterator[str]:
    if old and new and old.data == new.data:
        return
    yield f"--- a/{old_path}" if old_path else "--- /dev/null"
    yield f"+++ b/{new_path}" if new_path else "+++ /dev/null"
    try:
        a, b = (_lines(node) for node in (old, new))
    except BadInput:
        yield "Binary files differ"
        return
    for group in difflib.SequenceMatcher(None, a, b).get_grouped_opcodes(_CONTEXT):
        yield f"@@ -{_range(group[0][1], group[-1][2])} +{_range(group[0][3], group[-1][4])} @@"
        for tag, a_start, a_end, b_start, b_end in group:
            yield from (f"{' ' if tag == 'equal' else '-'}{line}" for line in a[a_start:a_end])
            yield from (f"+{line}" for line in b[b_start:b_end] if tag != "equal")


def _lines(node: Node | None) -> list[str]:
    *whole, last = (decode(node.data, "").text if node else "").split("\n")
    return [*whole, f"{last}\n\\ No newline at end of file"] if last else whole


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
