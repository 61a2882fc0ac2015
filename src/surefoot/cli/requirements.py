import click

from surefoot.base.errors import listing
from surefoot.base.text import one_line
from surefoot.cli import completers, editing
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.planning.amend import requirement_changes
from surefoot.planning.project import Draft, Project


@click.group("requirements", invoke_without_command=True)
@common_options
@click.pass_context
def command(context: click.Context) -> None:
    """List, add, tick and reopen requirements.

    \b
      surefoot requirements list
      surefoot requirements add AUTH "A user can log out" --phase 2
    """
    if context.invoked_subcommand is None:
        context.invoke(list_)


@command.command("list")
@common_options
@click.pass_obj
def list_(out: Output) -> None:
    """Show each requirement with its status and phases.

    \b
      surefoot requirements list
    """
    project = Project(out.documents())
    project.require_workstream()
    found = project.requirements.by_id.values()
    width = max((len(each.id) for each in found), default=0)
    lines = [f"{r.id:<{width}}  {r.status:<8}  {', '.join(r.phases) or '-':<5}  {one_line(r.text, 80)}" for r in found]
    rows = [{key: getattr(each, key) for key in ("id", "text", "category", "status", "phases")} for each in found]
    out.result(
        {"requirements": rows}, lines or ['No requirements yet. Add one with: surefoot requirements add CORE "TEXT"']
    )


@command.command()
@click.argument("name", metavar="ID")
@click.argument("text")
@click.option("--phase", metavar="ID", shell_complete=completers.phases, help="The phase that is to meet it.")
@editing.options
def add(out: Output, name: str, text: str, phase: str | None) -> None:
    """Add a requirement. An ID without a number, such as AUTH, gets the next one.

    \b
      surefoot requirements add AUTH "A user can log out" --phase 2
    """
    editing.change(
        out,
        lambda d: {"id": requirement_changes.add_requirement(d, name, text, phase).id},
        lambda new: f"Added {new['id']}",
    )


def _mark(out: Output, written: tuple[str, ...], *, done: bool, on_my_word: bool = False) -> None:
    names = " ".join(written).replace(",", " ").split()

    def work(draft: Draft) -> dict[str, list[str]]:
        requirement_changes.require_markable(draft, names, done=done)
        marked = requirement_changes.mark(draft, names, done=done)
        if on_my_word:
            from surefoot.operations.adopt import record

            record.require_person()
            requirement_changes.vouch(draft, names, record.person(draft.repo))
        return {"marked": marked.changed}

    editing.change(out, work, lambda _: f"{'Complete' if done else 'Pending'}: {listing(names, 12)}")


@command.command()
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@click.option(
    "--on-my-word", is_flag=True, help="Note your name beside each, which `check` takes in place of evidence."
)
@editing.options
def complete(out: Output, names: tuple[str, ...], on_my_word: bool) -> None:
    """Tick requirements. Completing a phase ticks its own.

    \b
      surefoot requirements complete AUTH-01 --on-my-word
    """
    _mark(out, names, done=True, on_my_word=on_my_word)


@command.command()
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@editing.options
def reopen(out: Output, names: tuple[str, ...]) -> None:
    """Untick requirements.

    \b
      surefoot requirements reopen AUTH-01 AUTH-02
    """
    _mark(out, names, done=False)
