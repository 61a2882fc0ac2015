"""A real git repository, the real command, and a scripted agent."""

import contextlib
import json
import os
import pty
import shlex
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

SUREFOOT = [sys.executable, "-m", "surefoot"]
PYTEST = "python -m pytest -q -p no:cacheprovider"

OFFLINE = {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1", "npm_config_offline": "true", "CARGO_NET_OFFLINE": "true"}
"""A scratch home alone would leave the package gate the machine's own settings, and each client's default."""

CALC = "def add(a, b):\n    return a + b\n"
CALC_TEST = "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n"

AGENT = """\
[ $SUREFOOT_ROLE = executor ] || exec {player} --content
read -r PLAN ATTEMPT <<< "$(sed -E 's/.*"plan": "([^"]*)", "attempt": ([0-9]+).*/\\1 \\2/' "$SUREFOOT_STEP")"
REPO={repo} SIDE={side}
echo "$PLAN $ATTEMPT" >> "$SIDE/calls"
cat > "$SIDE/brief-$PLAN-$ATTEMPT"
cp "$SIDE/brief-$PLAN-$ATTEMPT" "$SIDE/brief"
as_user() {{ env -u GIT_COMMITTER_NAME git -C "$REPO" "$@"; }}
await() {{ for _ in $(seq 1200); do eval "$1" && return; sleep 0.05; done; exit 9; }}
{script}
echo '{{"status": "done", "summary": "Did it."}}'
"""
COMPOSED = [("ticket",), ("goal",), ("debug",), ("audit",), ("ask",)]
NO_AGENT = {"sync", "create", "--list", "--give-up", "--agent-command", "--host"}


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)


def task(verify="true", name="Do it", extra=""):
    return (
        f'<task type="auto">\n  <name>{name}</name>\n  <verify><automated>{verify}</automated></verify>\n{extra}</task>'
    )


def wait_until(condition):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


