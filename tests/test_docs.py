"""The manual's links lead somewhere, and its commands work."""

import json
import re
import shutil
import signal
import subprocess
import sys
import urllib.request

import click
import pytest

from tests.support import garden as gardens
from tests.support import kit, manual, newcomer
from tests.support.commands import parse, words_of
from tests.support.manual import PAGES, README, ROOT, WALK, name_of
from tests.support.newcomer import Newcomer
from tests.support.project import Project, wait_until

SET_APART = {
    "pipx install": "it installs for the user; test_installed.py installs a wheel and runs the demo",
    "scripts/test": "it runs this test",
    "surefoot (ui|mcp)": "it serves until it is stopped, so it has a test of its own below",
    r"surefoot ticket (?!sync)": "it needs a tracker; tests/trackers/test_manual.py runs it against stand-ins",
    r'eval "\$\(surefoot completion zsh|surefoot completion fish': "it needs that shell; tests/interface runs it there",
}
REFUSED = {
    "surefoot answer replace": "no question is open",
    "surefoot answer approve": "is not an answer",
    "surefoot context learn .* --supersedes": "there is no learning",
    "surefoot do .* --host 'acp:gemini": "gemini: command not found",
    "surefoot diff": "no agent has changed anything",
    "surefoot run +# each phase": "there is no phase to run",
    "surefoot undo": "no change to take back",
    "surefoot submit": "has handed out no step",
    "surefoot packages check": "set to work offline",
    "surefoot debug .* --repro": "No module named shop",
    "surefoot ticket sync 12": "no remote of this project is on GitHub",
}
"""These run, but need something that only the reader has. Each is given with what its refusal must say."""

QUEUE_PAGES = {"queue-run.md", "records.md", "stages.md"}
QUEUE_COMMANDS = {"stage", "gap", "consult", "survey", "lesson", "roster", "--open"}
GENERATED = ROOT / "docs/reference/commands.md"
EXAMPLES = [page for page in PAGES if page not in (README, WALK) and manual.commands(page)]


def is_run(command):
    return not any(re.match(pattern, command) for pattern in SET_APART)


def runnable(page):
    return [shown for shown in manual.commands(page) if is_run(shown.command)]


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{name_of(page)} -> {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in manual.links(page)
        if not file.exists() or (anchor and anchor not in manual.anchors(file))
    ]
    assert broken == []


def test_the_readme_or_the_index_that_it_names_lists_every_page():
    index = ROOT / "docs/reference/README.md"
    in_readme, in_index = ({file for file, _ in manual.links(page)} for page in (README, index))
    assert index in in_readme
    assert set(PAGES) - in_readme - in_index == {README}


def fault_in(words, whole):
    """Running text may leave out arguments, and write a name in capitals for one."""
    try:
        parse(words)
    except (click.exceptions.Exit, click.exceptions.NoArgsIsHelpError):  # Both print the help.
        return None
    except click.UsageError as error:
        is_short = isinstance(error, click.MissingParameter) or "requires an argument" in error.message
        has_name = isinstance(error, click.BadParameter | click.NoSuchCommand) and re.search(
            r"'[A-Z.]+'", error.message
        )
        return None if not whole and (is_short or has_name) else error.format_message()
    return None


@pytest.mark.parametrize("line", ["frobnicate", "phase frobnicate", "run N --frobnicate", "next run --frobnicate"])
def test_a_command_or_a_flag_that_does_not_exist_is_a_fault_even_in_running_text(line):
    assert "frobnicate" in fault_in(line.split(), whole=False)


@pytest.mark.parametrize("page", [page for page in PAGES if page != GENERATED], ids=name_of)
def test_every_command_line_fits_the_command_tree(page):
    lines = [(shown.command, True) for shown in manual.commands(page)]
    lines += [(re.sub(r"[][]", "", line), False) for line in manual.mentions(page)]
    faults = {line: fault_in(words, whole) for line, whole in lines for words in manual.calls(line)}
    assert {line: fault for line, fault in faults.items() if fault} == {}


def test_no_command_is_in_a_block_that_is_not_run():
    """The one in YAML is a CI job, which tests/check/test_range.py runs."""
    blocks = [(page, *block) for page in PAGES if page != GENERATED for block in manual.fences(page)]
    others = [(page, text) for page, language, text in blocks if language not in ("sh", "console", "yaml")]
    assert [name_of(page) for page, text in others if re.search(r"(?m)^(\$ )?surefoot ", text)] == []


def test_output_may_differ_from_the_page_in_ids_and_times_but_not_in_words():
    shown = ["[0:01] task-0ea620: landed, proven (0.7s)", "...", "2 agent calls, ..."]
    assert manual.missing(shown, "[1:15] task-41bc3f: landed,  proven (1m 10s)\n2 agent calls, $0.00") == []
    assert manual.missing(shown, "[0:01] task-0ea620: landed, checked (0.7s)\n2 agent calls, $0.00") == shown[:1]


def test_the_walk_prints_what_the_page_shows(project):
    reader = Newcomer(project, newcomer.SCRIPT)
    reader.folder = project.home
    for shown in manual.commands(WALK):
        ran = reader.types(shown.command)
        assert ran.code in (0, 3), f"{shown.command}\n{ran.out}"
        assert manual.missing(shown.output, ran.out) == [], f"{shown.command}\n{ran.out}"


