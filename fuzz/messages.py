"""What must hold for anything that a program, a host or a server says, and for files of data."""

import json
import tomllib
from contextlib import suppress
from pathlib import Path

import msgspec

from fuzz.support import OneFile, edited, read_through, text_of
from surefoot.agents import hosts, roles, specialists
from surefoot.agents.hosts import limits
from surefoot.base.text import as_best_read
from surefoot.capabilities import manifest, validation, versions
from surefoot.config import json_text, knob_file, role_files
from surefoot.context.packages import commands as installs
from surefoot.context.packages import manifests
from surefoot.evidence import ledger as events
from surefoot.evidence import reports
from surefoot.evidence.events import Usage
from surefoot.forge.trackers import adf, wiki
from surefoot.hooks import scan
from surefoot.hooks.shell import commands, effects
from surefoot.hooks.shell.syntax import TooLong
from surefoot.install import formats

MANIFESTS = ("package.json", "pyproject.toml", "requirements.txt", "Cargo.toml", "pnpm-workspace.yaml")


def config(data):
    text = text_of(data)
    list(knob_file.lines(text))

    def read(text):  # As text, since NaN is not equal to itself.
        return json.dumps(json_text.parse(text, "input", comments=True), sort_keys=True)

    before = json_text.parse(text, "input", comments=True)
    for key in [*list(before)[:2], "fresh"]:
        after = edited(text, json_text.setting(text, [key, "inner"], [1]))
        inner = before[key] if isinstance(before.get(key), dict) else {}
        assert read(after) == read(json.dumps(before | {key: inner | {"inner": [1]}})), "a value does not read back"
        rest = {name: value for name, value in before.items() if name != key}
        for name in list(inner)[:1]:
            less = before | {key: {other: value for other, value in inner.items() if other != name}}
            assert read(edited(text, json_text.removing(text, [key, name]))) == read(json.dumps(less))
        assert read(edited(text, json_text.removing(text, [key]))) == read(json.dumps(rest)), "a key is not removed"


def host_settings(data):
    """Those in TOML."""
    form, text = formats.of("config.toml"), text_of(data)
    form.read(text, "config.toml")
    try:
        before = tomllib.loads(text)
    except tomllib.TOMLDecodeError:  # The editor's library is more lenient.
        return
    if "fresh" not in before:
        after = tomllib.loads(form.set(text, ["fresh", "inner"], "value"))
        assert after.pop("fresh") == {"inner": "value"} and repr(after) == repr(before), "a value does not read back"


def ledger(data):
    found = events.in_order(events.decode(data, "input"))
    assert events.decode(events.encode(found), "input") == found, "events do not read back"


def runners(data):
    read_through(reports.from_junit(data), reports.from_output(data.decode(errors="replace")))


def transcripts(data):
    """What a host says is shown to a person and put in the ledger, which must be readable afterwards."""
    said = data.decode(errors="replace")
    limits.reset_time(said, 1_900_000_000)
    for kind in dict.fromkeys(hosts.TRANSCRIPTS.values()):
        transcript = kind()
        for line in data.split(b"\n", 200):
            transcript.feed(line)
            transcript.overhear(line)
        transcript.close(0, said, "")
        told = [transcript.answer, transcript.error or "", *transcript.story, *transcript.actions]
        assert all(isinstance(each, str) for each in told), f"{kind.__name__} takes for text what is none"
        usage = msgspec.json.encode(transcript.usage)
        str(msgspec.json.decode(usage, type=Usage))


def results(data):
    for role in {role.result: role for role in (roles.EXECUTOR, *roles.ROLES.values())}.values():
        role.read(data.decode(errors="replace"))


def shell(data):
    script = data.decode(errors="replace")
    scan.signs([script])
    list(installs.installed(script))
    with suppress(TooLong, RecursionError):  # The hook says that it could not check the command.
        for command in commands.commands(script, "/nowhere"):
            effects.accesses(command), effects.works_in(command), effects.is_foreseen(command)


def role(data):
    file = role_files.RoleFile(OneFile(path := f"{role_files.FOLDER}/gardener.md", data), path)
    found = specialists.load("gardener", file)
    found.may_change("docs/beds.md")
    fields = dict.fromkeys(found.schema()["properties"], "text")
    for answer in ({}, fields):
        found.read(json.dumps(answer | {"status": "done", "summary": "Done."}))


def capability(data):
    versions.is_range(text := text_of(data))
    written = json_text.parse(text, "input")
    manifest.declared_keys("notes", written)
    if not validation.faults(written, ["capability.json", "echo.py"]):
        read_through(manifest.Capability(written["id"], Path("/nowhere"), "project", "", written, {}))


def packages(data):
    for path in MANIFESTS:
        with suppress(ValueError):  # Its word for a file that is not valid.
            manifests.read(path, data)


def jira(data):
    text = as_best_read(data)
    wiki.to_markdown(text)
    document = adf.from_markdown(text)
    wiki.from_document(document), adf.to_markdown(document)
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        adf.to_markdown(msgspec.json.decode(data, type=adf.Node))
