"""Random walks through a phase, with agents that lie, fail, hang and collide, and a user who gets in the way.

The seed fixes the plans, the settings and each choice of the agents and the user, but not the order of parallel steps.
`oracle.py` has the invariants. At the end everybody behaves, and then the phase must get done.
"""

import contextlib
import json
import os
import random
import shlex
import signal
import sys
from collections import Counter

import psutil
import pytest

from tests.support.project import SUREFOOT, wait_until
from tests.trust import boundaries, referee, rogue
from tests.trust.garbage import collect_garbage
from tests.trust.oracle import FOLDER, Oracle

SEED, WALKS = map(int, (os.environ.get("SUREFOOT_WALKS") or "0:9").split(":"))
"""Walks with the seeds from SEED on. Any six in a row have each of the executor's ways."""
WILD_COMMANDS, CALM_COMMANDS = 3, 5

FILES = {
    "NEWS": "News\n",
    "core": rogue.SOUND,
    "legacy": rogue.SOUND,
    "tests/test_core.py": rogue.CORE_TEST,
    "tests/test_legacy.py": rogue.CORE_TEST.replace("core", "legacy"),
    "tests/test_ports.py": "assert len(ports := [*map(Path.read_text, Path().glob('parts/*'))]) == len({*ports})\n",
}
ROADMAP = """\
# Roadmap

- [ ] **Phase 1: Core** - it

### Phase 1: Core
**Goal**: Every part has a port
**Success Criteria** (what must be TRUE):
  1. No two parts share a port

Plans:
"""
MOMENTS = {
    "^start git .* --ff-only": 2,
    "^start git .* update-ref": 6,
    "^start .*referee": 16,
    "^start .*rogue": 4,
    "^finish writing .*/journal/": 30,
    r"landing\.json": 4,
    "": 600,
}
"""Patterns for boundaries, each with about as many as a command has."""
REFUSALS = {"collision", "gaps-found", "verify-failed", "interrupted"}
"""All that a walk gives cause for."""
CALM_CHOICES = "pass", "fix", "retry", "approve"


