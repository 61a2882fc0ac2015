"""Checks that run only for some paths, or later; and batches."""

from tests.support.project import PYTEST, task

FIVE = [f"01-0{number}" for number in range(1, 6)]


def noting(project, name, then="true"):
    return f"echo $(ls | grep txt) >> {project.side}/{name}; {then}"


def five_plans(project, suite):
    project.configure(checks={"suite": suite})
    for plan in FIVE:
        project.plan(plan, files=[f"{plan}.txt"])
    project.agent("echo $ATTEMPT > $PLAN.txt")


def test_five_plans_cost_one_full_run_beyond_the_baseline(project, drive):
    five_plans(project, {"run": noting(project, "suite"), "when": "land"})
    drive.run()
    assert project.noted("suite") == ["", " ".join(f"{plan}.txt" for plan in FIVE)]
    assert project.phases() == {"1": ("complete", "checked")}
    assert sum("record checked work" in line for line in project.git("log", "--format=%s").splitlines()) == 1


def test_failing_batch_is_split_and_only_the_culprit_is_paid_for_again(project, drive):
    five_plans(project, {"run": noting(project, "suite", "! grep -sx 1 01-04.txt"), "when": "land"})
    drive.run()
    assert sorted(project.calls) == sorted([*(f"{plan} 1" for plan in FIVE), "01-04 2"])
    assert "grep -sx 1" in project.brief("01-04", 2) and project.phases()["1"][0] == "complete"
    assert "+1" not in project.git("log", "-p", "--format=", "--", "01-04.txt").splitlines()


def test_plans_that_fail_only_together_never_land_together(project):
    five_plans(project, {"run": "! { test -e 01-01.txt && test -e 01-05.txt; }", "when": "land"})
    project.run(expect=3)
    assert [plan for plan, (status, _) in project.plans().items() if status != "done"] == ["01-05"]


def test_phase_check_is_pending_until_the_verify_stage_and_a_ci_check_stays_so(project, drive):
    checks = {when: {"run": noting(project, when), "when": when} for when in ("phase", "ci")}
    project.configure(checks=checks)
    project.plan("01-01")
    project.plan(
        "01-02",
        task(),
        '<task type="checkpoint:human-action"><name>Wait</name></task>',
        task("test -e 01-02.txt"),
        needs=["01-01"],
    )
    project.agent("echo $ATTEMPT$RANDOM >> $PLAN.txt")
    drive.run(expect=3)
    assert project.status()["phases"][0]["plans"][0]["pending"] == ["phase", "ci"]
    assert "Pending, as it runs later: phase and ci" in project.read(".planning/phases/01-core/01-01-SUMMARY.md")
    project.surefoot("answer", "done")
    drive.run()
    assert project.noted("phase") == ["", "01-01.txt 01-02.txt"] and not project.noted("ci")
    assert "[complete (checked); pending: ci]" in project.surefoot("status").out


def test_plan_that_names_the_slow_suite_does_not_run_it_early(project):
    suite = noting(project, "suite").replace("; true", "")
    project.configure(checks={"suite": {"run": suite, "when": "land"}})
    for plan in FIVE[:2]:
        project.plan(plan, task(suite))
    project.agent("touch $PLAN.txt")
    project.run()
    assert len(project.noted("suite")) == 2 and "Do not run" in project.brief("01-01")


def test_task_is_not_left_unchecked_because_the_only_check_is_slow(project):
    project.configure(checks={"suite": {"run": "test ! -e broken", "when": "phase"}})
    project.agent("touch broken")
    project.do(expect=3)
    assert not project.has("broken")


def test_check_runs_only_for_its_paths(project, drive):
    project.configure(checks={name: {"run": noting(project, name), "paths": [f"{name}/"]} for name in ("api", "web")})
    project.agent("mkdir api; touch api/new.py")
    drive.do()
    assert project.noted("api") and not project.noted("web")


def test_check_with_paths_that_was_red_before_is_asked_about_and_costs_no_second_agent(project):
    project.commit({"api/broken": ""})
    project.configure(checks={"api": {"run": "test ! -e api/broken", "paths": ["api/"]}, "lint": "true"})
    project.agent("touch api/new.py")
    assert project.do("--json", expect=3).json["questions"][0]["kind"] == "baseline"
    project.surefoot("answer", "tolerate")
    project.do()
    assert project.has("api/new.py") and len(project.calls) == 1


def test_weakened_test_of_a_deferred_suite_does_not_pass_silently(project):
    project.without("code_review")
    project.with_calc(checks={"test": {"run": PYTEST, "when": "land"}})
    project.agent("sed -i 's/a + b/a - b/' calc.py; sed -i 's/^def test_add():/&\\n    return/' test_calc.py")
    assert project.do("--json", expect=3).json["questions"][0]["kind"] == "tests-changed"


def test_adding_a_test_to_a_deferred_suite_needs_nobodys_word(project):
    project.without("code_review")
    project.with_calc(checks={"test": {"run": PYTEST, "when": "land"}})
    project.agent("printf '\\n\\ndef test_zero():\\n    assert add(0, 0) == 0\\n' >> test_calc.py")
    assert project.do("--json").json["plans"][0]["evidence"] == "checked"


def test_unusable_scope_is_refused_with_its_key(project):
    project.agent("")
    for check, key in (
        ({"when": "never"}, "when"),
        ({"paths": ["./src"]}, "paths"),
        ({"resources": ["a/b"]}, "resources"),
    ):
        project.configure(checks={"test": {"run": "true"} | check})
        assert key in project.refusal("do", "it", expect=2)["message"]


def test_plan_keeps_what_it_shared_with_one_of_its_batch_that_fails(project):
    project.configure(checks={"suite": {"run": "test ! -e 01-01.txt", "when": "land"}})
    project.plan("01-01")
    project.plan("01-02")
    project.agent("touch $PLAN.txt; echo same > shared.txt")
    project.run(expect=3)
    assert project.has("01-02.txt") and project.has("shared.txt") and not project.has("01-01.txt")


def test_tolerated_slow_check_speaks_for_no_work(project):
    project.configure(checks={"suite": {"run": "exit 1", "when": "land"}})
    project.agent("touch new.txt")
    project.do(expect=3)
    project.surefoot("answer", "tolerate")
    assert project.do("--json", expect=3).json["questions"][0]["kind"] == "attest"


def test_batch_that_is_killed_as_it_lands_is_neither_lost_nor_built_again(project):
    five_plans(project, {"run": noting(project, "suite"), "when": "land"})
    project.hook("post-merge", f"rm $0; kill -9 $(cat {project.side}/pid)")
    process = project.start("run", "1")
    (project.side / "pid").write_text(str(process.pid))
    process.communicate()
    assert process.returncode == -9 and not project.events("plan.landed")
    project.run()
    assert len(project.events("plan.landed")) == len(project.calls) == 5 and len(project.noted("suite")) == 2
