import compileall
import json
import os
import py_compile

import pytest

from surefoot.base.repository import Repository
from surefoot.capabilities import consent, places, reading, registry
from surefoot.capabilities.points import POINTS
from surefoot.planning.project import Project
from tests.capabilities.samples import contribution, gate, key, manifest, notes, step, write


class Shelf:
    """A project's capabilities, loaded in this process."""

    def __init__(self, project):
        self.project, self.repo = project, Repository.around(project.root)

    def put(self, written, files=None, *, agreed=True, for_user=False):
        place = places.for_new(None if for_user else self.repo, written["id"])
        write(place.folder, written, files)
        if agreed:
            consent.give(self.repo, place, reading.read(place.folder, place.scope), "a test")
        return place.folder

    def load(self, host=None, **config):
        self.project.write({".planning/config.json": json.dumps(config)})
        return registry.load(self.repo, Project(self.repo).config, host)

    def entry(self, name="notes", **options):
        return [entry for entry in self.load(**options).entries if entry.place.id == name][-1]

    def held(self, **config):
        found = self.load(**config)
        return [point for point in POINTS if any(point in found.held_by(each) for each in found.entries)]


@pytest.fixture
def shelf(project, monkeypatch):
    monkeypatch.setenv("GSD_HOME", str(project.home))
    monkeypatch.setenv("SUREFOOT_STATE_DIR", str(project.home / "state"))
    return Shelf(project)


def names(hooks):
    return [f"{hook.capability.id} {hook.kind}" for hook in hooks]


def test_steps_come_first_and_producers_before_consumers_and_then_by_id(shelf):
    shelf.put(manifest("a", steps=[step(consumes=["X.md"])], gates=[gate("plan:pre")]))
    shelf.put(manifest("b", steps=[step()], contributions=[contribution({"inline": "Hello"})]))
    shelf.put(manifest("c", steps=[step(produces=["X.md"], consumes=["X.md"])]), for_user=True)
    assert names(shelf.load().active("plan:pre")) == ["b step", "c step", "a step", "b contribution", "a gate"]


def test_steps_that_wait_for_each_other_all_run(shelf):
    for name in "ba":
        shelf.put(manifest(name, steps=[step(produces=["PLAN.md"], consumes=["PLAN.md"])]))
    assert names(shelf.load().active("plan:pre")) == ["a step", "b step"]


@pytest.mark.parametrize(
    ("config", "points"),
    [
        ({}, ["plan:pre"]),
        ({"all": False}, []),
        ({"one": False}, []),
        ({"one": "false"}, []),
        ({"at": "plan:post"}, ["plan:post"]),
    ],
)
def test_config_decides_which_hooks_are_active(shelf, config, points):
    both = ["plan:pre", "plan:post"]
    keys = {"n.all": key("boolean", True), "n.one": key("boolean", True), "n.at": key("enum", both[0], values=both)}
    steps = [step(point, when="n.one", pointFrom="n.at") for point in both]
    shelf.put(manifest(config=keys, activationKey="n.all", steps=steps))
    found = shelf.load(n=config)
    assert [point for point in both if found.active(point)] == points


def test_key_to_a_service_does_not_reach_a_brief(shelf):
    shelf.put(manifest(contributions=[contribution({"inline": "x"}, configValues={"k": "jina", "m": "mode"})]))
    found = shelf.load(jina="secret")
    assert found.config_values(found.active("plan:pre")[0]) == {"k": "****", "m": "interactive"}


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        (manifest("tdd"), "id: tdd is kept"),
        (manifest("gsd-notes"), "id: gsd-notes is kept"),
        (manifest(config={"workflow.research": key("boolean", False)}), "belongs to Surefoot"),
        (manifest(config={"checks.lint": key("string", "true")}), "belongs to Surefoot"),
        (manifest(config={"earlier.on": key("boolean", False)}), "belongs to earlier"),
        (manifest(commands=[{"family": "state", "module": "echo.py"}]), "commands[0].family: state belongs to Sure"),
        (manifest(commands=[{"family": "taken", "module": "echo.py"}]), "taken belongs to earlier"),
        (manifest(engines={"gsd": ">=2.0.0"}), "engines.gsd"),
        (manifest(engines={"gsd": "<1.10"}), "engines.gsd"),
        (manifest(engines={"surefoot": ">=99"}), "engines.surefoot"),
        (manifest(requires=["tdd", "earlier", "absent"]), "requires[2]: absent is not loaded"),
    ],
)
def test_capability_that_does_not_fit_is_left_out(shelf, written, reason):
    commands = [{"family": "taken", "module": "echo.py"}]
    shelf.put(manifest("earlier", config={"earlier.on": key("boolean", True)}, commands=commands))
    shelf.put(written)
    entry = shelf.entry(written["id"])
    assert entry.status == "incompatible" and reason in entry.problem().message
    assert shelf.entry("earlier").status == "loaded"


