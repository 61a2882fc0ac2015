"""`config`, `state`, `requirements`, `capture`, `workstream`, `stats` and `doctor`."""

import pytest

from tests.support.changes import changed_lines, snapshot
from tests.support.garden import CLAIM, REQUIREMENTS, ROADMAP, STATE, plan


def test_config_tells_each_origin_and_a_workstream_overrides_the_project(garden):
    def get(key):
        found = garden.surefoot("config", "get", key, "--json").json
        return found["value"], found["origin"]

    garden.surefoot("config", "set", "project_code", "007")
    garden.surefoot("workstream", "create", "orchard")
    garden.surefoot("config", "set", "agents.timeout_seconds", "60")
    assert garden.read(".planning/config.json") == '{\n  "checks": {},\n  "project_code": "007"\n}\n'
    assert get("project_code") == ("007", ".planning/config.json")
    assert get("agents.timeout_seconds") == (60, ".planning/workstreams/orchard/config.json")
    garden.surefoot("config", "unset", "agents.timeout_seconds")
    assert get("agents.timeout_seconds") == (1800, "default")


@pytest.mark.parametrize(
    ("key", "value", "told"),
    [
        ("workflow.reserch", "false", "did you mean workflow.research?"),
        ("require_evidence", "false", "did you mean workflow.require_evidence?"),
        ("job", "3", "did you mean parallelization.max_concurrent_agents?"),
        ("commit_docs", "nope", "true or false"),
        ("model_profile", "cheap", "budget"),
        ("agents.timeout_seconds", "0", "agents.timeout_seconds"),
    ],
)
def test_config_refuses_a_bad_key_or_value(garden, key, value, told):
    assert told in garden.surefoot("config", "set", key, value, expect=2).err
    assert garden.git("status", "--porcelain") == ""


def test_key_to_a_service_is_never_shown(garden):
    commands = (
        "config set brave_search secret-0123456789",
        "undo -n",
        "config list",
        "undo --list",
        "gsd-tools state load",
    )
    assert not any("secret" in garden.surefoot(*command.split()).text for command in commands)
    assert "secret-0123456789" in garden.read(".planning/config.json")


def test_blocker_comes_and_goes_and_vague_words_remove_nothing(garden):
    for text in ("Frost in May", "Frost in June"):
        garden.surefoot("state", "blocker", text)
    assert "fits" in garden.refusal("state", "resolve", "frost", expect=2)["message"]
    garden.surefoot("state", "resolve", "may")
    assert garden.surefoot("state", "--json").json["blockers"] == ["Frost in June"]
    garden.surefoot("state", "resolve", "frost")
    assert garden.read(".planning/STATE.md") == STATE


def test_state_field_takes_its_frontmatter_key_along(garden):
    garden.surefoot("state", "set", "status", "Paused")
    assert changed_lines(STATE, garden.read(".planning/STATE.md"))[1] == ["status: paused\n", "Status: Paused\n"]
    assert garden.refusal("state", "set", "Statsu", "x", expect=2)["help"] == "did you mean status?"


def test_requirements_are_ticked_together_or_not_at_all(garden):
    assert "did you mean BED-0" in garden.refusal("requirements", "complete", "BED-01,BED-07", expect=2)["help"]
    garden.surefoot("requirements", "complete", "bed-01")
    added = changed_lines(REQUIREMENTS, garden.read(".planning/REQUIREMENTS.md"))[1]
    assert added == ["- [x] **BED-01**: A bed has a size\n", "| BED-01 | Phase 1 | Complete |\n"]
    garden.surefoot("requirements", "reopen", "BED-01")
    assert garden.read(".planning/REQUIREMENTS.md") == REQUIREMENTS


def test_captures_keep_their_text_and_never_replace_each_other(garden):
    text = 'Weed: "all" #1\n---\nstatus: done\n# Later'
    paths = [garden.surefoot("capture", "todo", text, "--json").json["path"] for _ in range(2)]
    assert len(set(paths)) == 2 and all(garden.read(path).endswith(f"{text}\n") for path in paths)
    garden.surefoot("capture", "done", paths[0])
    garden.surefoot("capture", "backlog", "Pond")
    listed = garden.surefoot("capture", "list", "--json").json["captures"]
    assert [(each["kind"], each["title"]) for each in listed] == [("todo", 'Weed: "all" #1'), ("backlog", "Pond")]


def test_workstreams_keep_their_phases_apart(garden):
    garden.surefoot("workstream", "create", "orchard")
    garden.surefoot("phase", "add", "Trees")
    garden.commit()
    garden.run("--ws", "default")
    assert (garden.phases(), garden.phases("--ws", "default")["1"][0]) == ({"1": ("unplanned", None)}, "complete")
    assert garden.refusal("workstream", "complete", "orchard")["code"] == "unfinished"
    (garden.root / ".planning/active-workstream").unlink()
    assert (
        "--ws" in garden.status()["problems"][0]["help"]
        and "--ws" in garden.refusal("phase", "add", "x", expect=2)["help"]
    )
    garden.env["GSD_WORKSTREAM"] = "orchard"
    assert list(garden.phases()) == ["1"]


def test_stats_count_by_status_and_grade(garden):
    garden.run()
    found = garden.surefoot("stats", "--json").json
    assert (found["project"], found["phases"]) == ("Garden", {"complete": 1, "unplanned": 1, "planned": 1})
    assert (found["evidence"], found["requirements"]) == ({"checked": 1}, {"complete": 1, "pending": 2})
    assert (found["agent_calls"], found["cost_usd"]) == (2, None)


