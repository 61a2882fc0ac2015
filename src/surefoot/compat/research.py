"""The research cache, the order of providers, and the legitimacy of packages."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import msgspec

from surefoot.base.loose import table
from surefoot.base.repository import Repository
from surefoot.compat.call import Call, Json, parsed, usage
from surefoot.context.packages.names import ECOSYSTEMS
from surefoot.context.research import providers, store

if TYPE_CHECKING:
    from surefoot.context.packages.inquiry import Report


def research_store_get(call: Call) -> Json:
    call.value("--kind")
    entry = _store(call).get(call.rest("a key")[0], now := datetime.now(UTC))
    return {"hit": bool(entry), "stale": bool(entry and entry.is_stale(now)), "entry": msgspec.to_builtins(entry)}


def research_store_put(call: Call) -> object:
    given = [_required(call, f"--{name}") for name in ("content", "source", "provider", "confidence", "kind")]
    entry = store.fetched_now(*given, version=call.value("--library-version") or "")
    store.file_name(key := call.rest("a key")[0])
    if not call.dry_run:
        _store(call).put(key, entry)
    return msgspec.to_builtins(entry)


def research_plan(call: Call) -> Json:
    path = _required(call, "--input")
    call.rest()
    try:
        wanted = table(parsed((call.directory / path).read_text("utf-8", "replace"), path))
    except OSError as error:
        raise usage(f"--input names {path}, which cannot be read: {error.strerror}") from None
    if not isinstance(wanted.get("questions"), list):
        raise usage("--input must be an object with a list of `questions`")
    cache, now, items = _store(call), datetime.now(UTC), []
    for question in map(table, wanted["questions"]):
        if not (isinstance(text := question.get("text"), str) and text):
            continue
        kind = question.get("kind")
        key = store.key(text, kind, wanted.get("ecosystem"), question.get("library"), question.get("version"))
        entry = cache.get(key, now)
        item: Json = {"question": text, "key": key}
        if not entry or entry.is_stale(now):
            item["fetch"] = {"provider": providers.order(str(kind), table(wanted, "config").get)[0], "query": text}
        items.append(item | ({"cache": {"hit": True, "stale": entry.is_stale(now)}} if entry else {}))
    return {"items": items}


def classify_confidence(call: Call) -> Json:
    provider, is_verified = _required(call, "--provider"), call.flag("--verified")
    package, ecosystem = call.value("--package") or None, call.value("--ecosystem") or None
    call.rest()
    verdict = _checked(call, ecosystem, [package])[0].verdict if package else None
    confidence = providers.confidence(provider, is_verified=is_verified, verdict=verdict)
    about = {"provider": provider, "package": package, "ecosystem": ecosystem}
    return about | {"legitimacyVerdict": verdict, "verified": is_verified, "confidence": confidence}


def package_legitimacy_check(call: Call) -> list[Json]:
    ecosystem = call.value("--ecosystem")
    return list(map(_as_gsd, _checked(call, ecosystem, call.rest("a package"))))


def _as_gsd(report: "Report") -> Json:
    told = report.signals
    signals = {
        "exists": told.exists,
        "publishedAt": msgspec.to_builtins(told.first_release),
        "weeklyDownloads": told.weekly_downloads,
        "repoUrl": told.repository or None,
        "deprecated": bool(told.withdrawn),
        "postinstall": told.install_scripts.get("postinstall"),
        "ecosystem": report.package.ecosystem,
    }
    reasons = [reason.code for reason in report.reasons]
    return {"name": report.package.name, "verdict": report.verdict, "signals": signals, "reasons": reasons}


def _checked(call: Call, written: str | None, names: Iterable[str]) -> list["Report"]:
    from surefoot.operations import packages

    if not (ecosystem := next((each for each in ECOSYSTEMS if each == written), None)):
        raise usage(f"{call.verb} needs --ecosystem {'|'.join(ECOSYSTEMS)}")
    return packages.check(Repository.around(call.directory), call.directory, ecosystem, names)


def _required(call: Call, name: str) -> str:
    if not (value := call.value(name)) or value.startswith("--"):
        raise usage(f"{call.verb} needs {name} with a value")
    return value


def _store(call: Call) -> store.Store:
    repo = Repository.around(call.directory)
    return store.Store(repo.root if repo else call.directory, lambda problem: call.warn([problem]))
