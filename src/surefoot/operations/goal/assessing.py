"""An assessor's judgement of a goal that has no check."""

from collections.abc import Iterator, Mapping, Sequence

from surefoot.agents.brief import Brief, Material
from surefoot.agents.errand import Answer, Errand
from surefoot.agents.goal_results import Assessed, Remainder
from surefoot.agents.roles import ROLES
from surefoot.base import trees
from surefoot.base.git import Git
from surefoot.base.text import count, digest, one_line
from surefoot.evidence import code
from surefoot.evidence.events.goals import Distance, Measured
from surefoot.operations import errands
from surefoot.operations.goal.record import Goal
from surefoot.operations.session import Session


def assess(session: Session, goal: Goal, tip: str) -> Measured | None:
    """Summaries and commit messages are the authors' claims, so it gets a commit with neither records nor parents."""
    git, earlier = session.repo.git, goal.latest.remaining if goal.latest else {}
    tree = code.tree(git, tip)
    material = [
        Material("The goal", goal.condition, "essential"),
        Material("What remained earlier", listed(earlier), "essential", "an earlier assessor"),
    ]
    errand = Errand(
        ROLES["assessor"],
        key=tree,
        brief=Brief({}, (), material),
        vet=lambda answer: _faults(git, answer),
        commit=git.out("commit-tree", tree, stdin="The code\n"),
        runs_code=True,
    )
    if (answer := errands.ask(session, goal.iteration, errand)) is None:
        return None
    found = answer.result(Assessed)
    known = {name: what for each in goal.measurements for name, what in each.remaining.items()}
    remaining, places = named(found.remaining, known), sum(each.places for each in found.remaining)
    said = {"met": "finds it met", "unknown": "cannot tell"}.get(found.verdict or "", "finds it unmet")
    return Measured(
        after=len(goal.tasks),
        tree=tree,
        met=found.verdict == "met",
        reason=said + f", with {count(places, 'thing')} left" * bool(places),
        distance=Distance(digest(str(places), *sorted(remaining)), sorted(remaining), places),
        remaining=remaining,
        evidence=[one_line(f"{each.file or each.command}: {each.shows}", 400) for each in found.evidence],
    )


def listed(remaining: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {what}" for name, what in remaining.items())


def named(remaining: Sequence[Remainder], known: Mapping[str, str]) -> dict[str, str]:
    """What was there before keeps its id, so that new words are not taken for progress."""
    found: dict[str, str] = {}
    for each in remaining:
        what = one_line(each.what, 600)
        same = each.repeats if each.repeats in known else next((n for n, old in known.items() if old == what), None)
        found[same if same and same not in found else f"R{len({*known, *found}) + 1}"] = what
    return found


def _faults(git: Git, answer: Answer) -> Iterator[str]:
    found = answer.result(Assessed)
    if found.verdict is None:
        yield "it has no `verdict`"
    elif found.verdict == "met" and found.remaining:
        yield "it says `met`, and lists what remains"
    elif found.verdict != "met" and not found.remaining:
        yield f"it says `{found.verdict}`, but not what remains"
    if not found.evidence or not all(each.file or each.command for each in found.evidence):
        yield "it needs `evidence`, and each piece a `file` or a `command`"
    cited = {each.file.partition(":")[0].removeprefix("./") for each in found.evidence if each.file}
    for path in sorted(cited) if found.verdict == "met" else ():
        if not path or path.startswith(("/", "..")) or "\0" in path or not trees.paths(git, answer.commit, path):
            yield f"its evidence names {one_line(path)!r}, which is no path in the project"
