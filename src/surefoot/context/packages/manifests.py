"""What a manifest asks for from outside the repository, and where a file sends the clients for it."""

import functools
import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from surefoot.base.loose import parse_yaml, strings, table
from surefoot.base.text import as_best_read
from surefoot.config.detect import workspaces
from surefoot.context.packages import pip_options
from surefoot.context.packages.clients import npm
from surefoot.context.packages.names import EVERY_PACKAGE, Ecosystem, Package, without_secrets

_NOT_INSTALLED = r"(?:^|/)(?:(?:__)?fixtures(?:__)?|testdata|node_modules|\.planning)/"
_NPM_LOCAL = r"(?:workspace|file|link|portal):|\.\.?(?:/|$)|~?/"
_YARN_RANGE = r"npm:(?:[\^~<>=*][^@]*|\d+(?:\.[\dx]+)*|\d+\.\d+\.\d+[-+][^@]*)"
_FOR_PIP_ALONE = r"--?[A-Za-z]|\.|\S*[/\\]|.*\$\{|\S+\.(?:whl|gz|zip)\b|[\w.-]+ *(?:\[.*\])? *(?:[<>=!~]=|[<>@])"
"""Lines that pip may take though they are no standard requirement: options, paths, variables and old versions."""
_REMOTE = r"(?!file:)[\w+]+://"
_CARGO_TABLES = ("dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies")


class Manifest(NamedTuple):
    needs: list[Package]
    own: Package | None = None
    """The package that it describes."""
    members: Sequence[str] = ()
    """The globs of the workspace that begins here."""
    sources: Mapping[str, object] = {}
    """Where uv takes a package from, by its spelling."""
    includes: Sequence[str] = ()
    """The requirements files that it names."""

    def within(self, workspace: "Manifest") -> "Manifest":
        """A member inherits the sources that it does not give itself."""
        inherited = {name: how for name, how in workspace.sources.items() if name not in self.sources}
        needs = (_placed(p, inherited[p.spelling], "index") if p.spelling in inherited else [p] for p in self.needs)
        return self._replace(needs=[package for each in needs for package in each])


@functools.cache
def ecosystem_of(path: str) -> Ecosystem | None:
    """None also for a manifest in a place such as `fixtures/`. Each plan asks this of every file."""
    return found[0] if (found := _kind(path)) and not re.search(_NOT_INSTALLED, path) else None


def is_requirements(path: str) -> bool:
    """A file of no known name is taken for that, since `-r` can name any."""
    return not (kind := _kind(path)) or kind[1] is _requirements


def read(path: str, data: bytes) -> Manifest:
    """Raises ValueError if the file is not valid."""
    if not data.strip():
        return Manifest([])
    parse = kind[1] if (kind := _kind(path)) else _requirements
    try:
        found = parse(as_best_read(data))
    except RecursionError:
        raise ValueError("it nests too deeply") from None
    needs = [p._replace(folder=posixpath.dirname(path), source=without_secrets(p.source)) for p in found.needs]
    return found._replace(needs=needs, includes=pip_options.included(path, data) if is_requirements(path) else ())


def _package_json(text: str) -> Manifest:
    data = json.loads(text)
    tables = (table(data, f"{kind}ependencies") for kind in ("d", "devD", "optionalD", "peerD"))
    listed = [pair for each in tables for pair in each.items()]
    forced = (table(data, "overrides"), table(data, "resolutions"), table(data, "pnpm", "overrides"))
    listed += (pair for each in forced for pair in _leaves(each) if re.match(r"(?!\$).*[:/]", pair[1]))
    needs = (_of_npm(name, str(spec).strip()) for name, spec in listed)
    return Manifest(list(filter(None, needs)), _own("npm", table(data)), workspaces.of_package_json(data))


