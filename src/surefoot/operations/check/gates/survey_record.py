from collections.abc import Iterator
from typing import TYPE_CHECKING

from surefoot.base.errors import Problem
from surefoot.operations.check.change import Change
from surefoot.operations.check.gates import Gate
from surefoot.operations.check.gates._records import is_due

if TYPE_CHECKING:
    from surefoot.queue.surveys import Survey


def _judge(change: Change) -> Iterator[Problem]:
    if not is_due(change, path := change.machine.survey_record_file):
        return
    from surefoot.queue.surveys import Surveys

    yield from (record := Surveys.read(change.after, path)).faults()
    if not (record.surveys and change.repo.is_checkout):
        return
    earlier = {each.block() for view in (change.before, *change.merged) for each in Surveys.read(view, path).surveys}
    for survey in record.surveys:
        is_new = survey.block() not in earlier
        if is_new or change.mode == "files":
            yield from _witness(change, survey, is_filed_here=is_new and change.mode != "history")


def _witness(change: Change, survey: "Survey", *, is_filed_here: bool) -> Iterator[Problem]:
    """Only whoever files a survey is sure to have had the objects that it names."""
    from surefoot.queue import witness

    git, path = change.views.git, change.machine.survey_record_file
    revs = [f"{survey.rev}^{{commit}}"] if survey.has_full_rev else []
    absent = witness.absent(git, [*revs, *survey.object_names])
    is_sure = is_filed_here and bool(absent) and not git.is_shallow()
    for name in (each.partition("^")[0] for each in absent):
        if is_sure:
            remedy = "correct it; if it is meant so, add `<!-- survey-token-exempt: WHY -->` to the block"
            remedy = "file it with `surefoot survey add`, which writes the rev" if name == survey.rev else remedy
            yield Problem("unknown-object", f"{name} names nothing here", path, survey.line, remedy, "error")
        else:
            message = f"whether {name} was real is unknown: it is not in this clone"
            remedy = "a rebase, a squash or a shallow clone leaves commits out; fetch it to have it checked"
            yield Problem("absent-object", message, path, survey.line, remedy, "note")
    if revs and revs[0] not in absent:
        for pathspec in witness.unmatched(git, survey.rev, survey.pathspecs or ()):
            message = f"the corpus names {pathspec!r}, which matches no file at {survey.rev[:10]}"
            yield Problem("bad-corpus", message, path, survey.line, "keep prose for the finding", "error")


GATE = Gate(
    "survey-record", "each survey has a whole witness, which names real commits and files", _judge, mendable=True
)
