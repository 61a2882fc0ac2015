"""The capabilities of a project: which are loaded, which are not and why, and what is active at a point."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

from surefoot.base.errors import Problem, listing
from surefoot.base.repository import Repository
from surefoot.base.text import one_line
from surefoot.capabilities import consent, fit, places, reading
from surefoot.capabilities.manifest import Capability, Contribution, Family, Gate, Hook, Step
from surefoot.capabilities.places import Place
from surefoot.capabilities.reading import Barrier, Reading
from surefoot.config.keys import Declared, masked
from surefoot.config.layers import Config

Status = Literal["loaded", "invalid", "incompatible", "changed", "unconsented", "shadowed", "unsupported"]

_FAIL_CLOSED = ("invalid", "incompatible", "changed")
"""The others are out by someone's choice, and only warn."""


class Entry(NamedTuple):
    """A capability that was found, loaded or not."""

    place: Place
    reading: Reading
    status: Status
    reasons: Sequence[str] = ()
    barriers: Sequence[Barrier] = ()

    def problem(self) -> Problem:
        name, scope = one_line(self.place.id), self.place.scope
        add, remove = (
            f"`surefoot capability {verb} {name}{' --user' * (scope == 'user')}`" for verb in ("add", "remove")
        )
        if scope == "package":
            remedy = "upgrade or uninstall the Python package that brings it"
        elif self.status in ("unconsented", "changed"):
            remedy = f"review it and agree with {add}, or run {remove}"
        elif self.status in ("invalid", "incompatible"):
            remedy = f"mend that and run {add}, or run {remove}"
        else:
            remedy = f"{remove} removes it"
        message = f"the capability {name} is not loaded: {'; '.join(self.reasons)}"
        return Problem(f"capability-{self.status}", message, None, None, remedy)


class Registry:
    def __init__(self, entries: Sequence[Entry], config: Config | None) -> None:
        self.entries, self._config = entries, config
        self.capabilities = _loaded(entries)

    @property
    def problems(self) -> list[Problem]:
        """One for each capability that is there and not loaded."""
        return [entry.problem() for entry in self.entries if entry.status != "loaded"]

    def held_by(self, entry: Entry) -> list[str]:
        """The points at which a capability that is not loaded stops the work."""
        if entry.status not in _FAIL_CLOSED:
            return []
        off = {key for each in entry.barriers for key in each.switches if self._set(key) in (False, "false")}
        on = (each for each in entry.barriers if all(self._set(key) is not None for key in each.opt_in))
        return list(dict.fromkeys(each.point for each in on if off.isdisjoint(each.switches)))

    @cached_property
    def keys(self) -> dict[str, Declared]:
        return {key: about for each in self.capabilities.values() for key, about in each.config.items()}

    @property
    def known_keys(self) -> dict[str, Declared]:
        """With those of capabilities that are not loaded, which can be set but have no default."""
        pairs = (pair for entry in reversed(self.entries) for pair in entry.reading.keys.items())
        return {key: about._replace(default=None) for key, about in pairs if not fit.is_own_key(key)} | self.keys

    @cached_property
    def families(self) -> dict[str, Family]:
        return {family.name: family for each in self.capabilities.values() for family in each.families}

    def _set(self, key: str) -> Any:
        return found.value if self._config and (found := self._config.find(key)) else None

    def value(self, key: str) -> Any:
        if (value := self._set(key)) is not None:
            return value
        return self.keys[key].default if key in self.keys else self._config and self._config[key]

    def is_on(self, key: str | None) -> bool:
        return key is None or (bool(value := self.value(key)) and value != "false")

    def is_active(self, hook: Hook) -> bool:
        is_here = hook.point_from is None or self.value(hook.point_from) == hook.point
        return self.is_on(hook.capability.activation_key) and self.is_on(hook.when) and is_here

    def config_values(self, hook: Hook) -> dict[str, Any]:
        """They end up in prompts, so a key to a service is masked."""
        values = {name: masked(key, self.value(key)) for name, key in hook.config_values.items()}
        return {name: value for name, value in values.items() if value is not None}

    def active(self, point: str) -> list[Hook]:
        """Steps, then contributions, then gates. See also `held_by`."""
        hooks = [hook for _, each in sorted(self.capabilities.items()) for hook in each.hooks if hook.point == point]
        kinds = ([h for h in hooks if isinstance(h, kind) and self.is_active(h)] for kind in (Step, Contribution, Gate))
        return [hook for kind in kinds for hook in _producers_first(kind)]


def _producers_first(hooks: Sequence[Hook]) -> list[Hook]:
    """Otherwise in the order given, which also settles a cycle."""
    waiting, ordered = list(hooks), []
    while waiting:
        ready = (
            h for h in waiting if not any({*h.consumes} & {*other.produces} for other in waiting if other is not h)
        )
        ordered.append(hook := next(ready, waiting[0]))
        waiting.remove(hook)
    return ordered


def load(repo: Repository | None, config: Config | None, host: str | None = None) -> Registry:
    """`host` is the agent program in use, if that is known. With no project, only the user's own are found."""
    if config and not host:
        host = str(config["agents.host"] or config["runtime"] or "")
    entries: list[Entry] = []
    for place in places.find(repo):
        entries.append(_admit(repo, place, _loaded(entries), host))
    return Registry(_without_orphans(entries), config)


def _loaded(entries: Sequence[Entry]) -> dict[str, Capability]:
    return {e.place.id: e.reading.capability for e in entries if e.status == "loaded" and e.reading.capability}


def _admit(repo: Repository | None, place: Place, earlier: dict[str, Capability], host: str | None) -> Entry:
    found = reading.read(place.folder, place.scope, place.id)
    needs_consent = place.scope in ("user", "project")
    agreed = consent.given(repo, place) if needs_consent else None

    def entry(status: Status, *reasons: object) -> Entry:
        barriers = [*found.barriers, *(agreed.barriers if agreed else ())]
        return Entry(place, found, status, [str(reason) for reason in reasons], barriers)

    if (twin := earlier.get(place.id)) and not twin.first_party:
        return entry("shadowed", f"the one in {twin.folder} has the same id and comes first")
    if not (capability := found.capability):
        return entry("invalid", *found.faults)
    if faults := [*fit.clashes(capability, earlier.values()), *fit.wrong_engines(capability)]:
        return entry("incompatible", *faults)
    if needs_consent and not agreed:
        return entry("unconsented", "you have not agreed to it on this machine")
    if agreed and agreed.hash != capability.content_hash:
        return entry(
            "changed", one_line(f"{listing(agreed.differences(found.content))} changed after you agreed to it")
        )
    if host and not capability.supports(host):
        return entry("unsupported", f"runtimeCompat: it does not support {host}")
    return entry("loaded")


def _without_orphans(entries: list[Entry]) -> list[Entry]:
    loaded = _loaded(entries)
    for index, entry in enumerate(entries):
        if entry.status == "loaded" and (faults := list(fit.unmet(loaded[entry.place.id], loaded))):
            entries[index] = entry._replace(status="incompatible", reasons=list(map(str, faults)))
            return _without_orphans(entries)
    return entries
