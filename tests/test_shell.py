"""A command's exit status can be believed."""

import subprocess

import pytest

from surefoot.base import shell
from surefoot.base.strict import strict


@pytest.mark.parametrize(
    ("script", "passes"),
    [
        ("false | tail -5", False),
        ("cd . && false 2>&1 | tail -3 | cat && echo ok", False),
        ("true 2>&1 | head -1 && false | head", False),
        ("false | tee log", False),
        ("true && false 2>&1 | tee log | tail -1 > last", False),
        ("cat <<END | grep y | tail -1\nx\nEND", False),
        ("false\ntrue", False),
        ("false; echo exit $?", False),
        ("false && echo OK || echo FAIL", False),
        ("(false | tail -1)", False),
        ("false 2>&1 | tail -5 | sed 's/^/  /'", False),
        ("bash -c 'false | tail -1'", False),
        ("for f in nope file; do test -f $f; done", False),
        ("if grep -q here file; then echo FAIL; else echo PASS; fi", False),
        ("grep -q here file && echo 'ERROR: found' || echo fine", False),
        ("grep -q x file && echo 'ERROR: found' || echo fine", True),
        ("echo FAIL > sample && echo FAIL | grep -q FAIL", True),
        ("for f in file file\ndo\n  test -f $f # there\ndone", True),
        ("for f in nope file; do test -f $f && break; done", True),
        ("grep -c x file | grep -qx 0", True),
        ("! { test -e file && test -e nope; }", True),
        ("grep x file | wc -l | grep -qx 0", True),
        ("seq 100000 | head -1", True),
        ("seq 3 | tail -1 | grep -qx 3", True),
        ("seq 3 2>&1 | tail -1 2>&1 | grep -c . | grep -qx 1", True),
        ('[ "$(seq 3 | head -1)" = 1 ]', True),
        ("echo hi | tee log && grep -q hi log", True),
        ("seq 3 | tail -1 > last && grep -qx 3 last && [ $(wc -l < last) = 1 ]", True),
        ("echo '| tail' | grep -q 'tail$'", True),
        ("! grep x file | head", True),
        ("false; test $? -ne 0", True),
        ("n=$(grep -c x file); test $n = 0", True),
        ("sleep 0 &\nwait # ünï\ntrue", True),
        ("true && echo OK || echo FAIL", True),
    ],
)
def test_strict_script(tmp_path, script, passes):
    (tmp_path / "file").write_text("nothing here\n")
    done = subprocess.run(shell.argv(strict(script)), cwd=tmp_path, capture_output=True)
    assert (done.returncode == 0, done.stderr) == (passes, b"")
