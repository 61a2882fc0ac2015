import pytest

from tests.ship.conftest import gh, hub  # noqa: F401
from tests.tickets.desk import Desk


@pytest.fixture
def project(tmp_path, tools):
    project = Desk(tmp_path, tools)
    project.executor()
    return project
