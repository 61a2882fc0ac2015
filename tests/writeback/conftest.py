import os

import pytest

from tests.ship.conftest import gh, hub  # noqa: F401
from tests.writeback.desk import Desk


@pytest.fixture
def project(tmp_path, tools, monkeypatch):
    def adopt(env):
        for name in list(os.environ):
            monkeypatch.delenv(name)
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("PYTEST_CURRENT_TEST", "")

    return Desk(tmp_path, tools, adopt)
