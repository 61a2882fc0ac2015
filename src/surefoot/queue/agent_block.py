"""The block in the agents' instruction file that tells every session of the queue and its stages."""

import re

from surefoot.base import markdown
from surefoot.base.disk import Disk
from surefoot.base.errors import BadInput, Problem
from surefoot.base.outline import Span
from surefoot.base.text import Edit
from surefoot.config.machine import Machine

BEGIN, END = "<!-- lifecycle-kit:begin -->", "<!-- lifecycle-kit:end -->"
_INIT = "`surefoot init --workflow queue`"


def render(machine: Machine) -> str:
    queue, state = markdown.code(machine.queue_file), markdown.code(machine.state_file)
    return (
        f"The work here is queued in {queue} and goes through these stages: {', '.join(machine.stages)}.\n"
        "`surefoot status` says where it stands. The skill `sf-run` drives an iteration; `sf-stage` works one stage.\n"
        f"Only `surefoot stage` writes {state}. File what you notice on the way with `surefoot gap add 'TEXT'`.\n"
    )


class AgentFile:
    def __init__(self, disk: Disk, machine: Machine) -> None:
        self.path, self._machine = machine.agent_file, machine
        text = disk.read(self.path)
        self.exists, self.text = text is not None, text or ""
        self.span = self._find()
        """Of what is between the markers."""

    def _find(self) -> Span | None:
        marks = list(re.finditer(rf"(?m)^[ \t]*({BEGIN}|{END})[ \t]*$\n?", self.text))
        fences = markdown.fences(self.text)
        marks = [mark for mark in marks if not any(start < mark.start() < end for start, end, _ in fences)]
        if marks and [mark[1] for mark in marks] != [BEGIN, END]:
            line, remedy = markdown.line_of(self.text, marks[-1].start()), f"leave one {BEGIN} and then one {END}"
            raise BadInput("unpaired-marker", "the block's markers are not one pair", remedy, path=self.path, line=line)
        return Span(marks[0].end(), marks[1].start()) if marks else None

    @property
    def block(self) -> str:
        return self.text[slice(*self.span)] if self.span else ""

    @property
    def line(self) -> int | None:
        return self.span and markdown.line_of(self.text, self.span.start) - 1

    @property
    def is_the_kits(self) -> bool:
        """The kit's own gate wants that block byte for byte, so it is never replaced."""
        return "lifecycle-kit" in self.block and "surefoot" not in self.block

    @property
    def is_current(self) -> bool:
        """A formatter may have wrapped it."""
        return self.block.split() == render(self._machine).split()

    @property
    def problem(self) -> Problem | None:
        if not self.span:
            message = "it has no block that tells agents of the queue" if self.exists else "the agent file is missing"
            return Problem("no-block", message, self.path, None, f"{_INIT} writes it")
        if self.is_the_kits:
            message = "this block is lifecycle-kit's own, and neither it nor the kit's stage skills are judged"
            remedy = f"once you no longer use those, delete the block, and run {_INIT} and `surefoot install`"
            return Problem("kit-block", message, self.path, self.line, remedy, "note")
        message, remedy = "the block does not fit the stage machine", f"{_INIT} rewrites it; write only outside it"
        return None if self.is_current else Problem("stale-block", message, self.path, self.line, remedy, "error")

    def refreshing(self) -> list[Edit]:
        if self.span:
            return [] if self.is_the_kits or self.is_current else [Edit(*self.span, render(self._machine))]
        gap = markdown.gap_after(self.text)
        return [Edit(len(self.text), len(self.text), f"{gap}{BEGIN}\n{render(self._machine)}{END}\n")]
