import click

from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.cli.running import carry_out
from surefoot.operations import demo
from surefoot.operations.do import do


@click.command("demo")
@common_options
@click.pass_obj
def command(out: Output) -> int:
    """Watch a false "done" get caught, fixed and proven. Needs no account.

    The agent is a replay; the engine, git and the checks are real. It works in a new temporary folder.

    \b
      surefoot demo
    """
    with demo.sample_project() as project:
        click.echo(
            "This is a replay: the agent's edits are scripted. The engine, git and the checks are real.", err=True
        )
        click.echo(f'$ surefoot do "{demo.TASK}"\n', err=True)
        out.directory = project
        code = carry_out(out, ["do", demo.TASK], lambda session: do(session, demo.TASK), agent_command=demo.AGENT)
    click.echo(f"\nLook around: cd {project}; git log; surefoot log", err=True)
    return code
