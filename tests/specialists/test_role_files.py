import json

import pytest
from jsonschema import Draft202012Validator

from surefoot.agents import brief, specialists
from surefoot.base.disk import Disk
from surefoot.base.errors import BadInput
from surefoot.config import role_files

PATH = ".planning/roles/mine.md"


def with_file(folder, text, name="mine"):
    file = folder / f".planning/roles/{name}.md"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return Disk(folder)


def role_text(head="", prompt="Look."):
    return f"---\ndescription: Mine\n{head}\n---\n{prompt}\n"


def test_every_built_in_file_loads_and_has_a_valid_schema(tmp_path):
    found, problems = specialists.every(Disk(tmp_path))

    assert not problems
    assert {each.name for each in found} == set(role_files.built_in())
    asked = {each.word for each in found if each.kind == "ask"}
    assert asked == {"investigator", "architect", "discovery", "adr", "docs", "release"}
    for each in found:
        Draft202012Validator.check_schema(each.schema())
        assert brief.prompt(each, brief.HouseRules()).count(each.guidance) == 1


@pytest.mark.parametrize(
    ("head", "line", "message", "remedy"),
    [
        ("teir: 2", 3, "teir is not a key", "did you mean tier?"),
        ("tier: 4", 3, "tier cannot be '4'", "1, 2 and 3"),
        ("kind: review", 3, "kind cannot be", "ask and audit"),
        ("web: maybe", 3, "web cannot be", "true or false"),
        ("word: Two Words", 3, "word cannot be", "small letters"),
        ("material: [roadmap, adr]", 3, "material names 'adr'", "did you mean adrs?"),
        ("commit: big", 3, "commit cannot be", "such as docs"),
        ("commands: ['ls),Bash(*']", 3, "commands has", "plain words"),
        ("commands: [python]", 3, "more than a role may grant itself", "agents.allow"),
        ("commands: [npm run]", 3, "more than a role may grant itself", "agents.allow"),
        ("commands: [git push]", 3, "more than a role may grant itself", "agents.allow"),
        ("writes: [.planning/roles/]", 3, "writes has", "outside .planning/"),
        ("writes: [../other]", 3, "writes has", "inside the project"),
        ("kind: audit\nwrites: [docs/]", 4, "an audit changes nothing", "remove it"),
        ("tier: 1\ntier: 2", 3, "set twice", "remove one"),
        ("result: [a]", 3, "result must be the JSON Schema of an object", "properties"),
        ("result:\n  properties:\n    a:\n      type: text", 6, "result.properties.a.type is not valid", "write it"),
        ("result:\n  properties:\n    a: {pattern: '('}", 5, "result.properties.a.pattern is not valid", "write it"),
        ("result:\n  properties:\n    a:\n      maxitems: 2", 6, "a.maxitems is not a keyword", "maxItems"),
        ("result:\n  properties:\n    a: {$ref: other.json}", 5, "a.$ref is not a keyword", "those are"),
        ("result:\n  properties: {a: {}}\n  required: [b]", 5, "result.required names 'b'", "add it"),
        ("result:\n  properties:\n    summary: {}", 5, "has already", "another name"),
        ("result:\n  properties:\n    a: &x {}\n    b: *x", 6, "aliases are refused", "plainly"),
    ],
)
def test_bad_file_is_refused_with_its_line_key_and_remedy(tmp_path, head, line, message, remedy):
    with pytest.raises(BadInput) as caught:
        specialists.load("mine", role_files.of(with_file(tmp_path, role_text(head)))["mine"])

    assert (caught.value.path, caught.value.line) == (PATH, line)
    assert message in caught.value.message
    assert remedy in caught.value.help


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("mine", "Only a prompt.\n", "description is missing"),
        ("mine", role_text(prompt=""), "no prompt"),
        ("mine", "---\ndescription: Mine\nLook.\n", "never closed"),
        ("mine", b"\xff\x00", "UTF-8"),
        ("skeptic", role_text(), "taken by Surefoot"),
        ("My Role", role_text(), "cannot be a role's name"),
        ("mine", role_text("word: adr"), "calls adr-writer already"),
    ],
)
def test_unusable_file_is_a_problem_and_hides_no_other(tmp_path, name, text, message):
    disk = with_file(tmp_path, text, name)
    found, [problem] = specialists.every(disk)

    assert message in problem.message
    assert len(found) == len(role_files.built_in())
    assert specialists.called(disk, "ask", "investigator").path is None


def test_broken_replacement_does_not_fall_back_on_the_built_in_role(tmp_path):
    with pytest.raises(BadInput, match=r"docs-writer\.md:3: tier"):
        specialists.called(with_file(tmp_path, role_text("tier: 9"), "docs-writer"), "ask", "docs")


def test_replacement_keeps_the_word_of_the_built_in_role_and_none_of_its_rights(tmp_path):
    role = specialists.called(with_file(tmp_path, role_text(), "docs-writer"), "ask", "docs")

    assert (role.guidance, role.writes) == ("Look.", ())


def test_result_is_held_to_the_schema_unless_the_agent_gives_up(tmp_path):
    head = "result:\n  properties:\n    class: {enum: [yes, no]}\n    n: {maxItems: 1}\n  required: [class]"
    text = b"\xef\xbb\xbf" + role_text(head).replace("\n", "\r\n").encode()
    role = specialists.called(with_file(tmp_path, text), "ask", "mine")

    def read(**fields):
        return role.read(json.dumps({"status": "done"} | fields))

    assert role.own(read(**{"class": "no", "n": None, "other": 1})) == {"class": "no"}
    assert "'class' is a required property" in read()
    assert "is too long - at `$.n`" in read(**{"class": "no", "n": [1, 2]})
    assert read(status="blocked").status == "blocked"
    assert role.schema()["required"] == ["status", "class"]


@pytest.mark.parametrize(
    ("word", "allowed", "barred"),
    [
        ("adr", "docs/adr/0002-x.md doc/architecture/decisions/README.md ADR-7.md", "docs/a.md src/address.py"),
        ("docs", "README.md docs/a/b.rst", "a.py CLAUDE.md x/AGENTS.md .claude/agents/a.md .planning/PROJECT.md"),
        ("release", "CHANGELOG.md pyproject.toml a/__init__.py", "a/b.py .github/workflows/release.yml"),
        ("discovery", "docs/discovery/a.md", "docs/a.md"),
        ("investigator", "", "README.md"),
    ],
)
def test_built_in_roles_write_only_their_own_paths(tmp_path, word, allowed, barred):
    role = specialists.called(Disk(tmp_path), "ask", word)

    assert [path for path in f"{allowed} {barred}".split() if role.may_change(path)] == allowed.split()