def test_capability_for_a_later_gsd_of_the_same_series_is_loaded(shelf):
    shelf.put(manifest(engines={"gsd": ">=1.20.1 <2.0.0"}, requires=["tdd"], schemaVersion=1))
    assert shelf.entry().status == "loaded"


def test_what_requires_an_unloaded_capability_goes_with_it(shelf):
    shelf.put(manifest("a", requires=["b"], gates=[gate()]))
    shelf.put(manifest("b", requires=["c"]))
    shelf.put(manifest("c"), agreed=False)
    assert shelf.held() == ["verify:pre"] and not {"a", "b", "c"} & {*shelf.load().capabilities}


def test_capability_for_another_host_only_warns(shelf):
    shelf.put(notes(runtimeCompat={"supported": ["*"], "unsupported": ["codex"]}))
    assert [shelf.entry(host=host).status for host in ("claude", "codex")] == ["loaded", "unsupported"]
    assert shelf.entry(agents={"host": "codex"}).status == "unsupported" and shelf.held(host="codex") == []


def test_users_capability_comes_before_the_projects(shelf):
    shelf.put(notes())
    folder = shelf.put(notes(), for_user=True)
    assert shelf.load().capabilities["notes"].folder == folder and shelf.entry().status == "shadowed"


def test_project_cannot_hide_the_users_capabilities_by_linking_to_them(shelf):
    shelf.put(notes(), for_user=True)
    (shelf.project.root / ".gsd").symlink_to(shelf.project.home / ".gsd")
    assert names(shelf.load().active("verify:pre")) == ["notes gate"]


def unchecked_bytecode(folder):
    py_compile.compile(folder / "echo.py", invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH)


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: (folder / "lib/deep.txt").write_text("b"),
        lambda folder: (folder / ".hidden").write_text(""),
        lambda folder: (folder / "lib/deep.txt").unlink(),
        lambda folder: (folder / "lib/deep.txt").rename(folder / "lib/other.txt"),
        lambda folder: (folder / "echo.py").chmod(0o755),
        lambda folder: (folder / "alias").symlink_to("echo.py"),
        lambda folder: write(folder, notes(gates=[])),
        unchecked_bytecode,
    ],
)
def test_any_change_voids_the_consent_and_the_gate_stays_shut(shelf, change):
    change(shelf.put(notes(), {"lib/deep.txt": "a"}))
    assert (shelf.entry().status, shelf.held(), shelf.load().active("plan:pre")) == ("changed", ["verify:pre"], [])


def test_running_its_python_does_not_void_the_consent(shelf):
    compileall.compile_dir(shelf.put(notes()), quiet=1, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    assert shelf.entry().status == "loaded"


@pytest.mark.parametrize("target", ["../../../outside.txt", "../notes/echo.py", "nowhere", "link", ".git/x", None])
def test_link_out_of_the_folder_or_a_pipe_is_refused(shelf, target):
    shelf.project.write({"outside.txt": "x"})
    link = shelf.put(notes(), {".git/x": "x"}) / "link"
    link.symlink_to(target) if target else os.mkfifo(link)
    assert shelf.entry().status == "invalid" and shelf.entry().reasons[0].startswith("link is ")


@pytest.mark.parametrize(
    ("text", "held"),
    [
        (json.dumps(notes(version=1)), ["verify:pre"]),
        (json.dumps(notes(version=1, gates=[gate(blocking=False)])), []),
        (json.dumps(notes(gates=[gate("verify:before")])), list(POINTS)),
        (json.dumps(manifest(gates=[gate("ship:pre")]))[:-1], ["ship:pre"]),
        ("not json", []),
    ],
)
def test_invalid_capability_holds_the_points_of_its_blocking_gates(shelf, text, held):
    shelf.put(notes(), {"capability.json": text}, agreed=False)
    assert (shelf.entry().status, shelf.held()) == ("invalid", held)


def test_gate_that_is_turned_off_holds_nothing(shelf):
    (shelf.put(notes()) / "capability.json").unlink()
    assert (shelf.held(), shelf.held(notes={"enabled": False})) == (["verify:pre"], [])


def test_damaged_consent_is_no_consent(shelf):
    shelf.put(notes())
    next((shelf.project.home / "state/consents").iterdir()).write_text("{")
    assert (shelf.entry().status, shelf.held()) == ("changed", ["verify:pre"])
