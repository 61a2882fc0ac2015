from surefoot.base.repository import Repository
from surefoot.base.stored import Stored
from surefoot.operations import material
from surefoot.operations.ask import citations, shown


def test_false_citations_are_told_from_true_ones_and_from_other_colons(project):
    project.commit({"app/calc.py": "def add(a, b):\n    return a + b\n" + "\n" * 8})
    code = citations.Code(Stored(Repository.at(project.root).git, project.head), {"docs/new.md": b"# New\n"})

    def faults(value):
        return list(filter(None, map(code.fault, citations.within(value))))

    true = [
        "See app/calc.py:2, `calc.py:1-2` and (./app/calc.py:10).",
        "Not files: localhost:8080, example.com:443, 10.0.0.1:80, http://a.py:80, at 12:30, Python 3.11:2",
        {"file": "app/calc.py", "line": 1, "quote": "return  a+b"},
        {"nested": [{"file": "docs/new.md"}], "path": "planned.py"},
    ]
    assert faults(true) == []
    assert faults("It is in app/calc.py:9-11.") == ["you cite app/calc.py:11, and the file has 10 lines"]
    assert faults("`app/calk.py:1`") == ["you cite app/calk.py, and there is no such file; there is app/calc.py"]
    assert "'return a + b' are not there" in faults({"file": "app/calc.py", "line": 9, "quote": "return a + b"})[0]
    assert len(faults([{"file": "../repo/app/calc.py"}, {"file": "app"}, {"file": "app/calc.py", "line": 0}])) == 3


def test_any_result_is_laid_out_for_reading():
    fields = {
        "places": [{"shows": "one\ntwo", "file": "a.py", "line": 3}],
        "not_examined": [],
        "is_safe": False,
        "count": 0,
        "notes": "First\n\nSecond",
    }

    assert list(shown.lines(fields)) == [
        *("", "Places:", "  - a.py:3", "    shows:", "      one", "      two"),
        *("", "Is safe: no", "Count: 0"),
        *("", "Notes:", "  First", "", "  Second"),
    ]


def test_material_gives_the_next_adr_and_the_commits_since_the_last_version(project):
    repo = Repository.at(project.root)

    def given(name):
        return "".join(each.text for each in material.gather(repo, [name], project.head))

    project.commit({"a.py": "", "db/0009_users.md": ""}, "feat: old")
    assert "no numbered ADRs" in given("adrs")
    assert "No release has been tagged" in given("commits")
    assert given("roadmap") == given("map") == given("project") == given("requirements") == ""

    project.git("tag", "v1.2.0")
    project.commit({"doc/decisions/0002_use_csv.md": "# 2. Use CSV\n", "doc/decisions/README.md": ""}, "fix: a slip")
    project.git("tag", "deployed")
    assert "doc/decisions/, where the next number is 3" in given("adrs")
    assert "0002_use_csv.md: 2. Use CSV" in given("adrs")
    assert "+# 2. Use CSV" in given("diff")

    project.commit({".planning/STATE.md": "x"}, "feat: only records")
    assert "tagged v1.2.0.\n1 commit since" in given("commits")
    assert "call for a patch version" in given("commits")
    assert material.bump(["fix: a", "feat(cli): b"]) == "minor"
    assert material.bump(["feat: a", "fix(io)!: b"]) == material.bump(["fix: a\n\nBREAKING CHANGE: b"]) == "major"
