"""The page in Chromium, while real runs go on."""

from playwright.sync_api import expect

from tests.support import tally
from tests.web import larder
from tests.web.browser import served, started


def tab_to(page, selector):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    raise AssertionError(f"Tab never reaches {selector}")


def node(page, plan):
    return page.locator(f".graph [data-key='{plan}'] .state")


def test_run_is_followed_live_and_takes_an_answer_given_by_keyboard(project, page):
    crew = larder.set_up(project)
    with served(project) as url:
        page.goto(url)
        expect(page.locator(".lead")).to_contain_text("surefoot run 2")
        expect(page.locator(".graph .state")).to_have_text(["pending"] * 6)
        page.evaluate("window.neverReloaded = true")
        with started(project, "run", "2") as run:
            larder.wait_for_the_question(crew)
            expect(page.locator(".question")).to_contain_text("Are they one ingredient?")
            states = ["proven", "building", "blocked", "pending", "pending", "pending"]
            expect(page.locator(".graph .state")).to_have_text(states)
            expect(page).to_have_title("(1) Now · Larder")

            tab_to(page, "textarea")
            page.keyboard.type("They are the sme")
            page.keyboard.press("ArrowLeft")
            page.keyboard.press("ArrowLeft")
            page.evaluate("scrollTo(0, 150)")
            (project.side / "pantry").touch()
            expect(node(page, "02-04")).to_have_text("building")
            assert 100 < page.evaluate("scrollY") < 200
            page.keyboard.type("a")
            tab_to(page, "button")
            page.keyboard.press("Enter")

            expect(page.locator("#notice")).to_have_text("Answered 02-03.q1 with retry.")
            expect(node(page, "02-05")).to_have_text("building")
            expect(page.locator(".question")).to_have_count(0)
            assert "They are the same" in crew.brief("02-03") and page.evaluate("window.neverReloaded")

            tab_to(page, "[data-key='02-05'] a")
            page.keyboard.press("Enter")
            page.wait_for_url("**/plan-02-05")
            tab_to(page, "[data-key='02-05.1'] summary")
            page.keyboard.press("Enter")
            (project.side / "aisles").touch()
            (project.side / "stock").touch()
            expect(page.locator("[data-key=diff]")).to_contain_text("2 files, landed")
            expect(page.locator("[data-key='02-05.1'] pre")).to_be_visible()
            expect(page.locator("[data-key='02-05.1'] pre")).to_contain_text("Sort the list by aisle")
            expect(page.locator("[data-key='02-05.1'] summary")).to_be_focused()
            assert run.wait() == 0

        page.goto(f"{url}plan-02-01")
        expect(page.locator("[data-key=findings]")).to_contain_text(larder.FINDING)
        expect(page.locator("[data-key='units.py'] .added")).to_have_text(["1def units():", '2    return "units"'])
        expect(page.locator("[data-key=receipts] tr", has_text="the old code").first).to_contain_text("failed")
        expect(page.locator("[data-key=receipts] .state.failed")).to_have_count(0)
        page.goto(f"{url}plan-02-02")
        expect(page.locator(".about")).to_contain_text("money unknown · tokens unknown")
        page.goto(f"{url}phase-2")
        expect(page.locator("[data-key=criteria] .state")).to_have_text(["met", "met"])
        page.goto(f"{url}requirements")
        expect(page.locator("tbody .state")).to_have_text(["proven", "proven", "proven", "pending"])
        expect(page.locator("[data-key=LIST-02] code")).to_contain_text(["test_pantry", "test_stock"])
        page.goto(f"{url}cost")
        expect(page.locator(".figures dd").first).to_have_text("at least $1.75")
        expect(page.locator("[data-key=role] tr", has_text="verifier")).to_contain_text("unknown")
        page.goto(f"{url}facts")
        expect(page.locator(".item")).to_contain_text(["Recipes are stored as YAML"])
        project.write({"recipes.py": "def load_recipes():\n    return yaml.safe_load()\n"})
        expect(page.locator(".item")).to_contain_text(["Nothing is stale"])
        assert all(each.startswith(url) for each in page.requested)
    expect(page.locator("#offline")).to_be_visible()


def test_note_outlives_its_question_and_a_refusal(crew, project, page):
    project.configure(checks={"test": "true"})
    crew.script(task=[tally.turn(code={"a.txt": "a"})])
    project.do("--no-land", expect=None)
    with served(project) as url:
        page.goto(url)
        page.get_by_role("radio", name="change").check()
        assert page.locator("textarea:invalid").count() == 1
        page.locator("textarea").fill(" ")
        page.keyboard.press("Control+Enter")
        expect(page.locator("form [role=alert]")).to_contain_text("the answer change needs a note")
        page.locator("textarea").fill("half a thought")
        project.surefoot("answer", "discard")
        expect(page.locator(".gone")).to_be_visible()
        expect(page.locator("textarea")).to_have_value("half a thought")
        expect(page.locator("textarea")).to_be_focused()
