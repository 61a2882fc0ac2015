import re
import shlex

import click
import pytest

from surefoot.cli.main import _surefoot
from surefoot.install import skills
from tests.support.commands import subcommands

TEXTS = [each.body for each in (*skills.skills(), skills.worker())] + [skills.standing_note()]
LINES = sorted({line for text in TEXTS for line in re.findall(r"`surefoot ([a-z][^`]*)`", text)})


@pytest.mark.parametrize("line", LINES)
def test_each_command_that_a_skill_names_exists_with_its_flags(line):
    words, command = shlex.split(line), _surefoot
    words = words[1:] if words[0] == "next" and words[1:] else words
    while words and (isinstance(command, click.Group) or words[0] in subcommands(click.Context(command))):
        command = command.get_command(None, words.pop(0))
        assert command is not None
    assert {word for word in words if word.startswith("--") and word != "--help"} <= {
        name for each in command.params for name in each.opts
    }
