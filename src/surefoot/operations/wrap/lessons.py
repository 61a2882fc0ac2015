"""What a day's work has taught. Each fact is listed once, however many have found it out."""

from collections.abc import Sequence
from datetime import datetime

from surefoot.base.repository import Repository
from surefoot.context import learnings
from surefoot.evidence.events import AgentFinished
from surefoot.operations import editing
from surefoot.operations.context.learn import learn
from surefoot.operations.overview import Overview
from surefoot.operations.wrap.day import Lesson, facts_since
from surefoot.planning import learning
from surefoot.planning.project import Draft


def file(repo: Repository, words: str, *, dry_run: bool) -> Lesson:
    """One that is known keeps its paths and topics, where `context learn` would widen it to all work."""

    def work(draft: Draft) -> Lesson:
        for each in learnings.fold(learning.read_all(draft.disk)[0]):
            if not each.superseded_by and learnings.wording(each.learning.text) == learnings.wording(words):
                return Lesson(each.learning.id, each.learning.text, "known")
        return Lesson(learn(draft, words, (), (), ()).id, " ".join(words.split()), "filed")

    return editing.change(repo, "surefoot wrap", work, dry_run=dry_run).result


def of_day(view: Overview, since: datetime, given: Sequence[Lesson]) -> list[Lesson]:
    """What an agent reports is filed when its work lands. Until then the handoff is where it shows."""
    known = learnings.fold(learning.read_all(view.repo.disk)[0])
    standing = (each.learning for each in known if not each.superseded_by)
    found = [Lesson(each.id, each.text, "filed") for each in standing if each.date >= since.date().isoformat()]
    found += given
    if view.project.config["context_lifecycle.learnings"]:
        filed = {learnings.wording(each.learning.text) for each in known}
        for iteration, call in facts_since(view, since, AgentFinished):
            landed = iteration.history.landed.get(call.plan)
            state = "elsewhere" if landed and landed.learnings else "unlanded"
            new = (each.text for each in call.learnings if learnings.wording(each.text) not in filed)
            found += (Lesson(None, " ".join(text.split()), state) for text in new)
    once: dict[str, Lesson] = {}
    for each in found:
        once.setdefault(learnings.wording(each.text), each)
    return list(once.values())
