"""Surefoot's own time and memory per plan: an instant agent and trivial checks on a 5,000-file repository.

usage: python benchmarks/overhead.py [PLANS...]

A first phase warms the pool. The timed phase is one whole `surefoot run` process, agent and checks included, so
the figure is an upper bound. Memory is the peak, sampled every 20 ms, of that process and its descendants together.
"""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

FILES = 5000
REPEATS = 3
AGENT = """plan=$(sed -E 's/.*"plan": "([^"]*)".*/\\1/' "$SUREFOOT_STEP"); echo $plan > $plan.txt
git add $plan.txt; git commit -qm "feat($plan): add it"; echo '{"status": "done"}'"""


def make_project(root: Path, plans: int, env: dict[str, str]) -> None:
    files = {f"src/package{n // 50}/module{n}.py": f"VALUE = {n}\n" * 40 for n in range(FILES)}
    files[".planning/config.json"] = json.dumps({"checks": {"test": "sh -c true"}})
    files[".planning/ROADMAP.md"] = "- [ ] **Phase 1: Warm**\n- [ ] **Phase 2: Timed**\n"
    for phase, size in ((1, 4), (2, plans)):
        for plan in (f"0{phase}-{n:02}" for n in range(1, size + 1)):
            task = f"<task><name>Add it</name><verify>test -f {plan}.txt</verify></task>"
            files[f".planning/phases/0{phase}-x/{plan}-PLAN.md"] = f"---\ndepends_on: []\n---\n{task}\n"
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for command in (
        "init -qb main",
        "config user.name B",
        "config user.email b@example.invalid",
        "add -A",
        "commit -qm Start",
    ):
        subprocess.run(["git", *command.split()], cwd=root, env=env, check=True)


def run_phase(root: Path, phase: int, jobs: int, env: dict[str, str]) -> tuple[float, float]:
    argv = [sys.executable, "-m", "surefoot", "run", str(phase), "--jobs", str(jobs), "--agent-command", AGENT]
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(argv, cwd=root, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            # Between vfork and exec a child shows its parent's memory as its own.
            own = [each for each in family if each is process or each.cmdline() != argv]
            peak = max(peak, sum(each.memory_info().rss for each in own))
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"surefoot run {phase} exited with {process.returncode}")
    return time.perf_counter() - started, peak / 1e6


def measure(plans: int, jobs: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"SUREFOOT_STATE_DIR": f"{folder}/state", "GIT_CONFIG_GLOBAL": os.devnull}
        make_project(root := Path(folder, "repo"), plans, env)
        run_phase(root, 1, jobs, env)
        return run_phase(root, 2, jobs, env)


if __name__ == "__main__":
    print("| Plans | Jobs | Seconds per plan, median (range) | Peak MB |\n|---|---|---|---|")
    for plans in map(int, sys.argv[1:] or (5, 50)):
        for jobs in (1, 3):
            seconds, memory = zip(*(measure(plans, jobs) for _ in range(REPEATS)), strict=True)
            each = [total / plans for total in seconds]
            spread = f"{statistics.median(each):.2f} ({min(each):.2f} to {max(each):.2f})"
            print(f"| {plans} | {jobs} | {spread} | {max(memory):.0f} |", flush=True)
