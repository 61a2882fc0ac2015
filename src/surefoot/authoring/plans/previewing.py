"""Plans as a person approves them: what each is for, what it changes, and every command that it would run."""

import textwrap
from collections.abc import Iterator

from surefoot.agents.results import Framing
from surefoot.authoring.desk import Desk
from surefoot.authoring.plans import audited, ceremony, layout, steering
from surefoot.base.errors import listing
from surefoot.base.text import count, one_line
from surefoot.config import settings
from surefoot.evidence import toolchain
from surefoot.planning import verify
from surefoot.planning.markup import inner
from surefoot.planning.plan import Plan


def preview(desk: Desk) -> str:
    if (steered := steering.of(desk)) and "plan" not in desk.steps:
        then = "New plans are written next, and nothing changes until you have approved those too."
        return "\n".join([*steering.lines(desk, steered), *[then] * steered.replans])
    laid = layout.lay_out(desk, desk.draft())
    about = "the task" if desk.task else f"phase {laid.phase.id}: {laid.phase.name}"
    lines = [f"{count(len(laid.fresh), 'plan')} for {about}"]
    for plan in laid.fresh:
        lines += ["", *_plan(desk, plan)]
    config = settings.of(laid.draft.config)
    always = [*filter(None, [config.setup]), *(check.run for check in config.project_checks.values())]
    lines += ["", "For every plan, from your config:", *map(_command, always)] if always else []
    if desk.tier:
        framing = desk.papers("brief").result(Framing)
        lines += ["", f"By its size this task is of the tier {ceremony.NAMES[desk.tier]}. It is done when:"]
        lines += [f"  {one_line(each.text, 400)} [{each.kind}]" for each in framing.rubric]
        lines += [f"Risk: {one_line(each, 400)}" for each in framing.risks if desk.tier >= ceremony.PLAN]
        if framing.adr and desk.tier >= ceremony.PLAN_AND_ADR:
            lines.append(f"It settles: {one_line(framing.adr.decision, 600)}")
    lines += ["", *steering.lines(desk, steered)] if steered else []
    lines += (
        ["", f"They supersede {listing([plan.id for plan in laid.replaced], 20)}."]
        if laid.replaced and not steered
        else []
    )
    return "\n".join(
        [*lines, "", f"The commands run with your rights. Read or edit the plans in {desk.folder('plan')}"]
    )


def _plan(desk: Desk, plan: Plan) -> Iterator[str]:
    after = f"  (after {listing(plan.depends_on, 20)})" if plan.depends_on else ""
    aim = inner(plan.body, "objective").partition("\n\n")[0]
    yield f"{plan.id}  {one_line(aim, 300)}{after}"
    yield f"  changes {listing(plan.files, 12)}"
    yield from (f"  fixes {each}" for each in desk.wishes.findings if each.id in audited.fixed_by(plan))
    checks = verify.sort(plan, desk.repo.root)
    runs = (item.text for item in checks if item.kind in ("final", "intermediate") and item.is_command)
    yield from map(_command, dict.fromkeys(runs))
    if proposed := toolchain.of_plan(plan):
        yield from ("  adds to your config:", *(f"    {line}" for line in toolchain.lines(proposed)))
    yield from (f"  by hand: {one_line(item.text, 200)}" for item in checks if item.is_manual)
    yield from (f"  asks you: {task.name}" for task in plan.tasks if task.checkpoint)


def _command(text: str) -> str:
    """Whole, however long it is."""
    return "  $ " + textwrap.indent(text, "    ").lstrip()
