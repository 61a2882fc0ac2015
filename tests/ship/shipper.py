"""A project that ships, and whose git reaches no remote but a folder."""

from tests.support.project import Project

CHECKS = {"test": "test ! -e broken"}


class Shipper(Project):
    def __init__(self, folder, tools):
        super().__init__(folder, tools)
        self.env["GIT_ALLOW_PROTOCOL"] = "file"

    def begin(self, **config):
        """The config is on the remote's base branch already."""
        self.configure(**{"checks": CHECKS, "workflow": {"code_review": False, "verifier": False}} | config)
        if self.git("remote"):
            self.git("push", "-q", "origin", "main")

    def ship(self, *flags, expect=0):
        return self.surefoot("ship", "--ci-poll", "0.01", "--json", *flags, *self.agent_flags, expect=expect).json

    def shipped(self, *flags):
        return self.ship(*flags)["ship"]

    def stopped(self, *flags, expect=1):
        return self.ship(*flags, expect=expect)["error"]

    @property
    def tip(self):
        return self.git("rev-parse", "HEAD")
