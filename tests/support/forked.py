"""Runs many command lines for the price of one start: forked.py JSON, a list of [folder, arguments]."""

import json
import os
import sys
from pathlib import Path

from surefoot.__main__ import main
from tests.support.commands import every_command


def start(folder, arguments):
    """Its output goes to a file beside the folder."""
    if child := os.fork():
        return child
    output = os.open(f"{folder}.out", os.O_WRONLY | os.O_CREAT)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.chdir(folder)
    sys.argv[1:] = arguments
    code = 70
    try:
        main()
    except SystemExit as end:
        code = end.code or 0
    finally:
        sys.stdout.flush()
        os._exit(code)


if __name__ == "__main__":
    list(every_command())  # Imports them.
    jobs = json.loads(sys.argv[1])
    codes = [os.waitstatus_to_exitcode(os.waitpid(start(*job), 0)[1]) for job in jobs]
    print(json.dumps([[code, Path(f"{job[0]}.out").read_text()] for code, job in zip(codes, jobs, strict=True)]))
