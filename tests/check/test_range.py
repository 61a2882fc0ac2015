"""`check --range`: history is judged commit by commit, in whatever shape it has come to be."""

import re
import subprocess
import textwrap
from pathlib import Path

import pytest

from tests.support import kit
from tests.support.gating import MAP, found, replace, tick, unfounded, untick

DOCS = Path(__file__).parents[2] / "docs/reference/gates.md"
KNOBS = "scripts/lifecycle-config.knobs"


@pytest.fixture
def topic(garden):
    """A branch whose second commit of three ticks phase 1."""
    garden.git("switch", "-qc", "topic")
    garden.commit({"a": "1"})
    tick(garden, 1)
    garden.commit(message="Tick")
    garden.faulty = garden.git("rev-parse", "HEAD")
    garden.commit({"a": "2"})
    return garden


def advance_main(project):
    """With a tick that is earlier history to the branch."""
    project.git("switch", "-q", "main")
    tick(project, 3)
    project.commit()
    project.git("switch", "-q", "topic")


def clone(project, *flags):
    project.git("clone", "-q", *flags, project.root.as_uri(), str(project.side / "clone"))
    project.root = project.side / "clone"


@pytest.mark.parametrize("written", ["main..HEAD", "main...topic", "main..", "main"])
def test_finding_names_the_commit_and_the_base_is_not_judged(topic, written):
    advance_main(topic)
    report = topic.surefoot("check", "--json", "--range", written, expect=1).json
    assert report["commits"] == 3
    assert [(each["commit"], each["path"], each["line"]) for each in report["findings"]] == [(topic.faulty, MAP, 5)]


@pytest.mark.parametrize(
    "commands",
    [
        ["rebase -q main"],
        ["merge -q main"],
        ["switch -q --detach main", "merge -q --no-ff topic"],
        ["switch -q --detach main", "merge -q --squash topic", "commit -qm Squashed"],
    ],
    ids=["rebase", "merge", "pull-request", "squash"],
)
def test_fault_is_found_once_however_the_branch_met_its_base(topic, commands):
    advance_main(topic)
    for command in commands:
        topic.git(*command.split())
    assert found(topic, "--range", "main") == [unfounded("phase 1")]


def test_tick_that_a_merge_slips_in_is_the_merges(garden):
    garden.git("switch", "-qc", "topic")
    garden.commit({"a": "1"})
    advance_main(garden)
    garden.git("merge", "-q", "--no-commit", "main")
    assert found(garden, "--staged") == []
    tick(garden, 1)
    garden.commit()
    assert found(garden, "--range", "main") == [unfounded("phase 1")]


def test_evidence_survives_a_rebase_and_a_squash(garden):
    garden.configure(checks={"test": "true"})
    garden.git("switch", "-qc", "topic")
    garden.run()
    garden.git("switch", "-q", "main")
    garden.commit({"other": "1"})
    garden.git("rebase", "-q", "main", "topic")
    assert found(garden, "--range", "main", "--only", "ticks") == []
    garden.git("reset", "-q", "--soft", "main")
    garden.commit()
    assert found(garden, "--range", "main", "--only", "ticks") == []


def test_fault_that_a_later_commit_mends_is_only_a_warning(topic):
    advance_main(topic)
    topic.git("merge", "-q", "main")
    untick(topic, 1)
    topic.commit()
    told = "warning: mended by a later commit: this change ticks phase 1 without evidence"
    assert found(topic, "--range", "main", "--strict", expect=0) == [told]


def test_renumbering_does_not_mend_a_tick(topic):
    replace(topic, MAP, "Phase 1:", "Phase 4:")
    topic.commit()
    assert found(topic, "--range", "main") == [unfounded("phase 1")]


def test_breaking_the_settings_for_one_commit_hides_no_tick(garden):
    start = garden.head
    tick(garden, 1)
    garden.commit({".planning/config.json": "{"})
    assert garden.surefoot("check", "--range", start, expect=2)
    garden.commit({".planning/config.json": "{}"})
    assert unfounded("phase 1") in found(garden, "--range", start, expect=1)


def test_person_can_accept_a_commit_that_cannot_be_rewritten(topic):
    hint = topic.surefoot("check", "--range", "main", expect=1).out.splitlines()[-1].partition("message: ")[2]
    topic.commit(message=f"Accept\n\n{hint.replace('ticks', 'ledger')}")
    assert found(topic, "--range", "main") == [unfounded("phase 1")]
    topic.commit(message=f"Accept\n\n{hint.replace('REASON', 'it shipped in May')}")
    told = "note: accepted by Ada Tester (it shipped in May): this change ticks phase 1 without evidence"
    assert found(topic, "--range", "main", expect=0) == [told]


