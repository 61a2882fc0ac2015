"""Changes to phases, milestones and requirements."""

import re

from surefoot.base.errors import Refused
from surefoot.base.text import slug, today
from surefoot.compat.call import Call, Json, Plain, parsed, usage
from surefoot.compat.phases import ambiguity
from surefoot.operations import complete, removal
from surefoot.operations.milestone import archive
from surefoot.planning import ids
from surefoot.planning.amend import phasing, requirement_changes
from surefoot.planning.project import Draft, name_of_folder


def _add(draft: Draft, name: str, chosen_id: str | None = None) -> Json:
    if not draft.roadmap.exists:
        draft.require_workstream()
        raise Refused("no-roadmap", "ROADMAP.md not found", "`surefoot phase add` begins one")
    added = phasing.add(draft, name, {}, chosen_id)
    return {
        "phase_number": int(added.id) if added.id.isdecimal() else added.id,
        "padded": ids.padded(added.id),
        "name": added.name,
        "slug": slug(added.name) or "phase",
        "directory": added.folder,
        "naming_mode": draft.config["phase_naming"],
    }


def phase_add(call: Call) -> Plain:
    chosen_id = call.value("--id")
    name = " ".join(call.rest("a description"))
    added = call.change(lambda draft: _add(draft, name, chosen_id))
    return Plain(added, added["padded"])


def phase_add_batch(call: Call) -> Json:
    listed = call.value("--descriptions")
    names = call.rest() if listed is None else parsed(listed, "--descriptions")
    if not (isinstance(names, list) and names and all(isinstance(name, str) for name in names)):
        raise usage('--descriptions must be a list such as ["One", "Two"]')
    return {"phases": call.change(lambda draft: [_add(draft, name) for name in names]), "count": len(names)}


def phase_insert(call: Call) -> Plain:
    is_sibling = call.flag("--sibling")
    after, *words = call.rest("a phase", "a description")
    base = after.rpartition(".")[0] if is_sibling and "." in after else after
    added = call.change(lambda draft: phasing.insert(draft, base, " ".join(words), {}, padded=True))
    about = {"phase_number": added.id, "after_phase": after, "name": added.name, "slug": slug(added.name) or "phase"}
    return Plain(about | {"directory": added.folder}, added.id)


def phase_remove(call: Call) -> Json:
    def work(draft: Draft) -> Json:
        before = draft.roadmap.text, draft.state.text
        removed = removal.remove(draft, written, force=force, keep_numbers=False, past_insertions=True)
        moves = [(old.rpartition("/"), new.rpartition("/")[2]) for old, new in removed.moves.items()]
        return {
            "removed": written,
            "directory_deleted": removed.folder and removed.folder.rpartition("/")[2],
            "renamed_directories": [{"from": old[2], "to": new} for old, new in moves if old[0] == draft.phases_folder],
            "renamed_files": [{"from": old[2], "to": new} for old, new in moves if old[0] != draft.phases_folder],
            "renamed_file_collisions": [],
            "roadmap_updated": draft.roadmap.text != before[0],
            "state_updated": draft.state.text != before[1],
        }

    force = call.flag("--force")
    written, *_ = call.rest("a phase")
    return call.change(work)


def phase_complete(call: Call) -> Json:
    def work(draft: Draft) -> Json:
        before = {name: getattr(draft, name).text for name in ("roadmap", "state", "requirements")}
        if several := ambiguity(draft, written):
            raise Refused("ambiguous-phase", several["error"], "move or rename all but one of the folders")
        done = complete.complete(draft, written)
        phase, following = draft.require(written), draft.listed(done.next) if done.next else None
        return {
            "completed_phase": written,
            "phase_name": name_of_folder(phase.folder)[1] if phase.folder else slug(phase.name),
            "plans_executed": f"{done.plans}/{done.plans}",
            "next_phase": following
            and (
                name_of_folder(following.folder)[0] if following.folder and "-" not in following.key else following.id
            ),
            "next_phase_name": following and slug(following.name),
            "is_last_phase": following is None,
            "date": today(),
            **{f"{name}_updated": getattr(draft, name).text != text for name, text in before.items()},
            "warnings": done.warnings,
            "has_warnings": bool(done.warnings),
            "evidence": done.evidence,
        }

    written = call.value("--phase") or call.rest("a phase")[0]
    return call.change(work)


def milestone_complete(call: Call) -> Json:
    """As in GSD, reshaping ROADMAP.md and REQUIREMENTS.md is left to the caller."""
    confirmed, force, keep = call.flag("--confirm"), call.flag("--force"), call.flag("--no-archive-phases")
    call.flag("--archive-phases")
    quick = call.flag("--archive-quick")
    name = call.value("--name")
    version, *more = call.rest("a version")
    if not (confirmed or call.dry_run):
        raise Refused(
            "unconfirmed", "this archives the milestone and moves its phases", "add --confirm, or --dry-run to see how"
        )
    name = name and " ".join([name, *more])

    def work(draft: Draft) -> archive.Archived:
        done, folder = (
            archive.finish(draft, version, name, force=force, tidy=False, move=not keep),
            f"{draft.folder}/quick",
        )
        moves = {
            f"{folder}/{task}": f"{draft.archive}/{done.version}-quick/{task}"
            for task in draft.disk.folders(folder)
            if quick
        }
        draft.disk.move(moves)
        return done._replace(archive=[*done.archive, *moves.values()])

    done = call.change(work)
    marks = {
        "roadmap": "-ROADMAP.md",
        "requirements": "-REQUIREMENTS.md",
        "audit": "-AUDIT.md",
        "phases": "-phases/",
        "quick": "-quick/",
    }
    return {
        "version": done.version,
        "name": done.name or done.version,
        "date": today(),
        "phases": len(done.phases),
        "plans": done.plans,
        "tasks": done.tasks,
        "accomplishments": done.accomplishments,
        "known_gaps": done.gaps,
        "archived": {key: any(mark in path for path in done.archive) for key, mark in marks.items()},
        **(
            {
                "would_archive": done.archive,
                "stats": {"phases": len(done.phases), "plans": done.plans, "tasks": done.tasks},
            }
            if call.dry_run
            else {}
        ),
        "milestones_updated": not call.dry_run,
        "state_updated": call.project.state.exists,
    }


def requirements_mark_complete(call: Call) -> Plain:
    def work(draft: Draft) -> Json:
        if not draft.requirements.exists:
            return {"updated": False, "reason": "REQUIREMENTS.md not found", "ids": names, "marked_complete": []}
        marked, found = requirement_changes.mark(draft, names, done=True), draft.requirements.by_id
        deferred = [name for name in marked.unchanged if found[name.upper()].status == "deferred"]
        untraced = [name for name in marked.changed if draft.requirements.tables and not found[name.upper()].rows]
        return {
            "updated": bool(marked.changed),
            "marked_complete": marked.changed,
            "already_complete": [name for name in marked.unchanged if name not in deferred],
            "not_found": marked.unknown,
            "deferred": deferred,
            "table_unmatched": untraced,
            "total": len(names),
            "write_set_complete": not (marked.unchanged or marked.unknown or untraced),
        }

    names = list(dict.fromkeys(re.findall(r"[^\s,\[\]]+", " ".join(call.rest("requirement ids")))))
    data = call.change(work)
    return Plain(data, f"{len(data['marked_complete'])}/{len(names)} requirements marked complete")
