import json
import shutil
import subprocess

import pytest

from surefoot.base.errors import BadInput
from surefoot.base.repository import Repository
from surefoot.capabilities import phase_context
from surefoot.planning.project import Project
from tests.capabilities.samples import HOME, add, contribution, envelope, gate, key, manifest, notes, step
from tests.support import peer
from tests.support.changes import snapshot

PHASES = ".planning/phases"


@pytest.fixture
def phased(garden):
    """STATE.md says phase 1."""
    garden.commit({f"{PHASES}/{name}/.gitkeep": "" for name in ("02-sowing", "02.1-fence", "02.10-gate", "misc")})
    return garden


def context(project, phase, folder, workstream=None):
    return phase_context.resolve(Project(Repository.around(project.root, workstream)), phase, folder).as_json()


def test_phase_2_reaches_a_handler_while_the_state_says_1(phased):
    points = ("plan:pre", "plan:post", "execute:wave:pre", "execute:wave:post", "verify:pre", "verify:post")
    add(phased, notes(steps=[step(point) for point in points], gates=[]))
    assert phased.gsd_tools("state", "json").json["current_phase"].lstrip("0") == "1"
    before = snapshot(phased.root)
    for point in points:
        answer = envelope(phased, point, "--phase", "02", "--phase-dir", f"{PHASES}/02-sowing")
        assert answer["context"] == {"phase": "02", "phaseDir": f"{phased.root}/{PHASES}/02-sowing"}
        assert [hook["ref"] for hook in answer["activeHooks"]] == [{"command": "notes sync"}]
        assert "for phase 02" in answer["rendered"]
    assert phased.gsd_tools("notes", "sync", "--phase", answer["context"]["phase"]).json["args"][-1] == "02"
    assert phased.gsd_tools("loop", "render-hooks", point, "--phase=02", "--raw").json == answer
    assert snapshot(phased.root) == before


def test_without_a_phase_there_is_no_context(phased):
    plain = {"point": "plan:pre", "activeHooks": [], "rendered": "_No active hooks at plan:pre._"}
    assert envelope(phased, "plan:pre") == plain == phased.gsd_tools("query", "loop.render-hooks", "plan:pre").json


def test_point_that_is_not_tied_to_a_phase_is_unchanged(phased):
    assert envelope(phased, "ship:pre", "--phase", "2") == envelope(phased, "ship:pre")


@pytest.mark.parametrize(
    ("phase", "folder", "expected"),
    [
        ("2", None, ("2", "02-sowing")),
        ("2.1", None, ("2.1", "02.1-fence")),
        ("02.10", f"{PHASES}/02.10-gate/", ("02.10", "02.10-gate")),
        (None, f"./{PHASES}/02.1-fence", ("02.1", "02.1-fence")),
        ("3", f"{{root}}/{PHASES}/03-harvest", ("3", "03-harvest")),
    ],
)
def test_phase_and_folder_each_give_the_other(phased, phase, folder, expected):
    found = context(phased, phase, folder and folder.format(root=phased.root))
    assert found == {"phase": expected[0], "phaseDir": f"{phased.root}/{PHASES}/{expected[1]}"}


@pytest.mark.parametrize(
    ("phase", "folder", "code"),
    [
        *((phase, None, "bad-phase") for phase in ("", "../2", "2; ls", "2.", "2\n", "02-sowing")),
        ("9", None, "unknown-phase"),
        ("4", None, "bad-phase-dir"),
        ("2", f"{PHASES}/../phases/02-sowing", "bad-phase-dir"),
        ("2", f"{PHASES}/..", "bad-phase-dir"),
        ("2", PHASES, "bad-phase-dir"),
        ("2", "", "bad-phase-dir"),
        ("2", f"{PHASES}/02-absent", "bad-phase-dir"),
        ("2", f"{PHASES}/02-{'x' * 256}", "bad-phase-dir"),
        ("2", f"{PHASES}/02-sowing/02-deeper", "bad-phase-dir"),
        ("2", f"{PHASES}/02-file", "bad-phase-dir"),
        ("4", f"{PHASES}/04-link", "bad-phase-dir"),
        ("2", f"{{side}}/other/{PHASES}/02-sowing", "bad-phase-dir"),
        (None, f"{PHASES}/misc", "bad-phase-dir"),
        ("2", f"{PHASES}/01-beds", "phase-mismatch"),
        ("2", f"{PHASES}/02.1-fence", "phase-mismatch"),
        ("2.1", f"{PHASES}/02.10-gate", "phase-mismatch"),
    ],
)
def test_context_that_is_not_a_phase_of_this_project_is_refused(phased, phase, folder, code):
    (foreign := phased.side / "other" / PHASES / "02-sowing").mkdir(parents=True)
    (phased.root / PHASES / "04-link").symlink_to(foreign)
    phased.write({f"{PHASES}/02-file": "", f"{PHASES}/02-sowing/02-deeper/x": ""})
    with pytest.raises(BadInput) as refusal:
        context(phased, phase, folder and folder.format(side=phased.side))
    assert refusal.value.code == code


