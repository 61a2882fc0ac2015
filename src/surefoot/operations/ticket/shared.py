"""What the tickets of a batch share while they are worked on."""

from dataclasses import dataclass, field

from surefoot.forge.trackers.directory import Directory
from surefoot.forge.trackers.protocol import Ticket
from surefoot.operations.session import Session
from surefoot.operations.ship.request import Request as Shipping
from surefoot.operations.ticket.batch import Batch
from surefoot.operations.ticket.destination import Destination
from surefoot.operations.ticket.record import Record


@dataclass
class Shared:
    """Each record is changed by one lane only."""

    home: Session
    batch: Batch
    shipping: Shipping
    directory: Directory
    destination: Destination
    records: dict[str, Record]
    again: bool
    is_next_turn: bool
    """Of `next`, in the middle of a pass: what was read from the tracker and GitHub a moment ago still holds."""
    fresh: dict[str, Ticket] = field(default_factory=dict)
    """Read just now."""