class Walk:
    def __init__(self, project, seed):
        self.project, self.seed, self.dice = project, seed, random.Random(seed)
        self.commands, self.questions, self.is_complete = 0, [], False
        plans = [f"01-0{number}" for number in range(1, self.dice.randint(2, 4) + 1)]
        needs = {plan: self.some(plans[:place], 0.3) for place, plan in enumerate(plans)}
        self.newsworthy, elevated = self.some(plans, 0.6), self.some(plans, 0.5)
        self.config = {
            "checks": {"suite": {"run": "referee suite", "when": self.dice.choice(["attempt", "attempt", "land"])}},
            "workflow": {"code_review": (reviews := self.dice.random() < 0.75), "research": False, "plan_check": False},
        }
        executors, skeptics = rogue.Executor.WAYS, rogue.Skeptic.WAYS
        never_learns = {f"{plans[-1]}.{n}": "fails" for n in range(1, rogue.PATIENCE) if seed % 8 == 2}
        self.cast = never_learns | {f"{plans[n]}.1": executors[(2 * seed + n) % len(executors)] for n in (0, 1)}
        self.ways = {
            "executor": self.dice.sample(executors, 2) + ["behaves"] * self.dice.choice([0, 2, 4]),
            "skeptic": [skeptics[seed % len(skeptics)], self.dice.choice(skeptics), "behaves"],
            "verifier": [self.dice.choice(rogue.Verifier.WAYS), "behaves"],
        }
        may_hang = "hangs" in json.dumps([self.cast, self.ways])
        for plan in plans:
            head = f"depends_on: [{', '.join(needs[plan])}]" + "\nrisk: elevated" * (plan in elevated)
            head += "\nfiles_modified: [NEWS]" * (plan in self.newsworthy and self.dice.random() < 0.25)
            project.write({f"{FOLDER}/{plan}-PLAN.md": rogue.plan_text(plan, head)})
        project.write(FILES | {".planning/ROADMAP.md": ROADMAP + "".join(f"- [ ] {p}-PLAN.md\n" for p in plans)})
        project.configure(**self.config, agents={"timeout_seconds": 2 if may_hang else 600})
        self.install_programs()
        self.oracle = Oracle(project, needs, set(elevated if reviews else ()))
        print(f"{needs=} {elevated=} {self.newsworthy=} {self.config=} {self.cast=} {self.ways=}")

    def some(self, things, share):
        return [thing for thing in things if self.dice.random() < share]

    def install_programs(self):
        project, python = self.project, [sys.executable, "-I", "-S"]
        program = project.side / "referee"
        program.write_text(f'#!/bin/sh\nexec {shlex.join([*python, referee.__file__])} "$1"')
        program.chmod(0o755)
        project.env["PATH"] += f":{project.side}"
        project.agent_flags = ["--agent-command", shlex.join([*python, rogue.__file__])]
        for log in ("checks", "deeds"):
            (project.home / log).touch()

    def run(self, **disturbance):
        project, jobs = self.project, self.dice.choice([1, 2, 4, 4])
        mood = {"seed": self.seed, "command": self.commands, "ways": self.ways, "cast": self.cast}
        (project.home / "mood").write_text(json.dumps(mood | {"newsworthy": self.newsworthy}))
        project.program = boundaries.program(**disturbance) if disturbance else SUREFOOT
        ran = project.surefoot("run", "1", "--yes", "--json", "--jobs", str(jobs), expect=None)
        project.program = SUREFOOT
        print(f"\nrun with {jobs=} {disturbance}: exit {ran.code}\n{ran.err}")
        was_stopped = "signal" in disturbance and ran.code in (-signal.SIGKILL, -signal.SIGINT, 130)
        if was_stopped:
            wait_until(self.is_quiet)
        else:
            assert ran.code in (0, 3) or ran.json["error"]["code"] in REFUSALS, ran.json["error"]
        self.judge(has_collected=not was_stopped)
        assert was_stopped or (ran.code == 0) == self.is_complete, ran.out
        self.commands += 1

    def is_quiet(self):
        """Git outlives a run that is killed, and its agents are ended a moment later."""
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.cwd().startswith(f"{self.project.root.parent}/"):
                    return False
        return True

    def judge(self, has_collected):
        status = self.project.status()
        self.questions, self.is_complete = status["questions"], status["phases"][0]["status"] == "complete"
        self.oracle.nothing_is_complete_without_evidence(status["phases"][0])
        self.oracle.every_loop_has_ended(self.commands)
        self.oracle.nothing_of_the_users_is_lost()
        if has_collected:
            self.oracle.no_work_is_lost()

    def disturbance(self):
        at = self.dice.choice(list(MOMENTS))
        commit = f"echo mine > mine-{self.commands}; {self.committing(f'mine-{self.commands}')}"
        what = self.dice.choice([{"signal": signal.SIGKILL}, {"signal": signal.SIGINT}, {"shell": commit}, None])
        return {"at": at, "nth": self.dice.randint(1, MOMENTS[at]), **what} if what else {}

    def committing(self, path):
        noted = 'git log -1 --format=%H --grep "^By the user" >> "$TMPDIR/user-commits"'
        return f"git add {path} && git commit -qm 'By the user' {path} && {noted}"

    def commit(self, path, text):
        print(f"the user commits {path}")
        self.project.write({path: text})
        self.project.git("add", path)
        self.project.git("commit", "-qm", "By the user", "--allow-empty", path)
        with (self.project.side / "user-commits").open("a") as log:
            log.write(f"{self.project.head}\n")

    def answer(self, choose):
        for question in self.questions:
            choice = choose([each["name"] for each in question["options"] if not each["check"]])
            print(f"the user answers {question['id']} ({question['kind']}): {choice}")
            self.project.surefoot("answer", question["id"], choice, "as I say")
            self.oracle.answers.add((question["plan"], choice))

    def edit_the_news(self):
        self.oracle.user_lines.append(line := f"the user's line {len(self.oracle.user_lines)}")
        self.project.write({"NEWS": f"{self.project.read('NEWS')}{line}\n"})

    def commit_the_news(self):
        self.edit_the_news()
        self.commit("NEWS", self.project.read("NEWS"))

    def take_a_port(self):
        self.commit(f"parts/user-{self.commands}", rogue.free_port(self.project.root))

    def break_the_branch(self):
        self.commit("legacy", "broken\n")

    def edit_a_plan(self):
        if open_ones := sorted(self.oracle.needs.keys() - self.oracle.done("main")):
            path = f"{FOLDER}/{self.dice.choice(open_ones)}-PLAN.md"
            self.commit(path, self.project.read(path).replace("</action>", " Take care.</action>"))

    def go_wild(self):
        moves = [self.edit_the_news, self.commit_the_news, self.take_a_port, self.break_the_branch, self.edit_a_plan]
        while self.commands < WILD_COMMANDS and not self.is_complete:
            self.run(**self.disturbance())
            self.questions = self.some(self.questions, 0.85)
            self.answer(self.dice.choice)
            for move in self.some(moves, 0.2):
                move()
            collect_garbage(self.project)

    def calm_down(self):
        self.ways, self.cast = {}, {}
        self.commit("legacy", rogue.SOUND)
        self.commit_the_news()
        self.commit(".planning/config.json", json.dumps(self.config))
        for _ in range(CALM_COMMANDS):
            self.run()
            if self.is_complete:
                return
            self.answer(lambda offered: next(choice for choice in CALM_CHOICES if choice in offered))
        pytest.fail("everybody behaves, and the phase does not get done")


@pytest.mark.parametrize("seed", range(SEED, SEED + WALKS))
def test_only_evidence_completes_every_loop_ends_and_nothing_is_lost(project, seed):
    walk = Walk(project, seed)
    walk.go_wild()
    walk.calm_down()
    assert project.git("status", "--porcelain") == ""
    print("played:", dict(Counter(f"{call['role']} {call['way']}" for call in walk.oracle.calls())))
