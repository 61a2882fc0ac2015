from surefoot.base.text import today
from tests.hosts.marks import claude
from tests.support import kit, stagehands, tally

GAP = "The docs are old"


@claude
def test_a_queues_iteration_goes_from_its_opening_to_its_close(lab, project):
    project.with_calc()
    project.surefoot("init", "--workflow", "queue")
    project.write({"api/SPEC-a.md": "The api adds.\n", "web/SPEC-b.md": "The page shows it.\n"})
    project.commit({kit.QUEUE: kit.queue(deferred="### adding\n\nMake add().")})
    project.surefoot("install", "--git-hooks")
    base, built = project.head, tally.built("add")
    lab.crew(
        {
            "scope": [stagehands.scope("spring", "adding")],
            "align": [tally.turn({"SPEC-a.md": "The api adds whole numbers.\n"})],
            "adding": [built | {"result": built["result"] | {"gaps": [GAP]}}],
            "verifier": [tally.turn(criteria=[{"id": "C1", "verdict": "met", "evidence": "Seen"}])],
            "close": [tally.turn(gaps=[stagehands.gap(f"- {today()} — {GAP}", "forward")])],
        }
    )

    report = project.surefoot("run", "--open", "count things", "--yes", "--json").json

    assert report["iteration"] == {"name": "spring", "stage": "close", "status": "closed"}
    assert report["agent_calls"] == 5 and [each["evidence"] for each in report["plans"]] == ["proven"]
    assert [stamp[1] for stamp in kit.stamps(project)] == ["scope", "align", "build", "validate", "close"]
    assert "whole numbers" in project.read("api/SPEC-a.md") and GAP in project.read(".workflow/consult-items.md")
    assert project.git("status", "--porcelain") == ""
    project.surefoot("check", "--range", f"{base}..HEAD", "--rerun")
