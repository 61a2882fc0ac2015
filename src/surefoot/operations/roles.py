"""Looking at roles: who would play each, and what it is told."""

from typing import NamedTuple

from surefoot.agents import brief, hosts
from surefoot.agents.cast import Cast
from surefoot.agents.roles import ROLES
from surefoot.base.errors import BadInput, listing
from surefoot.base.repository import Repository
from surefoot.config import settings
from surefoot.config.settings import Binding
from surefoot.operations.log import log
from surefoot.planning.project import Project


class Routed(NamedTuple):
    role: str
    host: str
    tier: int | None
    model: str | None
    origin: str


class Told(NamedTuple):
    step: str | None
    role: str | None
    brief: str


def models(repo: Repository, host: str | None) -> list[Routed]:
    """No host need be installed for this."""
    config = Project(repo).config
    chosen = settings.of(config)
    cast, default = Cast(config, chosen, None), hosts.default_name(chosen.agents, host)
    played_on = {role: chosen.roles.get(role, Binding()).host or default for role in ROLES}
    for name in set(played_on.values()) - {"command"}:
        hosts.require_known(chosen.agents, name)
    return [Routed(role, name, *cast.route(role, name)) for role, name in played_on.items()]


def told(repo: Repository, wanted: str | None) -> Told:
    """A step's brief as it was sent, or the prompt with which a role's briefs begin."""
    if wanted in ROLES:
        project = Project(repo)
        return Told(None, wanted, brief.prompt(ROLES[wanted], brief.HouseRules.of(project.disk, project.config)))
    try:
        found = log(repo, wanted, with_brief=True)
    except BadInput as error:
        remedy = f"{error.help}; the roles are {listing(list(ROLES), 30)}"
        raise BadInput(error.code, f"there is no brief of {wanted or 'any step'}", remedy) from None
    return Told(found.step, None, found.brief)
