"""No test here opens a connection but to a stand-in: the rules on addresses are tried as functions."""

import os

import pytest

from surefoot.base import tokens
from surefoot.base.git import inherited_environment
from surefoot.forge.trackers import errors, sites
from surefoot.forge.trackers.protocol import Query, Ref

CLOUD = {"JIRA_EMAIL": "ada@example.invalid", "JIRA_API_TOKEN": "cloud-secret"}
BOTH = CLOUD | {"JIRA_PERSONAL_TOKEN": "server-secret"}
ACME, OWN = "https://acme.atlassian.net", "https://jira.example.invalid/jira"
GATEWAY = "https://api.atlassian.com/ex/jira/1234"


@pytest.fixture
def environ(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    return os.environ


@pytest.mark.parametrize(
    ("configured", "env", "url", "scheme"),
    [
        ("https://ACME.atlassian.net/jira/your-work", BOTH, ACME, "Basic"),
        (ACME, BOTH | {"JIRA_URL": GATEWAY}, GATEWAY, "Basic"),
        (f"{OWN}/", BOTH | {"JIRA_URL": OWN}, OWN, "Bearer"),
        (None, CLOUD | {"JIRA_URL": OWN}, OWN, "Basic"),
    ],
)
def test_jiras_token_goes_to_atlassian_or_where_the_environment_says(environ, configured, env, url, scheme):
    environ |= env
    login = sites.jira(configured).login
    assert (login.url, login.authorization.split()[0], repr(login)) == (url, scheme, f"Login({url!r})")


@pytest.mark.parametrize(
    ("configured", "env", "message"),
    [
        (OWN, {}, "on the word of a project's config"),
        ("http://127.0.0.1:8080", {}, "on the word of"),
        ("https://acme.atlassian.net.example.invalid", {}, "on the word of"),
        ("https://example.invalid/#.atlassian.net", {}, "on the word of"),
        ("https://example.invalid", {"JIRA_URL": OWN}, "on the word of"),
        (ACME, {"JIRA_URL": OWN}, "on the word of"),
        (OWN, {"JIRA_URL": GATEWAY}, "on the word of"),
        ("https://example.invalid\\.atlassian.net", {}, "not a web address"),
        ("https://example.invalid%2f.atlassian.net", {}, "not a web address"),
        ("acme.atlassian.net", {}, "not a web address"),
        ("https://ada:secret@acme.atlassian.net", {}, "holds a user or a password"),
        ("http://acme.atlassian.net", {}, "would expose the token"),
        (None, {"JIRA_URL": "http://localhost.example.invalid"}, "would expose the token"),
        (None, {}, "address of Jira is not known"),
        (ACME, {"JIRA_API_TOKEN": ""}, "JIRA_API_TOKEN is not set"),
        (ACME, {"JIRA_EMAIL": ""}, "JIRA_EMAIL is not set"),
        (ACME, {"JIRA_API_TOKEN": "two\nsecret lines"}, "no token has"),
    ],
)
def test_it_goes_nowhere_else(environ, configured, env, message):
    environ |= BOTH | env
    with pytest.raises(errors.NotSetUp, match=message) as caught:
        sites.jira(configured)
    assert "secret" not in str(caught.value.as_json())


@pytest.mark.parametrize("name", ["cloud", "linear"])
def test_no_config_address_redirect_or_proxy_draws_the_token_away(name, serve, project, directory):
    other, own = serve(name), serve(name)
    project.env["HTTP_PROXY"] = other.url
    key = own.add("It", links=[f"{other.url}/ada/app/pull/1"])
    tracker = directory(kind=own.kind).tracker()
    assert len(tracker.get(key).pulls) == 1

    own.fail(".", (307, "", {"Location": f"{other.url}/graphql?login={own.token}"}), times=2)
    with pytest.raises(errors.NotSetUp, match=f"redirects to {other.url}/graphql, and"):
        tracker.get(key)
    with pytest.raises(errors.Unconfirmed):
        tracker.comment(key, "Hello")
    with pytest.raises(errors.BadReference, match="is not this project's tracker"):
        directory(kind=own.kind).resolve(f"{other.url}/browse/{key}")
    cloned = directory(kind=own.kind, url=other.url)
    if name == "linear":
        assert cloned.tracker().stub(key).title == "It"
    else:
        with pytest.raises(errors.NotSetUp):
            cloned.tracker()
    assert other.requests == []


def test_a_write_that_never_left_is_not_in_doubt(serve, directory, waits):
    serve("server").close()
    with pytest.raises(errors.Unavailable, match="cannot be reached"):
        directory(kind="jira").tracker().comment("ABC-1", "Hello")
    assert waits == [1, 3]


def test_a_name_finds_its_tracker(project, directory):
    jira = Ref("jira", "ABC-12")
    names = {
        "abc-012": jira,
        "12": jira,
        f"{ACME}/browse/ABC-12?focusedCommentId=1": jira,
        f"{ACME}/jira/software/projects/ABC/boards/1?selectedIssue=ABC-12": jira,
        f"{ACME}/issues/?filter=7": Query("jira", f"{ACME}/issues/?filter=7"),
        "Ada/App#3": Ref("github", "ada/app#3"),
        "https://linear.app/acme/issue/eng-4/title": Ref("linear", "ENG-4"),
    }
    trackers = directory(url=ACME, project="ABC")
    assert {name: trackers.resolve(name) for name in names} == names
    for name in ("ABC-0", "ABC-1/..", "https://[", "https://rival.atlassian.net/browse/ABC-12", ""):
        with pytest.raises(errors.BadReference):
            trackers.resolve(name)
    assert directory(project="Ada/Tickets").resolve("12") == Ref("github", "ada/tickets#12")
    assert directory(url="https://linear.app/acme").query("x") == Query("linear", "x")

    project.env["LINEAR_API_KEY"] = "linear-secret"
    assert directory().resolve("ABC-12") == Ref("linear", "ABC-12")
    project.env |= CLOUD
    with pytest.raises(errors.NotSetUp, match="may be Jira's or Linear's"):
        directory().resolve("ABC-12")


def test_programs_get_only_the_tokens_that_the_user_passes_on(environ):
    def given(**more):
        return set(inherited_environment(**more)) & {"JIRA_API_TOKEN", "LINEAR_API_KEY", "GH_TOKEN"}

    environ |= {"JIRA_API_TOKEN": "a", "LINEAR_API_KEY": "b", "GH_TOKEN": "c"}
    assert given() == {"GH_TOKEN"}
    tokens.begin_work_on_tickets()
    assert (given(), given(for_git=True)) == (set(), {"GH_TOKEN"})
    environ["SUREFOOT_PASS_TOKENS"] = "LINEAR_API_KEY, GH_TOKEN"
    assert given() == {"LINEAR_API_KEY", "GH_TOKEN"}


def test_a_token_is_blanked_in_its_other_spellings(environ):
    environ |= CLOUD | {"JIRA_API_TOKEN": "abc_defgh=1"}
    assert tokens.blanked(rf"abc\_defgh=1 abc_defgh%3D1 {tokens.jira_basic()}") == "**** **** ****"
