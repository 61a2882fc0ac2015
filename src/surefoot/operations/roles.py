"""Looking at roles: who would play each, and what it is told."""

from typing import NamedTuple

from surefoot.agents import brief, hosts, specialists
from surefoot.agents.cast import Cast
from surefoot.agents.roles import ROLES
from surefoot.base.errors import BadInput, listing
from surefoot.base.repository import Repository
from surefoot.config import role_files, settings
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
    roles = [*ROLES.values(), *specialists.every(repo.disk)[0]]
    played_on = {role: chosen.roles.get(role.name, Binding()).host or default for role in roles}
    for name in set(played_on.values()) - {"command"}:
        hosts.require_known(chosen.agents, name)
    return [Routed(role.name, on, *cast.route(role.name, on, usual_tier=role.tier)) for role, on in played_on.items()]


def told(repo: Repository, wanted: str | None) -> Told:
    """A step's brief as it was sent, or the prompt with which a role's briefs begin."""
    if wanted and (role := ROLES.get(wanted) or specialists.role(repo, wanted)):
        project = Project(repo)
        return Told(None, wanted, brief.prompt(role, brief.HouseRules.of(project.disk, project.config)))
    try:
        found = log(repo, wanted, with_brief=True)
    except BadInput as error:
        remedy = f"{error.help}; the roles are {listing([*ROLES, *role_files.of(repo.disk)], 60)}"
        raise BadInput(error.code, f"there is no brief of {wanted or 'any step'}", remedy) from None
    return Told(found.step, None, found.brief)
