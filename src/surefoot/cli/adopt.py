import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

import click

from surefoot.base.errors import listing
from surefoot.base.text import one_line, printable
from surefoot.cli import editing
from surefoot.cli.options import stacked
from surefoot.cli.output import Output, has_person, plain
from surefoot.operations.adopt import record
from surefoot.operations.adopt.corrections import Said
from surefoot.operations.adopt.record import Proposal
from surefoot.operations.adopt.sign import Class
from surefoot.operations.adopt.survey import PhaseRow, PlanRow
from surefoot.operations.editing import Changed

_CLASSES: tuple[Class, ...] = get_args(Class)
_NOTHING_TO_RECORD = "The documents say all this already, so there is nothing to record."
_CORRECTIONS = stacked(
    *(
        click.option(f"--{word}", metavar="ID", multiple=True, help=f"Take this phase or plan as {word}.")
        for word in _CLASSES
    )
)


@click.command("adopt")
@_CORRECTIONS
@click.option("--yes", "-y", is_flag=True, help="Give your word, and record it.")
@editing.options
def command(out: Output, /, yes: bool, **named: tuple[str, ...]) -> None:
    """Take over a half-finished project: see what counts as shipped, pending or superseded, and give your word.

    Nothing of the project's is run. What is adopted has the evidence `claimed`.

    \b
      surefoot adopt
      surefoot adopt --shipped 3,4 --pending 05-02 --yes
    """
    repo = out.documents()
    said: Said = {word: [name.strip() for names in named[word] for name in names.split(",")] for word in _CLASSES}
    if yes or out.dry_run:
        by = record.person(repo)
        changed = record.record(repo, out.command, said, by, dry_run=out.dry_run)
        ending = (
            [changed.diff.rstrip("\n") or "Nothing would change."] if changed.diff is not None else _done(changed, by)
        )
        _report(out, changed, by, [*_lines(changed.result), "", *ending])
        return
    found = record.preview(repo, said)
    if found.paths and has_person() and not out.as_json:
        by = record.person(repo)
        out.result(None, [*_lines(found.result), ""])
        if click.confirm(printable(f"Record this on the word of {by}?"), err=True):
            out.result(None, _done(record.record(repo, out.command, said, by, shown=found.result), by))
        else:
            out.result(None, _how_to_record(out, found))
        return
    _report(out, found, None, [*_lines(found.result), "", *_how_to_record(out, found)])


def _report(out: Output, changed: Changed[Proposal], by: str | None, lines: Iterable[str]) -> None:
    about = {"recorded": changed.id is not None, "by": by, "changed": changed.paths, "change": changed.id}
    out.result(plain(changed.result) | about | {"dry_run": out.dry_run, "diff": changed.diff}, lines)


def _how_to_record(out: Output, found: Changed[Proposal]) -> Iterator[str]:
    if any(problem.severity == "error" for problem in found.result.problems):
        yield "Nothing was changed, and this cannot be recorded until the error above is mended."
    elif not found.paths:
        yield _NOTHING_TO_RECORD
    else:
        yield f"Nothing was changed. To record this as your word: {shlex.join([*shlex.split(out.command), '--yes'])}"
    yield "To correct it, add --shipped ID, --pending ID or --superseded ID, for a phase or a plan."


def _done(changed: Changed[Proposal], by: str) -> list[str]:
    if not changed.paths:
        return [_NOTHING_TO_RECORD]
    is_left = any(phase.taken_as == "pending" for phase in changed.result.phases)
    return [
        f"Recorded on the word of {by}.",
        f"  Changed {listing(changed.paths, 4)}; `surefoot undo` takes it back",
        "Next: commit these files, if git tracks them" + "; then `surefoot run` builds what is pending" * is_left,
    ]


def _lines(proposal: Proposal) -> Iterator[str]:
    for phase in proposal.phases:
        yield f"Phase {phase.id}: {one_line(phase.name, 60)}  {_verdict(phase)}"
        yield from _plan_lines(phase)
    for problem in proposal.problems:
        yield f"\n{problem.severity}: {problem}\nhelp: {problem.help}"
    plans = [plan for phase in proposal.phases for plan in phase.plans]
    yield f"\nPhases: {_tally(proposal.phases)}. Plans: {_tally(plans)}."
    if checks := [check for plan in plans for check in plan.checks]:
        yield f"Pending checks: {sum(check.usable for check in checks)} of {len(checks)} usable."
    doubts = [
        [f"phase {p.id}"] if p.doubtful else [each.id for each in p.plans if each.doubtful] for p in proposal.phases
    ]
    if doubtful := [name for names in doubts for name in names]:
        yield f"In doubt, and marked with ?: {listing(doubtful, 12)}."


def _plan_lines(phase: PhaseRow) -> Iterator[str]:
    """Plans that are alike, and have no checks to show, share a line."""
    alike: dict[tuple[str, str], list[PlanRow]] = {}
    for plan in phase.plans:
        alike.setdefault((_verdict(plan), plan.id if plan.taken_as == "pending" else ""), []).append(plan)
    for (verdict, _), (plan, *others) in alike.items():
        yield f"  {', '.join(each.id for each in (plan, *others))}  {verdict}"
        for check in plan.checks:
            use = "usable" if check.usable else f"not usable, as {check.reason}"
            yield f"    {f'task {check.task}' if check.task else 'plan'}, {use}: {one_line(check.text, 100)}"
        if plan.taken_as == "pending" and not any(check.usable for check in plan.checks):
            yield "    no usable check of its own; give it a <verify> command"


def _verdict(row: PhaseRow | PlanRow) -> str:
    return f"[{row.taken_as}{'?' * row.doubtful}] {'; '.join(row.reasons)}"


def _tally(rows: Sequence[PhaseRow | PlanRow]) -> str:
    counts = Counter(row.taken_as for row in rows)
    return ", ".join(f"{counts[word]} {word}" for word in _CLASSES if counts[word]) or "none"
