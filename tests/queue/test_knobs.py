import json
import re
from pathlib import Path

import pytest

from surefoot.base.disk import Disk
from surefoot.base.errors import BadInput
from surefoot.base.git import Git
from surefoot.base.stored import INDEX, Stored
from surefoot.config import knobs, machine
from tests.support import kit

CONFIG, FILE = ".planning/config.json", "scripts/lifecycle-config.knobs"
OVERLAY = "scripts/lifecycle-config.local.knobs"


def lines(*written):
    return "".join(f"LIFECYCLE_KIT_{line}\n" for line in written)


@pytest.fixture
def resolve(tmp_path):
    def resolved(files, **environment):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())
        return knobs.resolve(Disk(tmp_path), environment)

    return resolved


def test_each_source_prevails_over_the_one_before(resolve):
    def threshold(files, **environment):
        return resolve(files, **environment).machine.recurrence_threshold

    assert threshold({}) == 2
    assert threshold({CONFIG: '{"lifecycle": {"recurrence_threshold": 3}}'}) == 3
    assert threshold({FILE: lines("RECURRENCE_THRESHOLD = 4")}) == 4
    assert threshold({OVERLAY: lines("RECURRENCE_THRESHOLD=5")}) == 5
    assert threshold({}, LIFECYCLE_KIT_RECURRENCE_THRESHOLD="6") == 6


def test_knob_file_replaces_lists_whole_and_takes_values_verbatim(resolve):
    text = "  # a remark\n\n" + lines(
        "ENTRY_PREFLIGHT[] = close=run --a=b # $HOME",
        "CONTRACT_TOKENS =",
        "PREDECESSOR[close] = validate",
        "RULING_CITERS[] = A.md",
        "RULING_CITERS[] <- LIFECYCLE_KIT_CLOSE_SURFACE_GLOBS",
        "RULING_CITERS[] <- CANON_KIT_FILES",
        "AUDIT_ROSTER_LINE_CAP = off",
        r"WORKTREE_LOCK_PID_RE = ^held \(pid ([[:digit:]]+)\)$",
        "SHIM_NGRAM = 9",
    )
    found = resolve({FILE: text.replace("\n", "\r\n"), "scripts/canon-config.knobs": "CANON_KIT_FILES[] = B.md"})
    assert found.problems == []
    assert (found.machine.entry_preflight, found.machine.contract_tokens) == (("close=run --a=b # $HOME",), ())
    assert (found.machine.predecessor, found.machine.audit_roster_line_cap) == ({"close": "validate"}, None)
    assert found.machine.ruling_citers == ("A.md", "*/SPEC.md", "B.md")
    assert re.search(found.machine.worktree_lock_pid_re, "held (pid 42)")[1] == "42"


def test_defaults_follow_the_knobs_that_they_derive_from(resolve):
    files = {"ci/gate-sdk-config.knobs": "GATE_SDK_WORKFLOW_DIR = ./flow/\nGATE_SDK_QUEUE_FILE = Q.md\nnot ours\n"}
    found = resolve(files, GATE_SDK_GATES_DIR="ci", GATE_SDK_TMP_DIR="t", LIFECYCLE_KIT_AUDIT_STAGE="").machine
    assert (found.state_file, found.stage_journal_pattern) == ("flow/WORKFLOW-STATE.txt", "t/<stage>-journal.md")
    assert (found.permanent_surface_globs, found.waiver_token, found.audit_entry_stage) == (("Q.md",), "", "")


@pytest.mark.parametrize(
    ("written", "said"),
    [
        (["FIRST_STAGE = start"], "names 'start'"),
        (["DRAIN_STAGE = close"], "no stage has as its predecessor"),
        (["WAIVER_TOKEN = build"], "a stage's name"),
        (["PREDECESSOR[close] = validate", "PREDECESSOR[validate] = close"], "circle"),
        (["ENTRY_PREFLIGHT[] = close"], "not STAGE=COMMAND"),
        (["STAGE_EXECUTOR[] = align=a", "STAGE_EXECUTOR[] = align=b"], "binds 'align' twice"),
        (["STAGE_JOURNAL_PATTERN = .tmp/journal.md"], "must hold <stage>"),
        (["STAGE_JOURNAL_REQUIRE = yes"], "0 or 1"),
        (["RULING_ORACLE_TIMEOUT = 0"], "above 0"),
        (["SESSION_BOUNDARY = day"], "stage or iteration"),
        (["WORKTREE_LOCK_PID_RE = pid [0-9]+"], "one group"),
        (["STATE_FILE = a/../../state"], "not a path inside"),
        (["BOUNDARY_TRUNCATE[] = .git/config"], "not a path inside"),
        (["BOUNDARY_TRUNCATE[] = TASK-QUEUE.md"], "must outlive"),
        (["GAP_INBOX_FILE ="], "must not be empty"),
        (["STAGES = scope"], "STAGES[] = element"),
        (["AGENT_FILE = A", "AGENT_FILE = B"], "set twice"),
        (["SESSION_ID = abc"], "environment only"),
        (["RULING_CITERS[] <- LIFECYCLE_KIT_RULING_CITERS"], "without references"),
        (["ENTRY_PREFLIHGT[] = close=true"], "did you mean LIFECYCLE_KIT_ENTRY_PREFLIGHT?"),
        (["STAGES scope"], "not a knob's"),
    ],
)
def test_fault_is_told_with_its_file_and_line(resolve, written, said):
    [fault] = resolve({FILE: lines(*written)}).faults
    assert said in f"{fault.message} {fault.help}"
    assert fault.path == FILE and 1 <= fault.line <= len(written)


