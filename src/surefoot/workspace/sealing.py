"""Commits as they are to land: each message in the team's form and through its hooks, and signed where it signs."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from surefoot.base import trees
from surefoot.base.errors import Paused, Refused
from surefoot.base.git import as_text, complaint
from surefoot.base.repository import Repository
from surefoot.base.text import duration, excerpt
from surefoot.base.work import Work
from surefoot.config.settings import Commits
from surefoot.workspace import hooks, messages

_HOOK_SECONDS = 120
_LANDING = {"SUREFOOT_LANDING": "1"}
"""Tells `surefoot check` that the checkout's index is not what this message is about."""


@dataclass(frozen=True)
class Sealer:
    repo: Repository
    rules: Commits
    ticket: str
    signs: bool
    hooks: list[Path]

    @classmethod
    def of(cls, repo: Repository, rules: Commits, branch: str, task: str = "") -> "Sealer":
        signs = repo.git.ask("config", "--type=bool", "commit.gpgSign") == "true"
        found = hooks.find(repo, "prepare-commit-msg", "commit-msg")
        return cls(repo, rules, messages.ticket_in(branch, task), signs, found)

    def require_ready(self) -> None:
        """Better now than after the work is paid for."""
        if "{ticket}" in (self.rules.message_template or "") and not self.ticket:
            message = "`git.message_template` needs a ticket, and neither the branch's name nor the task has one"
            raise Refused("no-ticket", message, "name one, as in --branch SHOP-123-basket")
        if self.signs:
            self._signed(trees.tree_of(self.repo.git, "HEAD"), "HEAD", "Trial", {})

    def seal(self, work: Work, onto: str | None = None, *, follows_own: bool = False) -> Work:
        """`onto` is the base as that was sealed. `follows_own` says that it is part of the same piece of work."""
        base = tip = onto or work.base
        if not (self.signs or self.hooks or self.rules.message_template) and base == work.base:
            return work
        for commit in trees.commits(self.repo.git, work.base, work.commit):
            message = self._accepted(commit.message, tip if follows_own or tip != base else None)
            if self.signs:
                tip = self._signed(commit.tree, tip, message, commit.authorship)
            else:
                tip = trees.commit(self.repo.git, commit.tree, tip, message, like=commit)
        return Work(base, tip)

    def _signed(self, tree: str, parent: str, message: str, author: dict[str, str]) -> str:
        seconds, text = self.rules.signing_timeout_seconds, message.rstrip() + "\n"
        # gpg-agent's prompt is no child of ours. On the terminal it would outlive the run, and keep the keyboard.
        env = author | {"GPG_TTY": "not a tty"}
        try:
            done = self.repo.git.run("commit-tree", "-S", "-p", parent, tree, stdin=text, env=env, seconds=seconds)
            if done.returncode == 0:
                return as_text(done.stdout).strip()
            why = excerpt(complaint(done), 600)
        except subprocess.TimeoutExpired:
            why = f"it did not end within {duration(seconds)}, so it may be waiting for a passphrase"
        raise Paused(
            "signing",
            f"this repository signs its commits, and git cannot sign one: {why}",
            "unlock the key (`ssh-add`, or `echo | gpg --sign > /dev/null`), then run the same command; work is kept",
        )

    def _accepted(self, message: str, previous: str | None) -> str:
        if template := self.rules.message_template:
            message = messages.templated(message, template, self.ticket)
        if not self.hooks:
            return message
        earlier = previous and self.repo.git.out("log", "-1", "--no-show-signature", "--format=%s", previous)
        complaints = []
        for form in messages.forms(message, self.ticket, earlier or ""):
            accepted, said = self._through_hooks(form)
            if accepted:
                return accepted
            complaints.append(said)
        raise Refused(
            "hook-failed",
            f"git's commit-msg hook refuses {message.splitlines()[0]!r}: {complaints[0] or '(no output)'}",
            "give the form that it wants, as in `surefoot config set git.message_template 'SHOP-123 {summary}'`, "
            "then run the same command; the work is kept",
        )

    def _through_hooks(self, message: str) -> tuple[str | None, str]:
        """The message as they left it, or else their complaint."""
        with tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
            file = Path(folder, "COMMIT_EDITMSG")
            file.write_bytes(message.rstrip().encode(errors="surrogateescape") + b"\n")
            for hook in self.hooks:
                arguments = ["-c", f"core.hooksPath={hook.parent}", "hook", "run", hook.name, "--", str(file)]
                arguments += ["message"] * (hook.name != "commit-msg")
                try:
                    done = self.repo.git.run(*arguments, env={"GIT_EDITOR": ":"} | _LANDING, seconds=_HOOK_SECONDS)
                except subprocess.TimeoutExpired:
                    remedy = "it must not wait for a person; mend it, then run the same command. The work is kept"
                    raise Refused("hook-failed", f"{hook} did not end", remedy) from None
                if done.returncode:
                    return None, excerpt(complaint(done), 1000)
            return as_text(file.read_bytes()), ""