def test_workstream_has_its_own_phases(phased):
    own = ".planning/workstreams/shed/phases/02-roof"
    phased.write({f"{own}/x": "", ".planning/workstreams/shed/ROADMAP.md": "### Phase 2: Roof\n"})
    assert envelope(phased, "plan:pre", "--ws", "shed", "--phase", "2")["context"]["phaseDir"].endswith(own)
    for folder, workstream in ((own, None), (f"{PHASES}/02-sowing", "shed")):
        with pytest.raises(BadInput, match="not a phase's folder in this project"):
            context(phased, "2", folder, workstream)


def test_planning_folder_that_a_clone_links_elsewhere_is_refused(phased):
    (phased.root / ".planning").rename(phased.side / "other")
    (phased.root / ".planning").symlink_to(phased.side / "other")
    phased.commit()
    assert (
        "out of the project" in phased.refusal("loop", "render-hooks", "plan:pre", "--phase", "2", expect=2)["message"]
    )


def test_refusal_prints_no_hooks(phased):
    add(phased, notes())
    for words in (["plan:pre", "--phase-dir", "../x"], ["plan:mid"]):
        assert phased.surefoot("loop", "render-hooks", *words, "--raw", expect=2).out == ""
        assert phased.gsd_tools("loop", "render-hooks", *words, "--raw", expect=1).out == ""


def test_active_cap_prints_a_boolean(garden):
    add(garden, notes())
    assert garden.surefoot("loop", "render-hooks", "plan:pre", "--active-cap", "notes").out == "true\n"
    assert garden.gsd_tools("loop", "render-hooks", "plan:post", "--active-cap", "notes").out == "false"


def test_gate_of_a_broken_capability_is_rendered_shut(garden):
    add(garden, notes())
    garden.write({f"{HOME}/it's $(touch x)": ""})
    (shut,) = envelope(garden, "verify:pre")["activeHooks"]
    verdict = garden.gsd_tools("check", "predicate", "--predicate", json.dumps(shut["check"]["predicate"])).json
    assert shut["blocking"] and verdict["block"] and "capability add notes" in verdict["message"]
    assert garden.noted("ran") == [] and not garden.has("x")


def test_envelope_is_the_one_that_gsd_gives(garden):
    core = peer.gsd_tools().parent / "home/.claude/gsd-core/bin/gsd-tools.cjs"
    written = manifest(
        config={"notes.on": key("boolean", True)},
        agents=["scribe"],
        steps=[
            step("ship:post", ref={"agent": "scribe"}, fragment={"path": "a.md"}, produces=["A.md"], when="notes.on")
        ],
        contributions=[
            contribution(
                {"inline": "Be brief."}, point="ship:post", into="orchestrator", configValues={"on": "notes.on"}
            )
        ],
        gates=[gate("ship:post", blocking=False, when="notes.on")],
    )
    add(garden, written, {"a.md": "Write it down."}, ["--user"])
    node = next(core.parents[4].glob("node_modules/node-*/bin/node"), shutil.which("node"))
    argv = [node, core, "loop", "render-hooks", "ship:post", "--raw"]
    theirs = subprocess.run(argv, cwd=garden.root, env=garden.env, capture_output=True, check=True)
    assert envelope(garden, "ship:post") == json.loads(theirs.stdout)
