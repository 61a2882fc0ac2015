"""Routes are data: a new kind of work is a row here, not another engine."""

from surefoot.stages.stamps import Stage

QUICK = "quick"
PHASE = "phase"

_EXECUTE = Stage("execute", after=(), rule="build-plans", gate="plans-settled")

ROUTES: dict[str, tuple[Stage, ...]] = {
    QUICK: (_EXECUTE,),
    PHASE: (
        _EXECUTE,
        Stage("verify", after=("execute",), rule="rerun-checks", gate="verified-at-present-tree"),
        Stage("close", after=("verify",), rule="publish", gate="closed"),
    ),
}
