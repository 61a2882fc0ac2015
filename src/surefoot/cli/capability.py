import json
import shlex
from collections.abc import Iterator

import click

from surefoot.base.errors import Refused, listing
from surefoot.base.repository import Repository
from surefoot.base.text import count, one_line
from surefoot.capabilities.manifest import Json
from surefoot.cli import completers
from surefoot.cli.options import common_options
from surefoot.cli.output import Output, has_person
from surefoot.operations.capabilities import changing, showing

_user = click.option("--user", "--global", "for_user", is_flag=True, help="Among your own, which all projects get.")
_dry_run = click.option("--dry-run", "-n", is_flag=True, help="Say what would happen, and change nothing.")


@click.group("capability")
@common_options
def command() -> None:
    """Extend Surefoot with steps, gates, settings and commands.

    \b
      surefoot capability list
      surefoot capability add examples/todo-watch
    """


def _project(out: Output) -> Repository | None:
    return out.documents() if Repository.around(out.directory.resolve()) else None


@command.command()
@click.argument("source")
@_user
@click.option("--path", "inner", default="", metavar="DIR", help="The capability's folder inside the source.")
@click.option("--yes", "-y", is_flag=True, help="Agree without being asked.")
@click.option("--hash", "pinned", metavar="HASH", help="Refuse any content but this.")
@_dry_run
@common_options
@click.pass_obj
def add(out: Output, source: str, for_user: bool, inner: str, yes: bool, pinned: str | None, dry_run: bool) -> None:
    """Show what a capability can run and, if you agree, add it.

    SOURCE is a folder, a git URL with an optional #REF, or the id of one that came with the repository.

    \b
      surefoot capability add examples/todo-watch
    """
    with changing.offer(_project(out), source, out.directory, for_user=for_user, inner=inner) as offered:
        about, aside = offered.as_json(), None
        if pinned not in (None, about["hash"]):
            message = f"the content of {offered.source} has the hash {about['hash']}"
            raise Refused("capability-changed", message, "review it with --dry-run, and give that hash")
        is_new = not offered.is_agreed
        if not out.as_json:
            out.result(None, _offer_lines(about))
        if is_new and not dry_run:
            if not yes:
                _ask(out, about)
            aside = changing.accept(offered)
    outcome = {"added": is_new and not dry_run, "kept_in": aside and str(aside), "dry_run": dry_run}
    said = "It is already added." if not is_new else "Nothing was changed." if dry_run else f"Added {about['id']}."
    out.result(about | outcome, [said, *([f"  The folder that it replaces is now {aside}"] if aside else [])])


def _ask(out: Output, about: Json) -> None:
    if out.as_json or not has_person():
        remedy = f"review it with --dry-run, then agree by adding --yes --hash {shlex.quote(about['hash'])}"
        raise Refused("consent-needed", f"{about['id']} was not added, as it needs your consent", remedy)
    if not click.confirm(f"Let {about['id']} do this, with your rights?", err=True):
        raise Refused("consent-needed", f"{about['id']} was not added", "nothing was changed")


def _offer_lines(about: Json) -> Iterator[str]:
    yield one_line(f"{about['id']} {about['version']}: {about['title']}")
    yield f"  {one_line(about['description'], 600)}"
    yield f"  From {about['source']}: {count(len(about['files']), 'file')}, {about['hash']}"
    yield f"  In {about['folder']}" + ", replacing what is there" * about["replaces"]
    if about["changed_files"]:
        yield one_line(f"Changed since you last agreed: {listing(about['changed_files'], 12)}", 2000)
    yield "What it can do:" if about["powers"] else "It runs nothing."
    yield from (f"  {power}" for power in about["powers"])
    if about["config"]:
        yield f"Its settings: {listing(about['config'], 12)}"
    yield from (f"note: {caveat}" for caveat in about["caveats"])


@command.command()
@click.argument("name", metavar="ID")
@_user
@_dry_run
@common_options
@click.pass_obj
def remove(out: Output, name: str, for_user: bool, dry_run: bool) -> None:
    """Take a capability away, and your consent with it. Its settings stay.

    \b
      surefoot capability remove todo-watch
    """
    done = changing.remove(_project(out), name, for_user=for_user, dry_run=dry_run)
    said = f"Would remove {done['folder']}." if dry_run else f"Removed {name}. Its folder is now {done['kept_in']}"
    out.result(done, [said])


@command.command("list")
@common_options
@click.pass_obj
def list_(out: Output) -> None:
    """Show the capabilities that are here, and why any is not loaded.

    \b
      surefoot capability list
    """
    rows = showing.summaries(showing.registry_of(_project(out)))
    lines = [line for row in rows for line in _summary_lines(row)]
    out.result({"capabilities": rows}, lines or ["There are no capabilities. `surefoot capability add` adds one."])


@command.command()
@click.argument("name", metavar="[ID]", required=False)
@click.option("--host", metavar="NAME", shell_complete=completers.hosts, help="As it would be with this host.")
@common_options
@click.pass_obj
def state(out: Output, name: str | None, host: str | None) -> None:
    """Show each capability's hooks, settings and commands, and which are on.

    \b
      surefoot capability state todo-watch
    """
    rows = showing.states(showing.registry_of(_project(out), host), name)
    lines = [line for row in rows for line in (*_summary_lines(row), *_state_lines(row))]
    out.result({"capabilities": rows}, lines or ["There are no capabilities."])


def _summary_lines(row: Json) -> Iterator[str]:
    yield one_line(f"{row['id']} {row['version'] or ''} ({row['scope']}, {row['status']}) {row['title'] or ''}")
    yield from (f"  {reason}" for reason in row["reasons"])
    if row["blocks"]:
        yield f"  Work stops at {listing(row['blocks'])}, where it has a blocking gate."
    if row["help"]:
        yield f"  help: {row['help']}"


def _state_lines(row: Json) -> Iterator[str]:
    for hook in row["hooks"]:
        when = f" (when {hook['when']})" if hook["when"] else ""
        yield f"  {'on ' if hook['active'] else 'off'} {hook['point']}: {one_line(hook['action'], 120)}{when}"
    yield from (f"  {each['key']} = {json.dumps(each['value'], ensure_ascii=False)}" for each in row["config"])
    yield from (f"  surefoot gsd-tools {family} ..." for family in row["commands"])
    yield from (f"  note: {caveat}" for caveat in row["caveats"])
