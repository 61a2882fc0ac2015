"""GSD's names and flags, and the page that maps them."""

import re
import shlex

import click
import pytest

from surefoot.base.errors import BadInput
from surefoot.cli.main import _surefoot
from surefoot.install.gsd_arguments import Flag
from surefoot.install.gsd_names import ALIASES, translate
from tests.support import peer
from tests.support.commands import parse
from tests.support.drivers import InHost
from tests.support.project import task

PAGE = (peer.ROOT / "docs/coming-from.md").read_text()

TRANSLATIONS = {
    "new-project a ledger for flats": "next new 'a ledger for flats'",
    "new-project --auto @docs/PRD.md": "next new --yes --from docs/PRD.md",
    "new-project @PRD.md but smaller": "next new --from PRD.md 'but smaller'",
    "discuss-phase 2.1 --assumptions --all": "next discuss --assumptions 2.1",
    "discuss-phase 2 --chain --auto": "next run --yes 2",
    "/gsd-plan-phase 2 --skip-research --skip-verify": "next plan --no-research --no-check 2",
    "gsd:plan-phase '2 --gaps --ws api'": "--ws api next plan --gaps 2",
    "review --phase 3 --codex --claude": "next plan --check --reviewers codex,claude 3",
    "execute-phase 2 --json": "--json next run 2",
    "verify-work 4 --ws=api": "--ws api uat 4",
    "code-review 2 --depth=deep --fix": "next review --fix",
    "code-review main..HEAD": "next review main..HEAD",
    "ship ''": "next ship",
    "quick add a --json flag": "next do 'add a --json flag'",
    "quick add --json": "next do 'add --json'",
    "quick make --full the default": "next do 'make --full the default'",
    "quick fix the login --full --validate": "next do --plan 'fix the login'",
    "quick 'support --full'": "next do 'support --full'",
    "quick 'fix the login' --json": "--json next do 'fix the login'",
    "quick '--validate keep  $HOME\nand \"this\"'": "next do --plan 'keep  $HOME\nand \"this\"'",
    "quick '--out=x is ignored'": "next do -- '--out=x is ignored'",
    "quick -- --full is ignored by --research": "next do -- '--full is ignored by --research'",
    "quick list": "status",
    "quick list the users": "next do 'list the users'",
    "debug the total is wrong --diagnose": "next debug --diagnose 'the total is wrong'",
    "debug list is empty": "next debug 'list is empty'",
    "debug list": "debug --list",
    "debug continue hunt-3fa9c2": "next debug hunt-3fa9c2",
    "debug": "next debug",
    "fast list": "next do list",
    "autonomous '--from 2 --to 4'": "next run --from 2 --to 4 --yes",
    "autonomous --only 3 --interactive": "next run 3",
    "progress": "status",
    "progress --next": "next",
    "phase Export to CSV": "phase add 'Export to CSV'",
    "phase '--insert 2 Fix the login'": "phase insert 2 'Fix the login'",
    "phase 3 --remove": "phase remove 3",
    "new-milestone v1.1 Alerts --ws api": "--ws api next milestone new --idea Alerts v1.1 Alerts",
    "capture --seed dark mode": "capture seed 'dark mode'",
    "workstreams": "workstream list",
    "workstreams resume api": "workstream switch api",
    "undo --last 5": "undo --list",
    "undo --plan 03-02": "undo --plan 03-02",
}

REFUSALS = {
    "sketch": ("unknown-alias", "'sketch'"),
    "plan-phase": ("usage", "N must be given"),
    "plan-phase 2 3": ("usage", "no use for '3'"),
    "plan-phase 2 --gaps=no": ("usage", "takes no value"),
    "plan-phase 2 --skip-reserch": ("unknown-flag", "--skip-reserch"),
    "execute-phase 2 --wave 1": ("no-equivalent", "--wave"),
    "map-codebase api": ("usage", "no use for 'api'"),
    "quick": ("usage", "TASK must be given"),
    "quick --": ("usage", "TASK must be given"),
    "quick fix it --discuss": ("no-equivalent", "--discuss"),
    "quick resume fix-login": ("no-equivalent", "slug"),
    "debug continue cart-empty": ("no-equivalent", "debug sessions"),
    "autonomous --from --to 3": ("usage", "--from needs a value"),
    "discuss-phase 2 --chain --assumptions": ("usage", "do not go together"),
    "capture --note --seed it": ("usage", "do not go together"),
    "new-milestone Alerts for all": ("usage", "not a version"),
    "review --codex": ("usage", "one phase"),
}


def translated(line):
    name, *arguments = shlex.split(line)
    return translate(name, arguments)


@pytest.mark.parametrize(("line", "wanted"), TRANSLATIONS.items())
def test_a_line_of_gsd_becomes_a_line_that_surefoot_parses(line, wanted):
    assert translated(line).words == shlex.split(wanted)
    parse(shlex.split(wanted))


@pytest.mark.parametrize(("line", "wanted"), REFUSALS.items())
def test_what_cannot_be_translated_is_refused_with_a_remedy(line, wanted):
    with pytest.raises(BadInput) as refusal:
        translated(line)
    assert refusal.value.code == wanted[0] and wanted[1] in refusal.value.message and refusal.value.help


