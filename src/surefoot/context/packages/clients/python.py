"""The indexes of Poetry, PDM, uv or pip, whichever the project uses."""

import netrc
import re
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from surefoot.base.files import read_if_present
from surefoot.base.loose import strings, table
from surefoot.context.packages.clients.site import Site, is_true, toml
from surefoot.context.packages.names import Package
from surefoot.context.packages.pip_options import included, index_options, with_included
from surefoot.context.packages.registry import Registry, Route, basic, no_registry


class _Index(NamedTuple):
    url: str
    name: str = ""
    is_explicit: bool = False
    """It is only for the packages that name it."""


class _Indexes(NamedTuple):
    main: _Index | None
    """None leaves it to the client's default."""
    extra: list[_Index]
    is_offline: bool = False
    certificates: str = ""
    proxy: str = ""
    clients: tuple[str, ...] = ("pip", "pip3", "uv pip")
    """Whom to ask for the default."""

    @property
    def is_set(self) -> bool:
        return bool(self.main or self.extra or self.is_offline)


def registries(site: Site, package: Package) -> list[Registry]:
    tools = [table(toml(data, "Python"), "tool") for data in site.upwards(package.folder, "pyproject.toml")]
    named = site.settings.registry.pypi
    chosen = _with_options(_chosen(site, package, tools), site, package.files)
    if named and not package.registry:
        indexes = [_Index(named)]
    elif chosen.is_offline:
        raise no_registry("pypi", "pip or uv is set to use no index")
    elif package.registry and package.registry.lower() != "pypi":
        indexes = [each for each in (chosen.main, *chosen.extra) if each and each.name == package.registry]
        if not indexes:
            raise no_registry("pypi", f"no index is called {package.registry}")
    else:
        indexes = [*(each for each in chosen.extra if not each.is_explicit), chosen.main or _default(site, chosen)]
    route = Route(chosen.certificates, chosen.proxy)
    # A folder of wheels is the user's own, and says nothing of a name.
    served = [each for each in dict.fromkeys(indexes) if re.match("(?i)https?:", each.url)] or indexes
    return [Registry.at(each.url, _authorization(site, each), route) for each in served]


def _chosen(site: Site, package: Package, tools: list[dict[str, Any]]) -> _Indexes:
    folder = package.folder
    if (poetry := _poetry(tools)).is_set:
        return poetry
    if sources := [each for tool in tools[:1] for each in _tables(table(tool, "pdm").get("source")) if "url" in each]:
        return _pdm(sources, package, _pip(site, folder))
    uv = _uv(site, folder, tools)
    uses_uv = any("uv" in each for each in tools) or site.upwards(folder, "uv.lock", "uv.toml")
    if uses_uv and (uv.is_set or site.ask("uv", "--version")):
        return uv
    pip = _pip(site, folder)
    return pip if pip.is_set else uv if uv.is_set else pip


def _poetry(tools: list[dict[str, Any]]) -> _Indexes:
    sources = [each for tool in tools[:1] for each in _tables(table(tool, "poetry").get("source"))]
    listed = [(_index(each), each.get("priority", "primary")) for each in sources if "url" in each]
    replaces_default = all("url" in each for each in sources)
    main = next((index for index, priority in listed if priority == "primary" and replaces_default), None)
    return _Indexes(main, [index._replace(is_explicit=how == "explicit") for index, how in listed if index != main])


def _pdm(sources: list[dict[str, Any]], package: Package, pip: _Indexes) -> _Indexes:
    """PDM's own settings are not read, so pip's stand in for its default."""
    claiming = [
        _index(each)
        for each in sources
        if any(fnmatch(package.spelling, glob) for glob in strings(each.get("include_packages")))
    ]
    if claiming:
        return pip._replace(main=claiming[0], extra=claiming[1:])
    main = next((_index(each) for each in sources if each.get("name") == "pypi"), pip.main)
    return pip._replace(main=main, extra=list(map(_index, sources)))


