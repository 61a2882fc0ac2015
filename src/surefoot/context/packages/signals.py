"""Reading each kind of registry's answers."""

import contextlib
import re
from collections.abc import Callable, Iterable
from datetime import datetime
from html.parser import HTMLParser
from typing import Any, NamedTuple
from urllib.parse import quote

from msgspec import Raw, Struct, field
from msgspec.structs import replace

from surefoot.base.loose import table
from surefoot.context.packages.names import Ecosystem, Package, without_secrets
from surefoot.context.packages.registry import Registry, Unanswered
from surefoot.context.packages.rule import Signals, moment

_ABSENT = Signals(exists=False)
_SIMPLE = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"
_SOURCE_LINK = r"(?i)source|repo|code|git|home"


class _Packument(Struct):
    name: str
    versions: dict[str, Raw] = {}
    tags: dict[str, str] = field(default_factory=dict, name="dist-tags")
    time: dict[str, Any] = {}
    repository: Any = None


class _Hits(Struct):
    objects: list[dict[str, Any]]


def _npm(registry: Registry, package: Package, seconds: float) -> Signals:
    if (body := registry.get(quote(package.name, safe="@"), seconds)) is None:
        return _ABSENT
    found = registry.decoded(body, _Packument)
    if found.name.lower() != package.name.lower():
        raise registry.garbled()
    if not found.versions:
        return Signals(exists=True, releases=0)
    raw = found.versions.get(found.tags.get("latest", ""), [*found.versions.values()][-1])
    latest, hooks = registry.decoded(raw, dict[str, Any]), ("preinstall", "install", "postinstall")
    repository = latest.get("repository") or found.repository
    repository = repository if isinstance(repository, str) else str(table(repository).get("url", ""))
    # A mirror may serve only the short form, which has no times and no links.
    is_whole = bool(repository or found.time)
    return Signals(
        exists=True,
        first_release=_earliest(when for name, when in found.time.items() if name != "modified"),
        releases=len(found.versions),
        weekly_downloads=_npm_downloads(registry, package.name, seconds),
        repository=without_secrets(repository) if is_whole else None,
        withdrawn="deprecated" * bool(latest.get("deprecated")),
        install_scripts={name: str(script) for name, script in table(latest, "scripts").items() if name in hooks},
    )


def _npm_downloads(registry: Registry, name: str, seconds: float) -> int | None:
    """Only the search has them, and registries ration that or leave it out."""
    with contextlib.suppress(Unanswered):
        hits = registry.extra(f"-/v1/search?size=5&text={quote(name, safe='')}", seconds, _Hits)
        for hit in hits.objects if hits else ():
            if table(hit, "package").get("name") == name:
                return _number(table(hit, "downloads").get("weekly"))
    return None


class _File(Struct, rename="kebab"):
    filename: str
    yanked: bool | str | None = False
    upload_time: str | None = None


class _Listing(Struct, rename="kebab"):
    files: list[_File]
    project_status: dict[str, Any] = {}


