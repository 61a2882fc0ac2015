"""Each fact by its type. A module in `events/` needs no entry anywhere."""

import functools
import importlib
import pkgutil

from surefoot.evidence import events
from surefoot.evidence.events import Fact


def _loaded() -> dict[str, type[Fact]]:
    return {kind.type: kind for kind in Fact.__subclasses__()}


_CORE = _loaded()


@functools.cache
def everything() -> dict[str, type[Fact]]:
    for module in pkgutil.iter_modules(events.__path__, f"{events.__name__}."):
        importlib.import_module(module.name)
    return _loaded()


def named(name: str) -> type[Fact] | None:
    """Most ledgers hold none but the engine's own, and then `status` has no more modules to load."""
    return _CORE.get(name) or everything().get(name)
