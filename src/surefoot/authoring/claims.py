"""The gate on research: every claim says how it is known."""

from surefoot.authoring.desk import document, owed
from surefoot.authoring.papers import Papers
from surefoot.base.text import one_line
from surefoot.evidence.events import Finding
from surefoot.planning.research import Research

_SHOWN = 10


def findings(papers: Papers, name: str) -> list[Finding]:
    research = Research(document(papers, name), name)
    if not research.text:
        return owed(papers, [name])
    if not research.claims:
        return [Finding("claims", f"{name} has no claim; give each as a list item with its tag")]
    return [
        Finding(
            "claims",
            f"{name}:{research.outline.line_of(item.start)}: {one_line(research.outline.words(item), 60)!r} has none "
            "of the tags [VERIFIED: how], [CITED: where] and [ASSUMED]",
        )
        for item in research.untagged[:_SHOWN]
    ]
