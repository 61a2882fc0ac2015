"""Reading GSD's documents as people and models really write them."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from surefoot.base import shell
from surefoot.base.repository import Repository
from surefoot.base.strict import strict
from surefoot.planning import graph, verify
from surefoot.planning.markup import inner
from surefoot.planning.plan import Plan
from surefoot.planning.project import Project


def sorted_block(block, name="Do it", done=""):
    text = f"<task><name>{name}</name><verify>{block}</verify><done>{done}</done></task>"
    return [(item.kind, item.text) for item in verify.sort(Plan(text), Path("/my/repo"))]


@pytest.mark.parametrize(
    ("block", "commands"),
    [
        ("pytest -q", ["pytest -q"]),
        ("<automated>a &amp;&amp; b 2>&amp;1</automated>\n<automated>just c</automated>", ["a && b 2>&1", "just c"]),
        ("<automated><![CDATA[make a < b]]></automated><manual>Look</manual>", ["make a < b"]),
        ("```bash\n$ cd web\n$ npm test\n```\nAll should pass.", ["cd web\nnpm test"]),
        ("Run `go vet ./...` to confirm it passes.", ["go vet ./..."]),
        ("- `dotnet build` succeeds\n- The page looks right", ["dotnet build"]),
        ("cargo check passes", ["cargo check"]),
        ("1. `grep -n old src/a.ts` returns no matches", ["! grep -n old src/a.ts"]),
        ('python -c "\nimport a\nassert a.b\n"', ['python -c "\nimport a\nassert a.b\n"']),
        ("grep -q exists notes.txt", ["grep -q exists notes.txt"]),
        ("cd /my/repo && make", ["make"]),
        ("cd /my/repo/web && make", ["cd ./web && make"]),
        ("grep -q x /my/repo/a.txt", ["grep -q x ./a.txt"]),
        ("/opt/python/bin/python -m pytest", ["/opt/python/bin/python -m pytest"]),
        ("grep x a && exit 1 || echo none", ["grep x a && exit 1 || echo none"]),
        ("python serve.py & sleep 1; curl -f localhost:8000", ["python serve.py & sleep 1; curl -f localhost:8000"]),
    ],
)
def test_final_commands_are_found(block, commands):
    assert [text for kind, text in sorted_block(block) if kind == "final"] == commands


@pytest.mark.parametrize(
    ("block", "kind"),
    [
        ("The button turns green", "unusable"),
        ("npm run dev shows the landing page", "unusable"),
        ("`grep -c x a` returns 3", "unusable"),
        ("<automated>MISSING — needs a browser</automated>", "unusable"),
        ("```r\nlibrary(x)\n```", "unusable"),
        ("cd /home/them/app && npm test", "unusable"),
        ("grep x /Users/them/app/README.md", "unusable"),
        ("cd /my/repository && make", "unusable"),
        ("pytest || true", "unusable"),
        ("grep old a.py # should return nothing", "unusable"),
        ("test -f .planning/phases/01/01-01-SUMMARY.md", "unusable"),
        ("curl -f https://example.invalid/health", "external"),
        ("docker compose ps", "external"),
        ("npm run dev", "external"),
        ("<human-check>Open the app</human-check>", "external"),
        ('pytest | grep -q failed && echo "RED state confirmed"', "intermediate"),
        ("pytest tests/a.py shows failing tests", "intermediate"),
    ],
)
def test_other_blocks_do_not_gate(block, kind):
    assert [found for found, _ in sorted_block(block)] == [kind]


@pytest.mark.parametrize(
    ("name", "done", "kind"),
    [
        ("Write failing tests for the fix", "", "intermediate"),
        ("Task 1 (RED): handler tests", "", "intermediate"),
        ("Create the suite", "Tests fail, as the endpoint is missing", "intermediate"),
        ("RED-GREEN: strict paths", "", "final"),
        ("Fix the failing tests", "", "final"),
        ("Write a failing test and make it pass", "", "final"),
        ("Add the limiter", "The RED test passes", "final"),
        ("Reject bad input", "A negative amount must fail with ValueError", "final"),
    ],
)
def test_test_first_tasks_are_told_from_the_rest(name, done, kind):
    assert sorted_block("pytest -q", name, done) == [(kind, "pytest -q")]


def test_plan_without_tasks_falls_back_on_its_verification_section():
    parsed = Plan("<feature>x</feature>\n<verification>\n- [ ] `npm test` passes\n</verification>")
    assert [item.text for item in verify.sort(parsed, Path("/r"))] == ["npm test"]


def test_quoted_markup_and_bad_yaml_elsewhere_do_not_confuse_a_plan():
    text = (
        '---\nplan: 08\ndepends_on: [08, 2.10]\nmust_haves:\n  pattern: "a\\.b" and: @more\n---\n'
        "Use `<task>` blocks.\n```\n<task>example</task>\n```\n<!-- <task>old</task> -->\n"
        "<task type='auto'><name>One</name>\n"
        "<action>\n```unclosed\na < b && c\n</action>\n<verify>make</verify>\n</task>\n"
        '<task type="checkpoint:decision"><decision>Two?</decision><option id="a">A</option></task>'
    )
    parsed = Plan(text)
    assert parsed.depends_on == ["08", "2.10"]
    assert [(task.name, task.checkpoint, task.options) for task in parsed.tasks] == [
        ("One", None, {}),
        ("Two?", "decision", {"a": "A"}),
    ]
    assert inner(parsed.tasks[0].body, "verify") == "make"


@pytest.mark.parametrize(
    ("head", "needs"),
    [
        *(
            (f"depends_on: {written}", ["02-01"])
            for written in ('["02-01"]', "[2-1]", "[01]", "02-01-PLAN.md", "\n  - 02-01")
        ),
        ("wave: 2", ["02-01"]),
        ("wave: 2\ndepends_on: []", []),
        ("depends_on: [01-03, 01-old]", []),
    ],
)
def test_spellings_of_a_dependency(project, head, needs):
    project.write(
        {".planning/ROADMAP.md": "- [x] Phase 1: Old\n## Phase 2: New\n", ".planning/phases/01-old/notes.md": ""}
    )
    project.write(
        {
            ".planning/phases/CK-02-new/02-01-PLAN.md": "",
            ".planning/phases/CK-02-new/02-02-PLAN.md": f"---\n{head}\n---\n",
        }
    )
    found = Project(Repository.at(project.root))
    assert graph.resolve(found.phases[1], found).needs["02-02"] == needs


def test_real_projects_open_and_their_checks_sort(corpus, project):
    """Nothing from the corpus is run."""
    kinds = Counter()
    for source in corpus:
        shutil.rmtree(project.root / ".planning", ignore_errors=True)
        shutil.copytree(source / "planning", project.root / ".planning", copy_function=shutil.copyfile)
        for folder in (project.root / ".planning", *(project.root / ".planning").rglob("*/")):
            folder.chmod(0o755)
        problems = {problem["code"] for problem in project.status()["problems"]}
        assert problems <= {"unknown-dependency", "ambiguous-phase", "bad-frontmatter", "no-workstream"}, source.name
        for path in (project.root / ".planning").rglob("*PLAN.md"):
            for item in verify.sort(Plan(path.read_text()), project.root):
                kinds[item.kind] += 1
                assert item.kind != "final" or ("cd /home/" not in item.text and shell.is_valid(strict(item.text))), (
                    item.text
                )
    assert len(kinds) == 4 and kinds["final"] > kinds.total() / 2
