"""Every view, live and in a report, of a project in which every text is hostile."""

import json
import re
import sys

import pytest
from playwright.sync_api import expect

from tests.support import tally
from tests.support.crew import Crew
from tests.support.project import Project
from tests.web.browser import served

SECRET, LOGIN = "hunter2-not-a-real-key", "ada:opensesame"
FIELDS = "project phase goal criterion title requirement fact file code summary finding question task check developer"


def hostile(field):
    return f"<img src=x onerror=alert(1) class='{field}'>\"&amp;{{{{7*7}}}}"


def files_of(project):
    return {path: path.stat().st_mtime_ns for path in (project.root, *project.root.rglob("*"))}


@pytest.fixture(scope="module")
def project(tmp_path_factory, tools):
    project = Project(tmp_path_factory.mktemp("hostile"), tools)
    project.env["PGPASSWORD"] = SECRET
    wide, folder = "W" * 300, ".planning/phases/01-a"
    private = f"{project.root}/a {project.home}/b {SECRET} https://{LOGIN}@example.invalid/ https://t0ken@a.invalid"
    (first,) = tally.plan("01-01", "a", requirements=["A-01"], verify="true", head="risk: elevated\n").values()
    (second,) = tally.plan("01-02", "b", needs=["01-01"], action=f"{private} </pre></script>{wide}").values()
    project.write(
        {
            ".planning/PROJECT.md": f"# {hostile('project')}\n",
            ".planning/ROADMAP.md": f"### Phase 1: {hostile('phase')}\n**Goal**: {hostile('goal')} {wide}\n"
            f"**Success Criteria**:\n  1. {hostile('criterion')}\n",
            ".planning/REQUIREMENTS.md": f"- [ ] **A-01**: {hostile('requirement')} [x](javascript:alert(1)) {wide}\n",
            ".planning/MASTER-CONTEXT.md": f'## Verified Facts\n- {hostile("fact")} [anchor: {wide[:200]} "x"]\n',
            f"{folder}/01-01-PLAN.md": first.replace("The tally can a", hostile("title")),
            f"{folder}/01-02-PLAN.md": second.replace("The tally can b", f"{'a ' * 28}{SECRET}"),
            f"{folder}/01-03-PLAN.md": second.replace("[01-01]", "[01-02]"),
        }
    )
    project.configure(checks={"test": f"echo ran >> {project.side}/ran # {hostile('check')}"})
    project.env["GIT_AUTHOR_NAME"] = "\"&amp;' class='developer' {{7*7}} Ada"
    code = {hostile("file"): f"{hostile('code')}\n{wide}\n\u202eevil\n{private}\n", "deploy.pem": "BEGIN A KEY\n"}
    finding = {"severity": "minor", "file": hostile("file"), "line": 1, "claim": hostile("finding")}
    crew = Crew(project)
    asks = tally.turn(status="blocked", summary=hostile("question"))
    turns = {"01-01": [tally.turn(code=code, summary=hostile("summary"))], "01-02": [asks], "task": [asks]}
    crew.script(turns, skeptic=[tally.turn(findings=[finding])])
    project.run(expect=3)
    project.surefoot("do", hostile("task"), expect=3)
    return project


def walk(page, start):
    """The text of every view that links lead to, each with all its sections open, on a narrow screen."""
    page.set_viewport_size({"width": 360, "height": 640})
    texts, waiting = {}, [start]
    while waiting:
        if (address := waiting.pop()) not in texts:
            page.goto(address)
            expect(page.locator("h1:visible")).to_have_count(1)
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            assert page.locator("body :is(img, script, [onerror], b[x])").count() == 0, address
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
            texts[address] = page.locator("body").inner_text()
            assert "cannot be shown" not in texts[address], address
            waiting += page.locator(".view a:visible").evaluate_all("links => links.map(each => each.href)")
    return texts


def assert_all_is_shown_as_text(texts):
    whole = "\n".join(texts.values())
    assert len(texts) == 10 and "<U+202E>evil" in whole and "BEGIN A KEY" not in whole
    assert [field for field in FIELDS.split() if f"class='{field}'" not in whole] == []
    assert hostile("code") in whole


def test_live_page_shows_hostile_text_as_text_fits_a_phone_and_changes_nothing(project, page):
    before, ran = files_of(project), project.noted("ran")
    with served(project) as url:
        assert_all_is_shown_as_text(walk(page, f"{url}now"))
        assert all(each.startswith(url) for each in page.requested)
    assert (files_of(project), project.noted("ran")) == (before, ran)


def test_report_has_the_same_views_in_one_file_without_paths_or_secrets(project, page, tmp_path):
    before, file = files_of(project), tmp_path / "report.html"
    without_extra = "import sys; sys.modules.update(starlette=None, uvicorn=None); import runpy; runpy.run_module"
    program, project.program = project.program, [sys.executable, "-c", f"{without_extra}('surefoot', None, '__main__')"]
    try:
        written = project.surefoot("report", str(file), "--json").json
        assert project.refusal("ui")["code"] == "missing-extra"
    finally:
        project.program = program
    assert written == {"path": str(file), "views": 10, "bytes": file.stat().st_size} and files_of(project) == before
    text = file.read_text()
    private = (str(project.root.parent), sys.prefix, SECRET[:6], LOGIN, "t0ken", "--agent-command")
    assert [each for each in private if each in text] == [] and "./a ~/b **** https://****@example.invalid/" in text

    page.goto(file.as_uri())
    expect(page.locator(".view:visible")).to_have_id("now")
    assert page.locator("textarea, button, input[type=radio]:enabled").count() == 0
    assert_all_is_shown_as_text(walk(page, f"{file.as_uri()}#now"))
    assert all(each.startswith(file.as_uri()) for each in page.requested)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_colour_of_text_is_legible(project, page, tmp_path, scheme):
    def luminance(colour):
        parts = (int(part * (3 - len(part)), 16) / 255 for part in re.findall("." * (len(colour) // 3), colour[1:]))
        linear = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in parts)
        return sum(weight * each for weight, each in zip((0.2126, 0.7152, 0.0722), linear, strict=True)) + 0.05

    def of(name):
        return luminance(page.evaluate(f"getComputedStyle(document.body).getPropertyValue({json.dumps(name)})"))

    project.surefoot("report", str(tmp_path / "report.html"))
    page.emulate_media(color_scheme=scheme)
    page.goto((tmp_path / "report.html").as_uri())
    assert (of("--page") > of("--ink")) == (scheme == "light")
    for ink in map(of, ("--ink", "--quiet", "--blue", "--green", "--amber", "--red")):
        assert all(max(ink, back) / min(ink, back) >= 4.5 for back in map(of, ("--page", "--card", "--tint")))
