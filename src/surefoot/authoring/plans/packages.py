"""A package that nobody has confirmed gets a checkpoint before it is installed: models invent plausible names."""

import re

from surefoot.authoring.desk import Desk
from surefoot.authoring.plans import layout
from surefoot.authoring.plans.layout import Layout
from surefoot.base import trees
from surefoot.base.errors import listing
from surefoot.base.text import Edit, apply
from surefoot.planning.graph import Graph
from surefoot.planning.plan import Plan, Task
from surefoot.workspace import setup

_INSTALL = (
    r"(?:pip[3x]? install|(?:uv|poetry|pdm|cargo|yarn|pnpm|bun|bundle) add|(?:npm|pnpm|bun) (?:i|install)"
    r"|(?:cargo|gem) install|go get|composer require)"
)
_NAME = r"@?[A-Za-z][\w.-]*+(?:/[\w.-]++)*"
_NO_PACKAGE = (
    r"(?i)to|and|then|in|on|at|for|with(?:out)?|from|so|as|if|or|the|first|before|after|again|step|command|\w+ally"
    r"|is|has|will|must|should|succeeds|completes|passes|fails|works|runs|happens|.*\.(?:txt|whl|toml|json|gz)"
)
_CHECKPOINT = """\
<task type="checkpoint:decision" gate="blocking">
  <decision>Install {names}?</decision>
  <context>No research has confirmed that this is the package that is meant. Look the name up in its registry: a made-up
  name may have been registered by an attacker.</context>
  <options><option id="install"><name>it is the real one; install it</name></option></options>
</task>

"""


def guarded(desk: Desk, laid: Layout, order: Graph) -> dict[str, Plan]:
    """The round's plans by id, each with the checkpoints that neither it nor a plan before it has."""
    researched = layout.research_of(laid.phase).packages
    manifests = [f"{desk.commit}:{path}" for path in desk.paths if setup.is_manifest(path)]
    declared = b"\n".join(filter(None, trees.read(desk.repo.git, manifests))).decode(errors="replace")
    plans, fresh = {plan.id: plan for plan in laid.phase.plans}, {plan.id for plan in laid.fresh}
    for plan_id, before in order.ancestors().items():
        if plan_id not in fresh:
            continue
        plan = plans[plan_id]
        own = [name.lower() for name in (*_declared(plan), *_installed(plan.body))]
        doubted = [
            name for name in dict.fromkeys([*own, *researched]) if not (researched.get(name) or _names(declared, name))
        ]
        asked = " ".join(task.body for other in before for task in plans[other].tasks if task.checkpoint)
        places: dict[Task, list[str]] = {}
        for name in (name for name in doubted if not _names(asked, name)):
            first = next(
                (task for task in plan.tasks if _names(task.body, name)), plan.tasks[0] if name in own else None
            )
            if first and not (first.checkpoint and _names(first.body, name)):
                places.setdefault(first, []).append(f"`{name}`")
        edits = (Edit(t.start, t.start, _CHECKPOINT.format(names=listing(names, 99))) for t, names in places.items())
        plans[plan_id] = Plan(apply(plan.text, edits), plan.path, plan.id)
    return {plan_id: plans[plan_id] for plan_id in fresh}


def _declared(plan: Plan) -> list[str]:
    return [name[0] for item in plan.head.items("packages") if (name := re.match(_NAME, item))]


def _installed(text: str) -> list[str]:
    """The names in commands such as `npm install left-pad`, which may stand in the middle of a sentence."""
    found = []
    for command in re.finditer(rf"\b{_INSTALL} ++([^\n`;&|(]*+)", text):
        words = iter(re.split(r"</", command[1])[0].split())
        for word in words:
            if word in ("-r", "-e", "-c", "--group", "--index-url", "--features", "--filter", "-w"):
                next(words, None)
            elif not word.startswith("-"):
                name = re.match(_NAME, word.strip("\"'"))
                if not name or re.fullmatch(_NO_PACKAGE, name[0].rstrip(".")):
                    break
                found.append(name[0].rstrip("."))
                if word[-1] in ".,":
                    break
    return found


def _names(text: str, package: str) -> bool:
    return bool(re.search(rf"(?i)(?<![\w-]){re.escape(package)}(?![\w-])", text))
