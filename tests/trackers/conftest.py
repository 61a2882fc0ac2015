import os
import time

import msgspec
import pytest

from surefoot.base.repository import Repository
from surefoot.config.settings import Tracking
from surefoot.forge.trackers.directory import Directory
from tests.ship.conftest import gh, hub, project  # noqa: F401
from tests.trackers.jira import Jira
from tests.trackers.linear import Linear


@pytest.fixture
def waits(monkeypatch):
    """The seconds that a client meant to sleep."""
    from surefoot.forge.trackers import patience

    slept = []
    monkeypatch.setattr(patience, "time", type("Clock", (), {"time": time.time, "sleep": slept.append}))
    return slept


@pytest.fixture
def directory(project, monkeypatch, waits):  # noqa: F811
    """Makes one in this process, which then has the project's environment and no other."""

    def make(*, patient=True, **settings):
        for name in list(os.environ):
            monkeypatch.delenv(name)
        for name, value in project.env.items():
            monkeypatch.setenv(name, value)
        return Directory(Repository.at(project.root), msgspec.convert(settings, Tracking), patient=patient)

    return make


@pytest.fixture
def serve(project):  # noqa: F811
    """Starts the stand-in for `cloud`, `server` or `linear`, and gives the project its login."""
    started = []

    def start(name):
        started.append(Linear() if name == "linear" else Jira(is_cloud=name == "cloud"))
        project.env |= started[-1].env
        return started[-1]

    yield start
    for service in started:
        service.close()
