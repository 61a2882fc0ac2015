"""The stage machine of a project: the defaults, then `config.json`, the knob files and the environment."""

import os
import posixpath
import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from surefoot.base.disk import CONFIG, Disk
from surefoot.base.errors import BadInput, Problem
from surefoot.base.text import count
from surefoot.config import machine_rules
from surefoot.config.knob_sources import Setting, Sources
from surefoot.config.machine import CAN_BE_OFF, IN_WORKFLOW_DIR, PATHS, SECTION, Machine
from surefoot.config.machine_rules import Fault

_DEFAULT = Machine()
_POSIX_CLASSES = {
    "digit": "0-9",
    "xdigit": "0-9A-Fa-f",
    "lower": "a-z",
    "upper": "A-Z",
    "alpha": "A-Za-z",
    "alnum": "0-9A-Za-z",
    "space": r"\s",
    "blank": r" \t",
    "graph": "!-~",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "cntrl": r"\0-\37",
}


class Resolved(NamedTuple):
    machine: Machine
    """Not to be used while there are faults."""
    settings: Mapping[str, Setting]
    problems: list[Problem]
    unusable: Collection[str]

    @property
    def faults(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]

    def shown(self, knob: str) -> Any:
        """As `config.json` would have it. A value that cannot be used is shown as it was written."""
        value = getattr(self.machine, knob)
        if knob in self.settings and (knob in self.unusable or knob == "worktree_lock_pid_re"):
            return self.settings[knob].value
        if isinstance(value, Mapping):
            return dict(value)
        return "off" if value is None else list(value) if isinstance(value, tuple) else value


def load(disk: Disk, environ: Mapping[str, str] = os.environ, *, local: bool = True) -> Machine:
    """Unless it is `local`, what only this checkout has (the overlay, untracked files) has no say."""
    resolved = resolve(disk, environ, local=local)
    if resolved.faults:
        raise refusal(resolved.faults)
    return resolved.machine


def ignored_variables(disk: Disk, environ: Mapping[str, str] = os.environ) -> list[Problem]:
    """Whoever has set one believes that it holds."""
    return Sources(disk, disk, environ).ignored_variables()


def refusal(faults: list[Problem]) -> BadInput:
    first, *others = faults
    if not others:
        return BadInput.of(first)
    told = "".join(f"\n  {fault}; {fault.help}" for fault in faults)
    message = f"the configuration of the stages has {count(len(faults), 'fault')}:{told}"
    return BadInput("bad-config", message, "mend each; `surefoot config list` shows every knob and where it is set")


def resolve(disk: Disk, environ: Mapping[str, str] = os.environ, *, local: bool = True) -> Resolved:
    sources = Sources(disk, Disk(disk.root) if local else disk, environ)
    settings, values, faults = sources.settings(), {}, []
    for knob, setting in settings.items():
        try:
            values[knob] = _typed(knob, setting.value)
        except ValueError as wanted:
            faults.append(Fault(knob, f"must be {wanted}, not {setting.value!r}"))
    machine = _with_derived(values)
    if values:
        derived = {*IN_WORKFLOW_DIR, "stage_journal_pattern"} - values.keys()
        found = list(machine_rules.faults(machine))
        has_bad_folder = any(fault.knob in ("workflow_dir", "tmp_dir") for fault in found)
        faults += (fault for fault in found if not (has_bad_folder and fault.knob in derived))
    # A default is mended by setting it, so one fault of each is enough.
    firsts = {fault.knob: fault for fault in reversed(faults)}
    faults = [fault for fault in faults if fault.knob in settings or fault is firsts[fault.knob]]
    problems = [*sources.problems, *dict.fromkeys(_placed(fault, settings) for fault in faults)]
    problems.sort(key=lambda problem: (problem.path, problem.line or 0))
    return Resolved(machine, settings, problems, settings.keys() - values.keys())


def _typed(knob: str, value: Any) -> Any:
    default = getattr(_DEFAULT, knob)
    if isinstance(default, bool):
        if str(value) not in ("0", "1", "False", "True"):
            raise ValueError("0 or 1 (in JSON, false or true)")
        return str(value) in ("1", "True")
    if isinstance(default, int):
        if re.fullmatch("[1-9][0-9]{0,8}", str(value)):
            return int(value)
        if (knob, value) == (CAN_BE_OFF, "off"):
            return None
        raise ValueError("a whole number above 0" + (", or off" if knob == CAN_BE_OFF else ""))
    if isinstance(default, Mapping):
        if not (isinstance(value, dict) and all(isinstance(each, str) for each in value.values())):
            raise ValueError('an object, such as {"build": "scope"}')
        return value
    if isinstance(default, tuple):
        if not (isinstance(value, list) and all(isinstance(each, str) and each for each in value)):
            raise ValueError("a list of texts that are not empty")
        return tuple(_text(knob, each) for each in value)
    if not isinstance(value, str):
        raise ValueError("text")
    return _text(knob, value)


def _text(knob: str, text: str) -> str:
    if knob == "worktree_lock_pid_re":
        return re.sub(r"\[:(\w+):\]", lambda found: _POSIX_CLASSES.get(found[1], found[0]), text)
    return posixpath.normpath(text) if text and knob in PATHS else text


def _with_derived(values: dict[str, Any]) -> Machine:
    given = Machine(**values)

    def moved(knob: str, folder: str) -> str:
        return posixpath.normpath(posixpath.join(folder, posixpath.basename(getattr(_DEFAULT, knob))))

    derived: dict[str, Any] = {
        **{knob: moved(knob, given.workflow_dir) for knob in IN_WORKFLOW_DIR},
        "stage_journal_pattern": moved("stage_journal_pattern", given.tmp_dir),
        "audit_entry_stage": given.audit_stage and _DEFAULT.audit_entry_stage,
        "waiver_token": given.audit_stage and f"{given.audit_stage}-waived",
        "permanent_surface_globs": (given.queue_file,),
    }
    return Machine(**(derived | values))


def _placed(fault: Fault, settings: Mapping[str, Setting]) -> Problem:
    """A default is at fault because of something that is set: it is told there, in that source's spelling."""
    if setting := settings.get(fault.knob):
        own = [line for line in setting.lines if fault.item == (line.key or line.value)] or setting.lines[:1]
        line, remedy = own[-1].number if own else None, "correct it"
        return Problem("bad-config", f"{setting.name} {fault.message}", setting.origin, line, remedy, "error")
    causes = (settings[knob] for knob in ("stages", "predecessor", "audit_stage", *settings) if knob in settings)
    cause = next(causes)
    name = f"{SECTION}.{fault.knob}" if cause.origin == CONFIG else f"LIFECYCLE_KIT_{fault.knob.upper()}"
    line = cause.lines[0].number if cause.lines else None
    return Problem("bad-config", f"the default of {name} {fault.message}", cause.origin, line, "set it too", "error")
