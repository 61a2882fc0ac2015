from collections.abc import Iterator

import click

from surefoot.cli import editing, recording
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations.editing import require_person
from surefoot.operations.records import access
from surefoot.queue import witness
from surefoot.queue.surveys import NONE, Survey, Surveys

_TIMEOUT = click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, min_open=True),
    default=witness.PATIENCE,
    show_default=True,
    help="How long an oracle may take.",
)


@click.group("survey")
@common_options
def command() -> None:
    """Keep a costly finding for later stages, and learn whether it still holds.

    \b
      surefoot survey list
      surefoot survey verify
    """


@command.command()
@click.argument("question")
@click.argument("finding")
@click.option("--corpus", metavar="PATHSPEC", multiple=True, help="What was read, from the project's root. Repeat it.")
@click.option("--oracle", metavar="COMMAND", default=NONE, help="The command on whose verdict the finding rests.")
@click.option("--exit-only", is_flag=True, help="The verdict is the exit code alone, as the output varies.")
@click.option("--inferred", metavar="TEXT", default=NONE, help="The claims that no command has shown.")
@click.option("--exempt", metavar="WHY", default="", help="Why a word that looks like a git object is none.")
@_TIMEOUT
@editing.options
def add(
    out: Output,
    question: str,
    finding: str,
    corpus: tuple[str, ...],
    oracle: str,
    exit_only: bool,
    inferred: str,
    exempt: str,
    timeout: float,
) -> None:
    """File a survey. This runs its oracle, and keeps the verdict. Without an oracle it is a mere note.

    \b
      surefoot survey add "Who uses v1?" "Only sync." --corpus src --oracle "grep -rl v1 src"
    """
    repo, queue = out.documents(), recording.queue(out)
    access.require_filer(repo, queue)
    require_person(repo)
    filing = witness.Filing(question, finding, [] if corpus == (NONE,) else corpus, oracle, inferred, exit_only, exempt)
    survey = witness.observe(queue, repo.git, filing, timeout)
    verdict = f"its oracle exits {survey.seen.exit}" if survey.seen and oracle != NONE else "it is a mere note"
    recording.change_queue(
        out,
        lambda draft, now: _document(Surveys.of(now).add(draft.disk, survey)),
        lambda _: f"Filed survey {survey.id}; {verdict}",
    )


def _document(survey: Survey) -> dict[str, object]:
    return {"id": survey.id, "question": survey.question, **survey._asdict()}


@command.command("list")
@common_options
@click.pass_obj
def list_(out: Output) -> None:
    """Show this iteration's surveys, each with its id. It runs nothing.

    \b
      surefoot survey list
    """
    record = Surveys.of(recording.queue(out))
    found = [(each, each not in record.current) for each in record.surveys]
    lines = [
        f"{each.id}  {each.heading}{' (superseded)' if is_old else ' (a note)' if each.oracle == NONE else ''}"
        for each, is_old in found
    ]
    surveys = [_document(each) | {"superseded": is_old} for each, is_old in found]
    out.result({"surveys": surveys}, lines or ["No survey is filed"])
    recording.warn_of(out, record.faults())


@command.command()
@click.argument("survey")
@common_options
@click.pass_obj
def cite(out: Output, survey: str) -> None:
    """Print a survey whole, to paste into a lasting document. SURVEY is its id, or words of its heading.

    \b
      surefoot survey cite "Who uses v1"
    """
    found = Surveys.of(recording.queue(out)).find(survey)
    out.result(_document(found) | {"citation": found.citation()}, found.citation().split("\n"))


@command.command()
@click.argument("survey", required=False)
@_TIMEOUT
@common_options
@click.pass_obj
def verify(out: Output, survey: str | None, timeout: float) -> int:
    """Say whether a survey, or each, is fresh, stale or unknown. This runs oracles. It exits 0 if all are fresh.

    \b
      surefoot survey verify
    """
    record = Surveys.of(queue := recording.queue(out))
    surveys = record.current if survey is None else [record.find(survey)]
    verdicts = list(witness.verify(queue, out.documents().git, surveys, timeout))
    out.result({"surveys": verdicts}, [line for each in verdicts for line in _lines(each)] or ["No survey is filed"])
    recording.warn_of(out, record.faults())
    return int(any(each.state != "fresh" for each in verdicts))


def _lines(verdict: witness.Verdict) -> Iterator[str]:
    yield f"{verdict.state}: {verdict.id}  {verdict.heading}"
    yield f"  {verdict.corpus.why}"
    yield f"  {verdict.oracle.why}"
    yield from (f"    {line}" for line in verdict.output.splitlines())
    if verdict.inferred not in (NONE, ""):
        yield f"  no witness covers what it inferred: {verdict.inferred}"
