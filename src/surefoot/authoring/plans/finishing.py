"""What Surefoot adds to a planner's plans, as it follows from them: frontmatter, and checkpoints for packages."""

import re

from surefoot.authoring.desk import Desk
from surefoot.authoring.plans import packages
from surefoot.authoring.plans.layout import Layout
from surefoot.base.files import write_atomic
from surefoot.base.text import apply, one_line
from surefoot.context.packages.inquiry import Report
from surefoot.planning import ids
from surefoot.planning.graph import Graph
from surefoot.planning.markup import inner
from surefoot.planning.plan import Plan


def finish(desk: Desk, laid: Layout, order: Graph, reports: list[Report]) -> None:
    waves, guarded = order.waves(), packages.guarded(desk, laid, order, reports)
    for written in laid.fresh:
        plan = guarded[written.id]
        text = apply(plan.text, plan.head.setting(_frontmatter(desk, laid, plan, order, waves[plan.id])))
        if text != written.text:
            write_atomic(desk.folder("plan") / plan.path.rpartition("/")[2], text.encode())


def _frontmatter(desk: Desk, laid: Layout, plan: Plan, order: Graph, wave: int) -> dict[str, object]:
    """With these keys, GSD can build the plan too."""
    work = plan.agent_tasks
    defaults: dict[str, object] = {
        "type": "execute",
        "depends_on": order.needs[plan.id],
        "requirements": [],
        "must_haves": {"truths": [one_line(inner(task.body, "done") or task.name, 400) for task in work]},
    }
    number = re.match(r"-([0-9]+)", plan.id.removeprefix(ids.padded(laid.phase.id)))
    values: dict[str, object] = {
        "phase": (laid.phase.folder or "").rpartition("/")[2],
        "plan": number[1] if number else plan.id,
    }
    values |= {key: value for key, value in defaults.items() if key not in plan.head}
    if unlisted := [name for task in work for name in task.files if name not in plan.files]:
        values["files_modified"] = list(dict.fromkeys([*plan.head.items("files_modified"), *unlisted]))
    values |= {"wave": wave, "autonomous": len(work) == len(plan.tasks)}
    return values | ({"gap_closure": True} if desk.wishes.gaps else {})
