"""What the parts of the soak benchmark share: a project of one phase, and a measured command."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import overhead

FILES = 200
JOBS = 16
PHASE = ".planning/phases/01-soak"
AGENT = overhead.AGENT.replace("echo $plan >", f"sleep $(sed -n 's/^Seconds: //p' {PHASE}/$plan-PLAN.md); echo $plan >")


class Cost(NamedTuple):
    wall: float
    cpu: float
    """With all that the command started."""
    megabytes: float
    """The peak of the largest process."""
    output: str


def plan_file(plan: str, needs: Sequence[str] = (), seconds: float = 0) -> dict[str, str]:
    head = f"---\ndepends_on: {json.dumps(list(needs))}\nfiles_modified: [{plan}.txt]\n---"
    task = f"<task><name>Add it</name><verify>test -f {plan}.txt</verify></task>"
    return {f"{PHASE}/{plan}-PLAN.md": f"{head}\nSeconds: {seconds:.2f}\n\n{task}\n"}


def plan_id(number: int) -> str:
    return f"01-{number:03}"


class Project:
    def __init__(self, folder: Path) -> None:
        self.root = folder / "repo"
        self._env = os.environ | {"SUREFOOT_STATE_DIR": str(folder / "state"), "GIT_CONFIG_GLOBAL": os.devnull}
        self.root.mkdir()
        self.git("init", "-qb", "main")
        for key, value in {"user.name": "B", "user.email": "b@example.invalid", "gc.auto": "0"}.items():
            self.git("config", key, value)

    def git(self, *words: str) -> str:
        return subprocess.check_output(["git", *words], cwd=self.root, env=self._env, text=True)

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            with (self.root / name).open("a") as file:
                file.write(text)

    def commit(self) -> None:
        self.git("add", "-A")
        self.git("commit", "-qm", "Prepare")

    def surefoot(self, *words: str) -> Cost:
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
            argv, started = [sys.executable, "-m", "surefoot", *words], time.perf_counter()
            process = subprocess.Popen(argv, cwd=self.root, env=self._env, stdout=out, stderr=errors)
            _, status, used = os.wait4(process.pid, 0)
            wall, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
            out.seek(0)
            errors.seek(0)
            if process.returncode:
                sys.exit(f"surefoot {words[0]} exited with {process.returncode}:\n{errors.read()}{out.read()}")
            peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            return Cost(wall, used.ru_utime + used.ru_stime, peak / 1e6, out.read())

    def build(self, plans: Sequence[str]) -> Cost:
        """Run the phase, and make sure that it is complete and that main has each of these plans' work once."""
        cost = self.surefoot("run", "1", "--json", "--jobs", str(JOBS), "--agent-command", AGENT)
        subjects = self.git("log", "--format=%s", "main").splitlines()
        files = set(self.git("ls-tree", "--name-only", "main").splitlines())
        missing = [p for p in plans if f"{p}.txt" not in files or subjects.count(f"feat({p}): add it") != 1]
        if missing or [phase["status"] for phase in json.loads(cost.output)["phases"]] != ["complete"]:
            sys.exit(f"the phase is not complete; plans that did not land just once: {missing}")
        return cost


@contextlib.contextmanager
def empty() -> Iterator[Project]:
    with tempfile.TemporaryDirectory() as folder:
        yield Project(Path(folder))


@contextlib.contextmanager
def planned(plans: Mapping[str, Mapping[str, str]]) -> Iterator[Project]:
    with empty() as project:
        project.write({f"src/package{n // 50}/module{n}.py": f"VALUE = {n}\n" * 40 for n in range(FILES)})
        project.write({".planning/config.json": json.dumps({"checks": {"test": "sh -c true"}})})
        project.write({".planning/STATE.md": "# State\n\nPhase: 1 of 1\nPlan: 1 of 1\nStatus: Ready to execute\n"})
        listed = "".join(f"- [ ] {plan}-PLAN.md\n" for plan in plans)
        roadmap = f"- [ ] **Phase 1: Soak**\n\n### Phase 1: Soak\n\nPlans:\n{listed}"
        project.write({".planning/ROADMAP.md": roadmap})
        for file in plans.values():
            project.write(file)
        project.commit()
        yield project


def independent(count: int) -> dict[str, dict[str, str]]:
    return {plan: plan_file(plan) for plan in map(plan_id, range(1, count + 1))}


def heading(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