def _leaves(data: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in data.items():
        yield from _leaves(value) if isinstance(value, dict) else [(key, str(value))]


def _of_npm(name: str, spec: str) -> Package | None:
    if re.match(_NPM_LOCAL, spec):
        return None
    if patched := re.match(r"patch:(@?[^@#]+)@?([^#]*)", spec):
        return _of_npm(patched[1], unquote(patched[2]))
    if re.fullmatch(_YARN_RANGE, spec):
        return Package("npm", name)
    if alias := re.match(r"npm:(@?[^@]+)", spec):
        return Package("npm", alias[1])
    return Package("npm", name, spec if re.search("[:/]", spec) and not spec.startswith("catalog:") else "")


def _npmrc(text: str) -> Manifest:
    found = ((re.fullmatch("(?:(@.*):)?registry", key), url) for key, url in npm.entries(text.encode()).items())
    return Manifest([Package("npm", posixpath.join(key[1] or "", EVERY_PACKAGE), url) for key, url in found if key])


def _pyproject(text: str) -> Manifest:
    data = tomllib.loads(text)
    project, uv, poetry = table(data, "project"), table(data, "tool", "uv"), table(data, "tool", "poetry")
    own = _own("pypi", project) or _own("pypi", poetry)
    lists = [project.get("dependencies"), uv.get("dev-dependencies")]
    for keys in (("project", "optional-dependencies"), ("dependency-groups",), ("tool", "pdm", "dev-dependencies")):
        lists += table(data, *keys).values()
    # A project names itself to gather its extras.
    settled = {own.spelling} if own else set()
    # Poetry's own table says where such a package comes from, and is read below.
    settled |= {Package("pypi", name).spelling for name in table(poetry, "dependencies")}
    listed = [each for each in _listed(*lists) if each.source or each.spelling not in settled]
    listed += _listed(table(data, "build-system").get("requires"))
    sources = {Package("pypi", name).spelling: how for name, how in table(uv, "sources").items()}
    needs = [each for package in listed for each in _placed(package, sources.get(package.spelling), "index")]
    forced = _listed(uv.get("override-dependencies"), uv.get("constraint-dependencies"))
    needs += (each for p in forced for each in _placed(p, sources.get(p.spelling), "index") if each.source)
    groups = (table(group, "dependencies") for group in table(poetry, "group").values())
    for each in (table(poetry, "dependencies"), table(poetry, "dev-dependencies"), *groups):
        wanted = ((name, how) for name, how in each.items() if name != "python")
        needs += (package for name, how in wanted for package in _placed(Package("pypi", name), how, "source"))
    named = (*_list(poetry.get("source")), *_list(table(data, "tool", "pdm").get("source")))
    indexes = _addresses("pypi", [*_uv_indexes(uv), *(table(each).get("url") for each in named)])
    return Manifest(needs + indexes.needs, own, workspaces.of_toml(uv), sources)


def _listed(*lists: object) -> Iterator[Package]:
    return filter(None, (_requirement(line) for each in lists for line in strings(each)))


def _uv_indexes(uv: dict[str, Any]) -> Iterator[object]:
    for each in (uv, table(uv, "pip")):
        yield from (table(index).get("url") for index in _list(each.get("index")))
        yield from (each.get("index-url"), *strings(each.get("extra-index-url")))
        yield from (link for link in strings(each.get("find-links")) if re.match(_REMOTE, link))


def _requirements(text: str) -> Manifest:
    lines = [re.sub(r"(?:^|\s)#.*|\s--\w.*", "", line).strip() for line in re.sub(r"\\\r?\n", " ", text).splitlines()]
    if any(line and not (re.match(_FOR_PIP_ALONE, line) or _requirement(line)) for line in lines):
        return Manifest([])  # It is prose, and pip would install nothing from it.
    indexes = _addresses("pypi", [url for _, url in pip_options.index_options(text.encode()) if "://" in url])
    return Manifest([*filter(None, map(_requirement, lines)), *indexes.needs])


def _requirement(line: str) -> Package | None:
    """None for a path, an option, and what no client would install."""
    from packaging.requirements import InvalidRequirement, Requirement

    line = re.sub(r"^(?:-e|--editable)[\s=]*", "", line)
    if address := re.match(rf"(?:(?:-[rc]|--requirement|--constraint)[\s=]*)?({_REMOTE}\S+)", line):
        name = re.search(r"[#&]egg=([\w.-]+)", line)
        return Package("pypi", name[1] if name else EVERY_PACKAGE, address[1])
    try:
        found = Requirement(line)
    except InvalidRequirement:
        return None
    is_local = not re.match(_REMOTE, found.url) if found.url else line.endswith((".whl", ".tar.gz", ".zip"))
    return None if is_local else Package("pypi", found.name, found.url or "")


def _cargo(text: str) -> Manifest:
    data = tomllib.loads(text)
    owners = (data, table(data, "workspace"), *table(data, "target").values())
    tables = [*(table(owner, name) for owner in owners for name in _CARGO_TABLES), *table(data, "patch").values()]
    listed = ((str(table(how).get("package", name)), how) for each in tables for name, how in table(each).items())
    needs = [package for name, how in listed for package in _placed(Package("crates", name), how, "registry")]
    return Manifest(needs, _own("crates", table(data, "package")), workspaces.of_toml(data))


def _cargo_config(text: str) -> Manifest:
    data = tomllib.loads(text)
    entries = map(table, (*table(data, "source").values(), *table(data, "registries").values()))
    return _addresses("crates", [each.get(key) for each in entries for key in ("registry", "index", "git")])


def _placed(package: Package, how: object, registry_key: str) -> Iterator[Package]:
    """uv, Poetry and cargo say in much the same words where a package comes from."""
    for each in map(table, _list(how) or [how]):
        if not (each.get("workspace") or "path" in each):
            source = each.get("git") or each.get("url") or package.source
            yield package._replace(source=without_secrets(str(source)), registry=str(each.get(registry_key, "")))


def _addresses(ecosystem: Ecosystem, urls: list[Any]) -> Manifest:
    return Manifest([Package(ecosystem, EVERY_PACKAGE, url) for url in strings(urls)])


def _own(ecosystem: Ecosystem, about: dict[str, Any]) -> Package | None:
    return Package(ecosystem, about["name"]) if isinstance(about.get("name"), str) else None


def _list(data: object) -> list[Any]:
    return data if isinstance(data, list) else []


_KINDS: dict[str, tuple[Ecosystem, Callable[[str], Manifest]]] = {
    r"package\.json": ("npm", _package_json),
    r"pnpm-workspace\.yaml": ("npm", lambda text: Manifest([], members=workspaces.of_pnpm(parse_yaml(text)))),
    r"\.npmrc": ("npm", _npmrc),
    r"pyproject\.toml": ("pypi", _pyproject),
    r"uv\.toml": ("pypi", lambda text: _addresses("pypi", list(_uv_indexes(tomllib.loads(text))))),
    r"(?:(?:[^/]*[-_.])?requirements[^/]*|requirements/[^/]+)\.(?:txt|in)": ("pypi", _requirements),
    r"Cargo\.toml": ("crates", _cargo),
    r"\.cargo/config(?:\.toml)?": ("crates", _cargo_config),
}


def _kind(path: str) -> tuple[Ecosystem, Callable[[str], Manifest]] | None:
    return next((kind for name, kind in _KINDS.items() if re.search(f"(?:^|/){name}$", path)), None)
