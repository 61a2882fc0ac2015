"""Making a path private, keeping it so, and giving it back.

A path is listed before it is moved and unlisted after it is back, so `mend` finishes whatever a crash cut short.
"""

import os
import secrets
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import filelock

from surefoot.base import private, trees
from surefoot.base.errors import BadInput, Refused, listing
from surefoot.base.files import remove, write_atomic
from surefoot.base.git import as_text, literal
from surefoot.base.private import moving
from surefoot.base.repository import Repository, state_folder
from surefoot.base.text import printable

_GUARD = "surefoot-guard"


def keep(repo: Repository, path: str) -> None:
    """Make an untracked file or folder private: ignored in this clone, and back after a `git clean`.

    `path` is relative to the root, with `/`. Call it after writing there; calling it again does no harm.
    """
    private.restore(repo)
    require_keepable(repo, path)
    if not os.path.lexists(repo.root / path):
        raise BadInput("no-such-path", "there is nothing here to make private", "write it first", path=path)
    with _lock(repo):
        if not _is_within(path, listed := private.paths(repo)):
            _list(repo, [*(each for each in listed if not _is_within(each, [path])), path])
            _exclude(repo, private.paths(repo))
            _put_away(repo, path)


def release(repo: Repository, path: str) -> None:
    """Make a private path an ordinary untracked one in this checkout. Other checkouts lose their links to it."""
    private.restore(repo)
    require_untracked(repo, path)
    with _lock(repo):
        if path not in (listed := private.paths(repo)):
            return
        for root in _checkouts(repo):
            if private.is_link(root / path):
                (root / path).unlink()
        place, home = repo.root / path, private.kept(repo, path)
        if os.path.lexists(home):
            _report(moving.merge(home, place, _aside(repo, path)), path)
        if (place / ".git" / _GUARD).exists() and not any((place / ".git" / "objects").glob("??")):
            remove(place / ".git")
        _exclude(repo, rest := [each for each in listed if each != path])
        _list(repo, rest)


def mend(repo: Repository) -> None:
    if repo.git_dir != repo.common_dir and repo.root.is_relative_to(state_folder()):
        return  # An agent's worktree gets no way to the real files.
    with _lock(repo):
        _exclude(repo, listed := private.paths(repo))
        for path in (path for path in listed if not private.is_in_order(repo, path)):
            if _tracked(repo, path):
                _warn(f"this branch tracks {path}, which hides your private one in {private.kept(repo, path)}")
            elif _leads_through_a_link(repo, path):
                _warn(f"{path} is not put back, as a folder above it is now a link")
            else:
                _put_away(repo, path)


def require_keepable(repo: Repository, path: str) -> None:
    if _is_within(path, private.paths(repo)) and _is_plain(path):
        require_untracked(repo, path)
        return
    if not _is_plain(path) or _leads_through_a_link(repo, path):
        message = f"{path!r} is not a path among the project's own files"
        raise BadInput("outside-project", message, "give it from the root, and through no link")
    require_untracked(repo, path)
    said = repo.git.run("check-ignore", "-vz", "--no-index", "--stdin", stdin=f"./{path}\0").stdout
    source, line, pattern, *_ = as_text(said).split("\0") if said else ("", "", "")
    # A .gitignore outranks info/exclude. A pattern for folders does not match a link.
    if pattern.startswith("!") and not pattern.endswith("/") and not Path(source).is_absolute():
        message = f"`{pattern}` makes git take {path}, whatever this clone excludes"
        raise Refused("not-ignorable", message, "remove or narrow that line", path=source, line=int(line))
    if link := next(_links_out_of(repo.root / path), None):
        message = f"this relative link leads out of {path}, and would break when that is moved"
        remedy = "make it absolute, or put a copy in its place"
        raise Refused("relative-link", message, remedy, path=link.relative_to(repo.root).as_posix())


def require_untracked(repo: Repository, path: str) -> None:
    if tracked := _tracked(repo, path):
        untrack = f"git -C {shlex.quote(str(repo.root))} rm -rq --cached --ignore-unmatch {shlex.quote(path)}"
        raise Refused(
            "tracked",
            f"git tracks {listing(tracked, 3)}, so {path} cannot be private",
            f"`{untrack}` keeps your files; commit that, and run the same command. Earlier commits still hold them, "
            "and whoever pulls yours loses their copy",
        )


