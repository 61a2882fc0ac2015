"""Long ledgers, made by repeating the events and documents of a real run."""

import itertools
import json
import re
import shutil
from collections.abc import Sequence

import soak_project
from soak_project import PHASE, Project

from surefoot.base.text import digest

PLANS = 20
_OF_THE_PHASE = re.compile(r"(?<![\w-])01-(?=\d{3}|soak)")
_TREE = re.compile(r'(?<="tree":")\w{16}')


def repeat(seed: Project, project: Project, wanted: int, *, as_one: bool) -> tuple[int, int]:
    """Either the phase is built again and again, or each repeat is a phase. Returns the events and the repeats."""
    shutil.copytree(seed.root, project.root, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)
    (folder,) = (project.root / ".planning/ledger").iterdir()
    segments = [path.read_text() for path in sorted(folder.iterdir())]
    documents = {f"{PHASE}/{path.name}": path.read_text() for path in (seed.root / PHASE).iterdir()}
    shutil.rmtree(folder)
    numbers, after = itertools.count(), list[str]()
    repeats = round(wanted / sum(segment.count("\n") for segment in segments))
    for phase in range(1, repeats + 1):
        uid, prefix = (folder.name, "01-") if as_one else (digest(str(phase))[:12], f"{phase:02}-")
        if not as_one and phase > 1:
            after = []
            project.write({_OF_THE_PHASE.sub(prefix, p): _OF_THE_PHASE.sub(prefix, t) for p, t in documents.items()})
            project.write({".planning/ROADMAP.md": f"\n## Next\n\n- [x] **Phase {phase}: Soak**\n"})
        for segment in segments:
            text = _TREE.sub(lambda tree, phase=phase: digest(tree[0], str(phase)), _OF_THE_PHASE.sub(prefix, segment))
            lines = ""
            for event in map(json.loads, text.splitlines()):
                event["id"], event["after"] = f"{next(numbers):020x}", after
                lines, after = lines + json.dumps(event, separators=(",", ":")) + "\n", [event["id"]]
            project.write({f".planning/ledger/{uid}/{after[0]}.jsonl": lines})
            project.write({f".git/surefoot/journal/{uid}.jsonl": lines})
    project.commit()
    return next(numbers), repeats


def measure(seed: Project, wanted: int, *, as_one: bool) -> None:
    with soak_project.empty() as project:
        events, repeats = repeat(seed, project, wanted, as_one=as_one)
        iterations = 1 if as_one else repeats
        status, cost = project.surefoot("status", "--json"), project.surefoot("cost", "--json")
        assert [phase["evidence"] for phase in json.loads(status.output)["phases"]] == ["checked"] * iterations
        assert json.loads(cost.output)["total"]["calls"] == repeats * PLANS
        project.write(soak_project.plan_file(plan := soak_project.plan_id(PLANS + 1)))
        project.commit()
        run = project.build([plan])
        costs = (f"{it.wall:.1f} s, {it.cpu:.1f} s, {it.megabytes:.0f} MB" for it in (status, cost, run))
        soak_project.row(f"{events:,}", iterations, *costs)


def table(sizes: Sequence[int]) -> None:
    with soak_project.planned(plans := soak_project.independent(PLANS)) as seed:
        seed.build(list(plans))
        soak_project.heading("Events", "Iterations", "`status`: wall, CPU, peak", "`cost`", "`run` of one more plan")
        for as_one, size in itertools.product((True, False), sizes):
            measure(seed, size, as_one=as_one)
