"""Black-box cases for `gsd-tools`, from the TOML files in `cases/`.

A case lays its `files` over the fixtures that it names in `use`, writes those in `bom` and `crlf` so, commits them and
stages those in `staged`. Its `commands` run in turn, or all at once if `concurrent`. Each entry of `expect` is about
the last command, or the one at index `of`:

- `exit`: "zero" (of every command) or "non-zero"; `names`: a pattern in the output
- `json` (a path; `*` maps over a list) or `file`, with `equals`, `contains`, `lacks`, or `matches` and maybe `count`
- `unchanged`, `exists`, `absent`: a glob; `committed`, `staged`: the paths in the last commit or the index
"""

import json
import re
import shlex
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

SUITES = [tomllib.loads(path.read_text()) for path in sorted((Path(__file__).parent / "cases").glob("*.toml"))]
FIXTURES = {name: files for suite in SUITES for name, files in suite.get("fixture", {}).items()}
CASES = [case for suite in SUITES for case in suite["case"]]


def pick(value, steps):
    if not steps:
        return value
    if steps[0] == "*":
        return [pick(item, steps[1:]) for item in value]
    return pick(value[int(steps[0]) if isinstance(value, list) else steps[0]], steps[1:])


def check_value(value, test):
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    match test:
        case {"equals": wanted}:
            assert value == wanted
        case {"contains": needle}:
            assert needle in text
        case {"lacks": needle}:
            assert needle not in text
        case {"matches": pattern, "count": count}:
            assert len(re.findall(pattern, text, re.M)) == count, text
        case _:
            assert re.search(test["matches"], text, re.M), text


def matching(project, pattern):
    return {path: path.is_file() and path.read_bytes() for path in project.root.glob(pattern)}


def check(project, expectation, results, before):
    result = results[expectation.get("of", -1)]
    match expectation:
        case {"exit": "zero"}:
            assert not [each.err for each in results if each.code]
        case {"exit": "non-zero"}:
            assert result.code
        case {"names": pattern}:
            assert re.search(pattern, result.text, re.I), result.text
        case {"json": path}:
            check_value(pick(result.json, path.split(".")), expectation)
        case {"file": name}:
            check_value((project.root / name).read_bytes().decode(), expectation)
        case {"unchanged": pattern}:
            assert matching(project, pattern) == before[pattern]
        case {"exists": pattern} | {"absent": pattern}:
            assert bool(matching(project, pattern)) == ("exists" in expectation)
        case {"committed": names}:
            assert project.git("show", "--name-only", "--format=").splitlines() == sorted(names)
        case _:
            assert project.git("diff", "--cached", "--name-only").splitlines() == sorted(expectation["staged"])


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(project, case):
    files = {name: text for fixture in case.get("use", ()) for name, text in FIXTURES[fixture].items()}
    files |= case.get("files", {})
    files |= {name: files[name].replace("\n", "\r\n") for name in case.get("crlf", ())}
    project.commit(files | {name: "\ufeff" + files[name] for name in case.get("bom", ())})
    project.write(case.get("staged", {}))
    project.git("add", "-A")
    before = {each["unchanged"]: matching(project, each["unchanged"]) for each in case["expect"] if "unchanged" in each}
    with ThreadPoolExecutor(len(case["commands"]) if case.get("concurrent") else 1) as threads:
        results = list(threads.map(lambda line: project.gsd_tools(*shlex.split(line), expect=None), case["commands"]))
    for expectation in case["expect"]:
        check(project, expectation, results, before)
