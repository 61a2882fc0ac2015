"""Surefoot and GSD Core side by side, as whole processes, on projects of several sizes.

usage: python benchmarks/reading.py [PHASES...]

Surefoot is installed from this checkout into a scratch environment, as a user would have it. The two programs take
turns, so a busy moment slows both.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import sample_project
from programs import install, install_gsd, measure

VERBS = ("state json", "roadmap analyze", "validate health")


def use_once(surefoot: str, project: Path) -> None:
    """Give the project checks and a ledger, which `status` then has to read too."""
    agent = """touch made; echo '{"status": "done"}'"""
    for argv in (
        ["git", "config", "user.name", "B"],
        ["git", "config", "user.email", "b@example.invalid"],
        [surefoot, "config", "set", "checks.test", "sh -c true"],
        [surefoot, "do", "make a file", "--agent-command", agent],
    ):
        subprocess.run(argv, cwd=project, check=True, capture_output=True)


def compare(label: str, theirs: list[str], ours: list[str], project: Path, rounds: int) -> None:
    _, *timed = ([measure(argv, project) for argv in (theirs, ours)] for _ in range(1 + rounds))
    peer, own = (statistics.median(each[side][0] for each in timed) for side in (0, 1))
    peak = max(each[1][1] for each in timed)
    print(f"| {project.name} | {label} | {peer:,.0f} | {own:,.0f} | {peer / own:.1f} | {peak:.0f} |", flush=True)


def main(sizes: list[int]) -> None:
    gsd = install_gsd()
    print("| Phases | Command | GSD, ms | Surefoot, ms | Times faster | Surefoot, MB |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        surefoot, os.environ["SUREFOOT_STATE_DIR"] = str(install(Path(scratch, "venv"))), scratch
        for size in sizes:
            project, rounds = Path(scratch, str(size)), 20 if size < 200 else 3
            sample_project.main(str(project), str(size))
            for verb in VERBS:
                compare(f"`{verb}`", [gsd, *verb.split()], [surefoot, "gsd-tools", *verb.split()], project, rounds)
            compare("`status` (GSD: `progress`)", [gsd, "progress"], [surefoot, "status"], project, rounds)
            use_once(surefoot, project)
            compare("the same, with a ledger", [gsd, "progress"], [surefoot, "status"], project, rounds)


if __name__ == "__main__":
    main([int(word) for word in sys.argv[1:]] or [8, 80, 800])
