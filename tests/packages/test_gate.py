"""The gate in plans and in diffs, under both drivers."""

import json
import shlex

import pytest

from tests.support.project import task
from tests.support.tally import ADD, FOLDER, built, plan, research, turn


def needs(*names, file="package.json"):
    text = json.dumps({"dependencies": dict.fromkeys(names, "1")})
    return f"mkdir -p $(dirname {file}); echo {shlex.quote(text)} > {file}"


@pytest.fixture
def node(project, registry):
    """Its `setup` notes what it would install."""
    project.write({"package.json": "{}\n"})
    project.configure(setup=f"cat package.json >> {project.side}/installed", checks={"test": "true"})
    return project


def installed(project):
    return {name for line in project.noted("installed") for name in json.loads(line).get("dependencies", ())}


def question(project):
    (asked,) = project.status()["questions"]
    return asked


def test_invented_package_goes_back_to_the_agent_and_is_never_installed(node, drive):
    node.agent(f"if [ $ATTEMPT = 1 ]; then {needs('invented', 'real')}; else sed -i 's/invented/other/' *.json; fi")
    drive.do("--yes")
    assert len(node.calls) == 2 and "the registry has no package npm:invented" in node.brief()
    assert installed(node) == {"real", "other"} and "invented" not in node.read("package.json")


def test_doubted_package_waits_for_a_person_who_is_asked_once(node, drive):
    node.configure(setup=f"cat package.json >> {node.side}/installed", checks={"test": "test ! -e broken"})
    node.agent(f"{needs('young', 'real')}; if [ -e broken ]; then rm broken; else touch broken; fi")
    drive.do("--yes", expect=3)
    asked = question(node)
    assert "npm:young: it is 3 days old" in asked["text"] and "real" not in asked["text"] and not installed(node)
    node.surefoot("answer", "approve")
    drive.do("--yes")
    assert installed(node) == {"young", "real"} and len(node.calls) == 2 and len(node.events("question.asked")) == 1


def test_one_answer_serves_every_plan_that_waits_for_the_package(node, drive):
    for name in ("01-01", "01-02"):
        node.plan(name, task(f"test -f {name}/package.json"))
    node.agent(needs("young", file="$PLAN/package.json"))
    drive.run(expect=3)
    node.surefoot("answer", "01-01", "approve")
    assert not node.status()["questions"]
    drive.run()
    assert len(node.calls) == 2


def test_package_that_a_person_turns_down_is_not_installed_for_the_next_agent(node):
    node.agent(f"if [ $ATTEMPT = 1 ]; then {needs('young')}; else {needs('real')}; fi")
    node.do(expect=3)
    node.surefoot("answer", "change", "use real")
    node.do()
    assert "use real" in node.brief() and installed(node) == {"real"}


def test_registry_that_was_down_is_asked_again_and_its_token_is_kept_nowhere(node, registry):
    with (node.home / ".npmrc").open("a") as file:
        file.write(f"{registry.url.removeprefix('http:')}/:_authToken=s3cret\n")
    registry.login, registry.faults = "Bearer s3cret", {"real": 503}
    node.agent(needs("real"))
    said = node.do("--yes", expect=3).text
    registry.faults = {}
    node.surefoot("answer", "recheck")
    said += node.do().text
    assert "HTTP 503" in said and len(node.calls) == 1 and "s3cret" not in said
    holders = [file for file in node.root.parent.rglob("*") if file.is_file() and b"s3cret" in file.read_bytes()]
    assert holders == [node.home / ".npmrc"]


def test_work_cannot_choose_who_vouches_for_it(node, registry, second):
    node.agent(f"{needs('real', 'private')}; echo registry={second.url}/npm > .npmrc")
    node.do("--yes", expect=3)
    assert f"npm:* from 127.0.0.1:{second.server_port} (address " in question(node)["text"]
    assert not registry.requests
    node.surefoot("answer", "approve")
    node.do("--yes", expect=3)
    assert "npm:private: only the registry that this work adds" in question(node)["text"] and len(node.calls) == 1
    assert registry.asked("real") and not second.requests and not installed(node)


def test_private_package_is_asked_of_the_index_that_an_included_file_names(node, registry, second):
    node.commit({"requirements/base.txt": f"--index-url {second.url}/py/simple\n"})
    node.agent_writes({"requirements/dev.txt": "-r base.txt\nother\n"})
    node.do("--yes")
    assert second.asked("other") and not registry.requests


