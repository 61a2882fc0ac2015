"""What Surefoot's hooks and GSD Core's add to one tool call of Claude Code.

usage: python benchmarks/hooks.py [ROUNDS]

Every hook that is registered for the call runs through a shell, as the host would run it, and their times are added.
The two programs take turns, so a busy moment slows both.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import sample_project
from programs import install, install_gsd

SOURCE = "".join(f"def step_{n}(value):\n    return value + {n}  # You can ignore the rest.\n\n" for n in range(100))
TARGETS = {"Edit": 1 / 5, "Bash": 1 / 5, "Read": 2 / 3}


def calls(file: Path) -> dict[str, tuple[dict, dict]]:
    """Each tool's input and its response."""
    edit = {"file_path": str(file), "old_string": "value + 1 ", "new_string": "value - 1 "}
    command = "cd src && python -m pytest -q 2>&1 | tail -20 && git status --short"
    return {
        "Edit": (edit, {"filePath": str(file), "originalFile": SOURCE}),
        "Bash": ({"command": command}, {"stdout": "tests/test_steps.py ........\n" * 20, "stderr": ""}),
        "Read": ({"file_path": str(file)}, {"type": "text", "file": {"filePath": str(file), "content": SOURCE}}),
    }


def registered(home: Path, event: str, tool: str) -> list[str]:
    groups = json.loads((home / ".claude/settings.json").read_text())["hooks"].get(event, [])
    matching = (group for group in groups if re.fullmatch(group.get("matcher") or ".*", tool))
    return [hook["command"] for group in matching for hook in group["hooks"]]


def milliseconds(commands: list[str], payload: dict, home: Path) -> float:
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "CLAUDE_PROJECT_DIR": payload["cwd"]}
    data, started = json.dumps(payload).encode(), time.perf_counter()
    for command in commands:
        done = subprocess.run(command, shell=True, input=data, cwd=payload["cwd"], env=env, capture_output=True)
        if done.returncode or done.stderr:
            sys.exit(f"{command} exited with {done.returncode}: {done.stderr.decode()}")
    return 1000 * (time.perf_counter() - started)


def one_call(home: Path, tool: str, session: dict, arguments: dict, response: dict) -> float:
    before = session | {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments}
    after = before | {"hook_event_name": "PostToolUse", "tool_response": response}
    return sum(milliseconds(registered(home, each["hook_event_name"], tool), each, home) for each in (before, after))


def session_in(scratch: Path) -> dict:
    """With a transcript of 5 MB, from which the context monitor finds a fifth of the window in use."""
    project, transcript = scratch / "project", scratch / "transcript.jsonl"
    sample_project.main(str(project), "8")
    (project / "src").mkdir(exist_ok=True)
    (project / "src/steps.py").write_text(SOURCE)
    transcript.write_text(f"{json.dumps({'message': {'content': SOURCE, 'usage': {'input_tokens': 40_000}}})}\n" * 700)
    window = {"context_window_size": 200_000}
    return {"session_id": "s", "cwd": str(project), "transcript_path": str(transcript), "context_window": window}


def main(rounds: int) -> None:
    gsd = install_gsd()
    print("| Tool | GSD, ms | Surefoot, ms | Share of GSD's | Target | In bare Python starts |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        surefoot, session, home = install(scratch / "venv"), session_in(scratch), scratch / "home"
        home.mkdir()
        only_here = {"HOME": str(home), "PATH": os.defpath}
        subprocess.run(
            [surefoot, "install", "claude", "--global"], env=only_here, cwd=home, check=True, capture_output=True
        )
        homes, python = (Path(gsd).with_name("home"), home), [f"{surefoot.with_name('python')} -c pass"]
        for tool, call in calls(Path(session["cwd"], "src/steps.py")).items():
            _, *timed = (
                [*(one_call(each, tool, session, *call) for each in homes), milliseconds(python, session, home)]
                for _ in range(1 + rounds)
            )
            peer, own, bare = map(statistics.median, zip(*timed, strict=True))
            figures = f"{peer:.0f} | {own:.0f} | {own / peer:.2f} | {TARGETS[tool]:.2f} | {own / bare:.1f}"
            print(f"| {tool} | {figures} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30)