@pytest.mark.parametrize("folder", [".", "..", "/tmp/x", ".workflow", ".planning"])
def test_scratch_folder_cannot_be_one_whose_wiping_would_lose_work(resolve, folder):
    assert [fault.path for fault in resolve({}, GATE_SDK_TMP_DIR=folder).faults] == ["the environment"]


def test_knob_of_a_newer_kit_and_a_list_in_the_environment_only_warn(resolve):
    found = resolve({FILE: lines("RELEASE_CHANNEL = beta")}, LIFECYCLE_KIT_STAGES="a b")
    assert [each.severity for each in found.problems] == ["warning", "warning"]
    assert found.machine == machine.Machine()


def test_old_script_is_refused_until_a_knob_file_takes_its_place(resolve, tmp_path):
    script = "scripts/lifecycle-config.sh"
    assert resolve({script: "#!/bin/sh\n# LIFECYCLE_KIT_STAGES=(a)\n"}).problems == []
    [fault] = resolve({script: f"touch {tmp_path}/ran\n"}).faults
    assert "never runs" in fault.message and FILE in fault.help and not (tmp_path / "ran").exists()
    assert resolve({FILE: ""}).faults == []


def test_named_knob_file_must_exist(tmp_path):
    with pytest.raises(BadInput, match="does not exist"):
        knobs.load(Disk(tmp_path), {"LIFECYCLE_KIT_KNOB_FILE": "nowhere.knobs"})


def test_index_gives_the_tracked_knobs_and_the_checkout_the_untracked(project):
    project.commit({FILE: lines("AGENT_FILE = STAGED.md")})
    project.write({FILE: lines("AGENT_FILE = EDITED.md"), OVERLAY: lines("CONSULT_CLASS = mine")})
    index = Stored(Git(project.root), INDEX)
    found = knobs.load(index, {})
    assert (found.agent_file, found.consult_class) == ("STAGED.md", "mine")
    assert knobs.load(index, {}, local=False).consult_class == "judgment"


def test_all_faults_are_listed_at_once_and_nothing_is_entered(project):
    kit.begin(project)
    stages = ["scope", "align", "build", "build", "validate", "close"]
    project.write({CONFIG: json.dumps({"lifecycle": {"stages": stages}}, indent=1), FILE: "\n" + lines("QUEUE_FILE =")})
    project.env["LIFECYCLE_KIT_SESSION_BOUNDARY"] = "never"
    told = project.surefoot("stage", "enter", "scope", expect=2).err
    assert all(place in told for place in (f"{CONFIG}:3: lifecycle.stages", f"{FILE}:2: ", "the environment: "))
    assert kit.stamps(project) == []
    problems = project.surefoot("doctor", "--json", expect=1).json["problems"]
    assert {each["path"] for each in problems if each["code"] == "bad-config"} == {CONFIG, FILE, "the environment"}


def test_config_shows_origins_and_refuses_what_would_break_the_machine_or_have_no_effect(project):
    kit.begin(project)
    project.write({FILE: lines("SESSION_BOUNDARY = iteration")})
    project.surefoot("config", "set", "lifecycle.predecessor.build", "align")
    before = project.read(CONFIG)
    assert "circle" in project.refusal("config", "set", "lifecycle.predecessor.align", "build", expect=2)["message"]
    assert project.refusal("config", "set", "lifecycle.session_boundary", "stage")["code"] == "overridden"
    assert project.refusal("config", "set", "lifecycle.workflow_dir", "flow")["code"] == "left-behind"
    assert project.read(CONFIG) == before
    shown = {each["key"]: each for each in project.surefoot("config", "list", "--json").json["values"]}
    assert shown["lifecycle.predecessor"]["value"] == machine.KEYS["lifecycle.predecessor"] | {"build": "align"}
    origins = [shown[f"lifecycle.{knob}"]["origin"] for knob in ("predecessor", "session_boundary", "stages")]
    assert origins == [CONFIG, FILE, "default"]


def test_manual_names_every_knob():
    manual = (Path(__file__).parents[2] / "docs/reference/queue.md").read_text()
    assert [key for key in machine.KEYS if f"`{key.partition('.')[2]}`" not in manual] == []
