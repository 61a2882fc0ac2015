"""Cargo's settings: its variables, then `.cargo/config.toml` from the manifest's folder upwards, then its home."""

import re
from pathlib import Path

from surefoot.base.files import read_if_present
from surefoot.base.loose import table
from surefoot.context.packages.clients.site import Site, is_true, toml
from surefoot.context.packages.names import Package
from surefoot.context.packages.registry import Registry, Route, no_registry

_DEFAULT_SOURCE = "crates-io"
_SPARSE = "sparse+"
_PROBE = '[package]\nname = "probe"\nversion = "0.0.0"\n[lib]\npath = "lib.rs"\n[dependencies]\nx = "1"\n[workspace]\n'


class _Config:
    def __init__(self, site: Site, folder: str) -> None:
        home = Path(site.env.get("CARGO_HOME") or site.home / ".cargo")
        places = [*(place / ".cargo" for place in site.root.parents), home]
        paths = [*(place / name for place in places for name in ("config", "config.toml")), home / "credentials.toml"]
        files = [*site.upwards(folder, ".cargo/config", ".cargo/config.toml"), *map(read_if_present, paths)]
        self._layers, self._env = [toml(data, "cargo") for data in files], site.env

    def get(self, *keys: str) -> str:
        given = self._env.get("_".join(["cargo", *keys]).upper().replace("-", "_")) if keys[0] != "source" else None
        found = (table(layer, *keys[:-1]).get(keys[-1]) for layer in self._layers)
        return given or str(next((value for value in found if value is not None), ""))


def registries(site: Site, package: Package) -> list[Registry]:
    config = _Config(site, package.folder)
    route = Route(config.get("http", "cainfo"), config.get("http", "proxy"))
    if (named := site.settings.registry.crates) and not package.registry:
        return [Registry.at(named.removeprefix(_SPARSE), route=route)]
    if is_true(config.get("net", "offline")):
        raise no_registry("crates", "cargo is set to work offline")
    seen = [package.registry or _DEFAULT_SOURCE]
    while (other := config.get("source", seen[-1], "replace-with")) and other not in seen:
        seen.append(other)
    if seen == [_DEFAULT_SOURCE]:
        return [Registry.at(_default(site), route=route)]
    index = config.get("source", seen[-1], "registry") or config.get("registries", seen[-1], "index")
    if not index.startswith(_SPARSE):
        raise no_registry("crates", f"cargo's source {seen[-1]} is not a sparse index")
    return [Registry.at(index.removeprefix(_SPARSE), config.get("registries", seen[-1], "token"), route)]


def _default(site: Site) -> str:
    """No command of cargo prints it. Offline and with an empty home, its log names the cache for that host."""
    env = {"CARGO_HOME": "home", "CARGO_LOG": "cargo::sources::registry=debug", "RUSTUP_AUTO_INSTALL": "0"}
    said = site.ask("cargo", "generate-lockfile", "--offline", files={"Cargo.toml": _PROBE}, **env)
    if found := re.search(r"registry[/\\]+index[/\\]+([\w.-]+)-[0-9a-f]{16}", said or ""):
        return f"https://{found[1]}"
    raise no_registry("crates", "cargo is not installed, or does not say which index it uses")
