"""Makes every Python that starts in a worktree import the worktree's code.

An editable install points at the user's checkout, and a plain install is a stale copy. Left alone, either would
let broken code pass its tests. This folder is put on PYTHONPATH, so it runs in the project's interpreters, which may
be older than Surefoot's.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

CHECKOUT = os.environ.get("SUREFOOT_CHECKOUT", "")
WORKTREE = os.environ.get("SUREFOOT_WORKTREE", "")


def _moved(path: str) -> str | None:
    """Where a place in the checkout is in the worktree. An environment kept in the checkout stays where it is."""
    real = os.path.realpath(path) + os.sep
    if not real.startswith(CHECKOUT + os.sep) or "site-packages" in real:
        return None
    prefixes = [os.path.realpath(prefix) + os.sep for prefix in (sys.prefix, sys.base_prefix)]
    if any(prefix.startswith(CHECKOUT + os.sep) and real.startswith(prefix) for prefix in prefixes):
        return None
    return os.path.normpath(WORKTREE + real[len(CHECKOUT) :])


def _instead_of_installed_copy(spec: ModuleSpec) -> ModuleSpec | None:
    package = os.path.dirname(spec.origin or "")
    if "." in spec.name or "site-packages" not in package or not spec.submodule_search_locations:
        return None
    own = PathFinder.find_spec(spec.name, [os.path.join(WORKTREE, "src"), WORKTREE])
    if not (own and own.origin and own.submodule_search_locations):
        return None
    # A package with compiled parts cannot run from its sources.
    compiled = any(name.endswith(tuple(EXTENSION_SUFFIXES)) for _, _, names in os.walk(package) for name in names)
    return None if compiled else own


class _Redirect:
    """Editable installs also work through import hooks, which `sys.path` does not show."""

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(cls) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            origin = _moved(spec.origin) if finder is not PathFinder and spec.has_location and spec.origin else None
            if origin is None:
                return _instead_of_installed_copy(spec) or spec
            if not os.path.exists(origin):
                raise ModuleNotFoundError(f"No module named {name!r} (it exists only outside this worktree)", name=name)
            from importlib.util import spec_from_file_location

            return spec_from_file_location(name, origin)
        return None


def _run_the_shadowed_sitecustomize() -> None:
    here = os.path.dirname(__file__)
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    if spec and spec.loader:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


if CHECKOUT and WORKTREE:
    sys.path[:] = [_moved(entry) or entry if entry != os.path.dirname(__file__) else entry for entry in sys.path]
    sys.meta_path.insert(0, _Redirect)
_run_the_shadowed_sitecustomize()