def _put_away(repo: Repository, path: str) -> None:
    place, home = repo.root / path, private.kept(repo, path)
    if not place.is_symlink() and (place / ".git").exists():
        return
    if not _has_links(repo):
        _guard(repo, path)
        return
    if place.is_file() and not place.is_symlink() and home.is_file() and not private.is_in_order(repo, path):
        # Editors save by replacing a file, link or not, so this is the later version.
        moving.move(home, aside := _aside(repo, path))
        _warn(f"{path} was replaced; its earlier version is kept as {aside}")
    if os.path.lexists(place):
        _report(moving.merge(place, home, _aside(repo, path)), path)
    if os.path.lexists(home):
        place.parent.mkdir(parents=True, exist_ok=True)
        # Relative where both move together, so that a copy of the repository has its own files.
        target = os.path.relpath(home, place.parent) if home.is_relative_to(repo.root) else home
        place.symlink_to(target, target_is_directory=home.is_dir())


def _guard(repo: Repository, path: str) -> None:
    """Without links, a file has a spare copy, and a folder becomes an empty repository, which `git clean` spares."""
    place, home = repo.root / path, private.kept(repo, path)
    if private.is_link(place):
        place.unlink()
    if home.is_dir():
        if os.path.lexists(place):
            _report(moving.merge(place, home, _aside(repo, path)), path)
        moving.move(home, place)
    if place.is_dir():
        repo.git.out("init", "--quiet", "--template=", "--", path)
        (place / ".git" / _GUARD).touch()
    elif place.exists():
        moving.copy(place, home)
    elif home.exists():
        moving.copy(home, place)


def _has_links(repo: Repository) -> bool:
    if repo.git.ask("config", "--type=bool", "core.symlinks") == "false":
        return False
    remove(probe := repo.private_list.with_name("probe"))
    try:
        probe.symlink_to(repo.private_list.name)
    except OSError:
        return False
    probe.unlink()
    return True


def _tracked(repo: Repository, path: str) -> list[str]:
    staged = repo.git.fields("ls-files", "-z", "--", *literal([path]))
    return staged or (trees.paths(repo.git, "HEAD", path) if repo.git.commit_of("HEAD") else [])


def _is_plain(path: str) -> bool:
    return path.isprintable() and "\\" not in path and not {"", ".", "..", ".git"} & set(path.lower().split("/"))


def _is_within(path: str, others: list[str]) -> bool:
    return any(map(PurePosixPath(path).is_relative_to, others))


def _leads_through_a_link(repo: Repository, path: str) -> bool:
    return any((repo.root / folder).is_symlink() for folder in PurePosixPath(path).parents[:-1])


def _links_out_of(folder: Path) -> Iterator[Path]:
    for link in () if folder.is_symlink() else filter(Path.is_symlink, folder.rglob("*")):
        target = link.readlink()
        leaves = os.path.normpath(link.parent.relative_to(folder) / target).startswith(os.pardir)
        if leaves and not private.is_link(link):
            yield link


def _checkouts(repo: Repository) -> set[Path]:
    fields = repo.git.fields("worktree", "list", "--porcelain", "-z")
    return {repo.root, *(Path(each.removeprefix("worktree ")) for each in fields if each.startswith("worktree "))}


def _lock(repo: Repository) -> filelock.BaseFileLock:
    repo.private_list.parent.mkdir(parents=True, exist_ok=True)
    return filelock.FileLock(repo.private_list.with_name("lock"))


def _list(repo: Repository, listed: list[str]) -> None:
    if listed:
        write_atomic(repo.private_list, os.fsencode("".join(f"{path}\n" for path in sorted(listed))))
    else:
        repo.private_list.unlink()


def _exclude(repo: Repository, listed: list[str]) -> None:
    if (wanted := private.exclusions(repo, listed)) is not None:
        write_atomic(private.exclude_file(repo).resolve(), wanted)


def _aside(repo: Repository, path: str) -> Path:
    return repo.store / "set-aside" / secrets.token_hex(4) / path


def _report(clashes: list[Path], path: str) -> None:
    for clash in clashes:
        _warn(f"there were two versions of a file in {path}; the one that is not in use is kept as {clash}")


def _warn(text: str) -> None:
    """Any command may be the one that mends, whatever it prints its own results with."""
    print(printable(f"warning: {text}"), file=sys.stderr)
