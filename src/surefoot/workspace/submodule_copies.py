"""The submodules of a pooled worktree.

Each is a repository of its own that borrows the objects of the user's. It has no remote, and nothing that is done in
it reaches theirs.
"""

import os
import shlex
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from surefoot.base import trees
from surefoot.base.files import read_if_present, remove, write_atomic
from surefoot.base.git import Git
from surefoot.base.repository import Repository
from surefoot.base.text import digest
from surefoot.base.trees import SUBMODULE
from surefoot.workspace import lfs, submodules, work
from surefoot.workspace.interface import Captured

CONFINED = ("-c", "core.hooksPath=/dev/null", "-c", "submodule.recurse=false")
"""Git's options for any repository in a pooled worktree."""
_IDENTITY = ("-c", "user.name=Surefoot", "-c", "user.email=surefoot@localhost")


@dataclass(frozen=True)
class Copy:
    path: str
    folder: Path
    git_dir: Path

    @classmethod
    def at(cls, path: str, worktree: Path, its_git_dir: Path) -> "Copy":
        return cls(path, worktree / path, its_git_dir / "surefoot-submodules" / digest(path))

    @property
    def git(self) -> Git:
        return Git(self.folder, (*CONFINED, *_IDENTITY, f"--git-dir={self.git_dir}", f"--work-tree={self.folder}"))

    @property
    def is_there(self) -> bool:
        return is_plain_folder(self.folder) and (self.git_dir / "HEAD").exists()

    def borrow_from(self, source: Repository) -> None:
        """Make the repository if need be, and give it the user's branches and tags, which `git describe` reads."""
        link = os.fsencode(f"gitdir: {self.git_dir}\n")
        if not (self.is_there and (self.folder / ".git").is_file() and (self.folder / ".git").read_bytes() == link):
            self._create(source)
            (self.folder / ".git").write_bytes(link)
        for name in ("refs", "shallow"):
            remove(self.git_dir / name)
        (self.git_dir / "refs").mkdir()
        (self.git_dir / "objects/info/alternates").write_bytes(os.fsencode(source.common_dir / "objects"))
        refs = source.git.raw(
            "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"
        )
        (self.git_dir / "packed-refs").write_bytes(refs)
        if shallow := read_if_present(source.common_dir / "shallow"):
            (self.git_dir / "shallow").write_bytes(shallow)

    def _create(self, source: Repository) -> None:
        remove(self.folder / ".git")
        remove(self.git_dir)
        self.git_dir.mkdir(parents=True)
        hashes = source.git.out("rev-parse", "--show-object-format")
        options = ("--quiet", "--bare", "--template=", f"--object-format={hashes}")
        Git(self.git_dir).out("init", *options, env={"GIT_DEFAULT_REF_FORMAT": "files"})
        filters = source.git.ask("config", "--get-regexp", r"^filter\.lfs\.") or ""
        settings = dict(line.partition(" ")[::2] for line in filters.splitlines())
        for key, value in (settings | {"core.bare": "false", "lfs.storage": str(lfs.store(source.git))}).items():
            Git(self.git_dir).out("config", "--file", "config", key, value)


def is_plain_folder(folder: Path) -> bool:
    """An agent may have put a link in its place, which could lead to the user's own files."""
    return folder.is_dir() and folder.resolve() == folder


def empty(folder: Path) -> None:
    """Git does not look into the folder of a submodule that is not checked out, and so never cleans it."""
    for path in folder.iterdir() if is_plain_folder(folder) else ():
        remove(path)


def strays(worktree: Path, path: str) -> Iterator[str]:
    """The files in the folder of a submodule of which there is no copy."""
    for folder, folders, names in os.walk(worktree / path) if is_plain_folder(worktree / path) else ():
        folders[:] = (name for name in folders if name != ".git")
        yield from (Path(folder, name).relative_to(worktree).as_posix() for name in names if name != ".git")


