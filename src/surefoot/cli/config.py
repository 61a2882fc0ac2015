import json
from typing import Any

import click

from surefoot.capabilities import federation
from surefoot.cli import completers, editing
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.config import keys, machine
from surefoot.config.layers import Config, Value, is_knob
from surefoot.operations import configure
from surefoot.planning.project import Project


@click.group("config")
@common_options
def command() -> None:
    """Read and change settings, and see where each comes from.

    \b
      surefoot config list
      surefoot config set model_profile budget
    """


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _described(config: Config, found: Value) -> dict[str, Any]:
    """A capability's key also has its owner, type, default, description and values."""
    about = config.declaration(found.key)
    return found._asdict() | {"value": keys.masked(found.key, found.value)} | (about._asdict() if about else {})


def _origin(described: dict[str, Any]) -> str:
    owner = f"; {described['type']}, of the capability {described['owner']}" if "owner" in described else ""
    return f"{described['origin']}{owner}"


@command.command()
@click.argument("key", shell_complete=completers.config_keys)
@common_options
@click.pass_obj
def get(out: Output, key: str) -> None:
    """Print a value. Its origin goes to stderr.

    \b
      surefoot config get agents.host
    """
    config = federation.config_of(Project(out.documents()))
    found = _described(config, config.get(key))
    out.result(found, [_shown(found["value"])])
    if not out.as_json:
        click.echo(f"  from {_origin(found)}", err=True)


@command.command("list")
@click.option("--all", "everything", is_flag=True, help="With the defaults of GSD's keys too.")
@common_options
@click.pass_obj
def list_(out: Output, everything: bool) -> None:
    """Show what is set, and the defaults of the keys that Surefoot acts on.

    \b
      surefoot config list --all
    """
    config = federation.config_of(project := Project(out.documents()))
    found = {each.key: each for each in config.set_values() if not (is_knob(each.key) and config.is_known(each.key))}
    parents = {key.rpartition(".")[0] for key in found}
    declared = (key for key, about in config.declared.items() if about.default is not None)
    names = [*(keys.DEFAULTS if everything else keys.OWN), *declared]
    has_queue = project.disk.exists(config.knobs.machine.state_file)
    names += (key for key in machine.KEYS if has_queue or key.partition(".")[2] in config.knobs.settings)
    found |= {key: config.get(key) for key in names if key not in parents}
    values = [_described(config, found[key]) for key in sorted(found)]
    out.warn(config.knobs.problems)
    out.result({"values": values}, (f"{each['key']} = {_shown(each['value'])}  ({_origin(each)})" for each in values))


@command.command()
@click.option("--host", metavar="NAME", shell_complete=completers.hosts, help="As it would be with this host.")
@common_options
@click.pass_obj
def models(out: Output, host: str | None) -> None:
    """Show each role's host, tier and model, and the key that decides it.

    \b
      surefoot config models --host codex
    """
    from surefoot.operations import roles

    found = roles.models(out.documents(), host)
    rows = [(role, host, str(tier or "-"), model or "(the host's own)", key) for role, host, tier, model, key in found]
    rows.insert(0, ("role", "host", "tier", "model", "from"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    out.result({"roles": found}, ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


@command.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key", shell_complete=completers.config_keys)
@click.argument("value", shell_complete=completers.config_values)
@editing.options
def set_(out: Output, key: str, value: str) -> None:
    """Set a value. Lists and objects are written as JSON.

    \b
      surefoot config set checks.test "uv run pytest -q"
      surefoot config set agents.allow '["docker compose"]'
    """
    editing.change(out, lambda draft: configure.set_value(draft, key, value), lambda s: f"{key} = {_shown(s.value)}")


@command.command()
@click.argument("key", shell_complete=completers.config_keys)
@editing.options
def unset(out: Output, key: str) -> None:
    """Go back to the default.

    \b
      surefoot config unset agents.host
    """
    editing.change(out, lambda draft: configure.unset(draft, key), lambda s: f"{key} = {_shown(s.value)}")
