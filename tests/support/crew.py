"""Scripted agents for every role, under either driver."""

import json
import shlex
import sys
from pathlib import Path

from tests.support import player, tally


class Crew:
    def __init__(self, project):
        self.project, self.surefoot = project, project.surefoot
        self.command = shlex.join([sys.executable, "-I", "-S", player.__file__, str(project.side)])
        project.agent_flags = ["--agent-command", self.command]
        self.defaults = tally.SCRIPT
        self.script()

    def script(self, turns=None, **more):
        """These turns, before the tally's own. Each call of a job takes its next turn, and the last repeats."""
        own = (turns or {}) | more
        script = own | {key: each for key, each in self.defaults.items() if key.partition(":")[0] not in own}
        (self.project.side / "script.json").write_text(json.dumps(script))

    @property
    def played(self):
        log = self.project.side / "played.jsonl"
        return list(map(json.loads, log.read_text().splitlines())) if log.exists() else []

    @property
    def jobs(self):
        return [step["plan"] for step in self.played]

    @property
    def roles(self):
        return [step["role"] for step in self.played]

    def brief(self, job, call=-1):
        return [step["brief"] for step in self.played if step["plan"] == job or step["key"] == job][call]

    def questions(self):
        return self.project.status()["questions"]

    def next(self, *words, expect=0):
        return self.surefoot("next", "--json", "--wait", "200", *words, expect=expect).json

    def play(self, step):
        """As a subagent that is given the brief's path."""
        directory = Path(step["directory"])
        said = player.play(self.project.side, directory, Path(step["brief"]).read_text())
        (directory / ".surefoot/result.json").write_text(said)

    def in_host(self, *words):
        """As a skill would, with a user who takes every recommendation. Returns each answer of `next`."""
        turns = [self.next(*words, expect=None)]
        while turns[-1]["state"] != "done":
            assert len(turns) < 60 and (turns[-1]["steps"] or turns[-1]["questions"]), turns[-1]
            for step in turns[-1]["steps"]:
                self.play(step)
                self.surefoot("submit", step["id"])
            for question in turns[-1]["questions"]:
                self.surefoot("answer", question["id"], question["recommended"])
            turns.append(self.next(expect=None))
            assert "error" not in turns[-1], turns[-1]
        return turns


def outcome(project):
    """What the published ledger says came of the work, without ids, times and the order of parallel steps."""
    kept = {
        "stage.entered": ("stage",),
        "agent.finished": ("step", "failure"),
        "papers.vetted": ("job", "digest", "findings"),
        "question.answered": ("id", "choice"),
        "documents.installed": ("stage", "paths"),
        "plan.landed": ("plan", "grade", "files"),
        "phase.verified": ("tree",),
        "iteration.closed": ("tree",),
    }
    lines = (line for path in project.root.glob(".planning/ledger/*/*.jsonl") for line in path.read_text().splitlines())
    events = [event for event in map(json.loads, lines) if event["type"] in kept]
    assert {event["type"] for event in events} == set(kept)
    facts = ([e["type"], *(e["data"].get(key) for key in kept[e["type"]])] for e in events)
    return sorted(map(json.dumps, facts))
