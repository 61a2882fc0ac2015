"""What a person is asked after a review, QA or a verification. `panel` holds what each answer does."""

from msgspec.structs import replace

from surefoot.base.text import one_line
from surefoot.engine import questions, routes
from surefoot.engine.history import History
from surefoot.engine.panel import QA, Seat
from surefoot.engine.units import Unit
from surefoot.evidence.events import Asked, Judged, Option, Verdict

_FIX = Option("fix", "allow one more fix, with your note if you give one")


def review(unit: Unit, history: History, judged: Judged, why: str) -> Asked:
    blocking = history.plans[unit.id].now.panel.blocking
    options = [_FIX, Option("retry", "have fresh reviewers read it again, with your note if you give one")]
    if all(each.severity != "critical" for each in blocking):
        options.append(Option("accept", "merge it, with these findings on record as debt"))
    text = "\n".join(
        [f"Not merged, because {why}:", *(f"- {each}" for each in blocking), questions.so_far(unit, history)]
    )
    topic = one_line("; ".join(each.claim for each in blocking), 300)
    return questions.about(unit, history, Asked("", "review", topic, text, options, "fix", basis=judged.patch))


def _scenarios(found: Verdict) -> list[str]:
    left = (each for each in found.criteria if each.verdict != "met")
    return [*filter(None, [found.reason]), *(f"- {e.id} is {e.verdict}: {e.text} ({e.evidence})" for e in left)]


def failed(unit: Unit, history: History, judged: Judged, found: Verdict, why: str) -> Asked:
    options = [_FIX, Option("retry", "run QA again, with your note if you give one")]
    text = "\n".join([f"Not merged: QA fails, and {why}.", *_scenarios(found), questions.so_far(unit, history)])
    return questions.about(unit, history, Asked("", QA, "what QA found", text, options, "fix", basis=judged.patch))


def unverified(unit: Unit, history: History, judged: Judged, found: Verdict) -> Asked:
    options = [
        Option("retry", "run QA again, once you have supplied what it lacks"),
        Option("accept", "merge it, on record as not verified by QA"),
    ]
    text = "\n".join([f"Not merged: QA is {found.outcome}.", *_scenarios(found)])
    return questions.about(unit, history, Asked("", QA, "what QA found", text, options, "retry", basis=judged.patch))


def no_verdict(unit: Unit | None, history: History, name: str, seat: Seat, basis: str, why: str) -> Asked:
    effect = "go on without it, on record" if unit else "judge the criteria yourself"
    options = [Option("retry", "start a fresh agent, with your note if you give one"), Option("waive", effect)]
    text = f"There is no verdict from {name}, because {why}: {seat.failures[-1].reason}"
    question = Asked("", "no-verdict", name, text, options, "retry", basis=basis)
    return questions.about(unit, history, question) if unit else _of_phase(history, "verify", question)


def trial(history: History, tree: str, text: str, hint: str, *, may_skip: bool = False) -> Asked:
    options = [Option("pass", "you tried it, and it is so"), Option("issue", "it is not; say what you saw", True)]
    options += [Option("skip", "leave it untried")] * may_skip
    words = "\n".join(filter(None, [f"Try this: {text}", hint]))
    return _of_phase(history, "uat", Asked("", "uat", text, words, options, basis=tree))


def _of_phase(history: History, name: str, question: Asked) -> Asked:
    phase = history.subject.rpartition("/")[2].partition("-")[0]
    label = f"{name}-{'task' if history.is_promoted else 'queue' if history.route == routes.QUEUE else phase}"
    return replace(question, id=history.next_question_id(label))