def operands(form):
    return ["2" for name in form.takes.split() if not name.startswith("[")]


@pytest.mark.parametrize("alias", ALIASES, ids=lambda alias: alias.name)
def test_every_flag_that_is_accepted_parses_and_has_an_effect_or_a_note(alias):
    needed = {"review": ["2"]}.get(alias.name, [])
    bare = translate(alias.name, operands(alias.form) + needed)
    parse(bare.words)
    assert len(alias.summary) < 60 and (alias.calls_agents or bare.words[0] != "next")
    assert set(re.findall(r"--[\w-]+", alias.hint)) <= {
        name for name, rule in alias.flags.items() if type(rule) is Flag
    }
    for name, flag in alias.flags.items():
        # A bare undo does what --last does, and --force goes only with --remove.
        if isinstance(flag, Flag) and name not in ("--last", "--force"):
            rest = [] if name == "--phase" else operands(flag.form or alias.form) + needed
            found = translate(alias.name, [name, *["3"] * flag.has_value, *rest])
            parse(found.words)
            assert found != bare, name


def rows(heading):
    section = PAGE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    cells = (line.split("|")[1:] for line in section.splitlines() if line.startswith("| `"))
    return [(name, row[1].strip()) for row in cells for name in re.findall(r"`([^`]+)`", row[0])]


def test_the_page_marks_the_aliases():
    assert sorted(name for name, mark in rows("GSD's commands") if mark) == sorted(each.name for each in ALIASES)


@pytest.mark.parametrize("line", sorted(set(re.findall(r"`surefoot ([^`]+)`", PAGE))))
def test_the_page_names_only_commands_and_flags_that_exist(line):
    command = _surefoot
    for word in shlex.split(line):
        if word.startswith("-"):
            assert any(word in (*each.opts, *each.secondary_opts) for each in command.params)
        elif isinstance(command, click.Group):
            assert word in command.list_commands(None)
            command = command.get_command(None, word)


def test_the_page_has_each_command_of_gsd_and_an_alias_knows_each_flag_that_gsd_shows():
    folder = peer.gsd_tools().parent / "node_modules/@opengsd/gsd-core/commands/gsd"
    assert sorted(name for name, _ in rows("GSD's commands")) == sorted(file.stem for file in folder.glob("*.md"))
    unknown = set()
    for alias in ALIASES:
        hint = "".join(re.findall(r"^argument-hint:.*", (folder / f"{alias.name}.md").read_text(), re.MULTILINE))
        unknown |= {(alias.name, flag) for flag in re.findall(r"--[\w-]+", hint) if flag not in (*alias.flags, "--ws")}
    assert not unknown


def test_quick_takes_words_with_a_flag_among_them_to_a_merged_commit(checked):
    checked.agent("touch flag.txt")
    ran = checked.surefoot("gsd", "quick", "add", "a", "--json", "flag")
    assert ran.err == "Running: surefoot next do 'add a --json flag'\n" and not ran.out.startswith("{")
    drive = InHost(checked)
    assert drive("--take-back").json["state"] == "done"
    assert checked.has("flag.txt") and [task["task"] for task in checked.status()["tasks"]] == ["add a --json flag"]


def test_plan_phase_without_research_begins_with_the_planner(roadmapped):
    roadmapped.project.configure(checks={"test": "true"})
    ran = roadmapped.surefoot("gsd", "--json", "plan-phase", "1", "--skip-research", "--text")
    steps = ran.json["steps"] or roadmapped.next()["steps"]
    assert [step["role"] for step in steps] == ["planner"] and "note: --text: " in ran.err


def test_the_questions_of_verify_work_go_through_the_usual_loop(checked):
    checked.plan("01-01", task(), '<task type="auto"><name>Paint</name><verify><manual>Green</manual></verify></task>')
    checked.agent("touch 01-01.txt")
    checked.run()
    (question,) = checked.surefoot("gsd", "verify-work", "1", "--json", expect=3).json["questions"]
    checked.surefoot("answer", question["id"], "pass")
    assert InHost(checked)().json["state"] == "done"
    assert "result: pass" in checked.read(".planning/phases/01-core/01-UAT.md")


def test_an_alias_works_in_another_folder_and_a_dry_run_changes_nothing(garden):
    words = ("phase", "--insert", "1", "Fix", "the", "hose")
    dry = garden.surefoot("gsd", "--dry-run", "--json", *words).json
    assert dry == {"command": "surefoot phase insert 1 'Fix the hose'", "notes": []} and "1.1" not in garden.phases()
    garden.surefoot("-C", garden.root.name, "gsd", *words, cwd=garden.root.parent)
    assert "1.1" in garden.phases()
    assert garden.refusal("gsd", "execute-phase", "1", "--wave", "2", expect=2)["code"] == "no-equivalent"
    assert [row["name"] for row in garden.surefoot("gsd", "help", "--json").json["aliases"]] == [
        a.name for a in ALIASES
    ]
