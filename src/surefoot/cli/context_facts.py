"""The `context` commands for single facts."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from surefoot.base.errors import listing
from surefoot.cli import editing
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations.context import learn as learning
from surefoot.operations.context import predicates as declared
from surefoot.operations.context import search as searching
from surefoot.planning.project import Project


@click.command()
@click.argument("text")
@click.option("--path", "paths", metavar="PATH", multiple=True, help="A file, folder or glob that it concerns.")
@click.option("--topic", "topics", metavar="WORDS", multiple=True, help="What a task would speak of.")
@click.option("--supersedes", metavar="ID", multiple=True, help="A learning that no longer holds.")
@editing.options
def learn(out: Output, text: str, paths: Sequence[str], topics: Sequence[str], supersedes: Sequence[str]) -> None:
    """Write down one thing that later agents should not have to find out again.

    It reaches the briefs of work on its paths or topics; with neither, all briefs.

    \b
      surefoot context learn "The sandbox rejects amounts over 9999" --path src/pay --topic stripe
    """

    def say(learnt: learning.Learnt) -> str:
        replaced = f", in place of {listing(learnt.supersedes)}" * bool(learnt.supersedes)
        return f"Learnt as {learnt.id}{replaced}" if learnt.is_new else f"That is known already, as {learnt.id}"

    places = _from_the_root(out, paths)
    editing.change(out, lambda draft: learning.learn(draft, text, places, topics, supersedes), say)


@click.command()
@click.argument("words", nargs=-1)
@click.option("--path", "paths", metavar="PATH", multiple=True, help="Only what concerns this file or folder.")
@click.option("--all", "everything", is_flag=True, help="Also what is superseded.")
@click.option("--limit", metavar="N", type=click.IntRange(min=1), default=20, help="20 by default.")
@common_options
@click.pass_obj
def search(out: Output, words: Sequence[str], paths: Sequence[str], everything: bool, limit: int) -> None:
    """Find learnings, facts and decisions by their words. Anchors are checked as they are shown.

    \b
      surefoot context search refunds --path src/pay
    """
    project, places = Project(out.documents()), _from_the_root(out, paths)
    found = searching.search(project, " ".join(words), places, everything=everything, limit=limit)
    out.warn(found.problems)
    out.result(found, _hit_lines(found))


def _hit_lines(found: searching.Found) -> Iterator[str]:
    for hit in found.hits:
        place = hit.id if hit.kind == "learning" else f"{hit.path}:{hit.line}"
        yield f"{place}{f' ({listing(hit.concerns)})' if hit.concerns else ''}{', superseded' * hit.superseded}"
        yield f"  {f'[STALE: {hit.stale}] ' if hit.stale else ''}{hit.text}"
    if left := found.total - len(found.hits):
        yield f"And {left} more; --limit shows them"
    if not found.total:
        yield "Nothing was found"


@click.command()
@click.option("--class", "family", metavar="CLASS", help="The part before the first dot.")
@click.option("--prefix", metavar="TEXT", help="How the name begins.")
@click.option("--contains", metavar="TEXT", help="Text in the name or the value, in any case.")
@common_options
@click.pass_obj
def predicates(out: Output, family: str | None, prefix: str | None, contains: str | None) -> None:
    """List the facts that are written as `CLASS.key=value`, in CONTEXT.md and the capsules.

    \b
      surefoot context predicates --contains sqlite
    """
    found = declared.select(Project(out.documents()), family, prefix, contains)
    out.warn(found.problems)
    lines = (f"{each.id}={each.value}{f'  [STALE: {each.stale}]' if each.stale else ''}" for each in found.predicates)
    out.result(found, lines)


def _from_the_root(out: Output, paths: Sequence[str]) -> list[str]:
    """A path may be written from there, or from where the command is given."""
    root, here = out.documents().root, out.directory.resolve()
    places = ((here if (here / path).exists() else root) / path for path in paths)
    return [Path(os.path.relpath(place, root)).as_posix() for place in places]
