import contextlib
import os
import pty
import shlex
import subprocess

import pytest

from surefoot.cli.main import main
from tests.support import debian


@pytest.fixture
def offered(project, monkeypatch, capfd):
    monkeypatch.chdir(project.root)

    def complete(line):
        words = ["surefoot", *line.split(" ")]
        request = {"_SUREFOOT_COMPLETE": "bash_complete", "COMP_WORDS": " ".join(words), "COMP_CWORD": len(words) - 1}
        for name, value in (project.env | request).items():
            monkeypatch.setenv(name, str(value))
        assert main([]) == 0
        out, err = capfd.readouterr()
        assert err == ""
        return [each.removeprefix("plain,") for each in out.split()]

    return complete


def test_the_shells_are_named_on_one_line_when_none_is_given(project):
    assert project.refusal("completion", expect=2)["message"].endswith("Choose from: bash, zsh, fish")


def test_undo_offers_the_tasks_that_have_landed(checked, offered):
    checked.agent("touch new.txt")
    name = checked.do("--json").json["plans"][0]["id"]
    assert offered("undo --task ") == [name]


def files(project):
    return {path: path.stat().st_mtime_ns for path in project.root.parent.rglob("*")}


def test_it_offers_what_the_project_has_and_changes_nothing(checked, offered):
    checked.configure(checks={"test": "true", "a b;c": "true"}, agents={"commands": {"mine": "true"}})
    checked.plan("01-01")
    checked.plan("01-02")
    before = files(checked)
    expected = {
        "disc": ["discuss", "discard"],
        "run ": ["1"],
        "run --to ": ["1"],
        "run --max-c": ["--max-cost"],
        "skip ": ["01-01", "01-02", "1"],
        "undo --plan 01-0": ["01-01", "01-02"],
        "do --host m": ["mine"],
        "install cop": ["copilot"],
        "audit sec": ["security"],
        "ask inv": ["investigator"],
        "config get checks.": ["checks.test"],
        "config set risk.pr": ["risk.profile"],
        "config set risk.profile ": ["relaxed", "default", "strict"],
        "config set workflow.qa ": ["true", "false"],
        "ticket t": ["triage"],
        "ticket sync --f": ["--forget"],
        "context sc": ["scout"],
        f"-C {checked.side} run ": [],
    }
    assert {line: offered(line) for line in expected} == expected
    assert files(checked) == before


def test_it_offers_open_questions_and_their_choices(checked, offered):
    checked.agent_writes({"new.txt": "new"})
    checked.do("--no-land", expect=None)
    [question] = checked.surefoot("answer", "--json").json["questions"]
    choices, before = [option["name"] for option in question["options"]], files(checked)
    assert offered("answer ") == [*choices, question["id"]]
    assert offered(f"answer {question['id']} ") == choices
    assert offered(f"answer {question['id']} change ") == []
    assert files(checked) == before


def test_a_broken_project_gets_no_offer_and_no_error(project, offered):
    project.write({".planning/config.json": "{", ".planning/ROADMAP.md": b"\xff\xfe\0"})
    for line in ("run ", "config get ", "do --host ", "stage enter build --simulate ", "-C /nowhere run "):
        assert offered(line) == []
    assert offered("stat") == ["status", "stats", "state"]


def after_tab(project, argv, line):
    """What an interactive shell makes of the line when Tab is pressed at its end."""
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    env = project.env | {"TERM": "xterm", "PS1": "ready> "}
    with subprocess.Popen(["setsid", "-wc", *argv], cwd=project.root, env=env, **streams):
        os.close(terminal)
        screen = b""
        while b"ready> " not in screen:
            screen += os.read(keyboard, 65536)
        os.write(keyboard, f"{line}\t > {shlex.quote(str(project.side / 'line'))}; exit\x01echo \n".encode())
        with contextlib.suppress(OSError):  # The terminal has closed.
            while os.read(keyboard, 65536):
                pass
    os.close(keyboard)
    return (project.side / "line").read_text().strip()


def test_tab_completes_in_bash(checked):
    checked.plan("01-01")
    (checked.home / "rc").write_text(f"PS1='ready> '\n{checked.surefoot('completion', 'bash').out}")
    assert after_tab(checked, ["bash", "--rcfile", checked.home / "rc"], "surefoot diff 0") == "surefoot diff 01-01"


def test_tab_completes_in_zsh(checked):
    usr = (zsh := debian.program("zsh", "zsh-common")).parents[1]
    checked.plan("01-01")
    (checked.home / "_surefoot").write_text(checked.surefoot("completion", "zsh").out)
    functions = f"{usr}/share/zsh/functions/Completion"
    (checked.home / ".zshrc").write_text(
        f"module_path=({usr}/lib/*/zsh/*); fpath=(~ {functions} {functions}/Base)\n"
        "autoload compinit; compinit -u -D; bindkey -e; PS1='ready> '\n"
    )
    assert after_tab(checked, [zsh, "-d"], "surefoot diff 0") == "surefoot diff 01-01"


def test_fish_completes_with_descriptions(checked):
    checked.plan("01-01")
    fish = debian.program("fish", "fish-common", "libpcre2-32-0")
    checked.env["LD_LIBRARY_PATH"] = str(next(fish.parents[1].glob("lib/*/libpcre2-32*")).parent)
    script = "surefoot completion fish | source; complete -C 'surefoot diff 0'; complete -C 'surefoot cos'"
    ran = subprocess.run(
        [fish, "--no-config", "-c", script], cwd=checked.root, env=checked.env, capture_output=True, text=True
    )
    assert [line.split("\t") for line in ran.stdout.splitlines()] == [
        ["01-01", "Build 01-01."],
        ["cost", "Tokens money and time"],
    ]
