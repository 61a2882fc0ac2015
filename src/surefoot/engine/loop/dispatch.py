"""Carrying out the steps at a loop point."""

import contextlib
from collections.abc import Iterator

from surefoot.base.errors import BadInput, Refused
from surefoot.capabilities import commands
from surefoot.capabilities.manifest import Step
from surefoot.engine import steps
from surefoot.engine.loop import consulting, gates, products, rules
from surefoot.engine.loop.firing import Failed, Firing
from surefoot.engine.run import Run
from surefoot.evidence.events import HookCommitted

PLANS_EDITED = "plans-edited"


def perform(run: Run, step: steps.LoopStep) -> None:
    match step:
        case steps.Reach():
            run.iteration.record(step.visit)
        case steps.Hear():
            consulting.hear(run)
        case steps.Weigh():
            hooks = rules.hooks_of(run.snapshot(), step.visit)
            with _noting_commits(run):
                gates.weigh([Firing(run, step.visit, hook) for hook in hooks if hook.kind == "gate"])
        case _:
            firing = Firing(run, step.visit, run.hooks.named(step.visit.point, step.hook))
            try:
                _HANDLERS[type(step)](firing)
            except Failed as failure:
                firing.fail(failure)
            except BadInput as error:
                firing.fail(Failed(str(error), error.help))
            _require_same_plans(firing)


@contextlib.contextmanager
def _noting_commits(run: Run) -> Iterator[None]:
    before = run.tip()
    try:
        yield
    finally:
        if (after := run.tip()) != before and run.code_tree(after) != run.code_tree(before):
            run.iteration.record(HookCommitted(run.code_tree(before), run.code_tree(after)))


def _require_same_plans(firing: Firing) -> None:
    """Some handlers write into the plans, such as a ticket's number. No agent is paid to build the old text."""
    run = firing.run
    left = {unit.id: unit for unit in run.units.values() if not (unit.outside or run.history.plans[unit.id].now.landed)}
    if left and run.phase:
        now = run.phase.afresh()
        if any(plan.id in left and now.digest(plan) != left[plan.id].digest for plan in now.all_plans):
            raise Refused(PLANS_EDITED, f"{firing.title}, has edited the plans", "run the same command")


def _invoke(firing: Firing) -> None:
    hook, registry = firing.declared, firing.run.hooks.registry
    assert isinstance(hook, Step) and registry is not None
    firing.require_ready()
    try:
        argv = commands.of_step(registry, hook.ref.name, firing.phase)
    except Refused as error:
        raise Failed(str(error), error.help) from error
    products.note_before(firing)
    with _noting_commits(firing.run):
        firing.execute(argv)
    products.take_from_checkout(firing)
    products.land(firing)


_HANDLERS = {steps.Invoke: _invoke, steps.Consult: consulting.consult, steps.Conclude: consulting.conclude}
