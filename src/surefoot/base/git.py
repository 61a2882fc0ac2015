"""Running git."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from surefoot.base import tokens
from surefoot.base.errors import Refused

# Git sets these for hooks and aliases. Inherited, they would aim every command at the caller's checkout.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def inherited_environment(*, for_git: bool = False) -> dict[str, str]:
    withheld = {*_LOCATING, *tokens.for_no_program(), *(() if for_git else tokens.for_git_alone())}
    return {name: value for name, value in os.environ.items() if name not in withheld}


def as_text(output: bytes) -> str:
    return output.decode(errors="surrogateescape")


def literal(paths: Sequence[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]


class Git(NamedTuple):
    directory: Path
    options: tuple[str, ...] = ()
    index_file: Path | None = None
    """Another than the checkout's own."""

    def start(
        self, *args: str, env: Mapping[str, str] | None = None, stderr: int = subprocess.PIPE
    ) -> subprocess.Popen[bytes]:
        index = {"GIT_INDEX_FILE": str(self.index_file)} if self.index_file else {}
        try:
            return subprocess.Popen(
                # Without --no-optional-locks, a status would take the index lock from under the user's own commit.
                ["git", "--no-optional-locks", "-C", str(self.directory), *self.options, *args],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env={**inherited_environment(for_git=True), "LANGUAGE": "en", **index, **(env or {})},
                # Its own session keeps Ctrl-C from killing git halfway through a write.
                start_new_session=True,
            )
        except FileNotFoundError as error:
            raise Refused("no-git", "git is not on PATH", "install git, or add its folder to PATH") from error

    def run(
        self, *args: str, stdin: str | bytes = b"", env: Mapping[str, str] | None = None, seconds: float | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        """Raises `TimeoutExpired` after `seconds`, for a command that starts a program which may wait for a person."""
        with self.start(*args, env=env) as child:
            try:
                given = stdin.encode(errors="surrogateescape") if isinstance(stdin, str) else stdin
                output = child.communicate(given, seconds)
            except (subprocess.TimeoutExpired, KeyboardInterrupt):
                from surefoot.base import reaper

                reaper.end_tree(child.pid)
                raise
        done = subprocess.CompletedProcess(args, child.returncode, *output)
        # Ctrl-C can still catch a child in the instant before it has its session, when it has done nothing yet.
        return self.run(*args, stdin=stdin, env=env, seconds=seconds) if done.returncode == -signal.SIGINT else done

    def raw(self, *args: str, stdin: str | bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        done = self.run(*args, stdin=stdin, env=env)
        if done.returncode:
            raise failure(args[0], done)
        return done.stdout

    def out(self, *args: str, stdin: str | bytes = b"", env: Mapping[str, str] | None = None) -> str:
        return as_text(self.raw(*args, stdin=stdin, env=env)).rstrip("\n")

    def fields(self, *args: str, stdin: str | bytes = b"") -> list[str]:
        """The output of a command that was given `-z`."""
        return as_text(self.raw(*args, stdin=stdin)).split("\0")[:-1]

    def ask(self, *args: str) -> str | None:
        """The output of a command that exits 1 to say "no", or None when it does."""
        done = self.run(*args)
        if done.returncode not in (0, 1):
            raise failure(args[0], done)
        return None if done.returncode else as_text(done.stdout).rstrip("\n")

    def commit_of(self, name: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")

    def branch(self) -> str | None:
        ref = self.ask("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix("refs/heads/")

    def user(self) -> str:
        return self.out("var", "GIT_AUTHOR_IDENT").partition(" <")[0]

    def contains(self, descendant: str, ancestor: str) -> bool:
        """False also when the ancestor is not in this clone."""
        return self.run("merge-base", "--is-ancestor", ancestor, descendant).returncode == 0

    def is_shallow(self) -> bool:
        return self.out("rev-parse", "--is-shallow-repository") == "true"

    def own_path(self, name: str) -> Path:
        """Where git keeps one of its own files or folders, such as `hooks`."""
        return Path(self.out("rev-parse", "--path-format=absolute", "--git-path", name))

    def unignored_paths(self, *pathspecs: str) -> list[str]:
        """The files that git tracks, and those that it would add."""
        return self.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard", *pathspecs)

    def status_of(self, paths: Sequence[str]) -> list[str]:
        """What has changed at or under these paths, as `git status --porcelain` lists it."""
        options = ("--porcelain", "-z", "--no-renames", "-uall")
        return self.fields("status", *options, "--", *literal(paths)) if paths else []

    def dirty_paths(self, *, untracked: bool = True) -> list[str]:
        entries = self.fields("status", "--porcelain", "-z", "--no-renames", "-uall" if untracked else "-uno")
        return [entry[3:] for entry in entries]


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return (done.stderr or done.stdout).decode(errors="replace").strip()


def failure(verb: str, done: subprocess.CompletedProcess[bytes]) -> Refused:
    return Refused("git", f"git {verb} failed: {complaint(done)}", "mend what git names, then run the same command")
