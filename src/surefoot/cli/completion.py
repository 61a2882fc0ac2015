import click
from click.shell_completion import get_completion_class

from surefoot.cli import completers
from surefoot.cli.options import common_options
from surefoot.cli.output import Output


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@common_options
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that makes the Tab key complete commands, phases, plans, answers and settings.

    Put it where your shell looks. For zsh, that is a folder in $fpath.

    \b
      surefoot completion bash > ~/.local/share/bash-completion/completions/surefoot
      surefoot completion zsh > ~/.zfunc/_surefoot
      surefoot completion fish > ~/.config/fish/completions/surefoot.fish
    """
    out: Output = context.obj
    dialect = get_completion_class(shell)
    assert dialect is not None
    script = dialect(context.find_root().command, {}, "surefoot", completers.VARIABLE).source()
    out.result({"shell": shell, "script": script}, script.splitlines())