def test_skipped_stage_and_wrong_subject_that_got_past_the_hooks_are_caught(project):
    start = kit.begin(project, "scope").head
    kit.stamp(project, "validate")
    project.commit(message="wip")
    findings = project.surefoot("check", "--json", "--range", start, expect=1).json["findings"]
    assert {"stage-entry", "stamp-subject"} <= {each["gate"] for each in findings if each["commit"] == project.head}


def test_commit_that_passes_by_loosening_its_own_rules_is_told(project):
    start = kit.begin(project, "scope").head
    kit.stamp(project, "build", session=kit.stamps(project)[0][2])
    project.commit({KNOBS: "LIFECYCLE_KIT_SESSION_BOUNDARY = iteration\n"}, "chore(build): stamp")
    told = "\n".join(found(project, "--range", start))
    assert "warning: it changes the rules of the stages: session_boundary" in told
    assert "note: this passes only because the same change sets session_boundary" in told


def test_shallow_clone_judges_what_it_has_and_says_what_it_cannot_know(topic):
    topic.commit({"a": "3"})
    clone(topic, "--depth=2", "--no-single-branch")
    notes = topic.surefoot("check", "--json", "--range", "origin/main", expect=0).json["findings"]
    assert {(each["severity"], each["code"]) for each in notes} == {("note", "shallow")}
    assert "git fetch --unshallow" in notes[0]["help"]
    topic.surefoot("check", "--range", "origin/main", "--strict", expect=1)
    topic.git("fetch", "-q", "--deepen=2")
    assert unfounded("phase 1") in found(topic, "--range", "origin/main")


def test_base_that_was_not_fetched_is_bad_input_with_the_command_that_fetches_it(topic):
    clone(topic, "--depth=1")
    remedy = topic.refusal("check", "--range", "origin/main", expect=2)["help"]
    for command in re.findall("`git (.*?)`", remedy):
        topic.git(*command.split())
    assert found(topic, "--range", "origin/main") == [unfounded("phase 1")]


@pytest.mark.parametrize("written", ["", "..HEAD", "0" * 40 + "..HEAD", "main..nowhere", "--all", "^main", "a..b..c"])
def test_range_that_names_nothing_is_bad_input(garden, written):
    assert garden.refusal("check", f"--range={written}", expect=2)["code"] == "bad-range"


def test_number_of_git_processes_does_not_grow_with_the_commits(project):
    kit.begin(project, "scope", "build", features="### a-task\n\nDo it.")
    start, counts = project.head, []
    for commits in (2, 10):
        for number in range(commits):
            project.commit({"code.py": f"{commits, number}"})
        project.env["GIT_TRACE"] = str(project.side / f"trace-{commits}")
        project.surefoot("check", "--range", start)
        del project.env["GIT_TRACE"]
        counts.append(len(project.noted(f"trace-{commits}")))
    assert counts[0] == counts[1]


@pytest.mark.parametrize("event", ["pull request", "push", "first push", "forced push", "clean push"])
def test_documented_recipe_annotates_the_fault(topic, event):
    script = textwrap.dedent(re.search(r"run: \|\n((?: {10}.*\n)+)", DOCS.read_text())[1])
    before = {"push": f"{topic.faulty}^", "clean push": topic.faulty}.get(event)
    before = topic.git("rev-parse", before) if before else {"first push": "0" * 40, "forced push": "1" * 40}.get(event)
    clone(topic)
    if event == "pull request":
        topic.git("switch", "-q", "--detach", "origin/main")
        topic.git("merge", "-q", "--no-ff", "origin/topic")
    env = topic.env | {"GITHUB_ACTIONS": "true", "TARGET": "main", "BEFORE": before or ""}
    done = subprocess.run(["bash", "-e", "-c", script], cwd=topic.root, env=env, capture_output=True, text=True)
    annotations = [line for line in done.stdout.splitlines() if line.startswith("::error")]
    expected = [f"::error file={MAP},line=5,title=surefoot%3A ticks%2C commit {topic.faulty[:10]}"]
    assert [line.partition("]")[0].rpartition("::")[0] for line in annotations] == expected * (event != "clean push")
    assert done.returncode == (event != "clean push"), done.stderr
