"""Capsules in the work of agents, under both drivers."""

import shlex

import pytest

from surefoot.authoring import scouting
from surefoot.planning.context import Context
from tests.context.capsules import CAPSULE, CODE, LOADS, MASTER, ROWS, SECOND, TODAY, ZERO, capsule, layer
from tests.support import tally
from tests.support.tally import turn

LOG = f"{tally.FOLDER}/01-DISCUSSION-LOG.md"
FIFTY = '- A list has 50 rows. [anchor: limits.py "most_rows = 50"]'
ONE_PLAN = tally.plan("01-01", "add", requirements=["COUNT-01", "COUNT-02"], action="Start at zero (D-01).")


@pytest.fixture(params=["headless", "in-host"])
def through(request, roadmapped):
    """A command to its end, with every recommendation taken. Gives what the user was told."""

    def headless(*words):
        return roadmapped.surefoot(*words, "--yes", *roadmapped.project.agent_flags * (words[0] == "context")).text

    def in_host(*words):
        return "\n".join(note for each in roadmapped.in_host(*words, "--jobs", "2") for note in each["notes"])

    return headless if request.param == "headless" else in_host


def context(project, path=CAPSULE):
    return Context(project.read(path))


def test_agent_distils_capsules_and_is_sent_back_for_an_anchor_that_fails(seeded, roadmapped, through):
    wrong = {"MASTER-CONTEXT.md": f"## Facts\n{LOADS}\n", "02-CONTEXT.md": f"## Facts\n{FIFTY}\n- Bare.\n"}
    roadmapped.script(seed=[turn(wrong), turn({"02-CONTEXT.md": capsule(ROWS, more=ZERO)})])
    before = seeded.read(CAPSULE)
    through("context", "seed", "--milestone")
    sent_back = roadmapped.brief("seed")
    assert "'A list has 50 rows.' fails: the text is not in limits.py" in sent_back and "'Bare.' has no" in sent_back
    second = context(seeded, SECOND)
    assert second.quality == context(seeded, MASTER).quality == "artifact-distilled"
    assert ROWS in second.text and not second.is_discussed and not second.decisions
    assert seeded.read(CAPSULE) == before and seeded.git("status", "--porcelain") == ""
    assert "--again" in through("context", "seed", "--milestone") and roadmapped.jobs == ["seed", "seed"]

    roadmapped.script(seed=[turn({"02-CONTEXT.md": "## Pitfalls\n- It is slow.\n"})])
    through("context", "seed", "--phase", "2", "--again")
    assert seeded.read(SECOND).startswith(f"{second.text}\n## Seed refresh ({TODAY})")


def test_seeding_that_is_stuck_goes_on_with_the_command_that_status_names(seeded, roadmapped):
    roadmapped.script(seed=[turn({"02-CONTEXT.md": f"## Facts\n{FIFTY}\n"})])
    report = seeded.surefoot("context", "seed", "--phase", "2", "--json", *seeded.agent_flags, expect=3).json
    seeded.surefoot("answer", roadmapped.questions()[0]["id"], "accept")
    assert seeded.status()["next"]["command"] == report["next"]
    seeded.surefoot(*shlex.split(report["next"])[1:])
    assert f"{FIFTY} [STALE" in seeded.read(SECOND)


def test_scout_refutes_and_withdraws_facts_in_a_layer_that_overrides_them(seeded, roadmapped, through):
    before = capsule(ROWS, LOADS, '- It uses a "cache".', more=ZERO)
    seeded.commit({CAPSULE: before, "limits.py": "MOST_ROWS = 50\n"})
    rows, loads, cache = scouting.facts(context(seeded))
    careless = [{"id": rows, "verdict": "confirmed"}, {"id": loads, "verdict": "confirmed"}]
    careful = [
        {"id": rows, "verdict": "refuted", "now": FIFTY[2:]},
        careless[1],
        {"id": cache, "verdict": "refuted", "why": "Nothing is kept between runs."},
    ]
    roadmapped.script(scout=[turn(facts=careless), turn(facts=careful)])
    through("context", "scout")
    brief = roadmapped.brief("scout")
    assert f"[STALE, untrusted: the text is not in limits.py] {rows}: A list has 20 rows." in brief
    assert f"{rows} has no anchor that holds" in brief and f"{cache} has no verdict" in brief
    after = context(seeded)
    assert after.text.startswith(f"{before}\n## Scout corrections ({TODAY})")
    assert list(map(after.words, after.overridden)) == ["A list has 20 rows.", 'It uses a "cache".']
    assert after.settled == Context(before).settled
    assert seeded.surefoot("context", "verify", "--json").json["stale"] == 0


def test_capsule_that_is_not_rich_is_discussed_and_only_extended(seeded, roadmapped, through):
    before = capsule(ROWS, quality="artifact-distilled", more="## Decisions\n\n- A count starts at ten.")
    seeded.commit({CAPSULE: (before := b"\xef\xbb\xbf" + before.replace("\n", "\r\n").encode())})
    roadmapped.script(plan=[turn(ONE_PLAN)])
    through("run", "1")
    assert roadmapped.jobs[:3] == ["discuss", "plan", "01-01"]
    assert "[A PROPOSAL, which nobody has decided] A count starts at ten." in roadmapped.brief("discuss")
    assert (
        (seeded.root / CAPSULE).read_bytes().startswith(before + f"\r\n\r\n## Discussion additions ({TODAY})".encode())
    )
    assert "**D-01:** Where does a count start? At zero." in roadmapped.brief("01-01")
    log = seeded.read(LOG)
    assert f"### {TODAY} — Where\nQ: Where does a count start?\nA: At zero. Why: At zero suits." in log
    assert log.endswith("\nRejected/considered: At one (At one suits)\n")
    assert not any("At one suits" in step["brief"] for step in roadmapped.played)


