"""Killing a command between two of its calls of git."""

import shutil

KILLING_GIT = """#!/bin/bash
[[ "$*" != *"cat-file --batch" ]] || exec {git} "$@"  # It stays open until Surefoot ends it.
n=$(cat {count})
echo $((n + 1)) > {count}
{git} "$@"; code=$?
[ $n != "$KILL_AT" ] || kill -9 $PPID
exit $code
"""


def survives(project, point, *command):
    """Runs the command, and kills it after its git command of that number if it has so many."""
    (count := project.side / "count").write_text("0")
    (project.side / "git").write_text(KILLING_GIT.format(count=count, git=shutil.which("git")))
    (project.side / "git").chmod(0o755)
    usual = project.env
    project.env = usual | {"PATH": f"{project.side}:{usual['PATH']}", "KILL_AT": str(point)}
    code, project.env = project.surefoot(*command, expect=None).code, usual
    return code == 0
