"""Beginning a milestone."""

import re
from typing import NamedTuple

from surefoot.base.errors import BadInput, Refused, listing
from surefoot.operations import notes
from surefoot.planning import releases, roadmap_edits, state
from surefoot.planning.project import Draft


class Begun(NamedTuple):
    version: str
    name: str


def new(draft: Draft, version: str, name: str) -> Begun:
    draft.require_workstream()
    version, name = releases.spelt(version), " ".join(name.split())
    if not re.fullmatch(releases.VERSION, version):
        raise BadInput("bad-version", f"{version!r} is not a version", "write it like v2.0")
    listed, present = draft.roadmap.releases.by_key.get(releases.key(version)), draft.milestone
    if draft.milestones.find(version) or (listed and (listed.shipped or listed is present)):
        raise Refused("milestone-exists", f"there is a milestone {version} already", "choose a later version")
    left = [phase.id for phase in draft.current if not phase.shipped]
    if left and not (present and draft.has_shipped(present)):
        message = f"{present.version if present else 'the present milestone'} still has phases: {listing(left)}"
        raise Refused("milestone-open", message, "close it with `surefoot milestone complete` first")
    if not draft.roadmap.text.strip():
        draft.write(draft.roadmap.path, "# Roadmap\n")
    if not listed:
        draft.edit(draft.roadmap, roadmap_edits.with_milestone(draft.roadmap, version, name))
    switch(draft, version, name or (listed.name if listed else ""))
    return Begun(version, name)


def switch(draft: Draft, version: str, name: str) -> None:
    if not draft.state.exists:
        draft.write(draft.state.path, state.TEMPLATE)
    draft.edit(draft.state, draft.state.head.setting({"milestone": version, "milestone_name": name}))
    notes.rest(draft, "Ready to plan", f"Began milestone {version}")
