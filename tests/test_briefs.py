"""What agents are told, and which model is told it."""

import pytest

from surefoot.agents.roles import ROLES
from surefoot.config import models
from tests.support.tally import FOLDER, turn


def routes(project, *flags):
    found = project.surefoot("config", "models", "--json", *flags).json["roles"]
    return {each["role"]: (each["host"], each["tier"], each["model"]) for each in found}


def test_every_role_has_a_model_and_a_prompt_whose_example_is_a_valid_result(project):
    assert set(ROLES) == set(models.ROLES)
    for name, role in ROLES.items():
        example = project.surefoot("brief", name).out.partition("one JSON object:\n\n")[2].partition("\n\n")[0]
        assert role.read(example).status == "done"


def test_briefs_of_one_role_begin_alike_up_to_the_step(roadmapped):
    roadmapped.surefoot("run", "1", "--yes")
    (shared,) = {roadmapped.brief(plan).partition("## This step")[0] for plan in ("01-01", "01-02")}
    assert shared.startswith(roadmapped.surefoot("brief", "executor").out) and "A count starts at zero" in shared
    assert roadmapped.surefoot("brief", "plan").out == roadmapped.brief("plan")


def test_brief_keeps_to_its_budget_and_says_where_the_rest_is(roadmapped, project):
    context = project.read(f"{FOLDER}/01-CONTEXT.md") + "é filler\n" * 9000 + "THE END\n"
    project.commit({f"{FOLDER}/01-CONTEXT.md": context, ".planning/PROJECT.md": "# Long\n" + "words\n" * 3000})
    reads = 'cat .surefoot/material/what-has-been-decided.md .surefoot/material/the-project.md > "$SIDE/read"'
    roadmapped.script(plan=[turn(status="blocked") | {"shell": reads}])
    roadmapped.surefoot("plan", "1", expect=3)
    brief = roadmapped.brief("plan")
    assert 60_000 < len(brief.encode()) <= 64_000 and "COUNT-02: A user can see the counts" in brief
    assert "Read the rest in `.surefoot/material/what-has-been-decided.md`" in brief and "THE END" not in brief
    assert "- The project, 18.0 kB: `.surefoot/material/the-project.md`" in brief
    assert "THE END\n# Long" in (project.side / "read").read_text()


@pytest.mark.parametrize(("window", "is_shown"), [(499_999, False), (500_000, True)])
def test_large_window_gets_the_research_and_what_came_of_earlier_plans(roadmapped, project, window, is_shown):
    project.configure(checks={}, context_window=window)
    roadmapped.surefoot("run", "1", "--yes")
    brief = roadmapped.brief("01-03")
    assert ("Use the standard library." in brief, "# Plan 01-01 Summary" in brief) == (is_shown, is_shown)
    assert ("- Research (data from another agent)" in brief) != is_shown


def test_project_can_replace_and_extend_a_prompt_and_the_result_format_stays(roadmapped, project):
    own = {"planner.md": "Plan like {{ us }}.", "planner.extra.md": "Use tabs.", "all.extra.md": "Write in French."}
    project.write({f".planning/prompts/{name}": text for name, text in own.items()})
    roadmapped.surefoot("run", "1", "--yes")
    brief = roadmapped.brief("plan")
    assert brief.startswith("Plan like {{ us }}.\n\n## This project's own rules\n\nWrite in French.\n\nUse tabs.\n")
    assert "<objective>" in brief and "You divide one piece" not in brief
    assert "You are the engineer" in roadmapped.brief("01-01") and "Write in French." in roadmapped.brief("01-01")


def test_prompt_for_no_role_is_an_error(roadmapped, project):
    project.write({".planning/prompts/planer.md": "Mine."})
    assert "planner" in project.refusal("plan", "1", expect=2)["help"] and not roadmapped.jobs


@pytest.mark.parametrize(
    ("config", "planner", "mapper"),
    [
        ({}, (3, "opus"), (1, "haiku")),
        ({"model_profile": "quality"}, (3, "opus"), (2, "sonnet")),
        ({"model_profile": "budget"}, (2, "sonnet"), (1, "haiku")),
        ({"model_profile": "inherit"}, (None, None), (None, None)),
        ({"models": {"research": "opus"}, "model_overrides": {"gsd-planner": "haiku"}}, (1, "haiku"), (3, "opus")),
        ({"model_overrides": {"gsd-planner": "claude-x"}}, (3, "claude-x"), (1, "haiku")),
        (
            {"model_overrides": {"gsd-planner": "claude-x"}, "roles": {"planner": {"tier": 2}}},
            (2, "sonnet"),
            (1, "haiku"),
        ),
        ({"model_profile_overrides": {"claude": {"haiku": "small-1"}}}, (3, "opus"), (1, "small-1")),
        ({"agents": {"args": {"claude": ["--model", "mine"]}}}, (3, None), (1, None)),
    ],
)
def test_profiles_overrides_and_tiers_are_one_table(project, config, planner, mapper):
    project.configure(**config)
    found = routes(project)
    assert (found["planner"], found["mapper"]) == (("claude", *planner), ("claude", *mapper))


def test_codex_gets_only_models_that_were_named_for_it(project):
    tiers = {"codex": {"haiku": "gpt-small"}}
    project.configure(model_overrides={"gsd-planner": "claude-x"}, model_profile_overrides=tiers)
    found = routes(project, "--host", "codex")
    assert (found["planner"], found["mapper"]) == (("codex", 3, None), ("codex", 1, "gpt-small"))


def test_role_is_bound_to_another_host_and_model(roadmapped, project):
    roadmapped.surefoot("config", "set", "agents.commands.own", f"touch {project.side}/own; {roadmapped.command}")
    roadmapped.surefoot("config", "set", "roles.planner", '{"host": "own", "model": "big-7"}')
    assert routes(project)["planner"] == ("own", 3, "big-7")
    roadmapped.surefoot("plan", "1", "--yes")
    assert roadmapped.played[0]["model"] == "big-7" and (project.side / "own").exists()


@pytest.mark.parametrize(
    ("key", "value"), [("roles.planer.tier", "2"), ("roles.planner.tier", "4"), ("roles.planner.modle", "x")]
)
def test_binding_that_cannot_hold_is_refused(checked, key, value):
    assert checked.refusal("config", "set", key, value, expect=2)["code"] == "bad-value"