def is_alive(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


class Project:
    def __init__(self, folder, tools, name="repo"):
        self.root, self.side, self.home = folder / name, folder / "side", folder / "home"
        for path in (self.root, self.side, self.home):
            path.mkdir()
        (self.home / ".gitconfig").write_text("[user]\nname = Ada Tester\nemail = ada@example.invalid\n")
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{Path(sys.executable).parent}:{tools}",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "TMPDIR": str(self.side),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            **OFFLINE,
        }
        self.program, self.agent_flags, self.off = SUREFOOT, [], {}
        self.git("init", "-qb", "main")

    def git(self, *args, cwd=None):
        done = subprocess.run(["git", *args], cwd=cwd or self.root, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.rstrip("\n")

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def read(self, name):
        return (self.root / name).read_text()

    def has(self, name):
        return (self.root / name).exists()

    def commit(self, files=None, message="Set up"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-qm", message, "--allow-empty")

    def without(self, *switches):
        """Every later config turns these switches of the workflow off."""
        self.off |= dict.fromkeys(switches, False)

    def configure(self, **config):
        config |= {"workflow": self.off | config.get("workflow", {})} if self.off else {}
        self.commit({".planning/config.json": json.dumps(config)})

    def with_calc(self, **config):
        self.write({"calc.py": CALC, "test_calc.py": CALC_TEST})
        self.configure(**{"checks": {"test": PYTEST}} | config)

    def plan(self, plan_id, *tasks, needs=(), files=()):
        """Commits a plan of phase 1, by default one that must make the file `<id>.txt`."""
        lists = f"depends_on: {json.dumps(list(needs))}\nfiles_modified: {json.dumps(list(files))}"
        head = f"---\nphase: 01-core\nwave: 1\n{lists}\n---\n"
        body = "\n".join(tasks or [task(f"test -f {plan_id}.txt")])
        text = f"{head}\n<objective>\nBuild {plan_id}.\n</objective>\n\n<tasks>\n{body}\n</tasks>\n"
        self.write({f".planning/phases/01-core/{plan_id}-PLAN.md": text})
        ids = sorted(path.name[:5] for path in self.root.glob(".planning/phases/01-core/*-PLAN.md"))
        boxes = "".join(f"- [ ] {each}-PLAN.md\n" for each in ids)
        self.commit(
            {".planning/ROADMAP.md": f"# Roadmap\n\n- [ ] **Phase 1: Core** - it\n\n### Phase 1: Core\n\n{boxes}"}
        )

    def agent(self, script):
        """The script is bash, with $PLAN and $ATTEMPT. Unless it exits, the agent then says that it is done.

        It plays the executor. Reviewers and verifiers are content with anything.
        """
        places = {"repo": shlex.quote(str(self.root)), "side": shlex.quote(str(self.side))}
        places["player"] = shlex.join([sys.executable, "-I", "-S", str(Path(__file__).with_name("player.py"))])
        (self.side / "agent.sh").write_text(AGENT.format(script=textwrap.dedent(script), **places))
        self.agent_flags = ["--agent-command", shlex.join(["bash", str(self.side / "agent.sh")])]

    def agent_writes(self, files):
        lines = (f"mkdir -p $(dirname {name}); printf %s {shlex.quote(text)} > {name}" for name, text in files.items())
        self.agent("\n".join(lines))

    def hook(self, name, script):
        self.write({f".git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
        (self.root / ".git/hooks" / name).chmod(0o755)

    def start(self, *args, **options):
        calls_agents = args[:1] and (
            args[0] in ("do", "run", "new", "map", "discuss", "plan", "review", "steer") or "--idea" in args
        )
        calls_agents = calls_agents or (args[:1] == ("verify",) and "--all" not in args and len(args) > 1)
        calls_agents = calls_agents or (args[:1] in COMPOSED and len(args) > 1 and not NO_AGENT.intersection(args))
        argv = [*self.program, *args, *(self.agent_flags if calls_agents else ())]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(argv, env=self.env, start_new_session=True, **{"cwd": self.root} | pipes | options)

    def surefoot(self, *args, expect=0, **options):
        process = self.start(*args, **options)
        out, err = process.communicate(timeout=240)
        assert "Traceback" not in err, err
        assert expect is None or process.returncode == expect, f"exit {process.returncode}\n{out}\n{err}"
        return Ran(process.returncode, out, err)

    def at_terminal(self, *args, typed):
        """The exit code, and all that was on the screen."""
        self.env |= {"TERM": "xterm", "COLUMNS": "100"}
        keyboard, terminal = pty.openpty()
        process = self.start(*args, stdin=terminal, stdout=terminal, stderr=terminal)
        os.close(terminal)
        os.write(keyboard, typed.encode())
        screen = b""
        with contextlib.suppress(OSError):  # The terminal has closed.
            while chunk := os.read(keyboard, 65536):
                screen += chunk
        os.close(keyboard)
        return process.wait(), screen.decode()

    def do(self, *flags, expect=0):
        return self.surefoot("do", "the task", *flags, expect=expect)

    def run(self, *flags, expect=0):
        return self.surefoot("run", "1", *flags, expect=expect)

    def gsd_tools(self, *args, expect=0):
        return self.surefoot("gsd-tools", *args, expect=expect)

    def refusal(self, *args, expect=1):
        return self.surefoot(*args, "--json", expect=expect).json["error"]

    def phases(self, *flags):
        rows = self.surefoot("status", "--json", *flags).json["phases"]
        return {row["id"]: (row["status"], row["evidence"]) for row in rows}

    def status(self):
        return self.surefoot("status", "--json").json

    def plans(self):
        return {plan["id"]: (plan["status"], plan["evidence"]) for plan in self.status()["phases"][0]["plans"]}

    @property
    def calls(self):
        return self.noted("calls")

    def noted(self, name):
        """The lines that checks, hooks or agents have added to this file beside the project."""
        return (self.side / name).read_text().splitlines() if (self.side / name).exists() else []

    def brief(self, plan=None, attempt=1):
        return (self.side / (f"brief-{plan}-{attempt}" if plan else "brief")).read_text()

    @property
    def head(self):
        return self.git("rev-parse", "main")

    def events(self, kind):
        lines = (
            line for path in self.root.glob(".git/surefoot/journal/*.jsonl") for line in path.read_text().splitlines()
        )
        return [event["data"] for event in map(json.loads, lines) if event["type"] == kind]

    def worktrees(self):
        listed = self.git("worktree", "list", "--porcelain").splitlines()
        return [Path(line.removeprefix("worktree ")) for line in listed if line.startswith("worktree ")][1:]
