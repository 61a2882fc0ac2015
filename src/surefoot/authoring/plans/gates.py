"""What code can tell of plans, before a model is paid to read them."""

import itertools
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from surefoot.agents.roles import EXECUTOR
from surefoot.authoring.desk import Desk
from surefoot.authoring.plans import audited, citations, contradictions, finishing, layout, legitimacy
from surefoot.authoring.plans.layout import Layout
from surefoot.base import markdown, shell
from surefoot.base.errors import BadInput, listing
from surefoot.base.text import one_line
from surefoot.evidence import toolchain
from surefoot.evidence.events import Finding
from surefoot.planning import graph, ids, open_questions, progress, requirements, verify
from surefoot.planning.context import cited_in
from surefoot.planning.graph import Graph
from surefoot.planning.markup import inner
from surefoot.planning.plan import Plan, shared_files
from surefoot.planning.verify import Verification
from surefoot.review import qa
from surefoot.workspace import fitness, submodules


def findings(desk: Desk) -> list[Finding]:
    """Plans whose structure and order are sound are first finished, in the papers themselves."""
    laid = layout.lay_out(desk, desk.draft())
    if broken := [Finding("structure", fault) for fault in _structure(laid)]:
        return broken
    try:
        order = graph.survey(laid.phase, laid.draft)
    except BadInput as error:
        return [Finding("cycle" if error.code == "dependency-cycle" else "structure", _words(error))]
    if order.unknown:
        return [Finding("structure", _words(error)) for error in order.unknown]
    if late := list(_waits_for_later_phases(laid, order)):
        return [Finding("cycle", fault) for fault in late]
    reports = legitimacy.reports(desk, laid)
    finishing.finish(desk, laid, order, reports)
    laid = layout.lay_out(desk, desk.draft())
    pins = submodules.pins(desk.repo.git, desk.commit)
    gates = {
        "structure": (f"{plan.id}: {fault}" for plan in laid.fresh for fault in fitness.faults(plan.files, pins)),
        "coverage": _gaps(desk, laid) if desk.wishes.gaps else _coverage(desk, laid),
        "findings": audited.faults(laid.fresh, desk.wishes.findings),
        "open-question": (fault for plan in laid.fresh for fault in _open_questions(plan)),
        "checks": (fault for plan in laid.fresh for fault in _checks(desk, plan)),
        "citations": citations.faults(desk, laid, order),
        "shared-files": _shared_files(desk, laid, order),
    }
    found = [Finding(gate, fault) for gate, faults in gates.items() for fault in faults]
    found += legitimacy.findings(reports)
    return found + [Finding("contradiction", each, blocks=False) for each in contradictions.of(laid)]


def _words(error: BadInput) -> str:
    place = ":".join(str(part) for part in ((error.path or "").rpartition("/")[2], error.line) if part)
    return f"{place}: {error.message}; {error.help}"


def _structure(laid: Layout) -> Iterator[str]:
    naming = f"name new plans {laid.first_name}, and count up from there"
    yield from (f"{name} cannot be a plan's name here; {naming}" for name in laid.misnamed)
    if not (laid.fresh or laid.misnamed):
        yield f"the outbox has no plan; {naming}"
    for plan in laid.fresh:
        try:
            plan.require_valid()
            qa.of_plan(plan)
            toolchain.of_plan(plan)
            yield from (f"{plan.id}: {fault}" for fault in _faults(plan))
        except BadInput as error:
            yield _words(error)


def _faults(plan: Plan) -> Iterator[str]:
    yield from (f"{problem.message}; {problem.help}" for problem in plan.head.problems())
    if plan.superseded:
        yield "it is marked as superseded; delete a plan that you do not want"
    if not plan.objective:
        yield "it has no <objective>"
    work = plan.agent_tasks
    if not work:
        yield "it has no <task> for an agent"
    if plan.tasks and "</task>" not in plan.text[plan.tasks[-1].start :].lower():
        yield "it breaks off in its last task, which has no </task>"
    for task in work:
        yield from (f"task {task.number} has no <{tag}>" for tag in ("name", "action") if not inner(task.body, tag))
    for task in plan.tasks:
        if task.checkpoint == "decision" and not task.options:
            yield f"task {task.number} is a decision without an <option>"
    files = [*plan.files, *(name for task in work for name in task.files)]
    if work and not files:
        yield "it does not say which files it changes; list them in each task's <files>"
    for name in dict.fromkeys(files):
        if re.match(r"[/~]|\w:", name) or ".." in PurePosixPath(name).parts:
            yield f"{name} is not a path from the repository's root"
        elif name.startswith(".git/") or not EXECUTOR.may_write(name, [name]):
            yield f"no agent may change {name}; git and Surefoot keep it"


