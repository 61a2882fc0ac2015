import os

import pytest

from tests.ship.hub import HOST, TOKEN, URL, Hub
from tests.ship.shipper import Shipper
from tests.support import debian


@pytest.fixture(scope="session")
def gh():
    """SUREFOOT_GH names another build to test against."""
    return os.environ.get("SUREFOOT_GH") or debian.program("gh")


@pytest.fixture
def project(tmp_path, tools):
    project = Shipper(tmp_path, tools)
    project.agent('echo done > "$PLAN.txt"')
    return project


@pytest.fixture
def hub(project, gh):
    """The remote has GitHub's kind of address, which git rewrites to a bare repository."""
    bare, programs = project.side / "app.git", project.side / "bin"
    project.git("init", "-q", "--bare", "-b", "main", str(bare))
    project.git("remote", "add", "origin", f"{URL}.git")
    project.git("config", f"url.{bare}.insteadOf", f"{URL}.git")
    programs.mkdir()
    (programs / "gh").symlink_to(gh)
    hub = Hub(project, bare)
    project.env |= {"GH_HOST": HOST, "GH_TOKEN": TOKEN, "HTTP_PROXY": hub.url, "HTTPS_PROXY": hub.url}
    project.env |= {"PATH": f"{programs}:{project.env['PATH']}", "GH_NO_UPDATE_NOTIFIER": "1", "DO_NOT_TRACK": "1"}
    project.begin()
    yield hub
    hub.close()


@pytest.fixture
def feature(project, hub):
    """One commit of the user's, on a branch of its own."""
    project.git("switch", "-qc", "feature")
    project.commit({"feature.txt": "new\n"}, "Add the feature")
    return project
