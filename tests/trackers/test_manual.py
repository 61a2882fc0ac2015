"""The manual's examples of `surefoot ticket`, as they stand there, against the stand-ins."""

import re

import pytest

from tests.support import manual
from tests.tickets.conftest import project  # noqa: F401


@pytest.mark.parametrize("words", manual.examples("surefoot ticket (?!sync)"), ids=" ".join)
def test_an_example_of_ticket_runs(words, project, hub, serve):  # noqa: F811
    keys = [word for word in words if re.fullmatch(r"[A-Z]+-\d+", word)]
    tracker = {"kind": "jira"} if keys else {}
    if keys:
        jira = serve("cloud")
        for number in range(12):
            jira.add(f"Ticket {number + 1}", project=keys[0].partition("-")[0])
    else:
        for number in range(1, 18):
            hub.issues.add(f"Ticket {number}", labels=["ready"] * (number < 3))
    project.write({"notes.md": "It fails.\n"})
    project.begin(tracker=tracker, workflow={"triager": False})

    ran = project.surefoot(*words, expect=3 if "create" in words else 0)

    only_looks = {"triage", "create", "--dry-run"} & {*words}
    assert bool(hub.pulls) != bool(only_looks) and len(hub.pulls) == len(project.worked)
    assert ("Export fails" if "create" in words else "Ticket ") in ran.text
