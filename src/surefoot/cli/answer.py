import click

from surefoot.cli import completers
from surefoot.cli.options import common_options
from surefoot.cli.output import Output, how_to_answer, question_lines
from surefoot.operations.answer import answer, is_named, open_questions


@click.command("answer")
@click.argument("words", nargs=-1, metavar="[QUESTION] [CHOICE] [NOTE]", shell_complete=completers.answers)
@click.option("--reason", default="", metavar="TEXT", help="Why a check is replaced.")
@common_options
@click.pass_obj
def command(out: Output, words: tuple[str, ...], reason: str) -> None:
    """Answer a question that a run is waiting on.

    Without a CHOICE, show the open questions. QUESTION can be left out when only one is open.

    \b
      surefoot answer approve
      surefoot answer 02-01 retry "the fixture is in tests/data"
    """
    repo = out.repository()
    shown = [
        question
        for question in open_questions(repo)
        if not words or (len(words) == 1 and is_named(words[0], question.id))
    ]
    if shown or not words:
        lines = [line for question in shown for line in (*question_lines(question), how_to_answer(question))]
        out.result({"questions": shown}, lines or ["No question is open."])
        return
    recorded = answer(repo, words, reason)
    onward = [f"Go on with: {recorded.next}"] if recorded.next else []
    out.result(recorded, [f"Answered {recorded.question} with {recorded.choice}.", *onward])
