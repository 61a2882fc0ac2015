"""Beginning a milestone."""

import re
from typing import NamedTuple

from surefoot.base.errors import BadInput, Refused, listing
from surefoot.planning import releases, roadmap_edits, state
from surefoot.planning.amend import state_changes
from surefoot.planning.project import Draft
from surefoot.planning.releases import Milestone


class Begun(NamedTuple):
    version: str
    name: str


def begin(draft: Draft, version: str, name: str) -> Begun:
    draft.require_workstream()
    version, name = releases.spelt(version), " ".join(name.split())
    if not re.fullmatch(releases.VERSION, version):
        raise BadInput("bad-version", f"{version!r} is not a version", "write it like v2.0")
    listed, present = draft.roadmap.releases.by_key.get(releases.key(version)), draft.milestone
    is_begun = releases.key(draft.state.head.word("milestone")) == releases.key(version)
    if draft.milestones.find(version) or (listed and (listed.shipped or is_begun)):
        raise Refused("milestone-exists", f"there is a milestone {version} already", "choose a later version")
    left = [phase.id for phase in draft.current if not phase.shipped]
    if left and not (present and (present is listed or draft.has_shipped(present) or _is_only_planned(draft, present))):
        message = f"{present.version if present else 'the present milestone'} still has phases: {listing(left)}"
        raise Refused("milestone-open", message, "close it with `surefoot milestone complete` first")
    if not draft.roadmap.text.strip():
        draft.write(draft.roadmap.path, "# Roadmap\n")
    roadmap = draft.roadmap
    edits = roadmap_edits.beginning(roadmap, listed) if listed else roadmap_edits.with_milestone(roadmap, version, name)
    draft.edit(roadmap, edits)
    switch(draft, version, name or (listed.name if listed else ""))
    return Begun(version, name)


def _is_only_planned(draft: Draft, milestone: Milestone) -> bool:
    named = releases.key(draft.state.head.word("milestone"))
    return bool(named) and named != releases.key(milestone.version) and not any(p.summarised for p in draft.current)


def switch(draft: Draft, version: str, name: str) -> None:
    if not draft.state.exists:
        draft.write(draft.state.path, state.TEMPLATE)
    draft.edit(draft.state, draft.state.head.setting({"milestone": version, "milestone_name": name}))
    state_changes.rest(draft, "Ready to plan", f"Began milestone {version}")
