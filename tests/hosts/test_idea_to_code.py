import json

from tests.hosts.marks import claude
from tests.support import tally
from tests.support.crew import Crew, outcome
from tests.support.project import Project


def offered(request):
    return request["model"], {tool.get("name") for tool in request["tools"]}


def first_with(lab, words):
    return next(request for request in lab.requests if words in json.dumps(request))


def test_empty_repository_to_merged_code_with_the_same_ledger_as_next_and_submit(lab, project, tmp_path, tools):
    lab.crew(tally.SCRIPT | {"verifier": [tally.turn(criteria=[{"id": "C1", "verdict": "met", "evidence": "Seen"}])]})
    told = project.surefoot("new", tally.IDEA, "--yes").err + project.surefoot("run", "--yes").err
    assert project.phases() == {"1": ("complete", "proven"), "2": ("complete", "proven")}
    assert project.has("export.py") and project.git("status", "--porcelain") == "" and "refused" not in told

    if lab.host == "claude":
        planner, researcher = (offered(first_with(lab, words)) for words in ("You divide one", "four researchers"))
        assert "opus" in planner[0] and "sonnet" in researcher[0]
        assert "WebFetch" in researcher[1] - planner[1]

    (tmp_path / "other").mkdir()
    other = Crew(Project(tmp_path / "other", tools))
    other.in_host("new", tally.IDEA)
    other.in_host("run")
    assert outcome(other.project) == outcome(project)


@claude
def test_codex_reviews_the_plans_of_claude_on_the_model_named_for_it(lab, project):
    project.env["PATH"] += f":{lab.installed('codex')}"
    project.write(tally.DOCUMENTS)
    tiers = {"codex": {"sonnet": "scripted-middle"}}
    project.configure(checks={}, workflow={"research": False, "plan_check": False}, model_profile_overrides=tiers)
    minor = tally.turn(findings=[{"severity": "minor", "claim": "A second opinion."}])
    lab.crew({"plan": tally.SCRIPT["plan"], "review-codex": [minor]})
    assert (
        "Note [review-codex]: A second opinion." in project.surefoot("plan", "1", "--reviewers", "codex", "--yes").err
    )
    assert first_with(lab, "You review plans")["model"] == "scripted-middle"


def test_planner_can_mend_and_delete_the_files_of_its_last_draft(lab, project):
    project.write(tally.DOCUMENTS)
    project.configure(checks={}, workflow={"research": False, "plan_check": False})
    done = {"text": '{"status": "done"}'}
    first = [
        lab.write(f".surefoot/outbox/{name}", text) for name, text in (tally.ADD | tally.plan("07-01", "x")).items()
    ]
    ((name, text),) = tally.SHOW.items()
    lab.model(
        *first, done, lab.shell("rm .surefoot/outbox/07-01-PLAN.md"), lab.write(f".surefoot/outbox/{name}", text), done
    )
    assert "refused" not in project.surefoot("plan", "1", "--yes").err and list(project.plans()) == ["01-01", "01-02"]
