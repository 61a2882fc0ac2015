"""Replacing a check in a plan."""

import re
import textwrap
from pathlib import Path

from surefoot.base.text import Edit
from surefoot.planning import verify, verify_text
from surefoot.planning.plan import Plan


def replacing(plan: Plan, root: Path, old: str, new: str) -> list[Edit]:
    """Where a block is just that command, only the command changes. Any other is written anew, item by item."""
    edits = []
    for block in re.finditer(r"(?is)<(verify|verification)>((?:(?!<\1>).)*?)</\1>", plan.text):
        items = verify_text.items(textwrap.dedent(block[2]).strip())
        holds = [item.form == "command" and verify.relocated(item.text, root) == old for item in items]
        if not any(holds):
            continue
        if same := re.search(rf"<automated>\s*({re.escape(old)})\s*</automated>", block[2]):
            edits.append(Edit(block.start(2) + same.start(1), block.start(2) + same.end(1), _escaped(new)))
        else:
            tagged = (
                _tagged("automated" if item.form == "command" else "manual", new if is_old else item.text)
                for item, is_old in zip(items, holds, strict=True)
            )
            edits.append(Edit(block.start(2), block.end(2), "\n".join(tagged)))
    return edits


def _tagged(tag: str, text: str) -> str:
    return f"<{tag}>{_escaped(text)}</{tag}>"


def _escaped(text: str) -> str:
    """Only what would be read as markup."""
    return re.sub(r"<(?=/?[A-Za-z]\w*>)", "&lt;", re.sub(r"&(?=(?:lt|gt|quot|apos|amp);)", "&amp;", text))
