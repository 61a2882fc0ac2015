"""Routes are data: a new kind of work is a row here, not another engine."""

from surefoot.stages.stamps import Stage

QUICK = "quick"
PLANNED_TASK = "planned-task"
"""What a quick task becomes once it needs plans."""
PHASE = "phase"
NEW = "new"
MAP = "map"
CONTEXT = "context"
REVIEW = "review"
QUEUE = "queue"
"""Its stages are configured: see `queue/route.py`."""
SHIP = "ship"
"""Its stages are only its loop points: its fixes are quick tasks."""
TICKET, BATCH, TRIAGE = "ticket", "batch", "triage"
GOAL, DEBUG, AUDIT, ASK = "goal", "debug", "audit", "ask"
COMPOSED = TICKET, BATCH, TRIAGE, GOAL, DEBUG, AUDIT, ASK
"""Their one stage asks roles. Whatever they change is a quick task."""
ERRAND = "errand"


def _round(name: str) -> Stage:
    return Stage(name, after=(), rule="write-documents", gate="installed", is_optional=True)


_EXECUTE = Stage("execute", after=(), rule="build-plans", gate="plans-settled")
_VERIFY = Stage("verify", after=("execute",), rule="verify-goal", gate="verified-at-present-tree")
_CLOSE = Stage("close", after=("verify",), rule="publish", gate="closed")

ROUTES: dict[str, tuple[Stage, ...]] = {
    QUICK: (_EXECUTE,),
    REVIEW: (_EXECUTE,),
    PLANNED_TASK: (_round("plan"), _EXECUTE, _VERIFY, _CLOSE),
    PHASE: (_round("discuss"), _round("plan"), _EXECUTE, _VERIFY, _CLOSE),
    NEW: (_round("map"), _round("outline")),
    QUEUE: (),
    MAP: (_round("map"),),
    SHIP: tuple(Stage(name, (), rule="dispatch", gate="open", is_optional=True) for name in ("ship", "shipped")),
    CONTEXT: (_round("seed"), _round("scout")),
    **dict.fromkeys(COMPOSED, (_round(ERRAND),)),
}
