"""Scouting a capsule: an agent confirms or refutes each fact against the code, and its corrections become a layer."""

from collections.abc import Iterator

from surefoot.agents.brief import Brief, Material
from surefoot.agents.results import Scouting, Sighting
from surefoot.authoring import capsules, jobs, library
from surefoot.authoring.desk import Desk, Verdict
from surefoot.base.markdown import inline
from surefoot.base.text import digest, one_line
from surefoot.context import writing
from surefoot.context.checking import Checked
from surefoot.context.writing import Added, Stamp
from surefoot.evidence.events import Finding
from surefoot.planning import layers
from surefoot.planning.capsule import MASTER, Capsule
from surefoot.planning.claims import Claim
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft, Project


def facts(capsule: Capsule) -> dict[str, Claim]:
    """Those that the code here can speak to, each under a name that follows from its words."""
    ours = (each for each in capsule.facts if not (each.anchors and all(anchor.is_external for anchor in each.anchors)))
    found = (each for each in capsule.standing(list(ours)) if capsule.gist(each) and not capsule.is_decision(each))
    return {f"F{digest(capsule.gist(each))[:5]}": each for each in found}


def _subject(desk: Desk, project: Project) -> tuple[Phase | None, Capsule]:
    phase = next((capsules.phase(desk, project, given) for given in desk.wishes.phases), None)
    return phase, phase.context if phase else Capsule.read(project.disk, MASTER)


def brief(desk: Desk, job: str) -> Brief:
    phase, capsule = _subject(desk, project := Project(desk.repo))
    lines = (
        f"- {name}: {' '.join([capsule.words(claim), *(capsule.text[a.start : a.end] for a in claim.anchors)])}"
        + " (it has no anchor)" * (not claim.anchors)
        for name, claim in facts(capsule).items()
    )
    material = [*(library.phase_entry(project, phase) if phase else ())]
    material.append(Material("The facts", "\n".join(lines), "essential", library.SESSIONS, is_anchored=True))
    return Brief({}, library.charter(project, "useful"), material)


def vet(desk: Desk, job: str) -> Verdict:
    draft = desk.draft()
    found = [Finding("output", fault) for fault in _faults(desk, _subject(desk, draft)[1])]
    return Verdict(found or capsules.findings("the result", lambda: _add(desk, draft)))


def _faults(desk: Desk, capsule: Capsule) -> Iterator[str]:
    known, said = facts(capsule), {each.id: each for each in desk.papers(jobs.SCOUT).result(Scouting).facts}
    checked = Checked(capsules.source(desk), (anchor for claim in known.values() for anchor in claim.anchors))
    yield from (f"{one_line(name, 40)} is none of the facts" for name in said if name not in known)
    for name, claim in known.items():
        if name not in said:
            yield f"{name} has no verdict"
        elif said[name].verdict == "confirmed" and not (said[name].now.strip() or checked.holds(claim)):
            yield f"{name} has no anchor that holds, so confirming it needs `now`: the fact again, with one that does"


def install(desk: Desk, draft: Draft) -> str:
    phase = _subject(desk, draft)[0]
    _add(desk, draft)
    return f"docs(phase-{phase.id}): scout the context" if phase else "docs: scout the master context"


def _add(desk: Desk, draft: Draft) -> Added:
    (phase, capsule), result = _subject(desk, draft), desk.papers(jobs.SCOUT).result(Scouting)
    known, said = facts(capsule), list({each.id: each for each in result.facts}.values())

    def replacing(each: Sighting, words: str) -> str:
        old = capsule.label(known[each.id]) or '"{}"'.format(inline(capsule.words(known[each.id])).replace('"', "'"))
        return f"- {inline(words)} [supersedes: {old}]"

    counts = (f"{sum(each.verdict == name for each in said)} {name}" for name in ("confirmed", "refuted", "unknown"))
    lines = [f"Scouted at {desk.commit[:12]}: {', '.join(counts)}.", "", "## Verified Facts", ""]
    lines += (replacing(each, each.now) for each in said if each.verdict != "unknown" and each.now.strip())
    lines += [*(f"- {inline(each)}" for each in result.discoveries), "", "## Withdrawn", ""]
    gone = (each for each in said if each.verdict == "refuted" and not each.now.strip())
    lines += (replacing(each, each.why or "The code does not bear it out.") for each in gone)
    stamp = Stamp("thin", "artifacts", desk.commit[:12])
    return writing.add(draft, phase, layers.SCOUT, "\n".join(lines), stamp, capsules.source(desk))
