"""What QA is to exercise, what it needs for that, and what its findings come to."""

import shutil
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from surefoot.base.errors import listing
from surefoot.base.text import one_line
from surefoot.evidence.events import Assessment, Criterion
from surefoot.planning.markup import inner
from surefoot.planning.plan import Plan

PASS, FAIL, PARTIAL, BLOCKED, INCONCLUSIVE = "PASS", "FAIL", "PARTIAL", "BLOCKED", "INCONCLUSIVE"
SKIPS = ("pure-backend-library", "config-only", "type-only-refactor", "dep-bump-no-runtime-change", "docs-only")

_KEY = "qa_criteria"
_IN_A_BROWSER = ("browser", "visual_conformance", "accessibility", "perceptual_diff", "motion")
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "firefox", "playwright")
_TOOLS = {"api": ("curl",), **dict.fromkeys(_IN_A_BROWSER, _BROWSERS)}


class Scenario(NamedTuple):
    text: str
    method: str = ""


class Planned(NamedTuple):
    scenarios: Sequence[Scenario] = ()
    is_declared: bool = False
    """Otherwise the scenarios are only what the work says of itself."""
    skip: str = ""


def of_task(text: str) -> Planned:
    return Planned([Scenario(f"What the task asks for works: {one_line(text, 600)}")])


def of_plan(plan: Plan) -> Planned:
    block = plan.head.get(_KEY) or {}
    listed = (block.get("scenarios") or []) if isinstance(block, dict) else None
    if not isinstance(listed, list):
        raise plan.head.error(_KEY, f"{_KEY} must hold `qa_skip` or a list of `scenarios`", "see the manual on QA")
    skip = "" if block.get("qa_skip") in (None, "null", "~", "false") else str(block["qa_skip"])
    if skip not in ("", *SKIPS):
        raise plan.head.error(_KEY, f"{skip!r} is no reason to skip QA", f"the reasons are {listing(SKIPS)}")
    items = (each if isinstance(each, dict) else {"description": each} for each in listed)
    declared = [
        Scenario(one_line(str(each.get("description", "")), 600), str(each.get("method", ""))) for each in items
    ]
    if not all(each.text for each in declared):
        raise plan.head.error(_KEY, "a scenario has no `description`", "say what QA is to try")
    done = [Scenario(one_line(inner(task.body, "done"), 600)) for task in plan.tasks if inner(task.body, "done")]
    return Planned(declared or done or [Scenario(plan.title)], bool(declared), skip)


def skip_reason(planned: Planned, risk: Assessment, *, has_server: bool) -> str:
    """Scenarios that were planned are run. Without any, there must be a server, and a change to what it does."""
    if planned.skip or planned.is_declared:
        return planned.skip
    return risk.no_qa or ("" if has_server else "pure-backend-library")


def criteria(planned: Planned) -> list[Criterion]:
    texts = (f"{each.text} [{each.method}]" if each.method else each.text for each in planned.scenarios)
    return [Criterion(f"S{number}", text, "unknown") for number, text in enumerate(texts, 1)]


def tools(planned: Planned, configured: Sequence[str], path: str) -> tuple[list[str], list[str]]:
    """Those that are there, and those that are not. A project that names its tools knows best."""
    needs: list[tuple[str, ...]] = [(name,) for name in configured] or [
        _TOOLS[each.method] for each in planned.scenarios if each.method in _TOOLS
    ]
    found = {need: next((name for name in need if shutil.which(name, path=path)), None) for need in needs}
    return list(filter(None, found.values())), [" or ".join(need) for need, name in found.items() if not name]


def weigh(found: Sequence[Criterion], *, was_exercised: bool) -> tuple[str, list[Criterion]]:
    """Reading source never passes: without a sign that the product was used, nothing is met."""
    if not was_exercised:
        found = [replace(each, verdict="unknown") if each.verdict == "met" else each for each in found]
    verdicts = {each.verdict for each in found}
    outcome = (
        FAIL if "unmet" in verdicts else PASS if verdicts == {"met"} else PARTIAL if "met" in verdicts else INCONCLUSIVE
    )
    return outcome, list(found)
