"""One command under either driver, with the project's scripted agent playing every step."""

import json
import shlex
import subprocess
from pathlib import Path

from tests.support.project import Ran


class Headless:
    is_in_host = False

    def __init__(self, project):
        self.project = project

    def __call__(self, *words, expect=0):
        return self.project.surefoot(*words, expect=expect)

    def do(self, *flags, expect=0):
        return self("do", "the task", *flags, expect=expect)

    def run(self, *flags, expect=0):
        return self("run", "1", *flags, expect=expect)


class InHost(Headless):
    """As a skill would: `next`, a subagent for each brief, `submit`; until there is a question, an error or an end."""

    is_in_host = True

    def __call__(self, *words, expect=0):
        said = []
        for _ in range(60):
            ran = self.project.surefoot("next", "--json", "--wait", "200", *words, expect=None)
            said += [*ran.json.get("notes", ()), *(each["text"] for each in ran.json.get("questions", ())), ran.err]
            if not ran.json.get("steps"):
                assert expect in (None, ran.code), f"exit {ran.code}\n{ran.text}\n{said}"
                return Ran(ran.code, ran.out, "\n".join(said))
            for step in ran.json["steps"]:
                self.play(step)
            words = ()
        raise AssertionError("the steps do not end")

    def play(self, step, *, expect=0):
        step_file = Path(step["directory"], ".surefoot/step.json")
        env = self.project.env | {"SUREFOOT_ROLE": step["role"], "SUREFOOT_STEP": str(step_file)}
        environment = shlex.quote(str(step_file.with_name("env")))
        done = subprocess.run(
            ["bash", "-c", f". {environment} && {self.project.agent_flags[1]}"],
            input=Path(step["brief"]).read_text(),
            env=env,
            capture_output=True,
            text=True,
        )
        result = json.dumps(json.loads(done.stdout.splitlines()[-1]))
        return self.project.surefoot("submit", step["id"], result, expect=expect)
