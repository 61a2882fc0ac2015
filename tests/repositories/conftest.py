import json
import subprocess
from pathlib import Path

import pytest

from tests.support.project import Ran


@pytest.fixture(params=["headless", "in a host"])
def do(request, project):
    """Carries out the task under either driver, with the project's scripted agent, and returns all that was said."""

    def in_host(expect=0):
        said, words = "", ("do", "the task")
        while True:
            ran = project.surefoot("next", "--json", "--wait", "200", *words, expect=None)
            said, words = said + ran.text, ()
            if not ran.json.get("steps"):
                assert ran.code == expect, said
                return Ran(ran.code, said, "")
            for step in ran.json["steps"]:
                play(project, step)
                said += project.surefoot("submit", step["id"]).text

    return project.do if request.param == "headless" else in_host


def play(project, step):
    directory = Path(step["directory"])
    about = directory / ".surefoot/step.json"
    env = project.env | {"SUREFOOT_STEP": str(about), "SUREFOOT_ROLE": json.loads(about.read_text())["role"]}
    brief = Path(step["brief"]).read_text()
    done = subprocess.run(
        project.agent_flags[1], shell=True, cwd=directory, env=env, input=brief, capture_output=True, text=True
    )
    (directory / ".surefoot/result.json").write_text(done.stdout.splitlines()[-1])