def test_the_readme_takes_a_reader_who_follows_each_recommendation_to_a_branch(project):
    reader = Newcomer(project, newcomer.SCRIPT)
    reader.folder = project.home
    for shown in manual.commands(WALK):
        if not manual.calls(shown.command):
            reader.types(shown.command)
    project.root = reader.folder
    for shown in runnable(README):
        while (ran := reader.types(shown.command)).code == 3:
            for question in project.status()["questions"]:
                project.surefoot("answer", question["id"], question["recommended"])
        assert ran.code == 0, f"{shown.command}\n{ran.out}"
        if shown.command.startswith("surefoot demo"):
            assert manual.missing(manual.pictured(ROOT / "docs/demo.svg"), ran.out) == []
    assert project.phases() == {"1": ("complete", "proven")}
    assert "gsd/phase-01-reports" in project.git("branch") and project.has(".claude/skills/sf-do/SKILL.md")


@pytest.fixture(scope="module")
def prepared(tmp_path_factory, tools):
    """A roadmap with a green check, the files that the examples name, and a branch that is ahead of its remote."""
    project = Project(tmp_path_factory.mktemp("prepared"), tools)
    project.write(gardens.FILES | {".planning/phases/02-forecasting/02-01-PLAN.md": gardens.plan("02-forecasting")})
    for plan in ("03-01", "03-02"):
        project.write({f"{plan}.txt": "", f".planning/phases/03-harvest/{plan}-SUMMARY.md": "Done.\n"})
    project.write(dict.fromkeys(("notes.md", "PRD.md"), "- Amounts are whole cents.\n"))
    project.write({"questions.json": '{"questions": []}'})
    shutil.copytree(ROOT / "examples", project.root / "examples")
    project.configure(checks={"test": "true"})
    project.git("clone", "-q", "--bare", ".", ".git/origin")
    project.git("remote", "add", "origin", ".git/origin")
    project.git("fetch", "-q")
    project.git("switch", "-qc", "work")
    project.commit({"src/export.py": "old_api()\n"})
    return project


def add_queue(project):
    kit.begin(project, deferred="### login\n\nSign in.")


@pytest.mark.parametrize("page", EXAMPLES, ids=name_of)
def test_the_examples_of_a_page_run_in_order(page, prepared, project):
    """The agent gives up at once, so a command that calls one ends with a question."""
    if page.name != "planning.md":  # That one begins with nothing.
        shutil.copytree(prepared.root, project.root, dirs_exist_ok=True)
    if page.name in QUEUE_PAGES:
        add_queue(project)
    reader, faults = Newcomer(project), []
    for shown in runnable(page):
        ran = reader.types(shown.command)
        excuses = [words for pattern, words in REFUSED.items() if re.match(pattern, shown.command)]
        if ran.code not in (0, 3) and not (ran.code in (1, 2) and any(words in ran.out for words in excuses)):
            faults.append(f"$ {shown.command}\n{ran.out}exit {ran.code}")
    assert not faults, "\n".join(faults)


def test_no_example_of_the_command_reference_crashes(prepared, project):
    """Each has a copy of the project. They stand alone, so many name what it lacks, and may be refused."""
    shutil.copytree(prepared.root, project.root, dirs_exist_ok=True)
    add_queue(project)
    Newcomer(project)
    lines = [line for _, text in manual.fences(GENERATED) for line in text.splitlines() if line.startswith("surefoot ")]
    elsewhere = [words for page in PAGES for shown in runnable(page) for words in manual.calls(shown.command)]
    left = [words for line in lines if is_run(line) and (words := words_of(line)) not in elsewhere]
    jobs = [(str(project.side / str(at)), words) for at, words in enumerate(left)]
    for folder, words in jobs:
        shutil.copytree(project.root if QUEUE_COMMANDS & {*words} else prepared.root, folder)
    argv = [sys.executable, "-m", "tests.support.forked", json.dumps(jobs)]
    done = subprocess.run(argv, cwd=ROOT, env=project.env, input="", capture_output=True, text=True, check=True)
    results = dict(zip((" ".join(words) for _, words in jobs), json.loads(done.stdout), strict=True))
    assert len(results) > 100 and results["phase list"][0] == 0
    assert {line: out for line, (code, out) in results.items() if code not in range(5) or "Traceback" in out} == {}


@pytest.mark.parametrize("words", manual.examples("surefoot ui"), ids=" ".join)
def test_an_example_of_the_page_serves_until_it_is_stopped(words, garden):
    (browser := garden.side / "browser").write_text('#!/bin/sh\necho "$1" > "$TMPDIR/opened"\n')
    browser.chmod(0o755)
    garden.env["BROWSER"] = str(browser)
    server = garden.start(*words)
    try:
        link = server.stdout.readline().split()[-1]
        wait_until(lambda: "--open" not in words or garden.noted("opened") == [link])
        assert urllib.request.build_opener(urllib.request.ProxyHandler({})).open(link).status == 200
    finally:
        server.send_signal(signal.SIGTERM)
        errors = server.communicate()[1]
    assert (server.returncode, errors) == (0, "")


@pytest.mark.parametrize("words", manual.examples("surefoot mcp"), ids=" ".join)
def test_an_example_of_the_mcp_server_answers_its_client(words, garden):
    shutil.copytree(garden.root, garden.side / "shop")
    server = garden.start(*words, stdin=subprocess.PIPE, cwd=garden.side)
    about = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "manual", "version": "1"}}
    print(
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": about}), file=server.stdin, flush=True
    )
    reply = json.loads(server.stdout.readline())
    server.communicate()
    assert reply["result"]["serverInfo"]["name"] == "surefoot" and server.returncode == 0
