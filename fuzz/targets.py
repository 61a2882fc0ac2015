"""Every target, and the files whose strings are its seeds. A target may raise Surefoot's own errors and no other."""

import ast
import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from fuzz import documents, messages
from fuzz.kept import KEPT
from surefoot.base.errors import Bug, SurefootError

ROOT = Path(__file__).parents[1]
GARDEN, FORMATS = "tests/support/garden.py", "tests/documents/test_formats.py"


class Target(NamedTuple):
    check: Callable[[bytes], None]
    sign: str
    """A pattern that a seed holds."""
    sources: tuple[str, ...]

    def run(self, data):
        try:
            self.check(data)
        except Bug:
            raise
        except SurefootError as error:
            assert error.message and error.help, "an error lacks its cause or its remedy"

    def seeds(self):
        files = sorted(file for pattern in self.sources for file in ROOT.glob(pattern))
        found = (text for file in files for text in _strings(file) if re.search(self.sign, text))
        return [*dict.fromkeys(text.encode(errors="replace") for text in found), *KEPT.get(self.check.__name__, ())]


def _strings(file):
    """Of a Python file, its strings, and its tables as JSON. What is computed there is left out."""
    text = file.read_text()
    if file.suffix != ".py":
        yield text
        return
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "x" for part in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.Dict):
            with suppress(ValueError, TypeError):
                yield json.dumps(ast.literal_eval(node))


def _target(check, sign, *sources):
    return check.__name__, Target(check, sign, sources)


TARGETS = dict(
    [
        _target(documents.outline, r"\n", GARDEN, FORMATS),
        _target(documents.frontmatter, r"^---\n", GARDEN, FORMATS, "tests/test_planning.py"),
        _target(documents.roadmap, r"(?s)Phase.*\n", GARDEN, FORMATS, "tests/documents/test_phases.py"),
        _target(documents.requirements, r"(?s)[A-Z]-\d.*\n", GARDEN, FORMATS),
        _target(documents.state, r"Status|Decisions", GARDEN, FORMATS),
        _target(documents.plan, r"<task|<verify|must_haves", "tests/test_planning.py", "tests/test_must_haves.py"),
        _target(documents.scripts, r"[|&;$`]", "tests/test_shell.py"),
        _target(documents.reports, r"^---\n|## ", FORMATS, "tests/review/test_verify.py"),
        _target(documents.capsule, r"D-\d|\[anchor|<[a-z_]+>", "tests/context/*capsules.py", "docs/context.md"),
        _target(documents.knowledge, r"(?i)root.cause|topics", "tests/debug/*.py", "tests/context/test_learnings.py"),
        _target(documents.queue, r"## ", "tests/queue/test_tasks.py"),
        _target(documents.queue_state, r"---\n", "tests/queue/test_formats.py", "tests/support/kit.py"),
        _target(
            documents.records,
            r"\n",
            "tests/queue/test_gaps.py",
            "tests/queue/test_[cr]o[ns]*.py",
            "tests/queue/test_surveys.py",
        ),
        _target(documents.merges, r"(?s)\n.*\n.*\n", GARDEN, "tests/merging/test_merge_rules.py"),
        _target(messages.config, r"^\s*\{", "tests/install/test_amendment.py", "tests/test_init.py"),
        _target(messages.host_settings, r" = ", "tests/install/test_amendment.py", "tests/install/test_install.py"),
        _target(messages.ledger, r'"v": ?\d', "tests/test_ledger.py", "tests/stored/**/*.jsonl"),
        _target(messages.runners, r"<test|\n", "tests/test_reports.py"),
        _target(
            messages.transcripts,
            r'"type"|[Rr]eset',
            "tests/hosts/recorded/*",
            "tests/hosts/test_adapters.py",
            "tests/hosts/test_limits.py",
        ),
        _target(messages.results, r'"status"|"findings"|"phases"', "tests/support/tally.py", "tests/test_briefs.py"),
        _target(messages.shell, r"[|&;$<>]", "tests/hooks/test_secrets.py", "tests/hooks/test_evidence.py"),
        _target(
            messages.role, r"^---\n", "src/surefoot/prompts/specialists/a*.md", "tests/specialists/test_role_files.py"
        ),
        _target(
            messages.capability, r"^\{", "src/surefoot/capabilities/builtin/*/*.json", "examples/**/capability.json"
        ),
        _target(messages.packages, r"[\n{]", "tests/packages/test_manifests.py"),
        _target(messages.jira, r"[\n{*]", "tests/trackers/test_rich_text.py"),
    ]
)
