"""What a person is asked before a stage of a queue."""

from surefoot.base.disk import PLANNING
from surefoot.config.machine import Machine
from surefoot.engine.history import History
from surefoot.engine.queue.board import Board
from surefoot.evidence.events import Asked, Option
from surefoot.stages.stamps import Stage

WAIVE, SKIP = "waive", "skip"


def instruction_files(machine: Machine, stage: str) -> list[str]:
    """The first that is there counts."""
    return [f"{PLANNING}/prompts/stages/{stage}.md", f"{machine.skills_dir}/{stage}.md"]


def audit(history: History, board: Board, stage: Stage) -> Asked:
    options = [
        Option("audit", f"enter {stage.name}, where an agent tests the amendments' claims"),
        Option(WAIVE, "go on without, with your reason on record", needs_note=True),
    ]
    text = f"An audit is due before {board.machine.audit_entry_stage}: {board.trigger}"
    return Asked(_id(history, stage), "audit", stage.name, text, options, "audit", routine=True)


def uninstructed(history: History, board: Board, stage: Stage) -> Asked:
    options = [Option("done", "you have done its work, or it has none")]
    options += [Option(SKIP, "leave it out of this iteration")] * (stage.is_optional and stage.name != board.cursor)
    places = " or ".join(instruction_files(board.machine, stage.name))
    text = f"The {stage.name} stage has no instructions. To have an agent carry it out, write them in {places}."
    return Asked(_id(history, stage), "stage", stage.name, text, options)


def _id(history: History, stage: Stage) -> str:
    return history.next_question_id(f"{stage.name}-entry")
