"""Going through worktrees, branches and refs. Each is retired as soon as it is judged, so that no proof goes stale."""

import contextlib
import shlex
from collections.abc import Callable, Iterator

import msgspec

from surefoot.base import run_lock
from surefoot.base.errors import Refused
from surefoot.base.git import complaint, failure
from surefoot.base.repository import Repository
from surefoot.base.text import one_line
from surefoot.operations.clean import record, worktrees
from surefoot.operations.clean.branches import Ref, Rules, refs_under
from surefoot.operations.clean.pooled import Pooled
from surefoot.operations.clean.verdicts import Held, Hold, Kind, Retired, Verdict
from surefoot.workspace import checkouts, pool, work
from surefoot.workspace.checkouts import Checkout

_HEADS = "refs/heads/"


class Sweep:
    def __init__(self, repo: Repository, rules: Rules, *, dry_run: bool, running: Hold | None) -> None:
        self._repo, self._rules, self._dry_run, self._running = repo, rules, dry_run, running
        self.retired: list[Retired] = []
        self.held: list[Held] = []

    def run(self) -> None:
        found = checkouts.of(self._repo)
        owners = {pool.name_of(each.repo): each.repo for each in found}
        for each in (each for each in found if pool.is_pooled(each.path) and each.is_linked):
            self._pooled(each, owners.get(each.path.parent.name))
        for each in (each for each in found if each.is_linked and not self._has_seen(each)):
            self._linked(each)
        heads = refs_under(self._repo.git, _HEADS)
        for ref in heads:
            self._branch(ref, is_aliased=bool(ref.points_to) or any(other.points_to == ref.ref for other in heads))
        for ref in refs_under(self._repo.git, work.ref("")):
            self._ref(ref)

    def _pooled(self, checkout: Checkout, owner: Repository | None) -> None:
        def remove() -> None:
            pooled = Pooled(checkout, owner)
            pooled.clear()
            self._remove(checkout)
            pooled.forget()

        with contextlib.ExitStack() as locks:

            def judge(tip: str) -> Verdict:
                if owner and not self._dry_run and not self._is_here(owner):
                    try:
                        locks.enter_context(run_lock.held(owner, "surefoot clean"))
                    except Refused:
                        return Hold("running", f"a run has just begun in {owner.root}")
                return Pooled(checkout, owner).verdict(self._rules, tip)

            self._worktree("pool", checkout, judge, remove)

    def _linked(self, checkout: Checkout) -> None:
        def judge(tip: str) -> Verdict:
            return worktrees.verdict(self._rules, checkout, tip)

        def remove() -> None:
            worktrees.take_back_loans(checkout)
            self._remove(checkout)

        self._worktree("worktree", checkout, judge, remove)

    def _worktree(
        self, kind: Kind, checkout: Checkout, judge: Callable[[str], Verdict], remove: Callable[[], None]
    ) -> None:
        name, tip = str(checkout.path), checkout.tip
        if self._is_here(checkout.repo):
            self.held.append(Held(kind, name, tip, "current", "you are in it"))
        elif tip is None:
            self.held.append(Held(kind, name, tip, "unstarted", "its branch has no commits yet"))
        else:
            self._settle(kind, name, tip, lambda: judge(tip), remove, ["worktree", "add", "--detach"])

    def _branch(self, ref: Ref, *, is_aliased: bool) -> None:
        name = ref.ref.removeprefix(_HEADS)

        def judge() -> Verdict:
            if name == self._repo.git.branch():
                return Hold("current", "you are on it")
            if is_aliased:
                return Hold("protected", "it is one end of a symbolic ref")
            return self._rules.of_branch(name, ref.tip, list(self._staying()))

        def delete() -> None:
            # Unlike `git branch -d`, update-ref compares the tip, but does not ask who has the branch checked out.
            if any(name in each.branches() for each in self._staying()):
                raise Refused("checked-out", "it has just been checked out", "run the same command")
            self._delete(ref)
            self._repo.git.run("config", "--local", "--remove-section", f"branch.{name}")

        self._settle("branch", name, ref.tip, judge, delete, ["branch"])

    def _ref(self, ref: Ref) -> None:
        self._settle(
            "ref", ref.ref, ref.tip, lambda: self._rules.of_ref(ref), lambda: self._delete(ref), ["update-ref"]
        )

    def _settle(
        self, kind: Kind, name: str, tip: str, judge: Callable[[], Verdict], delete: Callable[[], None], verb: list[str]
    ) -> None:
        """`verb` is the git command that brings the thing back, given its name and tip."""
        try:
            verdict = self._running or judge()
        except (Refused, OSError, msgspec.DecodeError) as error:
            verdict = Hold("unreadable", one_line(str(error)))
        if isinstance(verdict, Hold):
            self.held.append(Held(kind, name, tip, *verdict))
            return
        retired = Retired(kind, name, tip, *verdict, shlex.join(["git", *verb, name, tip]))
        try:
            if not self._dry_run:
                with record.noted(self._repo, retired):
                    delete()
        except Refused as error:
            self.held.append(Held(kind, name, tip, "refused", one_line(str(error))))
        else:
            self.retired.append(retired)

    def _remove(self, checkout: Checkout) -> None:
        if checkout.git.commit_of("HEAD") != checkout.tip:
            raise Refused("moved", "its HEAD has just moved", "run the same command")
        done = self._repo.git.run("worktree", "remove", str(checkout.path))
        if done.returncode and checkout.repo.git_dir.exists():
            raise failure("worktree remove", done)
        if done.returncode:
            # Git forgets a worktree even if it cannot delete all of its files.
            message = f"git has forgotten it, but left files for you to delete: {complaint(done)}"
            raise record.HalfDone("half-removed", message, "delete the folder")

    def _delete(self, ref: Ref) -> None:
        self._repo.git.out("update-ref", "--no-deref", "-d", ref.ref, ref.tip)

    def _is_here(self, other: Repository) -> bool:
        return other.git_dir == self._repo.git_dir.resolve()

    def _has_seen(self, checkout: Checkout) -> bool:
        return any(each.name == str(checkout.path) for rows in (self.retired, self.held) for each in rows)

    def _staying(self) -> Iterator[Checkout]:
        """In a dry run the retired ones are still there."""
        gone = {each.name for each in self.retired if self._dry_run}
        return (each for each in checkouts.of(self._repo) if str(each.path) not in gone)
