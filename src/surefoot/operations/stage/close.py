"""Closing a queue's iteration by hand, on the evidence of its validation."""

import functools
from collections.abc import Sequence

from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Problem, Refused, listing
from surefoot.base.repository import Repository
from surefoot.base.stored import Stored
from surefoot.config import settings
from surefoot.config.layers import Config
from surefoot.config.settings import Settings
from surefoot.engine.iteration import Iteration
from surefoot.engine.queue import iterations, validation
from surefoot.evidence import checks, code, demands
from surefoot.evidence.checks import Check
from surefoot.evidence.events import Closed, Receipt
from surefoot.evidence.reports import Report
from surefoot.operations import facts
from surefoot.planning.project import Draft
from surefoot.queue.project import Queue
from surefoot.stages import closing

VERIFY = "surefoot verify"
NO_CHECKS = (
    f"name one with `surefoot config set checks.test COMMAND`, commit {settings.PATH}, and run `{VERIFY}`. "
    "Or, to close on a stamp alone, run `surefoot config set workflow.require_evidence false` and commit that"
)


def close(draft: Draft, queue: Queue) -> list[Problem]:
    """Refuses unless the last stage has its evidence, and adds that to the change. It says so if none is asked for."""
    if iteration := require_closable(draft.repo, draft.config, queue):
        facts.record(draft, iteration, Closed(code.tree(draft.repo.git, "HEAD")))
        return []
    message = "nothing shows that the checks pass on this code, and workflow.require_evidence is off"
    return [Problem("closed-unproven", message, None, None, "", "note")]


def require_closable(repo: Repository, config: Config, queue: Queue) -> Iteration | None:
    """The iteration that has the evidence; None if there is none, and the project asks for none."""
    configured = settings.of(config)
    try:
        return _evidence(repo, queue, demands.completed(configured, repo))
    except Refused:
        if configured.workflow.require_evidence:
            raise
    if (committed := _committed_settings(repo)) and committed.workflow.require_evidence:
        why = f"the uncommitted changes to {settings.PATH} turn workflow.require_evidence off, and HEAD has it on"
        raise _refusal(queue, "uncommitted", why, "commit that setting by itself first")
    return None


def _refusal(queue: Queue, name: str, why: str, remedy: str) -> Refused:
    return Refused(name, f"the {queue.machine.last_stage} stage cannot be entered: {why}", remedy)


def _evidence(repo: Repository, queue: Queue, project: Settings) -> Iteration:
    refusal = functools.partial(_refusal, queue)
    if not (wanted := demands.local_checks(project, repo.root)):
        raise refusal("no-checks", "the project has no checks, so nothing shows that the work holds", NO_CHECKS)
    iteration = iterations.find(repo, queue)
    never = refusal("not-validated", "the checks have not been run in this iteration", VERIFY)
    if iteration is None:
        raise never
    if changed := uncommitted_code(repo, queue) or _uncommitted_checks(repo, project):
        why = f"no check has seen the uncommitted changes to {listing(changed)}"
        raise refusal("uncommitted", why, f"commit them and run `{VERIFY}`, or take them out of the checkout")
    history, tree = iteration.history, code.tree(repo.git, "HEAD")
    if (red := history.unverified) and red.failures:
        where = "" if red.tree == tree else "when the checks last ran, on other code, "
        raise refusal("checks-red", where + listing(red.failures, 3), VERIFY if where else mending(iteration))
    verified = None if red else history.verified
    passed, commands = verified.checks if verified else [], {check.command for check in wanted}
    changes = [f"`{check.command}` must run" for check in _unsettled(iteration, wanted, project, tree, passed)]
    changes += (f"`{command}` is no longer among them" for command in passed if command not in commands)
    doubt = closing.doubt(verified, tree, is_own=history.verified_here, has_same_checks=not changes)
    if doubt == "code-changed" and verified:
        raise refusal(doubt, f"{_changed(repo, verified.tree, tree)} changed since the checks passed", VERIFY)
    if doubt == "elsewhere":
        raise refusal("not-validated", "the checks passed in another clone, and have not been run in this one", VERIFY)
    if doubt == "checks-changed":
        raise refusal(doubt, f"the checks have changed since they passed: {listing(changes, 3)}", VERIFY)
    if doubt:
        raise never
    return iteration


def _unsettled(
    iteration: Iteration, wanted: Sequence[Check], project: Settings, tree: str, passed: Sequence[str]
) -> list[Check]:
    """Those that, as they are configured now, have neither passed on the tree nor failed there as is tolerated.

    `passed` are the commands of the verification. A gate and a rerun go by these, so an earlier pass will not do.
    """
    history = iteration.history
    receipts = (event.fact for event in iteration.ledger.events if event.id in iteration.ledger.local)
    ran = {each.key for each in receipts if isinstance(each, Receipt) and each.tree == tree}
    settled = ran.intersection(red.key for red in history.tolerated)
    for (key, on), receipt in history.passes.items():
        is_excused = Report(set(receipt.excused)).named(project.quarantine) == set(receipt.excused)
        if on == tree and receipt.command in passed and is_excused:
            settled.add(key)
    return [check for check in wanted if checks.key(check, project) not in settled]


def mending(iteration: Iteration) -> str:
    mend = f"`surefoot log {validation.STEP}` has the output. Mend the code, commit, and run `{VERIFY}`"
    if question := iteration.history.baseline_question:
        old = listing([red.name for red in iteration.history.baseline.red] if iteration.history.baseline else [])
        return (
            f"{mend}. {old} was red before this iteration: a person may `surefoot answer {question.id} tolerate` first"
        )
    return mend


def _changed(repo: Repository, old: str, new: str) -> str:
    is_here = repo.git.run("cat-file", "-e", old).returncode == 0
    return listing([change.path for change in trees.changes(repo.git, old, new)]) if is_here else "the code"


def uncommitted_code(repo: Repository, queue: Queue) -> list[str]:
    machine, committed = queue.machine, Stored(repo.git, "HEAD")
    ours = (PLANNING, machine.tmp_dir)
    dirty = (path for path in repo.git.dirty_paths() if not any(f"{path}/".startswith(f"{o}/") for o in ours))
    return [path for path in dirty if not code.is_record(path, machine, repo.disk, committed)]


def _committed_settings(repo: Repository) -> Settings | None:
    """By which others will judge the evidence. None if they are the checkout's, or git is not meant to have them."""
    if settings.PATH not in repo.git.dirty_paths():
        return None
    committed = Stored(repo.git, "HEAD")
    is_meant = committed.exists(settings.PATH) or Config(repo.disk, None).commits_docs
    return demands.completed(demands.configured(committed), repo) if is_meant else None


def _uncommitted_checks(repo: Repository, project: Settings) -> list[str]:
    def terms(of: Settings) -> object:
        return {checks.key(check, of) for check in demands.local_checks(of, repo.root)}, of.quarantine

    committed = _committed_settings(repo)
    return [settings.PATH] if committed and terms(committed) != terms(project) else []
