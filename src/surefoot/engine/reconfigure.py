"""A person's answer that changes what judges the work: it is written where the check lives, and holds at once."""

import dataclasses
import functools
from collections.abc import Collection, Mapping

import msgspec
from msgspec.structs import replace

from surefoot.base.errors import Refused
from surefoot.base.text import Edit, apply, one_line
from surefoot.base.work import Work
from surefoot.config import json_text, settings
from surefoot.engine import agenda, publish, toolchains
from surefoot.engine.run import Run
from surefoot.engine.steps import Reconfigure
from surefoot.engine.units import Unit
from surefoot.evidence.events import Reconfigured
from surefoot.planning import check_edits, verify
from surefoot.planning.plan import Plan
from surefoot.planning.progress import Updates
from surefoot.planning.project import Project

_Documents = tuple[dict[str, str], Updates]
"""Those that are created, and those that are edited."""


def reconfigure(run: Run, step: Reconfigure) -> None:
    now = run.history.plans[step.plan].now
    assert now.ruling and now.last_failure
    (question, answer), failure = now.ruling, now.last_failure
    old = next(option.check for option in question.options if option.name == answer.choice)
    if old:
        new = failure.instead if answer.choice == "accept" else answer.note
        _replace(
            run, Reconfigured(step.plan, answer.by, answer.reason or f"The agent said: {question.topic}", old, new)
        )
        return
    fact = Reconfigured(step.plan, answer.by, answer.reason or answer.note, quarantined=failure.tests)
    listed = list(dict.fromkeys([*run.configured.quarantine, *failure.tests]))
    if _publish(run, fact, "quarantine flaky tests", _in_config(run, {"quarantine": listed})):
        run.configured = replace(run.configured, quarantine=listed)


def _replace(run: Run, fact: Reconfigured) -> None:
    root, checks, values = run.repo.root, dict(run.configured.checks or {}), dict[str, object]()
    for name in (check.name for check in agenda.project_checks(run) if check.command == fact.old):
        spec = checks.get(name, "")
        checks[name] = fact.new if isinstance(spec, str) else replace(spec, run=fact.new)
        values[f"checks.{name}" if isinstance(spec, str) else f"checks.{name}.run"] = fact.new

    if values and Project(run.repo).config.find("checks") is None:  # They were guessed, and one alone would end that.
        values = {"checks": msgspec.to_builtins(checks)} | ({"setup": setup} if (setup := run.configured.setup) else {})

    def in_plan(text: str) -> list[Edit]:
        return check_edits.replacing(Plan(text), root, fact.old, fact.new)

    holders = [unit for unit in run.units.values() if fact.old in unit.commands()]
    units = {unit.id: _edited(run, unit, in_plan(unit.plan.text), fact) for unit in holders if unit.plan}
    created, edited = _in_config(run, values)
    edited |= {unit.plan.path: in_plan for unit in holders if unit.plan}
    begun = (unit.id for unit in holders if run.history.plans[unit.id].now.digest == unit.digest)
    fact = replace(fact, digests={plan: units[plan].digest for plan in begun})
    if _publish(run, fact, "replace a check", (created, edited)):
        run.units |= units
        run.configured = replace(run.configured, checks=checks or run.configured.checks)


def _edited(run: Run, unit: Unit, edits: list[Edit], fact: Reconfigured) -> Unit:
    assert unit.plan and run.phase
    plan = Plan(apply(unit.plan.text, edits), unit.plan.path, unit.id)
    edited = dataclasses.replace(
        unit, plan=plan, text=plan.body, digest=run.phase.digest(plan), verifications=verify.sort(plan, run.repo.root)
    )
    if fact.old != fact.new and fact.old in edited.commands():
        message = f"cannot find the place of `{one_line(fact.old, 80)}` in this plan"
        raise Refused("check-not-found", message, "change it there by hand, then run the same command", path=plan.path)
    return edited


def keeping_toolchain(run: Run, landing: Collection[str]) -> _Documents:
    """An approved toolchain enters the config with the work that makes it pass."""
    proposer = run.proposer
    is_due = proposer and proposer.is_approved and proposer.plan in landing
    return _in_config(run, toolchains.additions(run.configured, proposer.toolchain) if proposer and is_due else {})


def _in_config(run: Run, values: Mapping[str, object]) -> _Documents:
    """Each goes to the file that has the key, or else to the project's."""
    config, created, edited = Project(run.repo).config, dict[str, str](), Updates()
    origins = {key: found.origin if (found := config.find(key)) else settings.PATH for key in values}
    for path in set(origins.values()):
        setting = functools.partial(_setting, {key: values[key] for key in values if origins[key] == path})
        if run.repo.disk.exists(path):
            edited[path] = setting
        else:
            created[path] = apply("{}\n", setting("{}\n"))
    return created, edited


def _setting(values: Mapping[str, object], text: str) -> list[Edit]:
    edited = text
    for key, value in values.items():
        edited = apply(edited, json_text.setting(edited, key.split("."), value))
    return [Edit(0, len(text), edited)]


def _publish(run: Run, fact: Reconfigured, subject: str, documents: _Documents) -> bool:
    tip = run.repo.tip(run.history.target)
    return publish.publish(run, Work(tip, tip), [fact], f"chore(checks): {subject}\n\n{fact.reason}", *documents)
