"""Reading and making git objects without a working tree."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from surefoot.base.git import Git, as_text, failure, literal

FOLDER, LINK, SUBMODULE = "040000", "120000", "160000"
"""Git's modes for what is not a plain file."""

_EVERY_PATH = ("--no-renames", "--ignore-submodules=none")
"""`.gitmodules` can tell even plumbing to overlook a pin that has moved."""


class Entry(NamedTuple):
    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class Change(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None


class Commit(NamedTuple):
    oid: str
    tree: str
    parent: str
    author: str
    email: str
    date: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def authorship(self) -> dict[str, str]:
        return {"GIT_AUTHOR_NAME": self.author, "GIT_AUTHOR_EMAIL": self.email, "GIT_AUTHOR_DATE": self.date}


def tree_of(git: Git, commit: str) -> str:
    return git.out("rev-parse", f"{commit}^{{tree}}")


def empty(git: Git) -> str:
    return git.out("hash-object", "-t", "tree", "--stdin")


def entries(git: Git, commit: str, *under: str) -> dict[str, Entry]:
    """The files at and below these paths."""
    listed = git.fields("ls-tree", "-rz", commit, "--", *literal(under))
    rows = (line.partition("\t") for line in listed)
    return {path: Entry(*about.split()[::2]) for about, _, path in rows}


def made(git: Git, top: Mapping[str, Entry]) -> str:
    kinds = {FOLDER: "tree", SUBMODULE: "commit"}
    lines = (f"{each.mode} {kinds.get(each.mode.zfill(6), 'blob')} {each.oid}\t{name}\0" for name, each in top.items())
    return git.out("mktree", "-z", "--missing", stdin="".join(lines))


def paths(git: Git, commit: str, *under: str) -> list[str]:
    return git.fields("ls-tree", "-rz", "--name-only", commit, "--", *literal(under))


def changes(git: Git, old: str, new: str) -> list[Change]:
    fields = git.fields("diff-tree", "-r", "-z", *_EVERY_PATH, old, new)
    found = []
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_oid, new_oid, status = header[1:].split()
        before = None if status == "A" else Entry(old_mode, old_oid)
        found.append(Change(path, before, None if status == "D" else Entry(new_mode, new_oid)))
    return found


def patch(git: Git, old: str, new: str, only: Sequence[str] = ()) -> str:
    return git.raw("diff-tree", "-p", *_EVERY_PATH, old, new, "--", *literal(only)).decode(errors="replace")


def patch_id(git: Git, old: str, new: str) -> str:
    """Names a change whatever it was made on. Unlike `--stable`, `--verbatim` sees indentation."""
    diff = git.raw("diff-tree", "-p", "--binary", *_EVERY_PATH, old, new)
    return git.out("patch-id", "--verbatim", stdin=diff).partition(" ")[0]


def read(git: Git, names: Sequence[str]) -> list[bytes | None]:
    """The blobs with these ids or `commit:path` names; None for one that does not exist."""
    output = git.raw("cat-file", "--batch", stdin="".join(f"{name}\n" for name in names)) if names else b""
    blobs: list[bytes | None] = []
    position = 0
    for _ in names:
        end = output.index(b"\n", position)
        header, position = output[position:end].split(), end + 1
        if header[-1].isdigit():
            blobs.append(output[position : position + int(header[-1])])
            position += int(header[-1]) + 1
        else:
            blobs.append(None)
    return blobs


def blob(git: Git, data: bytes, mode: str = "100644", *, like: str | None = None) -> Entry:
    """`like` is the path of a file whose line ends and filters apply, as they would in `git add`."""
    return Entry(mode, git.out("hash-object", "-w", "--stdin", *([f"--path={like}"] if like else []), stdin=data))


def edited(git: Git, tree: str, entries: Mapping[str, Entry | None]) -> str:
    """The tree with these paths replaced, or removed where the entry is None."""
    lines = (f"{e.mode} {e.oid}\t{path}\0" if e else f"0 {'0' * len(tree)}\t{path}\0" for path, e in entries.items())
    return updated(git, tree, "--index-info", stdin="".join(lines))


def updated(git: Git, tree: str, *options: str, stdin: str) -> str:
    """The tree after `git update-index -z` with these options. The checkout's own index is not touched."""
    with tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
        git = git._replace(index_file=Path(folder, "index"))
        git.out("read-tree", "--no-sparse-checkout", tree)
        git.out("update-index", "-z", "--replace", *options, stdin=stdin)
        return git.out("write-tree")


def commits(git: Git, base: str, tip: str) -> list[Commit]:
    """The first-parent line from after `base` up to `tip`, oldest first."""
    options = ("-z", "--first-parent", "--reverse", "--no-show-signature", "--date=raw", "--encoding=UTF-8")
    fields = git.fields("log", *options, "--format=%H%x00%T%x00%P%x00%an%x00%ae%x00%ad%x00%B", f"{base}..{tip}", "--")
    found = [Commit(*fields[start : start + 7]) for start in range(0, len(fields), 7)]
    return [commit._replace(parent=commit.parent.partition(" ")[0]) for commit in found]


def commit(git: Git, tree: str, parent: str, message: str, *, like: Commit | None = None) -> str:
    """A new commit, by the author of `like` if that is given. No ref moves, no hook runs and nothing is signed."""
    return git.out(
        "commit-tree", "-p", parent, tree, stdin=message.rstrip() + "\n", env=like.authorship if like else None
    )


def merge(git: Git, base: str, ours: str, theirs: str) -> tuple[str, list[str]]:
    """The tree that applies `base..theirs` to the tree `ours`, and the paths that conflict."""
    # `merge-tree --merge-base` needs git 2.40. A throwaway child of `base` has the same effect.
    stand_in = commit(git, ours, base, "merge base")
    done = git.run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", stand_in, theirs)
    if done.returncode > 1 or not done.stdout:
        raise failure("merge-tree", done)
    tree, *conflicts = as_text(done.stdout).rstrip("\0").split("\0")
    return tree, conflicts
