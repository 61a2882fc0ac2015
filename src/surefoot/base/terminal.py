"""Waiting for a person at the terminal, while they may answer somewhere else."""

import select
import sys
from collections.abc import Callable

_TICK = 0.2


def has_line_before(gives_way: Callable[[], object]) -> bool:
    """If it gives way, half a line is thrown away: it would begin the reply to the next question."""
    if sys.platform == "win32":
        return True
    import termios

    while not select.select([sys.stdin], [], [], _TICK)[0]:
        if gives_way():
            termios.tcflush(sys.stdin, termios.TCIFLUSH)
            return False
    return True