def test_doctor_finds_nothing_before_or_after_a_run(garden):
    assert garden.surefoot("doctor", "--json").json["problems"] == []
    garden.run()
    assert garden.surefoot("doctor", "--json").json["problems"] == []


HARVEST = "phases/03-harvest/03-01-PLAN.md"
FAULTS = [
    ("dependency-cycle", HARVEST, plan("03", '["03-02"]'), 4, 1),
    ("unknown-dependency", HARVEST, plan("03", '["03-07"]'), 4, 1),
    ("bad-frontmatter", HARVEST, "---\nwave: 1\ntitle: a: b\n---\n", 3, 0),
    ("dependency-cycle", "ROADMAP.md", ROADMAP.replace("on**: Phase 1", "on**: Phase 3"), 18, 1),
    ("unknown-phase", "ROADMAP.md", ROADMAP.replace("on**: Phase 1", "on**: Phase 8"), 18, 0),
    ("ticked-unfinished", "ROADMAP.md", ROADMAP.replace("[ ] **Phase 3", "[x] **Phase 3"), 7, 0),
    ("row-status", "ROADMAP.md", ROADMAP.replace("0/2 | Not started", "0/2 | Complete"), 35, 0),
    ("duplicate-phase", "ROADMAP.md", ROADMAP + "### Phase 2: Again\n", 36, 0),
    ("unclosed", "ROADMAP.md", ROADMAP + "```\n", 36, 0),
    ("unknown-position", "STATE.md", STATE.replace('"1"', '"9"'), 11, 0),
    ("requirement-mismatch", "REQUIREMENTS.md", REQUIREMENTS.replace("[ ] **BED-01", "[x] **BED-01"), 13, 0),
    ("orphan-summary", "phases/01-beds/01-09-SUMMARY.md", "x", None, 0),
    ("bad-config", "config.json", '{\n"a": 1,}', 2, 1),
]


@pytest.mark.parametrize(("code", "name", "text", "line", "exit_code"), FAULTS, ids=[each[0] for each in FAULTS])
def test_doctor_names_the_fault_and_its_place_and_does_not_guess(garden, code, name, text, line, exit_code):
    garden.write({f".planning/{name}": text})
    before = snapshot(garden.root)
    found = garden.surefoot("doctor", "--repair", "--json", expect=exit_code).json["problems"]
    assert (code, f".planning/{name}", line) in [(each["code"], each["path"], each["line"]) for each in found]
    assert snapshot(garden.root) == before


def test_doctor_finds_orphans_and_a_cycle_across_phases(garden):
    garden.write({".planning/phases/07-lost/notes.md": "", f".planning/{HARVEST}": plan("03", '["01-01"]')})
    garden.write({".planning/phases/01-beds/01-01-PLAN.md": plan("01", '["03-01"]')})
    found = garden.surefoot("doctor", "--json", expect=1).json["problems"]
    assert [each["code"] for each in found] == ["dependency-cycle", "orphan-folder"]


def test_repair_brings_renderings_into_line_and_never_ticks_a_phase(garden):
    garden.write(CLAIM)
    (garden.root / ".planning/STATE.md").unlink()
    left = garden.surefoot("doctor", "--repair", "--json").json["problems"]
    assert changed_lines(ROADMAP, garden.read(".planning/ROADMAP.md"))[1] == [
        "- [x] 01-01: draw\n",
        "| 1. Beds | 1/1 | In progress | - |\n",
    ]
    assert garden.has(".planning/STATE.md") and [each["code"] for each in left] == ["unticked-phase"]


def test_phase_list_gives_goals_dependencies_and_the_backlog(garden):
    garden.surefoot("capture", "backlog", "Pond")
    *_, harvest, pond = garden.surefoot("phase", "list", "--json").json["phases"]
    assert (harvest["status"], harvest["depends_on"], harvest["milestone"]) == ("planned", ["2"], "v1.0")
    assert (len(harvest["plans"]), pond["goal"], pond["backlog"]) == (2, "Pond", True)
    assert "0/2   Harvest" in garden.surefoot("phase", "list").out


def test_sync_moves_the_position_off_a_ticked_phase(garden):
    garden.write({".planning/ROADMAP.md": ROADMAP.replace("[ ] **Phase 1", "[x] **Phase 1")})
    garden.surefoot("state", "sync")
    assert "Phase: 2 of 3 (Sowing)\nPlan: Not started\nStatus: Ready to plan\n" in garden.read(".planning/STATE.md")


def test_workstream_is_switched_listed_and_archived(garden):
    garden.surefoot("workstream", "create", "orchard")
    garden.surefoot("workstream", "switch", "default")
    assert garden.surefoot("workstream").out == "* default  0 of 3 phases\n  orchard  0 of 0 phases\n"
    archive = garden.surefoot("workstream", "complete", "orchard", "--json").json["path"]
    assert garden.has(f"{archive}/STATE.md") and not garden.has(".planning/workstreams/orchard")


def test_config_list_has_what_is_set_and_the_defaults(garden):
    garden.surefoot("config", "set", "mode", "yolo")
    lines = garden.surefoot("config", "list").out.splitlines()
    assert {"mode = yolo  (.planning/config.json)", "commit_docs = true  (default)"} < set(lines)
