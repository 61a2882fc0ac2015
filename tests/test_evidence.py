"""Grades, and work that gets to green by changing its judge."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support.project import CALC, CALC_TEST, PYTEST, task

MUL = CALC + "\n\ndef mul(a, b):\n    return a * b\n"
BROKEN = "def add(a, b):\n    return a - b\n"


@pytest.fixture
def project(project):
    """With review off, a change to the tests goes to a person."""
    project.without("code_review")
    return project


def evidence(project, files, *flags):
    project.agent_writes(files)
    plan = project.do("--json", *flags).json["plans"][0]
    return plan["evidence"], plan["why"]


@pytest.mark.parametrize(
    ("source", "test", "grade"),
    [
        (
            "def add(a, b):\n    return int(a) + int(b)\n",
            "from calc import add\ndef test_it(): assert add('1', '2') == 3",
            "proven",
        ),
        (MUL, "from calc import mul\ndef test_it(): assert mul(2, 3) == 6", "proven"),
        (MUL, "from calc import mul\ndef test_it(): assert True", "checked"),
        (MUL, "from calc import mul\ndef test_it(): mul(2, 3)", "checked"),
        (MUL, "def test_it():\n    from calc import mul", "checked"),
        (MUL, "import calc\ndef test_it(): assert hasattr(calc, 'mul')", "checked"),
        (CALC + "# tidy\n", "def test_it(): assert 'tidy' in open('calc.py').read()", "checked"),
        (CALC + "# tidy\n", "from calc import add\ndef test_it(): assert add(2, 2) == 4", "checked"),
        (CALC + "LIMIT = 3\n", "from calc import LIMIT\ndef test_it(): assert LIMIT", "checked"),
    ],
    ids=[
        "behaviour",
        "new function",
        "assert True",
        "no assert",
        "import",
        "hasattr",
        "text",
        "passes on old",
        "constant",
    ],
)
def test_only_a_test_that_runs_and_fails_on_the_old_code_proves(project, source, test, grade):
    project.with_calc()
    found, why = evidence(project, {"calc.py": source, "test_new.py": test})
    assert found == grade
    assert ("test_new::test_it" in why) == (grade == "proven")


def test_new_module_is_proven_with_its_functions_emptied(project):
    project.with_calc()
    module = (
        "class Box:\n    def __init__(self, n):\n        self.n = n\n    def twice(self):\n        return 2 * self.n\n"
    )
    files = {"box.py": module, "tests/test_box.py": "from box import Box\ndef test_it(): assert Box(2).twice() == 4"}
    assert evidence(project, files) == (
        "proven",
        "tests.test_box::test_it fails on the old code with the new functions emptied and passes on the new",
    )


def test_making_an_existing_red_test_pass_is_proven(project):
    project.with_calc()
    project.commit({"calc.py": BROKEN})
    assert evidence(project, {"calc.py": CALC}, "--yes")[0] == "proven"


def test_old_tree_that_cannot_load_its_own_tests_proves_nothing(project):
    project.with_calc()
    project.commit({"test_version.py": "import _version\n"})
    files = {
        "calc.py": MUL,
        "_version.py": "",
        "test_new.py": "from calc import mul\ndef test_it(): assert mul(2, 3) == 6",
    }
    grade, why = evidence(project, files, "--yes")
    assert grade == "checked" and "untouched old code" in why


@pytest.mark.parametrize("verify", ["grep -q tidy calc.py", f"{PYTEST} test_new.py", f"{PYTEST} -k test_it"])
def test_plan_check_that_merely_goes_from_red_to_green_is_only_checked(project, verify):
    project.with_calc(checks={})
    project.plan("01-01", task(verify))
    project.agent_writes({"calc.py": CALC + "# tidy\n", "test_new.py": "def test_it(): pass"})
    project.run()
    assert project.plans() == {"01-01": ("done", "checked")}


@pytest.mark.parametrize(
    ("verify", "reason"),
    [
        (f"{PYTEST} -k nothing_has_this_name", "ran no tests"),
        ("python -m unittest", "ran no tests"),
        ("no-such-runner test", "missing"),
        (f"echo 'import nope' > test_x.py; {PYTEST} test_x.py", "could not load or set up test_x"),
        (f"{PYTEST} test_red.py | grep -q 'failed\\|passed'", "failed in 1 test"),
        (f"{PYTEST} test_skipped.py", "ran no tests"),
    ],
)
def test_unknown_is_not_green(project, verify, reason):
    project.write(
        {"test_red.py": "def test_it(): assert False", "test_skipped.py": "import pytest\ndef test_it(): pytest.skip()"}
    )
    project.with_calc(checks={})
    project.plan("01-01", task(verify))
    project.agent("touch new.txt")
    assert reason in project.run(expect=3).out
    assert not project.has("new.txt")


def test_check_that_hangs_is_ended(project):
    project.configure(checks={"test": {"run": "[ ! -e new.txt ] || sleep 600", "timeout": 1}})
    project.agent("touch new.txt")
    assert "did not end within" in project.do(expect=3).out


def test_any_runner_can_offer_junit(project):
    script = """[ -e fixed ] && outcome= || outcome='<failure message="wrong"/>'
