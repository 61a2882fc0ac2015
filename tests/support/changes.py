"""Ways to see what a command did to the files."""

import difflib


def snapshot(root):
    """Every file's bytes, and every folder."""
    paths = (path for path in root.rglob("*") if ".git" not in path.relative_to(root).parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() if path.is_file() else None for path in paths}


def changed_lines(before, after):
    """Those removed and those added."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    changes = [op for op in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if op[0] != "equal"]
    return [line for op in changes for line in old[op[1] : op[2]]], [x for op in changes for x in new[op[3] : op[4]]]
