"""Committing planning documents, and nothing else that happens to be staged."""

import itertools

from surefoot.base import changes
from surefoot.base.committing import commit_only
from surefoot.base.disk import PLANNING
from surefoot.compat.call import Call, Json, Plain
from surefoot.config import branches
from surefoot.evidence import places
from surefoot.planning import branch_names, ids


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
    if not (own or config.commits_docs):
        return "skipped_commit_docs_false"
    return None if call.repo.commits_planning() else "skipped_gitignored"


def _evidence_for(call: Call, status: list[str]) -> list[str]:
    """GSD's workflows name the documents that they tick, and know nothing of the ledger that a tick needs beside it."""
    if not any(entry.lower().endswith(("roadmap.md", "requirements.md")) for entry in status):
        return []
    return [
        entry
        for entry in call.repo.git.status_of([places.FOLDER])
        if entry[:2] in ("??", "A ") and places.is_segment(entry[3:])
    ]


def commit(call: Call) -> Json | Plain:
    written, removed = _files(call, "--files"), _files(call, "--files-removed")
    options = [name for name in ("--amend", "--no-verify") if call.flag(name)]
    message = call.value("--message") or " ".join(call.rest() if "--amend" in options else call.rest("a message"))
    paths, git = [call.path(each) for each in (*written, *removed)] or [PLANNING], call.repo.git
    nothing = {"committed": False, "hash": None}
    if reason := _why_not(call, paths):
        return Plain(nothing | {"skipped": True, "reason": reason}, "skipped")
    # As in GSD, a file that is gone is committed as a removal only if the caller says so.
    skipped = [each for each in written if not call.repo.disk.exists(call.path(each))]
    paths = [path for path in paths if path not in map(call.path, skipped)]
    about = {"skipped_files": skipped} if skipped else {}
    if ignored := next((path for path in paths if git.ask("check-ignore", "--quiet", "--", path) is not None), None):
        return Plain(
            nothing | {"reason": "staging_failed", "file": ignored, "error": f"git ignores {ignored}"}, "failed"
        )
    with changes.lock(call.repo, "commit"):
        status = git.status_of(paths)
        if not (status or "--amend" in options):
            return Plain(nothing | {"reason": "nothing_to_commit"} | about, "nothing")
        status += [entry for entry in _evidence_for(call, status) if entry not in status]
        if call.dry_run:
            return nothing | {"reason": "dry_run", "files": [entry[3:] for entry in status]}
        _begin_branch(call, paths)
        if said := commit_only(call.repo.git, status, message, options):
            return Plain(nothing | {"reason": "commit_failed", "error": said}, "failed")
        made = git.out("rev-parse", "--short", "HEAD")
    return Plain({"committed": True, "hash": made, "reason": "committed"} | about, made)


def _begin_branch(call: Call, paths: list[str]) -> None:
    """The first commit of a phase or milestone makes the branch that the config asks for. It enters no other."""
    project = call.project
    if project.config["git.branching_strategy"] == "none":
        return
    phase = next(
        (p for p in (*project.phases, *project.unlisted) for path in paths if f"{path}/".startswith(f"{p.folder}/")),
        None,
    )
    if (name := branch_names.by_strategy(project, phase)) and not call.repo.git.commit_of(f"refs/heads/{name}"):
        call.repo.git.out("switch", "--quiet", f"--create={name}")


def git_base_branch(call: Call) -> Plain:
    call.rest()
    name = branches.base(call.repo.git, call.project.config, ("main", "master")) or "main"
    return Plain(name, f"{name}\n", always=True)
