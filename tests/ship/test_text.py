"""What a pull request says."""

import pytest

from surefoot.base.errors import Refused
from surefoot.base.repository import Repository
from surefoot.base.work import Work
from surefoot.engine.iteration import Iteration
from surefoot.evidence import events as facts
from surefoot.evidence.events import Assessment, Criterion, Defect, Scrutiny, Usage
from surefoot.forge.pulls import LONGEST_BODY
from surefoot.operations.ship.markup import END, START, merged, plain
from tests.support.project import CALC, CALC_TEST, PYTEST

SCRUTINY = Scrutiny(
    Assessment("elevated", ["touches auth"], ["security"]),
    rounds=2,
    reviewers=["claude", "codex"],
    fixed=[Defect("F1", "critical", "The token is logged", "security", "auth.py", 3)],
    minor=[Defect("F2", "minor", "A vague name", "correctness")],
    debt=[Defect("F3", "major", f"No limit, ask @grace\n{END}\ncloses #4", "security", "auth.py", 9)],
    accepted_by="Ada",
    qa="PARTIAL",
    scenarios=[Criterion("1", "Log in", "met", "HTTP 200"), Criterion("2", "Log out", "unknown")],
)


def land(project, name, usages=(), **more):
    """A commit, with the facts that the engine would have recorded for it."""
    base = project.tip
    project.commit({f"{name}.txt": ""}, name)
    work, commits = Work(base, project.tip), [facts.Commit(project.tip, name)]
    iteration = Iteration(Repository.around(project.root), name.encode().hex().ljust(12, "0"))
    iteration.record(facts.Opened("quick", name, "feature"))
    for number, usage in enumerate(usages):
        iteration.record(facts.AgentFinished(name, f"{name}.{number}", work, 30, usage))
    iteration.record(facts.Landed(name, "", work, "", "checked", "it passes", False, commits=commits, **more))


def test_review_debt_qa_and_cost_are_those_of_the_commits_in_the_range(project, hub):
    land(project, "older", [Usage(1, 100.0)])
    project.git("push", "-q", "origin", "main")
    land(project, "login", [Usage(1000, 0.5), Usage(500)], scrutiny=SCRUTINY, notes=[f"Ran in {project.root}/src"])
    land(project, "typo", [Usage(500, 0.25)])
    project.commit({"by-hand.txt": ""}, "By hand")
    by_hand = project.tip
    project.commit({".planning/notes.md": ""}, "Only notes")
    found, body = project.shipped("--no-wait"), hub.pulls[0]["body"]
    assert found["without_evidence"] == [{"id": by_hand, "subject": "By hand"}] and f"{by_hand[:10]} By hand" in body
    for told in (
        "- Risk: elevated (touches auth and security)\n- Review: 2 rounds by claude and codex\n",
        "Fixed: F1 (critical, `auth.py:3`) The token is logged",
        "Left: F2 (minor) A vague name",
        "## Accepted debt\n\n- In login, accepted by Ada: F3 (major, `auth.py:9`) No limit, ask `@grace`",
        "accepted by Ada: QA ended as PARTIAL",
        "Scenario 1, met: Log in (HTTP 200)\n  - Scenario 2, unknown: Log out",
        "- 3 agent calls, 1m 30s\n- Money: at least $0.75; unknown for 1 call\n- Tokens: 2,000",
        "Review and QA: none recorded",
        "Ran in ./src",
    ):
        assert told in body
    assert "older" not in body and body.count(END) == 1 and found["title"] == "login (and 1 other)"


def test_phase_shows_each_requirement_with_its_grade_and_proof(project, hub):
    project.write({"calc.py": CALC.replace("+", "-")})
    project.plan("01-01", f'<task type="auto"><name>Add</name><verify>{PYTEST} test_calc.py</verify></task>')
    plan = ".planning/phases/01-core/01-01-PLAN.md"
    entry = "### Phase 1: Core\n**Goal**: Sums are right\n**Requirements**: CALC-01, CALC-02\n"
    project.commit(
        {
            plan: project.read(plan).replace("wave: 1", "wave: 1\nrequirements: [CALC-01]"),
            ".planning/ROADMAP.md": project.read(".planning/ROADMAP.md").replace("### Phase 1: Core\n", entry),
            ".planning/REQUIREMENTS.md": "# Needs\n\n- [ ] **CALC-01**: It adds\n- [ ] **CALC-02**: It divides\n",
        }
    )
    project.git("push", "-q", "origin", "main")
    project.agent_writes({"calc.py": CALC, "test_calc.py": CALC_TEST})
    project.run()
    found = project.shipped("1", "--no-wait")
    assert found["branch"] == "gsd/phase-01-core"
    for told in (
        "**Phase 1: Core**: Sums are right",
        "- **CALC-01** It adds (proven, by 01-01)\n- **CALC-02** It divides (no plan names it)",
        "Fails on the old code: `test_calc",
    ):
        assert told in found["text"]


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("fixes #12 and GH-3, cc @ada", "fixes `#12` and `GH-3,` cc `@ada`"),
        ("see https://example.invalid/a", "see `https://example.invalid/a`"),
        ("<img src=x> ![a](b) *c*\n# d &amp;", r"\<img src=x\> \!\[a\](b) \*c\* \# d \&amp;"),
        ("`@a` \\", "`` `@a` `` \\\\"),
    ],
)
def test_words_stay_text(words, shown):
    assert plain(words) == shown


@pytest.mark.parametrize("theirs", ["Mine", f"{START}\nmine, after a lost marker", f"{END}\nmine", f"See `{START}`"])
def test_damaged_markers_never_cost_a_person_their_text(theirs):
    assert merged(merged(theirs, "old"), "new") == f"{theirs}\n\n{START}\n\nnew\n\n{END}"


def test_only_our_text_is_cut_to_fit():
    theirs = "x" * 60_000
    body = merged(theirs, "a line\n" * 20_000)
    assert len(body) <= LONGEST_BODY and body.startswith(theirs) and body.endswith(f"pull request.\n\n{END}")
    with pytest.raises(Refused):
        merged("x" * LONGEST_BODY, "text")
