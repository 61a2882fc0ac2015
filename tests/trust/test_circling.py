"""A step that gets the run no further is not taken for ever."""

from surefoot.drivers.circling import MOST_REPEATS, Circling
from surefoot.engine.steps import Build, Close, Land, Verify


def stops_at(steps):
    circling = Circling()
    return next((number for number, step in enumerate(steps) if circling.objection([step], "main")), None)


def test_steps_that_take_turns_are_no_progress():
    assert stops_at([Verify(), Close()] * 99) == 2 * MOST_REPEATS + 1


def test_step_may_come_back_any_number_of_times_after_new_work():
    builds = (Build("01-01", f"01-01.{attempt}", 0, attempt, None) for attempt in range(99))
    assert stops_at([step for build in builds for step in (build, Land("01-01"))]) is None


def test_check_that_commits_to_the_branch_ends_the_run_and_loses_nothing(project):
    restless = 'cd "$HOME/../repo" && echo more >> log && git add log && git commit -qm Log'
    project.configure(checks={"test": f'test ! -e "$HOME/restless" || ({restless})'})
    project.agent('touch new.txt "$HOME/restless"')
    error = project.do("--json", expect=1).json["error"]
    assert error["code"] == "no-progress" and "`Land task-" in error["message"]
    (project.home / "restless").unlink()
    project.do()
    assert project.has("new.txt") and len(project.calls) == 1
