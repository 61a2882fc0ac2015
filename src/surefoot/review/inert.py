"""Changes that leave QA nothing to exercise."""

import re
from collections.abc import Sequence

from surefoot.review import kinds, shapes
from surefoot.review.edits import Edit

_LOCK = re.compile(r"[.-]lock(?:b|\.json|\.yaml)?$|go\.sum$")
_FOR_DEVELOPMENT = re.compile(r"(?:dev|test)[-_]requirements|requirements[-_/](?:dev|test|lint|docs)")
_TOOL = re.compile(
    r"""\s*["']?(?:@types/|@typescript-eslint/|types-|pytest|ruff|mypy|black|flake8|coverage|eslint|prettier|jest"""
    r"""|vitest)(?:(?<=[/-])[\w.-]+|-[\w.-]+)?["']?\s*[:=<>~][\s"'=^~<>]*\d[\w.,<>=\s"']*"""
)


def reason(edits: Sequence[Edit]) -> str:
    """Documents and tests may come along with any of the others."""
    rest = [edit for edit in edits if not _is_documentation(edit)]
    if not rest:
        return "docs-only" if edits else ""
    rest = [edit for edit in rest if not shapes.is_test(edit)]
    found = {kinds.kind_of(path) for edit in rest for path in edit.paths}
    if not rest:
        return "tests-only"
    if found <= {"config", "ci", "infrastructure", "instructions"}:
        return "config-only"
    if found == {"dependencies"} and _moves_only_tools(rest):
        return "dep-bump-no-runtime-change"
    return "type-only-refactor" if all(map(kinds.only_types, rest)) else ""


def is_prose(edit: Edit) -> bool:
    return all(
        kinds.kind_of(path) == "prose" or (kinds.kind_of(path) == "instructions" and kinds.suffix(path) == "md")
        for path in edit.paths
    )


def _is_documentation(edit: Edit) -> bool:
    illustration = kinds.kind_of(edit.path) == "asset" and edit.path.startswith(("doc/", "docs/"))
    return is_prose(edit) or illustration or kinds.only_comments(edit)


def _moves_only_tools(edits: Sequence[Edit]) -> bool:
    """A lock file alone does not say whether what moved runs in production."""
    manifests = [edit for edit in edits if not _LOCK.search(edit.path)]
    return bool(manifests) and all(
        _FOR_DEVELOPMENT.search(edit.path) or (edit.lines and all(_TOOL.fullmatch(line[:200]) for line in edit.lines))
        for edit in manifests
    )