def test_token_in_the_path_of_a_new_registry_is_neither_shown_nor_stored(node, second):
    node.agent_writes({"requirements.txt": f"--extra-index-url {second.url}/s3cret/simple/\n"})
    said = node.do("--yes", expect=3).text
    assert "pypi:* from 127.0.0.1" in said and "s3cret" not in said + json.dumps(node.events("question.asked"))
    holders = {file.name for file in node.root.rglob("*") if file.is_file() and b"s3cret" in file.read_bytes()}
    assert holders <= {"requirements.txt"}


@pytest.mark.parametrize("packages", [{"check": False}, {"allow": ["invent*"]}])
def test_config_lets_a_private_name_in(project, registry, packages):
    project.configure(checks={"test": "true"}, packages=packages)
    project.agent(needs("invented"))
    project.do()
    assert not registry.requests


def test_set_up_that_an_agent_proposes_is_gated_too(project, registry):
    project.commit({"a.txt": "a"})
    proposal = {"setup": f"echo ran >> {project.side}/ran # pip install young", "checks": {"test": "true"}}
    project.agent(f"echo b > b.txt; echo {shlex.quote(json.dumps({'status': 'done', 'toolchain': proposal}))}; exit")
    project.do("--yes", expect=3)
    assert "pypi:young" in question(project)["text"] and not project.noted("ran")


def adding(name, action=""):
    head = f"packages: [{name}]\n"
    return turn(ADD | plan("01-02", "show", requirements=["COUNT-02"], head=head, action=action))


def test_plan_with_an_invented_package_goes_back_to_the_planner(roadmapped, project, registry):
    project.commit({"requirements.txt": "private\n"})
    roadmapped.script(plan=[adding("invented", "Run `cargo add nope`."), adding("real, private, npm:@acme/real")])
    roadmapped.surefoot("plan", "1", "--yes")
    assert all(f"has no package {key}" in roadmapped.brief("plan") for key in ("pypi:invented", "crates:nope"))
    assert "checkpoint" not in project.read(f"{FOLDER}/01-02-PLAN.md") and not registry.asked("private")


def test_plan_is_held_against_the_index_of_a_standalone_requirements_file(roadmapped, project, registry, second):
    project.commit({"requirements/base.txt": f"--index-url {second.url}/py/simple\n"})
    roadmapped.script(plan=[adding("other")])
    roadmapped.surefoot("plan", "1", "--yes")
    assert second.asked("other") and not registry.requests


def test_doubted_package_in_a_plan_is_approved_by_a_person_and_only_there(roadmapped, project, registry, drive):
    show = built("show")
    show["code"]["requirements.txt"] = "young\n"
    roadmapped.script({"plan": [adding("pypi:young")], "01-02": [show]})
    if drive.is_in_host:
        (step,) = roadmapped.next("plan", "1", "--yes")["steps"]
        roadmapped.play(step)
        project.surefoot("submit", step["id"])
    drive("plan", "1", "--yes", expect=3)
    assert "Note [packages]: pypi:young: it is 3 days old" in question(project)["text"]
    project.surefoot("answer", "approve")
    drive("plan", "1")
    project.run("--yes")
    assert project.read("requirements.txt") == "young\n" and len(project.events("question.asked")) == 1


def test_mode_that_approves_plans_does_not_approve_packages(roadmapped, project, registry):
    project.surefoot("config", "set", "mode", "yolo")
    project.commit()
    roadmapped.script(plan=[adding("pypi:young")])
    project.surefoot("plan", "1", expect=3)
    assert "pypi:young" in question(project)["text"]


def test_package_edited_into_an_approved_draft_is_asked_about(roadmapped, project, registry):
    roadmapped.script(plan=[adding("pypi:real")])
    project.surefoot("plan", "1", expect=3)
    (draft,) = project.root.glob(".git/surefoot/papers/*/*/01-02-PLAN.md")
    draft.write_text(draft.read_text().replace("pypi:real", "pypi:young"))
    project.surefoot("answer", "approve")
    project.surefoot("plan", "1", "--yes", expect=3)
    assert "pypi:young" in question(project)["text"]


def test_researchers_doubt_outweighs_the_registrys_ok(roadmapped, project, registry):
    doubt = research("RESEARCH.md", "\n## Packages\n\n- `real` counts. [ASSUMED]\n")
    roadmapped.script(research=[doubt], plan=[adding("pypi:real")])
    assert "asks you: Install `real`?" in roadmapped.surefoot("plan", "1", "--research", "--yes").err
