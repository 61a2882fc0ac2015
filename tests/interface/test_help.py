import json
import re
import subprocess
import sys

import pytest

from surefoot.cli.catalog import COMMANDS
from tests.support.commands import every_command, examples, name_of, parse, words_of

EVERY = {name_of(context): context.command for context in every_command()}
COLOUR = r"\x1b\[(?:\d+;)*(?:[349][0-8]|10[0-7])(?:;\d+)*m"


@pytest.mark.parametrize("name", EVERY)
def test_each_command_has_examples_that_it_would_accept(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("DIRECTORY", "shop"):
        (tmp_path / folder).mkdir()
    (tmp_path / "notes.md").touch()
    lines = examples(EVERY[name])
    assert any(line.startswith(name) for line in lines), "end its docstring with \\b and a line that calls it"
    for line in lines:
        parse(words_of(line))


def test_help_lists_every_command_the_everyday_ones_first_and_loads_none():
    code = "import sys; from surefoot.cli.main import main; main(['--help']); print(*sys.modules, file=sys.stderr)"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    listed = re.findall(r"(?m)^  ([a-z][a-z-]*)  ", ran.stdout)
    assert listed == list(COMMANDS) and listed[:3] == ["do", "run", "status"]
    assert not {f"surefoot.cli.{name.replace('-', '_')}" for name in COMMANDS}.intersection(ran.stderr.split())


@pytest.mark.parametrize(
    ("written", "remedy"),
    [
        ("stauts", "did you mean `surefoot status` or `surefoot stats`?"),
        ("req", "did you mean `surefoot requirements`?"),
        ("phase lst", "did you mean `surefoot phase list`?"),
        ("context scot", "did you mean `surefoot context scout`?"),
        ("ticket traige 12", "did you mean `surefoot ticket triage`?"),
        ("xyzzy", "see `surefoot --help`"),
    ],
)
def test_a_mistyped_command_gets_a_suggestion(project, written, remedy):
    assert project.surefoot(*written.split(), "--json", expect=2).json["error"]["help"] == remedy


def test_no_color_leaves_a_terminal_without_colour(checked):
    checked.agent('echo $RANDOM > "$RANDOM.txt"')
    for coloured in (True, False):
        checked.env["NO_COLOR"] = "" if coloured else "1"
        for words in (["do", f"task {coloured}"], ["diff"]):
            code, screen = checked.at_terminal(*words, typed="")
            assert (code, bool(re.search(COLOUR, screen))) == (0, coloured), screen


def test_no_color_holds_for_the_status_line(checked):
    event = json.dumps({"cwd": str(checked.root), "context_window": {"used_percentage": 50}})
    checked.env["NO_COLOR"] = "1"
    line, _ = checked.start("hook", "claude", "status-line", stdin=subprocess.PIPE).communicate(event)
    assert line.endswith("█████░░░░░ 50%\n") and "\x1b" not in line