class _Page(HTMLParser):
    """The older form of a listing."""

    def __init__(self, body: bytes) -> None:
        super().__init__()
        self.listing = _Listing([])
        self.feed(body.decode(errors="replace"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "a":
            name = (given.get("href") or "").partition("#")[0].partition("?")[0].rpartition("/")[2]
            self.listing.files.append(_File(name, "data-yanked" in given, given.get("data-upload-time")))
        elif tag == "meta" and given.get("name") == "pypi:project-status":
            self.listing.project_status["status"] = given.get("content")


class _Project(Struct):
    info: dict[str, Any]
    releases: dict[str, list[dict[str, Any]]] = {}


def _pypi(registry: Registry, package: Package, seconds: float) -> Signals:
    if (body := registry.get(f"{package.spelling}/", seconds, _SIMPLE)) is None:
        return _ABSENT
    listing = registry.decoded(body, _Listing) if body.lstrip()[:1] == b"{" else _Page(body).listing
    own = re.compile("(?i)" + package.spelling.replace("-", "[-_.]+") + r"-(\d[^-]*?)(?:-|\.tar|\.zip|\.tgz)")
    files = [(found[1], file) for file in listing.files if (found := own.match(file.filename))]
    status = listing.project_status.get("status")
    withdrawn = str(status) if status in ("archived", "deprecated", "quarantined") else ""
    signals = Signals(
        exists=True,
        first_release=_earliest(file.upload_time for _, file in files),
        releases=len({release for release, _ in files}),
        withdrawn=withdrawn or "yanked" * all(file.yanked for _, file in files),
    )
    if not (files and registry.url.endswith("/simple")):
        return signals
    api = registry.beside(registry.url.removesuffix("/simple"))
    if not (project := api.extra(f"pypi/{package.spelling}/json", seconds, _Project)):
        return signals
    links = [
        url for label, url in table(project.info, "project_urls").items() if re.search(_SOURCE_LINK, f"{label} {url}")
    ]
    uploads = (file.get("upload_time_iso_8601") for release in project.releases.values() for file in release)
    return replace(
        signals,
        first_release=signals.first_release or _earliest(uploads),
        weekly_downloads=_number(table(project.info, "downloads").get("last_week")) or None,
        repository=without_secrets(str(next(iter(links), project.info.get("home_page")) or "")),
    )


class _Release(Struct):
    vers: str
    yanked: bool = False
    pubtime: str | None = None


class _Index(Struct):
    dl: str
    api: str | None = None


class _Crate(Struct):
    crate: dict[str, Any]


class _Found(NamedTuple):
    name: str
    releases: list[_Release]


def _crates(registry: Registry, package: Package, seconds: float) -> Signals:
    if (config := registry.get("config.json", seconds)) is None:
        raise registry.garbled()
    address = registry.decoded(config, _Index).api
    if not (found := _in_index(registry, package.name.lower(), seconds)):
        return _ABSENT
    signals = Signals(
        exists=True,
        first_release=_earliest(each.pubtime for each in found.releases),
        releases=len(found.releases),
        withdrawn="yanked" * all(each.yanked for each in found.releases),
    )
    api = registry.beside(address) if address else None
    # A mirror often passes on the address of the original, which its user has chosen not to talk to.
    if not (api and _is_kin(api, registry) and (told := api.extra(f"api/v1/crates/{found.name}", seconds, _Crate))):
        return signals
    in_90_days = _number(told.crate.get("recent_downloads"))
    return replace(
        signals,
        first_release=moment(told.crate.get("created_at")) or signals.first_release,
        weekly_downloads=None if in_90_days is None else round(in_90_days * 7 / 90),
        repository=without_secrets(str(told.crate.get("repository") or "")),
    )


def _in_index(registry: Registry, written: str, seconds: float) -> _Found | None:
    for name in dict.fromkeys([written, written.replace("-", "_"), written.replace("_", "-")]):
        folder = {1: "1", 2: "2", 3: f"3/{name[0]}"}.get(len(name), f"{name[:2]}/{name[2:4]}")
        if (body := registry.get(f"{folder}/{name}", seconds, "text/plain")) is not None:
            return _Found(name, [registry.decoded(line, _Release) for line in body.splitlines() if line.strip()])
    return None


def _is_kin(api: Registry, index: Registry) -> bool:
    return f".{index.host}".endswith(f".{api.host}")


def _earliest(times: Iterable[object]) -> datetime | None:
    return min(filter(None, map(moment, times)), default=None)


def _number(value: object) -> int | None:
    """Registries that have stopped counting say -1."""
    return value if isinstance(value, int) and 0 <= value < 1 << 63 else None


READERS: dict[Ecosystem, Callable[[Registry, Package, float], Signals]] = {
    "npm": _npm,
    "pypi": _pypi,
    "crates": _crates,
}
