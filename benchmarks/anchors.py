"""`context verify` on a large repository, beside the least that it could take: starting, and reading the cited files.

usage: python benchmarks/anchors.py [ANCHORS [FILES]]

Each anchor cites a file of its own. The programs take turns, so a busy moment slows them all.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import programs

CAPSULE = ".planning/phases/01-core/01-CONTEXT.md"
READ = (
    "import sys\nfor path in open(sys.argv[1]).read().split():\n    with open(path, 'rb') as file:\n        file.read()"
)
ROUNDS = 9


def name(number: int) -> str:
    return f"src/package{number // 1000}/part{number // 50 % 20}/module{number}.py"


def source(number: int) -> str:
    """About 2.5 KB."""
    return "".join(f"def step_{number}_{step}(value):\n    return value + {step}\n\n\n" for step in range(50))


def git(project: Path, *words: str) -> None:
    identity = ["-c", "user.name=B", "-c", "user.email=b@example.invalid", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *words], cwd=project, check=True, capture_output=True)


def make(project: Path, cited: range, files: int) -> None:
    facts = (f'- Module {n} adds. [anchor: {name(n)}:101 "def step_{n}_25("]\n' for n in cited)
    texts = {name(number): source(number) for number in range(files)} | {
        ".planning/ROADMAP.md": "# Roadmap\n\n### Phase 1: Core\n",
        CAPSULE: "---\ncontext_provenance:\n  quality: rich\n---\n\n## Verified Facts\n\n" + "".join(facts),
    }
    for path, text in texts.items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text)
    for words in (["init"], ["add", "-A"], ["commit", "-m", "Begin"]):
        git(project, *words)


def compare(label: str, surefoot: Path, listed: Path, project: Path) -> None:
    python, verify = str(surefoot.with_name("python")), [str(surefoot), "context", "verify", "--json", "--phase"]
    commands = [[python, "-c", "pass"], [python, "-c", READ, str(listed)], [str(surefoot), "--version"], [*verify, "1"]]
    _, *timed = ([programs.measure(argv, project)[0] for argv in commands] for _ in range(1 + ROUNDS))
    bare, read, start, own = (statistics.median(times) for times in zip(*timed, strict=True))
    print(
        f"| {label} | {read - bare:,.0f} | {start:,.0f} | {own:,.0f} | {own / (read - bare + start):.1f} |", flush=True
    )


def main(anchors: int = 10_000, files: int = 50_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        surefoot = programs.install(Path(folder, "env"))
        project, listed = Path(folder, "project"), Path(folder, "cited")
        make(project, cited := range(files)[:: files // anchors][:anchors], files)
        listed.write_text("\n".join(map(name, cited)))
        print("| Anchors | Reading, ms | Start-up, ms | verify, ms | Ratio |\n|---|---|---|---|---|")
        compare("All hold", surefoot, listed, project)
        for number in cited[::100]:
            (project / name(number + 1)).write_text(source(number))
            (project / name(number)).write_text(source(number + 1))
        git(project, "commit", "-am", "Move")
        compare("One in 100 has moved, and is found", surefoot, listed, project)
        for number in cited[::100]:
            (project / name(number + 1)).write_text("")
        compare("One in 100 is gone, and is sought in vain", surefoot, listed, project)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
