"""One small product, from its idea to its code: what a well-behaved agent would hand in for each job."""

IDEA = "a command-line tally of things that I count"
UNITTEST = "python -m unittest -q"


CONTENT = {"result": {}}
"""The turn of a reviewer, QA or verifier who finds nothing wrong."""


def turn(files=None, code=None, **result):
    return {"files": files or {}, "code": code or {}, "result": {"status": "done", "summary": "Did it."} | result}


def question(text, *answers):
    return {
        "topic": text.split()[0],
        "question": text,
        "options": [{"answer": a, "why": f"{a} suits"} for a in answers],
    }


def plan(plan_id, module, *, needs=(), requirements=(), action="", read="", verify=None, head="", files=None, tail=""):
    check = f"<automated>{UNITTEST} test_{module}</automated>" if verify is None else verify
    return {
        f"{plan_id}-PLAN.md": f"""\
---
depends_on: [{", ".join(needs)}]
requirements: [{", ".join(requirements)}]
{head}---
<objective>The tally can {module}.</objective>
<tasks>
<task type="auto">
  <name>Write {module}</name>
  <read_first>{read}</read_first>
  <files>{files or f"{module}.py, test_{module}.py"}</files>
  <action>Write {module}() with a test. {action}</action>
  <verify>{check}</verify>
  <done>{module}() returns its name.</done>
</task>
</tasks>
{tail}"""
    }


def built(module):
    test = f"""\
import unittest

from {module} import {module}


class Test(unittest.TestCase):
    def test_{module}(self):
        self.assertEqual({module}(), "{module}")
"""
    return turn(code={f"{module}.py": f'def {module}():\n    return "{module}"\n', f"test_{module}.py": test})


def research(name, more=""):
    return turn({name: f"# {name}\n\nUse the standard library.\n\n- It reads JSON. [CITED: the json manual]\n{more}"})


OUTLINE = {
    "name": "Tally",
    "description": "Counts things from the command line.",
    "core_value": "No count is lost.",
    "constraints": ["Python, tested with unittest"],
    "requirements": [
        {"id": "COUNT-01", "text": "A user can add to a count"},
        {"id": "COUNT-02", "text": "A user can see the counts"},
        {"id": "DATA-01", "text": "A user can export the counts"},
    ],
    "later": ["Charts"],
    "out_of_scope": ["Sharing"],
    "phases": [
        {"name": "Count", "goal": "Counting works", "requirements": ["COUNT-01", "COUNT-02"], "criteria": ["It adds"]},
        {"name": "Export", "goal": "Counts can leave", "requirements": ["DATA-01"], "criteria": ["A file appears"]},
    ],
}
ADD = plan("01-01", "add", requirements=["COUNT-01"], action="Start at zero (D-01).")
SHOW = plan("01-02", "show", requirements=["COUNT-02"])
PLANS = ADD | SHOW | plan("01-03", "cli", needs=["01-01", "01-02"], read="add.py::add")
MAP = {
    "map-stack": ["STACK.md", "INTEGRATIONS.md"],
    "map-architecture": ["ARCHITECTURE.md", "STRUCTURE.md"],
    "map-practice": ["CONVENTIONS.md", "TESTING.md"],
    "map-concerns": ["CONCERNS.md"],
}

SCRIPT = {
    **{job: [turn({name: f"# {name}\n\nAll is in one folder.\n" for name in names})] for job, names in MAP.items()},
    "interview": [
        turn(questions=[question("Who uses it?", "Just me", "A team"), question("Where?", "Linux", "Phones")])
    ],
    **{f"research-{t}": [research(f"{t.upper()}.md")] for t in ("stack", "features", "architecture", "pitfalls")},
    "synthesis": [research("SUMMARY.md")],
    "roadmap": [turn(**OUTLINE)],
    "discuss: Phase 2: Export\n**Goal": [turn()],
    "discuss": [turn(questions=[question("Where does a count start?", "At zero", "At one")], deferred=["Undo"])],
    "research": [research("RESEARCH.md")],
    "plan: Phase 2: Export\n**Goal": [turn(plan("02-01", "export", requirements=["DATA-01"], read="show.py::show"))],
    "plan": [turn(PLANS)],
    "check": [turn(findings=[])],
    **{plan_id: [built(module)] for plan_id, module in {"01-01": "add", "01-02": "show", "01-03": "cli"}.items()},
    "02-01": [built("export")],
}
"""Turns by job or plan. After a colon, a key names words that the brief must hold."""

FOLDER = ".planning/phases/01-count"
DOCUMENTS = {
    "store/__init__.py": "def load_counts():\n    return {}\n",
    ".planning/PROJECT.md": "# Tally\n\nCounts things.\n",
    ".planning/ROADMAP.md": """\
# Roadmap

- [ ] **Phase 1: Count**
- [ ] **Phase 2: Export**

### Phase 1: Count
**Goal**: Counting works, and a list shows 20 rows
**Requirements**: COUNT-01, COUNT-02
**Plans**: TBD

### Phase 2: Export
**Goal**: Counts can leave
**Requirements**: DATA-01
**Plans**: TBD
""",
    ".planning/REQUIREMENTS.md": """\
# Requirements

- [ ] **COUNT-01**: A user can add to a count
- [ ] **COUNT-02**: A user can see the counts
- [ ] **DATA-01**: A user can export the counts

| Requirement | Phase | Status |
|---|---|---|
| COUNT-01 | Phase 1 | Pending |
| COUNT-02 | Phase 1 | Pending |
| DATA-01 | Phase 2 | Pending |
""",
    f"{FOLDER}/01-CONTEXT.md": """\
<decisions>
- **D-01:** A count starts at zero.
</decisions>
<deferred>
- Coloured weekly charts
</deferred>
""",
}