@dataclass(frozen=True)
class Collector:
    """Captures a worktree with its submodules. What was done within them cannot land, and is set aside."""

    repo: Repository
    worktree: Path
    copies: Collection[Copy]
    is_artifact: Callable[[str], bool]
    notify: Callable[[str], None]

    def capture(self, git: Git, pins: dict[str, str], prefix: str = "") -> Captured:
        """`pins` are those that were checked out."""
        staged = submodules.staged_pins(git) if pins else {}
        captured = work.capture(git, lambda path: self.is_artifact(prefix + path), known=pins)
        left_out, links = [prefix + path for path in captured.left_out], {}
        for name in sorted(submodules.pins(git, captured.tree).keys() - pins.keys()):
            left_out += self._set_aside_strays(prefix + name)
        for name, pin in pins.items():
            copy = next((each for each in self.copies if each.path == prefix + name), None)
            if copy is None:
                left_out += self._set_aside_strays(prefix + name)
            elif copy.is_there:
                commit, inside = self._look_into(copy, pin)
                left_out += inside
                if name in staged:
                    links[name] = trees.Entry(SUBMODULE, staged[name] if commit == pin else commit)
        return Captured(captured.head, trees.edited(git, captured.tree, links) if links else captured.tree, left_out)

    def _look_into(self, copy: Copy, pin: str) -> tuple[str, list[str]]:
        """The commit that stands for the submodule, and the files that were changed in it.

        For edited files that is a commit which only this copy has: it shows as a change, and is refused as a pin.
        """
        git = copy.git
        head = git.commit_of("HEAD") or pin
        base = head if head != pin and submodules.is_kept(self.repo.root / copy.path, head) else pin
        captured = self.capture(git, submodules.pins(git, base), f"{copy.path}/")
        changes = trees.changes(git, base, captured.tree)
        files = [c.path for c in changes if not any(entry and entry.mode == SUBMODULE for entry in (c.old, c.new))]
        for version in (captured.tree, *self._other_branches(copy, head)):
            self._set_aside_changes(copy, base, version)
        if base == pin and (head != pin or any(change.old for change in changes)):
            base = trees.commit(git, captured.tree, head, "Changes found in a submodule")
        return base, [*(f"{copy.path}/{path}" for path in files), *captured.left_out]

    def _other_branches(self, copy: Copy, head: str) -> list[str]:
        """The tips of those on which the agent committed before it switched away. The user's own are packed."""
        tips = (file.read_text().strip() for file in (copy.git_dir / "refs/heads").rglob("*") if file.is_file())
        others = (tip for tip in tips if tip and tip != head and copy.git.commit_of(tip))
        return [tip for tip in others if not submodules.is_kept(self.repo.root / copy.path, tip)]

    def _set_aside_changes(self, copy: Copy, base: str, version: str) -> None:
        if patch := copy.git.raw("diff-tree", "-p", "--binary", "--ignore-submodules=all", base, version):
            write_atomic(kept := self._aside(copy.path, base, version) / "changes.patch", patch)
            command = shlex.join(["git", "-C", copy.path, "apply", str(kept)])
            self.notify(f"changes inside the submodule {copy.path} cannot land; to have them in yours: {command}")

    def _set_aside_strays(self, path: str) -> Sequence[str]:
        if found := [each for each in strays(self.worktree, path) if not self.is_artifact(each)]:
            aside = self._aside(*(f"{each} {(self.worktree / each).lstat().st_mtime_ns}" for each in found))
            for each in found:
                (aside / each).parent.mkdir(parents=True, exist_ok=True)
                (aside / each).unlink(missing_ok=True)
                shutil.copy2(self.worktree / each, aside / each, follow_symlinks=False)
            self.notify(f"files inside the submodule {path} cannot land; they are kept in {aside}")
        return found

    def _aside(self, *content: str) -> Path:
        """Named for what it holds, as the same files may be captured again after a crash."""
        return self.repo.checkout_store / "set-aside" / digest(*content)[:8]
