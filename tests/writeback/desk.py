"""A project whose tickets are put on record as `surefoot ticket` does it, without the cost of working on them."""

import json
import re

from surefoot.base.repository import Repository
from surefoot.engine import routes
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import Opened
from surefoot.evidence.events.tickets import Proposed, Shipped, Taken
from surefoot.evidence.ledger import new_uid
from surefoot.operations.ticket import naming, record, writeback
from tests.ship.shipper import Shipper


class Desk(Shipper):
    def __init__(self, folder, tools, adopt):
        super().__init__(folder, tools)
        self._adopt, self.tracking = adopt, {}

    @property
    def repo(self):
        """For calls in this process, which then has the project's environment and no other."""
        self._adopt(self.env)
        return Repository.at(self.root)

    def track(self, **settings):
        self.tracking |= settings
        self.write({".planning/config.json": json.dumps({"tracker": self.tracking})})

    def take(self, ticket, base="main"):
        kind, branch = self.tracking.get("kind", "github"), f"{naming.branch_prefix(ticket)}work"
        iteration = Iteration(self.repo, new_uid())
        iteration.record(Opened(routes.TICKET, ticket, branch))
        iteration.record(Taken(kind, "", "Work", branch, base, self.head, "main", "origin"))
        return record.of(iteration)

    def push(self, taken):
        self.git("switch", "-qc", taken.branch, taken.base)
        self.write({(name := taken.branch.replace("/", "-")): "work"})
        self.git("add", name)
        self.git("commit", "-qm", "Work")
        self.git("push", "-q", "origin", taken.branch)
        taken.note(Shipped(self.tip))
        self.git("switch", "-q", "main")
        return taken

    def propose(self, hub, taken, body=""):
        _, pull, _ = hub._create({"head": self.push(taken).branch, "base": taken.base, "title": "Work", "body": body})
        taken.note(Proposed(pull["number"], pull["html_url"]))
        return pull

    def tell(self, taken, *news):
        for each in news:
            writeback.tell(self.repo, taken, each)

    def sync(self, *words, expect=0):
        return self.surefoot("ticket", "sync", *words, "--json", expect=expect).json

    def fates(self, *words):
        return {each["id"]: each["state"] for each in self.sync(*words)["tickets"]}

    def let_time_pass(self):
        journal = self.root / ".git/surefoot/journal/writeback.jsonl"
        journal.write_text(re.sub(r'"at":"\d{4}', '"at":"2020', journal.read_text()))
