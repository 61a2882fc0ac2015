"""Who plays each role: a host, and a model on it."""

from dataclasses import dataclass
from typing import NamedTuple

from surefoot.agents import hosts
from surefoot.agents.hosts.protocol import Host
from surefoot.config import models
from surefoot.config.layers import Config
from surefoot.config.models import Route
from surefoot.config.settings import Binding, Settings
from surefoot.evidence.events import SESSION


class Player(NamedTuple):
    host: Host | None
    """None is the user's own agent."""
    route: Route

    @property
    def host_name(self) -> str:
        return self.host.name if self.host else SESSION


@dataclass(frozen=True)
class Cast:
    config: Config
    settings: Settings
    default: Host | None
    default_name: str = ""
    """Under which the config gives it models."""

    @classmethod
    def of(
        cls, config: Config, settings: Settings, host: str | None, command: str | None, *, hands_out: bool
    ) -> "Cast":
        """Refuses now a host that is not there."""
        if hands_out:
            cast = cls(config, settings, None, str(config["runtime"] or "claude"))
        else:
            name = "command" if command else hosts.default_name(settings.agents, host)
            cast = cls(config, settings, hosts.choose(settings.agents, host, command), name)
        cast.host_names()
        return cast

    def host_names(self) -> set[str]:
        return {self.player(role).host_name for role in (*models.ROLES, *self.settings.roles)}

    @property
    def hands_out(self) -> bool:
        return self.default is None

    def player(
        self, role: str, *, reviewer: str | None = None, least_tier: int = 1, usual_tier: int | None = None
    ) -> Player:
        named = reviewer or self.settings.roles.get(role, Binding()).host
        host = hosts.choose(self.settings.agents, named) if named else self.default
        route = self.route(
            role, named or self.default_name, is_own_host=not reviewer, least_tier=least_tier, usual_tier=usual_tier
        )
        return Player(host, route)

    def route(
        self, role: str, host: str, *, is_own_host: bool = True, least_tier: int = 1, usual_tier: int | None = None
    ) -> Route:
        route = models.route(self.config, role, host, is_own_host=is_own_host, least=least_tier, usual=usual_tier)
        if any(
            word in ("--model", "-m") or word.startswith("--model=") for word in self.settings.agents.args.get(host, ())
        ):
            return Route(route.tier, None, f"agents.args.{host}")
        return route