def test_every_brief_checks_its_facts_against_the_files_that_its_agent_sees(seeded, roadmapped, through):
    lazily = layer("Scout corrections", '- Counts come lazily. [supersedes: "loaded whole"]')
    anchored = ZERO.replace("zero.", 'zero. [anchor: limits.py "import os"]')
    seeded.commit(
        {CAPSULE: capsule(ROWS, LOADS, more=anchored) + lazily, MASTER: capsule(ROWS.replace("A list", "All"))}
    )
    second = tally.plan("01-02", "show", needs=["01-01"])
    first = tally.built("add")
    first["code"]["limits.py"] = "MOST_ROWS = 50\n"
    roadmapped.script({"01-01": [first]}, plan=[turn(ONE_PLAN | second)])
    through("run", "1")
    assert roadmapped.jobs[0] == "plan"
    stale = "[STALE, untrusted: the text is not in limits.py] "
    for job in ("plan", "01-01"):
        brief = roadmapped.brief(job)
        assert ROWS in brief and "Counts come lazily" in brief and "loaded whole" not in brief and stale not in brief
    assert f"{stale}A list has 20" in roadmapped.brief("01-02") and f"{stale}All has 20" in roadmapped.brief("01-02")
    assert f"{stale}**D-01:**" in roadmapped.brief("verifier") and "STALE" not in seeded.read(CAPSULE)


def test_planner_goes_by_the_commit_and_the_user_is_offered_a_scout(seeded, roadmapped):
    seeded.write({"limits.py": "MOST_ROWS = 50\n"})
    assert "surefoot context scout --phase 1" in seeded.surefoot("plan", "1", "--yes").text
    assert ROWS in roadmapped.brief("plan")


@pytest.mark.parametrize(("text", "is_void"), [("## Pitfalls\n- Slow.", False), ("## Decisions\n- In hex.", True)])
def test_work_that_is_out_survives_a_mark_and_a_flush_unless_a_decision_changed(seeded, roadmapped, text, is_void):
    seeded.commit({f"{tally.FOLDER}/{name}": plan for name, plan in ONE_PLAN.items()} | {"limits.py": ""})
    (step,) = roadmapped.next("run", "1")["steps"]
    seeded.surefoot("context", "verify")
    seeded.surefoot("context", "flush", "--phase", "1", text)
    assert "[STALE" in seeded.read(CAPSULE)
    roadmapped.play(step)
    seeded.surefoot("submit", step["id"], expect=None)
    roadmapped.in_host()
    assert roadmapped.jobs.count("01-01") == 1 + is_void and seeded.plans()["01-01"][0] == "done"


def test_answers_and_a_change_of_mind_are_layers_too(seeded, roadmapped, through):
    before = capsule(ROWS, more=f"{ZERO}\n## Open Questions\n\n- Which *colour*? Recommendation: blue\n")
    seeded.commit({CAPSULE: before})
    roadmapped.script(
        steer=[turn(supersedes=["D-01"])],
        plan=[turn(tally.plan("01-01", "add", requirements=["COUNT-01", "COUNT-02"], action="D-02, D-03"))],
    )
    through("steer", "1", "start at one")
    assert [each.text for each in context(seeded).questions] == ["Which *colour*?"]
    through("plan", "1")
    after = context(seeded)
    assert after.text.startswith(before) and not after.questions
    assert [each.id for each in after.decisions] == ["D-02", "D-03"]
    assert "starts at zero" not in roadmapped.brief("plan")


def test_discussion_with_nothing_to_ask_still_counts(seeded, roadmapped):
    seeded.commit({SECOND: capsule(ROWS, quality="thin")})
    for _ in range(2):
        seeded.surefoot("discuss", "2")
    assert roadmapped.jobs == ["discuss"] and context(seeded, SECOND).settled == ""


@pytest.mark.parametrize("is_on", [True, False])
def test_new_roadmap_brings_one_offer_and_a_log_of_the_interview(crew, project, is_on):
    project.write(CODE)
    project.configure(context_lifecycle={} if is_on else {"seed_offer": False, "discussion_logs": False})
    said = project.surefoot("new", tally.IDEA, "--yes", "--no-research", "--no-map").text
    assert said.count("surefoot context seed --milestone") == is_on
    assert crew.jobs == ["interview", "roadmap"] and not list(project.root.rglob("*CONTEXT.md"))
    assert project.has(".planning/PROJECT-DISCUSSION-LOG.md") == is_on
    project.surefoot("context", "seed", "--milestone", f"## Facts\n{ROWS}")
    assert ("Key references\n\n- .planning/PROJECT-DISCUSSION-LOG.md" in project.read(MASTER)) == is_on


def test_executor_can_only_append_to_a_capsule_that_its_plan_declares(checked):
    rewritten, deleted, extended, plain = paths = [f".planning/notes/{name}-CONTEXT.md" for name in "abcd"]
    checked.write(dict.fromkeys(paths, capsule(ROWS)) | {plain: "Old.\n"})
    checked.plan("01-01", files=[*paths, "01-01.txt"])
    checked.git("add", "--all")
    checked.git("commit", "--allow-empty", "-m", "Add notes")
    checked.agent(f"echo New. | tee {rewritten} {plain} >> {extended}; rm {deleted}; touch 01-01.txt")
    checked.run()
    assert list(map(checked.read, paths)) == [capsule(ROWS), capsule(ROWS), f"{capsule(ROWS)}New.\n", "New.\n"]
    [landed] = checked.events("plan.landed")
    assert f"Discarded, as an agent may not write there: {rewritten} and {deleted}." in landed["notes"]
