"""Each stage that writes documents is a module with these four functions."""

from typing import Protocol

from surefoot.agents.brief import Brief
from surefoot.authoring import discussing, mapping, outlining, plans
from surefoot.authoring.desk import Desk, Verdict
from surefoot.planning.project import Draft


class Authoring(Protocol):
    def brief(self, desk: Desk, job: str) -> Brief: ...

    def vet(self, desk: Desk, job: str) -> Verdict: ...

    def preview(self, desk: Desk) -> str:
        """What a person is asked to approve."""

    def install(self, desk: Desk, draft: Draft) -> str:
        """Returns the commit's message."""


STAGES: dict[str, Authoring] = {"map": mapping, "outline": outlining, "discuss": discussing, "plan": plans}
