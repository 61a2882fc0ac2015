"""The rules of the verify stage once its checks have passed: is the phase's goal met?"""

from msgspec.structs import replace

from surefoot.base.text import digest
from surefoot.engine import panel_questions, scrutiny
from surefoot.engine.panel import VERIFIER
from surefoot.engine.snapshot import Snapshot
from surefoot.engine.steps import Ask, ReportGaps, Step
from surefoot.evidence.events import Criterion


def basis(snapshot: Snapshot) -> str:
    return digest(snapshot.tree, *(each.text for each in snapshot.criteria))


def judged(snapshot: Snapshot) -> list[Criterion]:
    """Each criterion as it stands. A person who has tried it outranks the verifier."""
    history = snapshot.history
    verdict = history.assurance.verdict(VERIFIER, basis(snapshot))
    found = []
    for each in verdict.criteria if verdict else snapshot.criteria:
        tried = history.trials.get(each.text)
        if tried and tried.choice != "skip":
            words = f"tried by {tried.by}. {tried.note}".strip()
            each = replace(each, verdict="met" if tried.choice == "pass" else "unmet", evidence=words)
        found.append(each)
    return found


def next_steps(snapshot: Snapshot) -> list[Step] | None:
    """None once every criterion is met. With the verifier waived, they are all for a person."""
    history = snapshot.history
    if left_over := scrutiny.left_over(history, ""):
        return [*left_over]
    if not snapshot.criteria:
        return None
    if history.phase_question:
        return []
    if (steps := scrutiny.hear(snapshot, None, history.assurance, [VERIFIER], basis(snapshot))) is not None:
        return [*steps]
    criteria = judged(snapshot)
    unmet, unknown = ([each for each in criteria if each.verdict == word] for word in ("unmet", "unknown"))
    if unmet or (unknown and not snapshot.switches.uat):
        return [ReportGaps()]
    put = {question.topic for question in history.trial_questions.values()}
    asks: list[Step] = [
        Ask(panel_questions.trial(history, each.text, each.evidence)) for each in unknown if each.text not in put
    ]
    return asks[:1] if unknown else None
