import pytest

from tests.ship.hub import TOKEN
from tests.tickets.conftest import project  # noqa: F401
from tests.trackers.jira import BASIC, complaint
from tests.trackers.linear import failure

NOTES_ENVIRONMENT = 'env >> "$TMPDIR/environment-{}"'


@pytest.mark.parametrize("name", ["cloud", "linear"])
def test_a_ticket_is_shipped_and_told_of_it_and_no_token_gets_out(name, project, hub, serve):  # noqa: F811
    service = serve(name)
    leak = f"Log in with {service.token} or {TOKEN}" + f" or {BASIC}" * (name == "cloud")
    key = service.add(f"Add it {service.token}", leak, comments=[leak])
    checks, setup = {"test": NOTES_ENVIRONMENT.format("check")}, NOTES_ENVIRONMENT.format("setup")
    project.begin(tracker={"kind": service.kind}, checks=checks, setup=setup)
    project.executor(NOTES_ENVIRONMENT.format("agent"))
    refusal = complaint(403, leak) if name == "cloud" else failure(200, leak, "forbidden")
    service.fail("POST.*comment|mutation Comment", refusal, times=9)

    outputs = [project.surefoot(*project.ticket_words(key.lower())).text]

    (pull,) = hub.pulls
    assert (pull["title"].partition(" Add it")[0], project.worked) == (f"{key}:", [key])
    assert "Log in with **** or ****" in project.brief_of(key) and "Log in with ****" in outputs[0]
    assert (service.state(key), service.said(key)) == ("In Review", [leak])

    service.mend()
    outputs.append(project.surefoot("ticket", "sync").text)
    hub.merge(pull, "squash")
    outputs += [project.surefoot("ticket", "sync").text, project.surefoot("ticket", "sync", "--json").text]

    _, opened, merged = service.said(key)
    assert f"is open: {pull['html_url']}" in opened and f"is merged: {pull['html_url']}" in merged
    assert service.state(key) == "Done"
    files = [path for path in project.root.parent.rglob("*") if path.is_file() and not path.is_symlink()]
    names = {path.name for path in files}
    assert {"environment-agent", "environment-check", "environment-setup", "writeback.jsonl", "brief.md"} <= names
    texts = {str(path): path.read_text(errors="replace") for path in files}
    texts |= {"history": hub.git("log", "--all", "-p"), "told": repr([outputs, pull, opened, merged])}
    assert [place for place, text in texts.items() if any(each in text for each in (service.token, BASIC, TOKEN))] == []
