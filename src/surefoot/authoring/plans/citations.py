"""Whether the files and symbols that plans take for granted are there."""

import re
from collections.abc import Collection, Iterator

from surefoot.authoring.desk import Desk
from surefoot.authoring.plans.layout import Layout
from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.planning.graph import Graph
from surefoot.planning.markup import inner
from surefoot.planning.plan import Plan, paths_in, shared_files

_CITED = re.compile(r"(?P<path>[\w.@+\[\]()/ -]+?)(?:::?(?P<symbol>[A-Za-z_][\w.:]*+)(?:\(\))?|[:#][\w,-]*+)?[.,;:]?")
_EXISTING = r"(?i)\bexisting (?:(?:function|class|method|helper|constant|type|module|file) )?`([\w./-]++)(?:\(\))?`"


def faults(desk: Desk, laid: Layout, order: Graph) -> Iterator[str]:
    """What an earlier task or a plan that comes before makes need not be there yet."""
    plans, before = {plan.id: plan for plan in laid.phase.plans}, order.ancestors()
    for plan in laid.fresh:
        earlier = [plans[other] for other in before[plan.id]]
        earlier += [each for outside in order.outside if outside.dependant is plan for each in outside.plans]
        found = _of_plan(desk, laid, plan, [name for each in earlier for name in each.files], [p.body for p in earlier])
        yield from (f"{plan.id}: {fault}" for fault in dict.fromkeys(found))
        read = {cited.partition(":")[0] for task in plan.tasks for cited in paths_in(inner(task.body, "read_first"))}
        for other in earlier:
            gone = sorted(read.intersection(other.head.items("files_deleted")))
            yield from (f"{plan.id}: it cites {path}, which {other.id} deletes first" for path in gone)


def _of_plan(desk: Desk, laid: Layout, plan: Plan, coming: list[str], promised: list[str]) -> Iterator[str]:
    attached = re.findall(r"(?m)^\s*+@(\S++)", inner(plan.body.partition("<task")[0], "context"))
    for cited in (*attached, *plan.head.items("files_deleted")):
        yield from _fault(desk, laid, cited, coming, promised)
    for task in plan.tasks:
        for cited in paths_in(inner(task.body, "read_first")):
            yield from _fault(desk, laid, cited, coming, promised)
        for name in re.findall(_EXISTING, inner(task.body, "action")):
            if "/" in name:
                yield from _fault(desk, laid, name, coming, promised)
            elif not (_is_in(name, promised) or _is_anywhere(desk, name)):
                yield f"it calls `{name}` existing, but the code has no such name"
        if not task.checkpoint:
            coming, promised = [*coming, *(task.files or plan.files)], [*promised, task.body]


def _fault(desk: Desk, laid: Layout, cited: str, coming: Collection[str], promised: list[str]) -> Iterator[str]:
    found = _CITED.fullmatch(cited.removeprefix(f"{desk.repo.root}/").removeprefix("./"))
    if not found or (path := found["path"])[0] == "/" or "../" in path:
        return
    path, symbol = path.rstrip("/"), re.split(r"[.:]++", (found["symbol"] or "").rstrip(".:"))[-1]
    is_coming = bool(shared_files([path], coming))
    if path.startswith(f"{PLANNING}/"):
        if not (laid.draft.disk.exists(path) or path.endswith("SUMMARY.md")):
            yield f"it cites {path}, which does not exist"
    elif path in desk.paths or is_coming:
        text = (trees.read(desk.repo.git, [f"{desk.commit}:{path}"])[0] or b"").decode(errors="replace")
        if symbol and not (_is_in(symbol, [text]) or (is_coming and _is_in(symbol, promised))):
            yield f"it cites {symbol} in {path}, which has no such name"
    elif not desk.repo.disk.exists(path):
        yield f"it cites {path}, which does not exist and which no earlier task or plan in its depends_on makes"
    elif desk.repo.git.ask("check-ignore", "--quiet", "--", path) is None:
        yield f"it cites {path}, which is not committed, so no agent will see it"


def _is_in(name: str, texts: Collection[str]) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for text in texts)


def _is_anywhere(desk: Desk, name: str) -> bool:
    if any(path.rpartition("/")[2] == name for path in desk.paths):
        return True
    word = name.rstrip(".").rpartition(".")[2]
    return desk.repo.git.ask("grep", "-qwF", "-e", word, desk.commit, "--", f":!{PLANNING}") is not None
