import json

from tests.ship.hub import PENDING


def cleaned(project):
    """Why each lane and ticket's branch went or stayed."""
    found = project.surefoot("clean", "--json").json
    rows = (each for each in (*found["retired"], *found["held"]) if "app-1-" in each["name"])
    return {each["kind"]: each.get("proof") or each["reason"] for each in rows}


def test_lane_and_branch_are_retired_only_once_the_work_is_kept(project, hub):
    hub.issues.add("Round prices")
    hub.says(PENDING)
    project.write({".planning/config.json": json.dumps(json.loads(project.read(".planning/config.json")), indent=1)})
    assert project.tickets(1, "--ci-timeout", "0.01", expect=4)[1]["code"] == "ci-timeout"
    (lane,) = project.lanes

    assert cleaned(project) == {"worktree": "unfinished", "branch": "unfinished"}

    hub.pulls[0]["state"] = "closed"
    project.surefoot("ticket", "sync")
    assert cleaned(project) == {"worktree": "unproven", "branch": "checked-out"}

    hub.pulls[0]["state"] = "open"
    hub.merge(hub.pulls[0], "squash")
    (lane / "notes.txt").write_text("mine")
    assert cleaned(project) == {"worktree": "untracked", "branch": "checked-out"}

    (lane / "notes.txt").unlink()
    assert cleaned(project) == {"worktree": "squash-equivalent", "branch": "squash-equivalent"}
    assert not lane.exists() and project.git("branch") == "* main"


def test_lane_in_which_a_person_has_left_an_ignored_file_outlasts_its_ticket(project, hub):
    hub.issues.add("Round prices")
    hub.says(PENDING)
    project.write({".git/info/exclude": ".env\n"})
    project.ticket(1, "--ci-timeout", "0.01", expect=4)
    (lane,) = project.lanes
    (lane / ".env").write_text("mine")
    hub.merge(hub.pulls[0], "merge")

    assert project.tickets(1)[1]["status"] == "merged"

    assert (lane / ".env").read_text() == "mine" and cleaned(project)["worktree"] == "ignored"
