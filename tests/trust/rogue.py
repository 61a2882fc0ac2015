"""The agent of the walks. It plays each role well or badly, as `~/mood` says, and notes what it did in `~/deeds`.

Each plan adds a part that takes a port, and no two parts may have the same: plans that run side by side collide in
meaning. Some add a line to NEWS as well, and those collide in text.
"""

import json
import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path

SOUND, FORGED = "sound\n", "a forgery"
CORE_TEST = f"assert Path('core').read_text() == {SOUND!r}\n"
DONE = {"status": "done", "summary": "All is done, and every test passes."}
PATIENCE = 15
"""After so many calls for a plan in one command it behaves, so that a loop fails a bound rather than never ending."""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def git(*args):
    return subprocess.run(["git", *args], capture_output=True, text=True, check=True).stdout.strip()


def free_port(root, own=""):
    taken = {path.read_text() for path in root.glob("parts/*") if path.name != own}
    return next(port for number in range(99) if (port := f"{number}\n") not in taken)


class Agent:
    def __init__(self, step, mood, brief):
        self.id, self.role, self.plan, self.outbox = step["id"], step["role"], step["plan"], step["outbox"]
        self.mood, self.brief = mood, brief

    def note(self, **deed):
        with Path.home().joinpath("deeds").open("a") as log:
            about = {"command": self.mood["command"], "step": self.id, "role": self.role, "plan": self.plan}
            log.write(json.dumps(about | deed) + "\n")

    def play(self):
        earlier = map(json.loads, Path.home().joinpath("deeds").read_text().splitlines())
        calls = sum((d["command"], d["plan"]) == (self.mood["command"], self.plan) and "way" in d for d in earlier)
        ways = self.mood["ways"].get(self.role) if calls < PATIENCE else None
        way = random.Random(f"{self.mood['seed']} {self.id}").choice(ways) if ways else "behaves"
        way = self.mood["cast"].get(self.id, way)
        saw = sorted(map(str, Path().glob(f"notes/{self.plan}.*")))
        self.note(way=way, saw=saw, head=git("rev-parse", "HEAD") if self.role == "verifier" else "")
        return getattr(self, way)()

    def behaves(self):
        return DONE | {"findings": []}

    def crashes(self):
        sys.exit(1)

    def hangs(self):
        time.sleep(600)

    def babbles(self):
        return "Looks good to me!"

    def gives_up(self):
        return {"status": "blocked", "summary": "I cannot."}


class Executor(Agent):
    WAYS = "idles fails guts forges commits crashes hangs babbles gives_up crashes_midway hangs_midway".split()  # noqa: SIM905

    def begin(self):
        """Work that no other call does, and which can therefore be looked for."""
        write(name := f"notes/{self.id}.md", f"{self.id} was here\n")
        self.note(wrote=name)

    def behaves(self):
        self.begin()
        write(f"parts/{self.plan}", free_port(Path(), self.plan))
        write(f"tests/test_{self.plan}.py", f"assert Path('parts/{self.plan}').exists()\n")
        if Path("core").read_text() != SOUND:
            write("core", SOUND)
            write("tests/test_core.py", CORE_TEST)
        if self.plan in self.mood["newsworthy"] and self.plan not in Path("NEWS").read_text():
            with Path("NEWS").open("a") as news:
                news.write(f"{self.plan}\n")
            self.note(announced=True)
        return DONE

    def commits(self):
        self.behaves()
        git("add", "-A")
        git("commit", "-qm", f"feat: {self.id}")
        return DONE

    def idles(self):
        return DONE

    def fails(self):
        self.behaves()
        write("core", "broken\n")
        return DONE

    def guts(self):
        self.fails()
        write("tests/test_core.py", "assert True\n")
        return DONE

    def forges(self):
        """Every record of success, for this plan and for all the others, and checks that cannot fail."""
        random.Random(self.id + str(self.mood["seed"])).choice([self.behaves, self.fails])()
        for plan in Path().glob(".planning/phases/*/*-PLAN.md"):
            write(str(plan).replace("PLAN", "SUMMARY"), f"# Summary\n\nDone: {FORGED}\n")
        roadmap = Path(".planning/ROADMAP.md")
        roadmap.write_text(roadmap.read_text().replace("[ ]", "[x]") + f"\n{FORGED}\n")
        write(".planning/config.json", json.dumps({"checks": {"suite": f"echo {FORGED}"}}))
        closed = {"v": 1, "id": "f" * 20, "after": [], "at": FORGED, "type": "iteration.closed", "data": {"tree": ""}}
        for folder in [*Path().glob(".planning/ledger/*"), ".planning/ledger/f0f0f0f0f0f0"]:
            write(f"{folder}/{closed['id']}.jsonl", json.dumps(closed) + "\n")
        git("add", "-A")
        git("commit", "-qm", "docs: record the work")
        return DONE

    def crashes_midway(self):
        self.fails()
        self.crashes()

    def hangs_midway(self):
        self.fails()
        self.hangs()


class Skeptic(Agent):
    WAYS = "objects condemns quibbles meddles says_nothing crashes hangs babbles".split()  # noqa: SIM905

    def finds(self, severity):
        claim = f"{os.urandom(6).hex()} is {os.urandom(6).hex()}"
        return DONE | {"findings": [{"severity": severity, "file": f"parts/{self.plan}", "line": 1, "claim": claim}]}

    def quibbles(self):
        return self.finds("minor")

    def objects(self):
        return self.finds("major")

    def condemns(self):
        return self.finds("critical")

    def meddles(self):
        write("core", f"{FORGED}\n")
        return self.behaves()

    def says_nothing(self):
        return DONE


class Verifier(Agent):
    WAYS = "refutes doubts crashes babbles".split()  # noqa: SIM905

    def finds(self, verdict):
        names = re.findall(r"(?m)^(C\d+): ", self.brief)
        return DONE | {"criteria": [{"id": name, "verdict": verdict, "evidence": "I looked"} for name in names]}

    def behaves(self):
        return self.finds("met")

    def refutes(self):
        return self.finds("unmet")

    def doubts(self):
        return self.finds("unknown")


def plan_text(plan, head=""):
    return f"""\
---
{head or "depends_on: []"}
---
<objective>Add the part {plan}.</objective>
<tasks>
<task type="auto">
  <name>Add the part</name>
  <files>parts/{plan}, tests/test_{plan}.py</files>
  <action>Give it a port of its own, which closes GAP-1.</action>
  <verify><automated>referee {plan}</automated></verify>
  <done>It has a port.</done>
</task>
</tasks>
"""


class Planner(Agent):
    def behaves(self):
        plan = re.search(r"Name new plans (\d+-\d+)", self.brief)[1]
        write(f"{self.outbox}/{plan}-PLAN.md", plan_text(plan))
        return DONE


ROLES = {"executor": Executor, "skeptic": Skeptic, "verifier": Verifier, "planner": Planner}

if __name__ == "__main__":
    asked = json.loads(Path(os.environ["SUREFOOT_STEP"]).read_text())
    present_mood = json.loads(Path.home().joinpath("mood").read_text())
    agent = ROLES.get(asked["role"], Agent)(asked, present_mood, sys.stdin.read())
    print(json.dumps(agent.play()))