def _waits_for_later_phases(laid: Layout, order: Graph) -> Iterator[str]:
    for each in order.outside:
        is_later = ids.in_order(each.phase.key) > ids.in_order(laid.phase.key) and laid.phase.entry.mentions
        if (
            is_later
            and not progress.is_over(each.phase)
            and each.phase.key not in map(ids.phase_key, laid.phase.entry.needs)
        ):
            yield f"{each.dependant.id} depends on phase {each.phase.id}, which the roadmap puts after this one"


def _coverage(desk: Desk, laid: Layout) -> Iterator[str]:
    phase, plans = laid.phase, laid.phase.counted
    handed_on = {name for plan in laid.replaced for name in (*plan.requirement_ids, *cited_in(plan.text))}

    def is_owed(name: str) -> bool:
        """After a change of mind, only that and what the plans which give way had."""
        return not desk.wishes.change or name in handed_on or name == f"D-{phase.context.next_number - 1:02}"

    if not desk.task:
        known = laid.draft.requirements
        wanted = {each.id.upper(): each for each in progress.assigned(phase, known)}
        stated = requirements.named_in(phase.entry.value("requirements"))
        claimed = {name: plan for plan in plans for name in plan.requirement_ids}
        for name in dict.fromkeys([*wanted, *stated]):
            if name not in claimed and is_owed(name) and not (name in wanted and wanted[name].status == "deferred"):
                yield f"no plan has {name} in its `requirements`"
        for plan in laid.fresh if known.by_id else ():
            unknown = [name for name in plan.requirement_ids if name not in known.by_id and name not in stated]
            yield from (f"{plan.id}: {name} is not a requirement of this project" for name in unknown)
    cited = set().union(*(cited_in(markdown.visible(plan.text)) for plan in plans))
    for decision in phase.context.decisions if laid.draft.config.is_on("workflow.context_coverage_gate") else ():
        if decision.is_tracked and decision.id not in cited and is_owed(decision.id):
            yield f"no plan cites the decision {decision.id} ({one_line(decision.text, 100)})"


def _gaps(desk: Desk, laid: Layout) -> Iterator[str]:
    cited = {int(number) for plan in laid.fresh for number in re.findall(r"\bGAP-([0-9]{1,4})\b", plan.text)}
    for number, gap in enumerate(desk.wishes.gaps, 1):
        if number not in cited:
            yield f"no plan cites GAP-{number} ({one_line(gap, 100)})"


def _open_questions(plan: Plan) -> Iterator[str]:
    asked = [each.text for each in open_questions.of(plan)]
    for task in plan.agent_tasks:
        if re.search(
            r"\bTBD\b|\[NEEDS CLARIFICATION", re.sub(r"""`[^`]*+`|"[^"]*+"|'TBD'""", "", inner(task.body, "action"))
        ):
            asked.append(f"the action of task {task.number} is still to be decided")
    yield from (f"{plan.id} has an open question: {one_line(each, 150)}; settle it, or ask it" for each in asked)


def _checks(desk: Desk, plan: Plan) -> Iterator[str]:
    found = verify.sort(plan, desk.repo.root)
    for task in plan.agent_tasks:
        own = [item for item in found if item.task == task.number]
        is_made_green = any(item.kind == "final" and item.task > task.number for item in found)
        if any(_speaks(item) or (item.kind == "intermediate" and is_made_green) for item in own):
            continue
        why = "; ".join(
            f"{one_line(item.text, 60)!r} "
            + (f"is {item.kind}, as {item.reason}" if item.reason and not item.is_manual else "says nothing")
            for item in own[:2]
        )
        yield (
            f"{plan.id}: task {task.number} has no check that can gate it{f' ({why})' if why else ''}; give it an "
            "<automated> command, or say in <manual> why there can be none"
        )


def _speaks(item: Verification) -> bool:
    if item.is_manual:
        return len(item.text.split()) > 2
    return item.kind == "final" and any(
        words[0] not in ("true", ":", "exit") for words in shell.commands(item.text) or [[""]]
    )


def _shared_files(desk: Desk, laid: Layout, order: Graph) -> Iterator[str]:
    before = order.ancestors()
    for one, other in itertools.combinations(layout.unbuilt(laid.phase, desk.built), 2):
        is_ordered = one.id in before[other.id] or other.id in before[one.id]
        is_fresh = one in laid.fresh or other in laid.fresh
        if is_fresh and not is_ordered and (shared := shared_files(one.files, other.files)):
            yield (
                f"{one.id} and {other.id} can run at the same time, and both change {listing(shared)}; "
                "give it to one of them, or let one depend on the other"
            )
