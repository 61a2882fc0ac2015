"""What `surefoot check` adds to a commit, in bare Python starts, and how long it takes to audit a history.

usage: python benchmarks/checking.py [ROUNDS]

The project has a queue of 600 KB, every kind of record, installed skills, 2,000 source files and 1,000 commits.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from programs import install

QUEUE, QUEUE_BYTES, COMMITS, FILES, TARGET = "TASK-QUEUE.md", 600_000, 1000, 2000, 15
PROSE = (
    "`Store.put` retries on `EBUSY`, but the caller in `src/pkg{n}/m{n}.py` treats all errors alike, so a **full disk**"
    " looks like a lock (see [the notes](docs/notes.md) and `SPEC.md` §Errors).\n"
)
FENCE = "```sh\n# reproduce it\nmake test ONLY=store_{n} 2>&1 | grep -c EBUSY\n```\n\n"


def entry(n: int) -> str:
    body = f"{PROSE * 3}\n{FENCE * (n % 8 == 0)}- **Cost:** small\n- **Why not now:** {PROSE}\n"
    return f"### store-errors-{n}\n\n[recurrence: 2026-01-05]\n\n{body.format(n=n)}"


class Sample:
    def __init__(self, root: Path, surefoot: Path) -> None:
        self.root, self.surefoot = root, str(surefoot)
        self.env = {"HOME": str(root.parent), "PATH": os.defpath, "LANG": "C.UTF-8"}
        self.sessions = 0

    def run(self, *argv: str, stdin: str = "") -> str:
        done = subprocess.run(argv, cwd=self.root, env=self.env, input=stdin, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(argv)} exited with {done.returncode}\n{done.stdout}{done.stderr}")
        return done.stdout.strip()

    def write(self, path: str, text: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def commit(self, message: str) -> None:
        self.run("git", "add", "-A")
        self.run("git", "commit", "-qm", message)

    def enter(self, stage: str, *flags: str) -> None:
        self.sessions += 1
        self.env["LIFECYCLE_KIT_SESSION_ID"] = f"s{self.sessions:07}"
        self.run(self.surefoot, "stage", "enter", stage, *flags)

    def add_to_queue(self, section: str, text: str) -> None:
        self.write(QUEUE, (self.root / QUEUE).read_text().replace(f"## {section}\n", f"## {section}\n\n{text}", 1))

    def begin(self) -> str:
        """Returns the first commit."""
        for number in range(FILES):
            self.write(f"src/pkg{number % 50}/m{number}.py", f"VALUE = {number}\n")
        self.run("git", "init", "-qb", "main")
        self.run("git", "config", "user.name", "Sample")
        self.run("git", "config", "user.email", "sample@example.invalid")
        self.commit("Start")
        first = self.run("git", "rev-parse", "HEAD")
        self.run(self.surefoot, "init", "--workflow", "queue", "--no-time")
        self.run(self.surefoot, "install", "claude", "--local")
        self.add_to_queue("Deferred", "".join(map(entry, range(10, 10 + QUEUE_BYTES // len(entry(101))))))
        self.commit("Set up the queue")
        self.enter("scope", "--commit")
        self.run(self.surefoot, "stage", "rename", "errors", "--commit")
        self.add_to_queue("New Features", "".join(map(entry, range(10))))
        for n in range(10):
            self.run(self.surefoot, "gap", "add", f"The cache of part {n} is never emptied")
            self.run(self.surefoot, "gap", "add", f"Report {n} is slow")
            self.run(self.surefoot, "gap", "settle", f"Report {n} is", "discard", "It is rare", "--term", f"report{n}")
            self.run(self.surefoot, "survey", "add", f"Who calls part {n}?", "Nobody", "--corpus", f"src/pkg{n}")
            self.run(self.surefoot, "lesson", "add", f"Part {n} needs its own fixture")
        self.commit("Choose the work")
        return first

    def work(self, commits: int) -> None:
        """Every hundredth commit is a stamp, and every fifth of the others edits the queue."""
        while (done := int(self.run("git", "rev-list", "--count", "HEAD"))) <= commits:
            self.enter("build", "--commit")
            queue, stream = (self.root / QUEUE).read_text(), []
            for n in range(done + 1, min(done + 100, commits + 1)):
                path, text = f"src/pkg{n % 50}/m{n}.py", f"VALUE = -{n}\n"
                if n % 5 == 0:
                    path, text = QUEUE, (queue := queue.replace("Cost:** small", f"Cost:** {n}", 1))
                parent = "from refs/heads/main^0\n" * (not stream)
                stream.append(
                    f"commit refs/heads/main\ncommitter Sample <sample@example.invalid> now\ndata 4\nWork\n{parent}"
                    f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n"
                )
            self.run("git", "fast-import", "--quiet", "--date-format=now", stdin="".join(stream))
            self.run("git", "reset", "-q", "--hard")
        self.run("git", "gc", "-q")

    def measure(self, *argv: str) -> tuple[float, float]:
        """Milliseconds on the clock, and of CPU time, git's included."""
        started = time.perf_counter()
        process = subprocess.Popen(argv, cwd=self.root, env=self.env, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            self.run(*argv)
        return 1000 * (time.perf_counter() - started), 1000 * (usage.ru_utime + usage.ru_stime)

    def compare(self, label: str, rounds: int, *flags: str) -> None:
        commands = ([self.surefoot, "check", *flags], [str(Path(self.surefoot).with_name("python")), "-c", "pass"])
        _, *timed = ([each for argv in commands for each in self.measure(*argv)] for _ in range(1 + rounds))
        own, own_cpu, bare, bare_cpu = map(statistics.median, zip(*timed, strict=True))
        print(f"| {label} | `{flags[0]}` | {own:,.0f} | {own / bare:,.1f} | {own_cpu / bare_cpu:,.1f} |", flush=True)


def report(sample: Sample, first: str, rounds: int) -> None:
    print("| Change | Mode | ms | In bare Python starts | The same, by CPU time |\n" + "|---" * 5 + "|")
    changes = {
        "Code": lambda: sample.write("src/pkg0/m0.py", "VALUE = None\n"),
        "An entry added to the queue": lambda: sample.add_to_queue("Deferred", entry(9999)),
        "A stamp": lambda: sample.enter("build"),
    }
    sample.write(".git/MESSAGE", "chore(build): stamp the build stage entry\n")
    for label, make in changes.items():
        make()
        sample.run("git", "add", "-A")
        sample.compare(label, rounds, "--staged")
        sample.compare(label, rounds, "--commit-msg", ".git/MESSAGE")
        sample.run("git", "reset", "-q", "--hard")
    sample.compare(f"{COMMITS:,} commits", 1, "--range", first)
    print(f"\nThe target for `--staged` is {TARGET}. The queue has {(sample.root / QUEUE).stat().st_size:,} bytes.")


def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sample = Sample(Path(scratch, "project"), install(Path(scratch, "venv")))
        first = sample.begin()
        sample.work(COMMITS)
        report(sample, first, rounds)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
