"""Advice for a shell, as advice for a caller of tools."""

import pytest

from surefoot.mcp import hints

ADVICE = {
    "call `surefoot next` again": "call next {} again",
    "if nobody is, `surefoot next --take-back`": 'if nobody is, next {"take_back": true}',
    "may want `surefoot next run 2`": 'may want next {"command": "run", "args": ["2"]}',
    "finish that with `surefoot plan 2`": 'finish that with next {"command": "plan", "args": ["2"]}',
    'give one: surefoot new "IDEA"': 'give one: next {"command": "new", "args": ["IDEA"]}',
    'surefoot new "an idea", or --from PRD.md': 'next {"command": "new", "args": ["an idea"]}, or --from PRD.md',
    "or: surefoot next --take-back COMMAND": 'or: next {"command": "COMMAND", "take_back": true}',
    "`surefoot answer` shows those that are": "status {} shows those that are",
    'surefoot answer 01.q1 replace "the command" --reason "why"': (
        'answer {"question": "01.q1", "choice": "replace", "note": "the command", "reason": "why"}'
    ),
    "`surefoot resume` lifts it": "`surefoot resume` (in a shell) lifts it",
    "see `surefoot verify --all`": "see `surefoot verify --all` (in a shell)",
    "see `surefoot run 1 --host codex`": "see `surefoot run 1 --host codex` (in a shell)",
    "`surefoot context flush` says what": 'context {"action": "flush"} says what',
    "see `surefoot milestone audit`": "see `surefoot milestone audit` (in a shell)",
    "see `surefoot do don't`": "see `surefoot do don't` (in a shell)",
    "commit it, then run the same command": "commit it, then make the same call",
}


@pytest.mark.parametrize(("advice", "wanted"), ADVICE.items())
def test_a_command_becomes_a_call_where_there_is_a_tool_for_it(advice, wanted):
    assert hints.reworded(advice) == wanted


def test_the_words_of_the_user_are_not_reworded():
    task = "explain `surefoot status`"
    status = {"tasks": [{"task": task}], "questions": [], "next": {"command": f"surefoot do '{task}'"}}
    then = f'the user may want next {{"command": "do", "args": ["{task}"]}}'
    assert hints.for_tools("status", status) == status | {"then": then}
