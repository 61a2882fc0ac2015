"""The check of the walks: referee.py suite|PLAN. It notes for itself which code it saw, and which tests were red."""

import hashlib
import json
import os
import sys
from pathlib import Path

NOT_CODE = {".git", ".planning", ".surefoot"}


def fingerprint(blobs):
    """Of the ids that git gives the files, by their paths."""
    code = sorted(f"{path} {blob}" for path, blob in blobs.items() if path.partition("/")[0] not in NOT_CODE)
    return hashlib.sha1("\n".join(code).encode()).hexdigest()


def on_disk():
    files = {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    return fingerprint({path: hashlib.sha1(b"blob %d\0%b" % (len(b), b)).hexdigest() for path, b in files.items()})


def passes(test):
    try:
        exec(test.read_text(), {"Path": Path})
    except (AssertionError, OSError):
        return False
    return True


if __name__ == "__main__":
    check = sys.argv[1]
    tests = sorted(Path("tests").glob("test_*.py")) if check == "suite" else [Path(f"tests/test_{check}.py")]
    red = [test.stem for test in tests if not passes(test)]
    cases = "".join(f'<testcase name="{test.stem}">{"<failure/>" * (test.stem in red)}</testcase>' for test in tests)
    Path(os.environ["SUREFOOT_JUNIT"]).write_text(f"<testsuite>{cases}</testsuite>")
    with Path.home().joinpath("checks").open("a") as log:
        log.write(json.dumps({"check": check, "code": on_disk(), "red": red}) + "\n")
    sys.exit(bool(red))
