"""The facts that a ledger holds. These are stored: a field may be added with a default, and never changed.

A word whose choices a later release may extend is read as plain text.

The facts that the engine folds are gathered here. Those that a command keeps for itself are imported from their module.
"""

from surefoot.evidence.events.agents import SESSION as SESSION
from surefoot.evidence.events.agents import AgentFinished as AgentFinished
from surefoot.evidence.events.agents import AgentStarted as AgentStarted
from surefoot.evidence.events.agents import GapsFiled as GapsFiled
from surefoot.evidence.events.agents import Lesson as Lesson
from surefoot.evidence.events.agents import Limited as Limited
from surefoot.evidence.events.agents import Redo as Redo
from surefoot.evidence.events.agents import Returned as Returned
from surefoot.evidence.events.agents import Usage as Usage
from surefoot.evidence.events.checks import Baseline as Baseline
from surefoot.evidence.events.checks import BatchFailed as BatchFailed
from surefoot.evidence.events.checks import CheckOutcome as CheckOutcome
from surefoot.evidence.events.checks import Flaky as Flaky
from surefoot.evidence.events.checks import Outcome as Outcome
from surefoot.evidence.events.checks import Purpose as Purpose
from surefoot.evidence.events.checks import Receipt as Receipt
from surefoot.evidence.events.checks import Reconfigured as Reconfigured
from surefoot.evidence.events.checks import Red as Red
from surefoot.evidence.events.checks import Toolchain as Toolchain
from surefoot.evidence.events.fact import Fact as Fact
from surefoot.evidence.events.iterations import Amended as Amended
from surefoot.evidence.events.iterations import Cancelled as Cancelled
from surefoot.evidence.events.iterations import CiFailed as CiFailed
from surefoot.evidence.events.iterations import Closed as Closed
from surefoot.evidence.events.iterations import Held as Held
from surefoot.evidence.events.iterations import Joined as Joined
from surefoot.evidence.events.iterations import Moved as Moved
from surefoot.evidence.events.iterations import Opened as Opened
from surefoot.evidence.events.iterations import Pushed as Pushed
from surefoot.evidence.events.iterations import Retargeted as Retargeted
from surefoot.evidence.events.iterations import Snapped as Snapped
from surefoot.evidence.events.iterations import Stamp as Stamp
from surefoot.evidence.events.iterations import Unverified as Unverified
from surefoot.evidence.events.iterations import Verified as Verified
from surefoot.evidence.events.loop import HookCommitted as HookCommitted
from surefoot.evidence.events.loop import HookRan as HookRan
from surefoot.evidence.events.loop import Reached as Reached
from surefoot.evidence.events.plans import Commit as Commit
from surefoot.evidence.events.plans import Failure as Failure
from surefoot.evidence.events.plans import FailureKind as FailureKind
from surefoot.evidence.events.plans import File as File
from surefoot.evidence.events.plans import Grade as Grade
from surefoot.evidence.events.plans import Judged as Judged
from surefoot.evidence.events.plans import Landed as Landed
from surefoot.evidence.events.plans import PlanBegun as PlanBegun
from surefoot.evidence.events.plans import Reverted as Reverted
from surefoot.evidence.events.questions import Answered as Answered
from surefoot.evidence.events.questions import Asked as Asked
from surefoot.evidence.events.questions import Option as Option
from surefoot.evidence.events.questions import Withdrawn as Withdrawn
from surefoot.evidence.events.reviews import Assessment as Assessment
from surefoot.evidence.events.reviews import Criterion as Criterion
from surefoot.evidence.events.reviews import Defect as Defect
from surefoot.evidence.events.reviews import FixWanted as FixWanted
from surefoot.evidence.events.reviews import ReviewersNamed as ReviewersNamed
from surefoot.evidence.events.reviews import Ruled as Ruled
from surefoot.evidence.events.reviews import Scrutiny as Scrutiny
from surefoot.evidence.events.reviews import Verdict as Verdict
from surefoot.evidence.events.rounds import Alternative as Alternative
from surefoot.evidence.events.rounds import Choice as Choice
from surefoot.evidence.events.rounds import Finding as Finding
from surefoot.evidence.events.rounds import Installed as Installed
from surefoot.evidence.events.rounds import RoundOpened as RoundOpened
from surefoot.evidence.events.rounds import Vetted as Vetted
from surefoot.evidence.events.rounds import Wishes as Wishes
