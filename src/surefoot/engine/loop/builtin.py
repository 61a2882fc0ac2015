"""The hooks that Surefoot answers itself: GSD's two drift queries, and the step that remaps."""

from surefoot.authoring import drifting
from surefoot.capabilities.manifest import Gate, Step
from surefoot.context import drift
from surefoot.engine.run import Run
from surefoot.planning.project import Project

CODEBASE_DRIFT, SCHEMA_DRIFT = "verify codebase-drift", "verify schema-drift"


def query_of(hook: object) -> str:
    """In words, as on a command line. Empty for a hook that has none."""
    verb, gap, rest = (hook.check.query or "" if isinstance(hook, Gate) else "").partition(" ")
    return verb.replace(".", " ") + gap + rest


def is_remap(hook: object) -> bool:
    return isinstance(hook, Step) and hook.capability.first_party and hook.ref.name == "codebase-mapper"


def survey(run: Run) -> drifting.Survey:
    return drifting.survey(run.repo, Project(run.repo).config, run.tip())


def _codebase(run: Run) -> str:
    found = survey(run)
    if found.skipped == "unresolvable-mapped-commit":
        return "the map of the codebase is of a commit that this clone lacks; `surefoot map` makes it anew"
    return f"{drift.outgrown(found.elements)}; `surefoot map` renews it" if found.has_drifted else ""


def _schema(run: Run) -> str:
    found = drift.unmigrated(run.history.changed_files)
    return drift.lacks_migration(found) if found else ""


QUERIES = {CODEBASE_DRIFT: _codebase, SCHEMA_DRIFT: _schema}
"""Each gives its objection, or nothing."""
