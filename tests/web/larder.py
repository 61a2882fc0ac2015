"""A made-up project whose second phase can be seen in the middle of a run."""

from tests.support import tally
from tests.support.crew import Crew
from tests.support.project import wait_until

FOLDER = ".planning/phases/02-shopping-list"
PLANS = {
    "02-01": ("units", "Convert between grams, cups and spoons", [], "LIST-01"),
    "02-02": ("pantry", "Keep what the pantry holds", [], "LIST-02"),
    "02-03": ("merge", "Merge the same ingredient across recipes", ["02-01"], "LIST-01"),
    "02-04": ("stock", "Leave out what is in stock", ["02-01", "02-02"], "LIST-02"),
    "02-05": ("aisles", "Sort the list by aisle", ["02-03"], "LIST-03"),
    "02-06": ("sheet", "Print the week's list on one sheet", ["02-04", "02-05"], "LIST-03"),
}
QUESTION = "Recipes say both `scallion` and `spring onion`. Are they one ingredient?"
FINDING = "A cup of flour and a cup of water get the same weight"
DOCUMENTS = {
    "recipes.py": "def load_recipes():\n    return []\n",
    "test_recipes.py": "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): import recipes\n",
    ".gitignore": "__pycache__\n",
    ".planning/PROJECT.md": "# Larder\n\nPlans a week's meals.\n",
    ".planning/MASTER-CONTEXT.md": """\
# Master context

## Verified Facts
- Recipes are loaded in one place. [anchor: recipes.py:1 "def load_recipes():"]
- Recipes are stored as YAML. [anchor: recipes.py:2 "yaml.safe_load"]
""",
    ".planning/ROADMAP.md": """\
# Roadmap

- [x] **Phase 1: Recipes**
- [ ] **Phase 2: Shopping list**
- [ ] **Phase 3: Sharing**

### Phase 1: Recipes
**Goal**: Recipes can be kept and found

### Phase 2: Shopping list
**Goal**: A week's meals become one list, without what is already at home
**Requirements**: LIST-01, LIST-02, LIST-03
**Success Criteria**:
  1. Two recipes with onions give one line of onions
  2. The list fits on one sheet

### Phase 3: Sharing
**Goal**: A household ticks off the same list
""",
    ".planning/REQUIREMENTS.md": """\
# Requirements

- [ ] **LIST-01**: Amounts of one ingredient are added up, whatever their units
- [ ] **LIST-02**: What the pantry holds is not bought again
- [ ] **LIST-03**: The list is in the order of the shop
- [ ] **SHARE-01**: Two phones show the same ticks
""",
}


def _paid(turn, cost):
    usage = {"input_tokens": int(cost * 200_000), "output_tokens": int(cost * 10_000), "cost_usd": cost}
    return turn | {"result": turn["result"] | {"usage": usage}}


def _held_until(name):
    return {"shell": f'for _ in $(seq 6000); do test -e "$SIDE/{name}" && break; sleep 0.1; done'}


def set_up(project):
    """The agents for `pantry`, `stock` and `aisles` each work until a file of that name is beside the project."""
    files = dict(DOCUMENTS)
    for plan, (module, title, needs, requirement) in PLANS.items():
        head = "risk: elevated\n" * (plan == "02-01")
        (text,) = tally.plan(plan, module, needs=needs, requirements=[requirement], head=head).values()
        files[f"{FOLDER}/{plan}-PLAN.md"] = text.replace(f"The tally can {module}", title)
    project.write(files)
    project.configure(checks={"test": tally.UNITTEST})
    turns = {plan: [_paid(tally.built(its[0]), 0.31)] for plan, its in PLANS.items()}
    turns["02-02"] = [tally.built("pantry") | _held_until("pantry")]
    turns["02-03"].insert(0, _paid(tally.turn(status="blocked", summary=QUESTION), 0.08))
    turns["02-04"][0] |= _held_until("stock")
    turns["02-05"][0] |= _held_until("aisles")
    finding = {"severity": "minor", "file": "units.py", "line": 2, "claim": FINDING}
    crew = Crew(project)
    crew.script(turns, skeptic=[_paid(tally.turn(findings=[finding]), 0.12), tally.CONTENT])
    return crew


def wait_for_the_question(crew):
    wait_until(lambda: crew.project.events("plan.landed"))
    wait_until(lambda: crew.project.events("question.asked"))
