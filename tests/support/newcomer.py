"""A reader who types what the manual shows, and the agent that they have on PATH as `claude`."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

from tests.support import player, tally
from tests.support.project import Ran
from tests.support.tally import turn

HOST = """\
#!/bin/sh
said=$({agent} | {python} -I -S -c 'import json; print(json.dumps(input()))')
printf '{{"type": "result", "total_cost_usd": 0, "result": %s}}\\n' "$said"
"""
GIVES_UP = """{ cat > /dev/null; echo '{"status": "blocked", "summary": "I give up."}'; }"""


def _built(name, parameters, body, arguments, expected, summary):
    """A turn that writes a function and its test."""
    test = f"""\
import unittest

from {name} import {name}


class Test(unittest.TestCase):
    def test_{name}(self):
        self.assertEqual({name}({arguments}), {expected!r})
"""
    code = f"from words import count\n\n\ndef {name}({parameters}):\n    return {body}\n"
    return turn(code={f"{name}.py": code, f"test_{name}.py": test}, summary=summary)


def _plan(plan_id, module, requirement, objective, action):
    text = f"""\
---
depends_on: []
requirements: [{requirement}]
---
<objective>{objective}</objective>
<tasks>
<task type="auto">
  <name>Write {module}.py</name>
  <files>{module}.py, test_{module}.py</files>
  <action>{action}</action>
  <verify><automated>python3 -m unittest test_{module}</automated></verify>
  <done>Its test passes.</done>
</task>
</tasks>
"""
    return {f"{plan_id}-PLAN.md": text}


def _asks(question, options):
    listed = [{"answer": answer, "why": why} for answer, why in options.items()]
    return [turn(questions=[{"topic": "Reports", "question": question, "options": listed}])]


def _top(body, summary):
    return _built("top", "text, n", body, '"b a b", 1', ["b"], summary)


def _report(name, form):
    body = f"[{form!r} % pair for pair in count(text).most_common()]"
    return [_built(name, "text", body, '"a a"', [form % ("a", 2)], f"Added {name}().")]


OUTLINE = {
    "name": "Words",
    "description": "Reports on the words of a text.",
    "core_value": "The counts are right.",
    "requirements": [
        {"id": "OUT-01", "text": "A user can see the counts as a table"},
        {"id": "OUT-02", "text": "A user can get the counts as CSV"},
    ],
    "phases": [
        {
            "name": "Reports",
            "goal": "The counts can be read and exported",
            "requirements": ["OUT-01", "OUT-02"],
            "criteria": ["Both reports list every word"],
        }
    ],
}
SCRIPT = tally.SCRIPT | {
    "task": [
        _top("sorted(count(text))[:n]", "Added top(). All tests pass."),
        _top("[word for word, _ in count(text).most_common(n)]", "top() now sorts by count."),
    ],
    "interview": _asks(
        "Who reads the reports?",
        {"People and spreadsheets": "a table and CSV cover both", "Only people": "one format is less to build"},
    ),
    "roadmap": [turn(**OUTLINE)],
    "discuss": _asks(
        "Which word comes first?",
        {"The most frequent": "top() does the same", "The first in the alphabet": "a word is easier to find"},
    ),
    "plan": [
        turn(
            _plan("01-01", "table", "OUT-01", "Show the counts as a table.", "Most frequent first (D-01).")
            | _plan("01-02", "export", "OUT-02", "Export the counts as CSV.", "In the same order (D-01).")
        )
    ],
    "01-01": _report("table", "%s %d"),
    "01-02": _report("export", "%s,%d"),
}


class Newcomer:
    """Without a script of turns, the agent gives up at once."""

    def __init__(self, project, script=None):
        self.project, self.folder = project, project.root
        python = shlex.quote(sys.executable)
        (project.side / "script.json").write_text(json.dumps(script))
        agent = f"{python} -I -S {shlex.join([player.__file__, str(project.side)])}" if script else GIVES_UP
        host = project.side / "bin/claude"
        host.parent.mkdir()
        host.write_text(HOST.format(agent=agent, python=python))
        host.chmod(0o755)
        project.env["PATH"] = f"{host.parent}:{project.env['PATH']}"

    def types(self, command):
        """Both streams are in `out`. A `cd` lasts."""
        where = self.project.side / "pwd"
        done = subprocess.run(
            ["bash", "-c", f"trap 'pwd > \"$0\"' EXIT\n{command}", where],
            cwd=self.folder,
            env=self.project.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        self.folder = Path(where.read_text().rstrip("\n"))
        return Ran(done.returncode, done.stdout, "")