def _uv(site: Site, folder: str, tools: list[dict[str, Any]]) -> _Indexes:
    env = site.env
    own = Path(env.get("XDG_CONFIG_HOME") or env.get("APPDATA") or site.home / ".config", "uv/uv.toml")
    shared = Path(env.get("XDG_CONFIG_DIRS", "").partition(":")[0] or "/etc", "uv/uv.toml")
    if file := env.get("UV_CONFIG_FILE"):
        layers = [toml(read_if_present(Path(file)), "uv")]
    else:
        layers = [*(toml(data, "uv") for data in site.upwards(folder, "uv.toml")), *(table(t, "uv") for t in tools)]
        layers += (toml(read_if_present(path), "uv") for path in (own, shared))
        layers = [] if site.is_set("UV_NO_CONFIG") else layers

    def given(*variables: str) -> list[_Index]:
        words = (re.fullmatch(r"(?:([\w.-]+)=)?(.*)", word) for name in variables for word in env.get(name, "").split())
        return [_Index(word[2], word[1] or "") for word in words if word]

    mains, extra = given("UV_DEFAULT_INDEX", "UV_INDEX_URL"), given("UV_INDEX", "UV_EXTRA_INDEX_URL")
    for layer in (part for whole in layers for part in (whole, table(whole, "pip"))):
        for each in (each for each in _tables(layer.get("index")) if "url" in each):
            (mains if each.get("default") else extra).append(_index(each))
        mains += map(_Index, strings([layer.get("index-url")]))
        extra += map(_Index, strings(layer.get("extra-index-url")))
    is_offline = site.is_set("UV_OFFLINE") or any(each.get("offline") or each.get("no-index") for each in layers)
    return _Indexes(next(iter(mains), None), extra, is_offline, clients=("uv pip", "pip", "pip3"))


def _pip(site: Site, folder: str) -> _Indexes:
    answers = (site.ask(client, "config", "list") for client in ("pip", "pip3"))
    said = next((answer for answer in answers if answer is not None), "")
    listed = dict(re.findall(r"(?m)^(\S+?)=['\"](.*)['\"]\s*$", said))

    def value(key: str) -> str:
        found = site.env.get(f"PIP_{key.upper().replace('-', '_')}") or listed.get(f"install.{key}")
        return str(found or listed.get(f"global.{key}", "")).replace("\\n", " ").strip()

    main = _Index(url) if (url := value("index-url")) else None
    extra = list(map(_Index, value("extra-index-url").split()))
    own = _Indexes(main, extra, is_true(value("no-index")), value("cert"), value("proxy"))
    start = PurePosixPath(folder)
    usual = (str(place / "requirements.txt") for place in (start, *start.parents))
    return _with_options(own, site, [path for path in usual if site.read(path) is not None][:1])


def _with_options(indexes: _Indexes, site: Site, paths: Iterable[str]) -> _Indexes:
    """As these requirements files, and those that they include, change them."""
    files = with_included(paths, lambda path: included(path, site.read(path) or b""))
    for option, written in (each for path in files for each in index_options(site.read(path) or b"")):
        index = _Index(re.sub(r"\$\{(\w+)\}", lambda name: site.env.get(name[1], ""), written))
        if option == "--extra-index-url":
            indexes = indexes._replace(extra=[*indexes.extra, index])
        elif option in ("-i", "--index-url") and index.url:
            indexes = indexes._replace(main=index)
    return indexes


def _default(site: Site, chosen: _Indexes) -> _Index:
    for client in chosen.clients:
        said = site.ask(*client.split(), "install", "--help") or ""
        if found := re.search(r"(?s)--index-url <.*?default:?\s+<?(https?://[^\s>)]+)", said):
            return _Index(found[1])
    raise no_registry("pypi", "neither pip nor uv is installed outside the project to say which index it uses")


def _authorization(site: Site, index: _Index) -> str:
    name = re.sub(r"\W", "_", index.name).upper()
    for prefix in (f"UV_INDEX_{name}", f"POETRY_HTTP_BASIC_{name}") if name else ():
        if password := site.env.get(f"{prefix}_PASSWORD"):
            return basic(site.env.get(f"{prefix}_USERNAME", ""), password)
    try:
        logins = netrc.netrc(site.env.get("NETRC") or site.home / ".netrc").hosts
    except (OSError, ValueError, netrc.NetrcParseError):
        return ""  # As the clients do. A registry that needs a login will say so.
    login = logins.get(urlsplit(Registry.at(index.url).url).hostname or "")
    return basic(login[0], login[2] or "") if login else ""


def _tables(data: object) -> list[dict[str, Any]]:
    return list(map(table, data)) if isinstance(data, list) else []


def _index(entry: dict[str, Any]) -> _Index:
    return _Index(str(entry["url"]), str(entry.get("name", "")), bool(entry.get("explicit")))
