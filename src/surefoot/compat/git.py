"""Committing planning documents, and nothing else that happens to be staged."""

import itertools

from surefoot.base import changes
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Refused
from surefoot.base.git import complaint, literal
from surefoot.compat.call import Call, Json, Plain
from surefoot.planning import ids


def _files(call: Call, name: str) -> list[str]:
    if name not in call.words:
        return []
    start = call.words.index(name)
    listed = list(itertools.takewhile(lambda word: not word.startswith("--"), call.words[start + 1 :]))
    del call.words[start : start + 1 + len(listed)]
    return listed + _files(call, name)


def _why_not(call: Call, paths: list[str]) -> str | None:
    config, folders = call.project.config, f"{call.project.phases_folder}/"
    keys = {ids.folder_keys(path.removeprefix(folders))[-1] for path in paths if path.startswith(folders)}
    by_phase = config["phase_commit_docs"] if isinstance(config["phase_commit_docs"], dict) else {}
    own = [value for phase, value in by_phase.items() if ids.phase_key(phase) in keys]
    if False in own:
        return "skipped_commit_docs_phase_false"
    if not (own or config["commit_docs"]):
        return "skipped_commit_docs_false"
    return None if call.repo.commits_planning() else "skipped_gitignored"


def commit(call: Call) -> Json | Plain:
    written, removed = _files(call, "--files"), _files(call, "--files-removed")
    options = [name for name in ("--amend", "--no-verify") if call.flag(name)]
    message = " ".join(call.rest() if "--amend" in options else call.rest("a message"))
    paths, git = [call.path(each) for each in (*written, *removed)] or [PLANNING], call.repo.git
    nothing = {"committed": False, "hash": None}
    if reason := _why_not(call, paths):
        return Plain(nothing | {"skipped": True, "reason": reason}, "skipped")
    # As in GSD, a file that is gone is committed as a removal only if the caller says so.
    skipped = [each for each in written if not call.repo.disk.exists(call.path(each))]
    paths = [path for path in paths if path not in map(call.path, skipped)]
    about = {"skipped_files": skipped} if skipped else {}
    with changes.lock(call.repo, "commit"):
        status = paths and git.fields("status", "--porcelain", "-z", "--no-renames", "-uall", "--", *literal(paths))
        if not (status or "--amend" in options):
            return Plain(nothing | {"reason": "nothing_to_commit"} | about, "nothing")
        if call.dry_run:
            return nothing | {"reason": "dry_run", "files": [entry[3:] for entry in status]}
        _commit(
            call, [entry[3:] for entry in status], [entry[3:] for entry in status if entry[0] == "?"], message, options
        )
        made = git.out("rev-parse", "--short", "HEAD")
    return Plain({"committed": True, "hash": made, "reason": "committed"} | about, made)


def _commit(call: Call, paths: list[str], new: list[str], message: str, options: list[str]) -> None:
    git, listed = call.repo.git, ("--pathspec-from-file=-", "--pathspec-file-nul")
    if new:
        git.out("add", "--intent-to-add", *listed, stdin="\0".join(literal(new)))
    words = ("-m", message) if message else ("--no-edit",)
    done = git.run("commit", "--only", *options, *words, *(listed if paths else ()), stdin="\0".join(literal(paths)))
    if done.returncode:
        if new:
            git.out("rm", "--cached", "--quiet", *listed, stdin="\0".join(literal(new)))
        raise Refused(
            "commit-failed", f"git did not commit: {complaint(done)}", "mend what it names; the index is as it was"
        )


def git_base_branch(call: Call) -> Plain:
    git = call.repo.git
    remote = git.ask("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
    local = (name for name in ("main", "master") if git.commit_of(f"refs/heads/{name}"))
    call.rest()
    name = call.project.config["git.base_branch"] or (remote or "").removeprefix("origin/") or next(local, "main")
    return Plain(name, f"{name}\n", always=True)