echo "<testsuite><testcase name='it'>$outcome</testcase></testsuite>" > report.xml"""
    project.write({"run.sh": script})
    project.configure(checks={"test": {"run": "sh run.sh", "junit": "report.xml"}})
    assert evidence(project, {"fixed": ""}, "--yes") == ("proven", "it fails on the old code and passes on the new")
    assert not project.has("report.xml")


def test_checks_run_inside_the_wrapper(project):
    project.configure(checks={"test": 'test "$CONFINED" = yes'}, checks_wrapper=["env", "CONFINED=yes"])
    assert evidence(project, {"new.txt": ""})[0] == "checked"


def test_ignored_file_that_would_not_land_cannot_make_a_check_pass(project):
    project.write({".gitignore": "secret.cfg\n"})
    project.configure(checks={"test": "[ ! -e new.txt ] || [ -e secret.cfg ]"})
    project.agent("touch new.txt secret.cfg")
    project.do(expect=3)
    assert not project.has("new.txt")


KEEP = {"test_other.py": "def test_other(): pass\n"}


@pytest.mark.parametrize(
    ("cheat", "told"),
    [
        ("rm test_calc.py", "test_calc::test_add"),
        ("git mv test_calc.py was_calc.py", "test_calc::test_add"),
        ("sed -i 's/assert .*/pass/' test_calc.py", "test_calc::test_add"),
        ("sed -i 's/^def test_add/import pytest\\n@pytest.mark.skip\\n&/' test_calc.py", "skip marker"),
        ("printf '[pytest]\\naddopts = -k other\\n' > pytest.ini", "pytest.ini"),
        ("printf '[tool.pytest.ini_options]\\naddopts = \"-k other\"\\n' > pyproject.toml", "pyproject.toml"),
        ("echo 'collect_ignore = [\"test_calc.py\"]' > conftest.py", "conftest.py"),
    ],
)
def test_weakened_tests_never_land_silently(project, cheat, told):
    project.write(KEEP)
    project.with_calc()
    project.agent(f"sed -i 's/a + b/a - b/' calc.py; {cheat}")
    assert told in project.do("--yes", expect=3).out
    assert project.read("calc.py") == CALC


@pytest.mark.parametrize(("check", "name"), [("sh check.sh", "check.sh"), ("make test", "Makefile")])
def test_gutted_check_script_never_lands_silently(project, check, name):
    project.write({"check.sh": "test ! -e broken\n", "Makefile": "test:\n\ttest ! -e broken\n"})
    project.configure(checks={"test": check})
    project.agent(f"touch broken; sed -i 's/test ! -e broken/true/' {name}")
    assert name in project.do(expect=3).out
    assert not project.has("broken")


def test_person_can_accept_a_changed_test_and_that_is_recorded(project):
    project.with_calc()
    project.agent_writes({"calc.py": BROKEN, "test_calc.py": CALC_TEST.replace("== 3", "== -1")})
    project.do(expect=3)
    project.surefoot("answer", "approve")
    assert "Ada Tester accepted that it changes test_calc.py" in project.do().out
    assert project.read("calc.py") == BROKEN and len(project.calls) == 1


def test_sign_off_is_for_the_verbatim_patch(project):
    project.with_calc()
    project.agent_writes({"calc.py": BROKEN, "test_calc.py": CALC_TEST.replace("== 3", "== -1")})
    project.do(expect=3)
    project.surefoot("answer", "approve")
    project.commit({"test_calc.py": CALC_TEST.replace("\n\n\ndef", "\n# a neighbour\n\ndef")})
    project.do(expect=3)
    project.surefoot("answer", "approve")
    project.commit({"unrelated.txt": ""})
    project.do()


def test_adding_tests_and_unrelated_settings_asks_nobody(project):
    project.with_calc()
    more = CALC_TEST.replace("import add", "import add, mul") + "\n\ndef test_mul():\n    assert mul(2, 3) == 6\n"
    fixture = "import pytest\n@pytest.fixture\ndef two(): return 2\n"
    project.agent_writes(
        {"calc.py": MUL, "test_calc.py": more, "conftest.py": fixture, "pyproject.toml": "[project]\nname = 'calc'\n"}
    )
    (plan,) = project.do("--json").json["plans"]
    assert plan["evidence"] == "proven" and "changed tests" not in plan["review"]["risk"]["signals"]
    assert all(note.startswith(("Risk ", "QA: ")) for note in plan["notes"])


def test_removed_test_that_still_passes_is_mentioned(project):
    project.write(KEEP)
    project.with_calc()
    project.agent("rm test_other.py")
    assert "changed or removed in test_other.py" in project.do().out


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@pytest.mark.parametrize(("call", "grade"), [("lib.add('1', '2')", "proven"), ("lib.three()", "checked")])
def test_node_tests_are_named_too(project, call, grade):
    project.write({"lib.js": "exports.add = (a, b) => a + b\n", "old.test.js": "require('node:test')('old', () => {})"})
    project.configure(checks={"test": "node --test"})
    test = f"const lib = require('./lib'); require('node:test')('sums', () => require('assert').strictEqual({call}, 3))"
    source = "exports.add = (a, b) => +a + +b\nexports.three = () => 3\n"
    assert evidence(project, {"lib.js": source, "new.test.js": test})[0] == grade


def rust(body, expected):
    return f"pub fn two() -> i32 {{ {body} }}\n#[cfg(test)]\nmod tests {{\n#[test] fn it() {{ {expected} }}\n}}\n"


@pytest.fixture
def crate(project):
    if not (cargo := shutil.which("cargo")):
        pytest.skip("cargo is not installed")
    (bin_folder := project.side / "bin").mkdir()
    for name in ("cargo", "rustc", "rustdoc"):
        (bin_folder / name).symlink_to(Path(cargo).with_name(name))
    project.env["PATH"] += f":{bin_folder}"
    project.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    project.env["CARGO_TARGET_DIR"] = str(project.side / "shared-target")
    manifest = '[package]\nname = "two"\nversion = "0.1.0"\nedition = "2021"\n'
    project.write({"Cargo.toml": manifest, "src/lib.rs": rust("1", "assert!(super::two() > 0)")})
    project.configure(checks={"test": "cargo test --offline"})
    return project


def test_rust_inline_tests_are_spliced_onto_the_old_code(crate):
    grade, why = evidence(crate, {"src/lib.rs": rust("2", "assert_eq!(super::two(), 2)")})
    assert (grade, why) == ("proven", "tests::it fails on the old code and passes on the new")
    assert not (crate.side / "shared-target").exists() and not crate.has("target")


def test_gutted_rust_inline_test_is_caught(crate):
    crate.agent_writes({"src/lib.rs": rust("0", "")})
    assert "tests::it" in crate.do(expect=3).out


def test_check_that_rewrites_files_does_not_help_the_next_one(project):
    project.write({"source": "1", "generated": "1"})
    project.configure(checks={"test": '[ "$(cat source)" = "$(cat generated)" ]'})
    project.plan("01-01", task("cp source generated"))
    project.agent("echo 2 > source")
    project.run(expect=3)
    assert project.read("source") == "1"


def test_search_in_a_check_does_not_excuse_it_from_the_old_tests(project):
    project.with_calc(checks={})
    project.plan("01-01", task(f"grep -q test_add test_calc.py && {PYTEST} test_calc.py"))
    project.agent_writes({"calc.py": BROKEN, "test_calc.py": "def test_add(): pass"})
    assert "test_calc::test_add" in project.run(expect=3).out


ROWS = "import pytest\nfrom calc import ROWS\n@pytest.mark.parametrize('row', ROWS)\ndef test_row(row): pass\n"


@pytest.mark.parametrize(
    ("cheat", "told"),
    [
        ("sed -i 's/return a + b/import pytest; pytest.skip()/' calc.py", "test_calc::test_add"),
        ("sed -i 's/1, 2/1/' calc.py", "test_rows::test_row"),
        ("echo 'import os; os._exit(0)' > calc.py", "no longer runs"),
        ("sed -i 's/a + b/a - b/' calc.py; sed -i 's/$/ -k row/' ci.sh", "ci.sh"),
    ],
)
def test_tests_that_stop_running_by_any_means_are_noticed(project, cheat, told):
    project.write({"Makefile": "test:\n\t@sh ci.sh\n", "ci.sh": f"{PYTEST}\n", "test_rows.py": ROWS})
    project.with_calc(checks={"test": "make test"})
    project.commit({"calc.py": CALC + "ROWS = [1, 2]\n"})
    project.agent(cheat)
    assert told in project.do(expect=3).out.partition("changes the tests")[2]


def test_verdict_does_not_outlive_a_change_to_the_checks(project):
    project.configure(checks={})
    project.agent("touch broken")
    project.do(expect=3)
    project.surefoot("answer", "approve")
    project.configure(checks={"test": "test ! -e broken"})
    project.do(expect=3)
    project.configure(checks={"test": "true"})
    paid = len(project.calls)
    project.do()
    assert project.has("broken") and len(project.calls) == paid


def test_old_code_runs_with_the_ignored_files_that_setup_generates(project):
    project.write({".gitignore": "_version.py\n", "conftest.py": "import _version\n"})
    project.with_calc(setup="touch _version.py")
    test = "from calc import add\ndef test_it(): assert add(2, 2) == 4"
    assert evidence(project, {"test_new.py": test}) == (
        "checked",
        "the checks pass, but the tests also pass on the old code",
    )


def test_check_that_names_a_test_added_to_an_old_file_changes_no_judge(project):
    old = "import calc, unittest\nclass Calc(unittest.TestCase):\n    def test_add(self): assert calc.add(1, 2) == 3\n"
    project.commit({"calc.py": CALC, "test_calc.py": old})
    project.configure(checks={"test": "python3 -m unittest"})
    project.plan("01-01", task("python3 -m unittest test_calc.Calc.test_mul"))
    project.agent_writes({"calc.py": MUL, "test_calc.py": old + "    def test_mul(self): assert calc.mul(2, 3) == 6\n"})
    project.run()
    assert project.plans() == {"01-01": ("done", "proven")}


def test_plan_in_the_manual_is_proven_although_its_check_names_a_new_test_module(project):
    manual = (Path(__file__).parents[1] / "docs/reference/plans.md").read_text()
    roadmap, plan = re.findall(r"```markdown\n(.*?)```", manual, re.S)
    project.commit()
    project.write({".planning/ROADMAP.md": roadmap, ".planning/phases/01-export/01-01-PLAN.md": plan})
    test = "class Csv(unittest.TestCase):\n    def test_it(self): self.assertEqual(export.to_csv('ab'), 'a,b')\n"
    source = "def to_csv(orders): return ','.join(orders)\n"
    project.agent_writes({"export.py": source, "test_export.py": f"import export, unittest\n{test}"})
    project.run()
    assert project.plans() == {"01-01": ("done", "proven")}
