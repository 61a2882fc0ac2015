"""Moving STATE.md's position. The disk, and not a counter, says how many plans a phase has."""

import re

from surefoot.base.text import today
from surefoot.compat.call import Call, Json, Plain, usage
from surefoot.compat.state_edits import editing
from surefoot.planning import ids, progress, state
from surefoot.planning.amend import new_milestone, state_changes
from surefoot.planning.entry import Entry
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft

_FIELDS = ("Phase", "Plan", "Status", "Last Activity", "Progress")


def _move(draft: Draft, at: Phase, now: progress.Standing, status: str, activity: str) -> list[str]:
    """Returns the fields that changed."""
    before = draft.state
    draft.edit(before, progress.moving(before, at, now, progress.totals(draft), status, activity))
    return [label for label in _FIELDS if draft.state.value(label) != before.value(label)]


def _enter(call: Call, status: str, activity: str) -> Plain:
    def work(draft: Draft) -> Json:
        known = draft.find(written)
        at = Phase(
            draft.disk,
            Entry(draft.roadmap, known.id if known else written, name or (known.name if known else "")),
            known.folders if known else [],
        )
        now = progress.on_disk(at)
        if plans and not at.counted:
            counter = draft.state.plan_counter if ids.phase_key(draft.state.fact("current_phase")) == at.key else None
            numbers, passed = list(map(str, range(int(plans)))), counter[0] - 1 if counter else 0
            now = progress.Standing(numbers[:passed], numbers[passed:])
        updated = _move(draft, at, now, status.format(at.id), activity.format(at.id))
        return {
            "updated": updated,
            "phase": written,
            "phase_name": at.name or None,
            "plan_count": len(now.done) + len(now.undone),
        }

    written, name, plans = call.value("--phase") or "", call.value("--name"), call.value("--plans")
    if not (written := written or next(iter(call.rest()), "")) or not re.fullmatch("[0-9]{0,4}", plans or ""):
        raise usage(f"{call.verb} needs --phase, and a number for --plans")
    return editing(call, work)


def state_begin_phase(call: Call) -> Plain:
    return _enter(call, "Executing Phase {}", "Began executing phase {}")


def state_planned_phase(call: Call) -> Plain:
    return _enter(call, "Ready to execute", "Planned phase {}")


def state_advance_plan(call: Call) -> Plain:
    def work(draft: Draft) -> Json:
        document = draft.state
        at, counter = draft.find(document.fact("current_phase")), document.plan_counter
        section = document.section(state.POSITION)
        if (
            section
            and len(
                re.findall(
                    r"(?m)^\**Phase\**:", document.outline.shown[section.body : document.outline.own_end(section)]
                )
            )
            > 1
        ):
            return {"error": "the position has more than one `Phase:` line", "reason": "ambiguous_position_phase"}
        on_disk, done = (len(at.counted), len(at.summarised)) if at else (0, 0)
        if not (counter or on_disk):
            return {"error": "STATE.md has no plan counter such as `Plan: 1 of 3`, and the phase has no plans"}
        current, total = counter or (done, on_disk)
        is_stale = bool(on_disk) and (
            current >= total or done > current or on_disk > total or bool(at and at.looks_finished)
        )
        current, total = (done, on_disk) if is_stale else (current, total)
        is_last, following, previous = current >= total, min(current + 1, total), counter[0] if counter else done
        if not is_last and following <= previous:
            draft.edit(
                document, document.setting(document.counting_plans(following, total), {"current_plan": str(following)})
            )
            return {"advanced": False, "reason": "plans_outstanding", "current_plan": following, "total_plans": total}
        status = "Phase complete — ready for verification" if is_last else "Ready to execute"
        fields = document.counting_plans(following, total)
        fields |= {"status": status} if state.is_routine(document.value("status")) else {}
        fields |= {} if state.split_activity(document.value("last activity"))[1] else {"last activity": today()}
        draft.edit(document, document.setting(fields, {"current_plan": str(following)}))
        draft.edit(draft.state, progress.counting(draft.state, progress.totals(draft)))
        if is_last:
            return {
                "advanced": False,
                "reason": "last_plan",
                "current_plan": total,
                "total_plans": total,
                "status": "ready_for_verification",
            }
        return {"advanced": True, "previous_plan": previous, "current_plan": following, "total_plans": total}

    return editing(call, work)


def state_complete_phase(call: Call) -> Plain:
    """Only the words in STATE.md. The phase's status changes with `phase complete`."""

    def work(draft: Draft) -> Json:
        at = draft.require(written or draft.state.fact("current_phase"))
        if left := progress.on_disk(at).undone:
            return {"error": f"phase {at.id} has plans without a summary: {', '.join(left)}"}
        if (current := draft.listed(draft.state.fact("current_phase"))) and current is not at and at.entry.ticked:
            return {"updated": [], "phase": at.id, "idempotent": True}
        return {
            "updated": _move(draft, at, progress.on_disk(at), f"Phase {at.id} complete", f"Finished phase {at.id}"),
            "phase": at.id,
        }

    written = call.value("--phase") or next(iter(call.rest()), None)
    return editing(call, work)


def state_update_progress(call: Call) -> Plain:
    def work(draft: Draft) -> Json:
        counts = progress.totals(draft)
        edits = progress.counting(draft.state, counts, always=True) if counts.total_plans else []
        draft.edit(draft.state, edits)
        about = {"percent": counts.percent, "completed": counts.completed_plans, "total": counts.total_plans}
        reason = {} if edits else {"reason": "there are no plans on disk, or no counters in STATE.md"}
        return {"updated": bool(edits), **about, "bar": f"{progress.bar(counts.percent)} {counts.percent}%", **reason}

    return editing(call, work)


def _synced(draft: Draft) -> list[str]:
    before = draft.state.text.splitlines()
    state_changes.sync(draft)
    return [f"{old} -> {new}" for old, new in zip(before, draft.state.text.splitlines(), strict=False) if old != new]


def state_sync(call: Call) -> Plain:
    call.dry_run |= call.flag("--verify")
    return editing(call, lambda draft: {"synced": not call.dry_run, "changes": _synced(draft), "dry_run": call.dry_run})


def state_rebuild(call: Call) -> Plain:
    def work(draft: Draft) -> Json:
        changes = _synced(draft)
        return {"rebuilt": bool(changes) and not call.dry_run, "mutations": len(changes), "mutated": bool(changes)}

    call.flag("--verbose")
    return editing(call, work)


def state_milestone_switch(call: Call) -> Json | Plain:
    def work(draft: Draft) -> Json:
        new_milestone.switch(draft, version, name)
        return {"switched": True, "version": version, "name": name, "status": "planning"}

    version, name = call.value("--milestone") or "", call.value("--name") or "milestone"
    return editing(call, work) if version else {"error": "milestone required (--milestone vX.Y)"}
