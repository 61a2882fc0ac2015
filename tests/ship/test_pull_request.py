"""Opening, updating and merging, and GitHub's refusals."""

import shutil

import pytest

from tests.ship.hub import GREEN, complaint


def test_update_keeps_what_people_wrote_and_opens_no_second_pull_request(feature, hub):
    feature.shipped("--no-wait", "--draft")
    feature.shipped("--no-wait")
    assert hub.pulls[0]["draft"] and not hub.count("PATCH")
    ours = hub.pulls[0]["body"].replace("\n", "\r\n")
    hub.pulls[0].update(title="Their title", body=f"Closes #4\r\n{ours}\r\nThanks!")
    feature.commit({"more.txt": ""}, "Add more")
    shutil.rmtree(feature.root / ".git/surefoot")
    feature.shipped("--no-wait")
    (pull,) = hub.pulls
    assert pull["body"].startswith("Closes #4\r\n<!--") and pull["body"].endswith("-->\r\nThanks!")
    assert pull["body"].count("## Summary") == 1 and "Add more" in pull["body"] and pull["title"] == "Their title"


def test_listing_that_lags_or_a_reply_that_is_lost_opens_no_second_one(feature, hub):
    hub.fail("POST /pulls", complaint(502, "Server Error"))
    report = feature.ship("--no-wait", expect=1)
    assert (report["error"]["code"], report["ship"]["state"]) == ("github-unreachable", "pushed")
    feature.shipped("--no-wait")
    hub.fail("GET /pulls$", (200, [], {}), times=2)
    assert feature.shipped("--no-wait")["pull"] == 1 and hub.count("POST") == 2
    shutil.rmtree(feature.root / ".git/surefoot")
    hub.fail("GET /pulls$", (200, [], {}), times=2)
    assert feature.shipped("--no-wait")["pull"] == 1 and len(hub.pulls) == 1


@pytest.mark.parametrize(
    ("change", "code"), [({"state": "closed"}, "pull-closed"), ({"base": {"ref": "v1"}}, "other-base")]
)
def test_pull_request_that_a_person_closed_or_retargeted_gets_no_push(feature, hub, change, code):
    pushed = feature.shipped("--no-wait")["commit"]
    hub.git("branch", "v1", "main")
    hub.pulls[0].update(change)
    feature.commit({"more.txt": ""})
    assert feature.stopped()["code"] == code and len(hub.pulls) == 1 and hub.branches["feature"] == pushed


@pytest.mark.parametrize(
    ("reply", "expect", "code", "told"),
    [
        (complaint(403, "Slow", {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 3600}), 4, "rate-limit", "after "),
        (complaint(429, "Slow", {"Retry-After": 42}), 4, "rate-limit", "42 seconds"),
        (complaint(403, "You have exceeded a secondary rate limit."), 4, "rate-limit", "a minute"),
        (complaint(401, "Bad credentials"), 4, "login", "gh auth login"),
        (complaint(403, "Resource not accessible by integration"), 1, "github-refused", "not accessible"),
        (
            complaint(422, "Failed", errors=[{"field": "base", "code": "invalid"}]),
            1,
            "github-refused",
            "base is invalid",
        ),
        ((200, "<html>", {}), 1, "github-unreachable", "later"),
    ],
)
def test_refusal_is_told_with_its_cause(feature, hub, reply, expect, code, told):
    hub.fail("POST /pulls", reply)
    error = feature.stopped(expect=expect)
    assert error["code"] == code and told in error["message"] + error["help"]


def test_gh_without_a_login_pauses_before_any_push(feature, hub):
    del feature.env["GH_TOKEN"]
    assert feature.stopped(expect=4)["code"] == "login" and list(hub.branches) == ["main"]


def test_merge_is_opt_in_and_the_base_follows_by_fast_forward(feature, hub):
    before = feature.head
    assert feature.shipped()["state"] == "open" and hub.branches["main"] == before
    found = feature.shipped("--merge")
    assert (found["state"], found["base_sync"]) == ("merged", "fast-forwarded")
    assert feature.head == hub.branches["main"] != before and feature.git("branch", "--show-current") == "feature"
    assert feature.shipped("--merge")["state"] == "merged" and (hub.count("PUT"), len(hub.pulls)) == (1, 1)


def test_squash_leaves_a_local_base_that_has_the_commits_alone(project, hub):
    hub.settings["allow_merge_commit"] = False
    project.commit({"new.txt": ""}, "Add a file")
    tip = project.tip
    for _ in range(2):
        found = project.shipped("--merge")
        assert (found["state"], found["base_sync"], project.tip, len(hub.pulls)) == ("merged", "diverged", tip, 1)


def test_merge_by_a_person_is_noticed_and_only_new_work_gets_a_new_pull_request(feature, hub):
    feature.shipped("--no-wait")
    hub.push_as_someone_else("feature")
    hub.merge(hub.pulls[0], "squash")
    hub.git("branch", "-D", "feature")
    assert feature.shipped()["state"] == "merged" and list(hub.branches) == ["main"]
    feature.commit({"more.txt": ""})
    assert feature.shipped("--no-wait")["pull"] == 2


def test_head_that_moves_is_not_merged(feature, hub):
    before = hub.branches["main"]
    hub.fail("PUT", lambda: hub.push_as_someone_else("feature"))
    assert "Head branch was modified" in feature.stopped("--merge")["message"]
    feature.git("pull", "-q", "--ff-only", "origin", "feature")
    hub.ci = lambda commit: hub.push_as_someone_else("feature") or GREEN
    assert feature.stopped("--merge")["code"] == "head-moved" and hub.branches["main"] == before


@pytest.mark.parametrize(
    "reply", [complaint(405, "Changes must be made through the merge queue"), (202, {"merged": False}, {})]
)
def test_queued_is_not_merged(feature, hub, reply):
    hub.fail("PUT", lambda: hub.pulls[0].update(auto_merge={"merge_method": "squash"}) or reply)
    report = feature.ship("--merge", expect=1)
    assert (report["error"]["code"], report["ship"]["state"], report["ship"]["base_sync"]) == (
        "not-merged",
        "open",
        None,
    )
    assert "auto-merge" in report["error"]["message"]


def test_draft_conflict_or_request_for_changes_stops_a_merge(feature, hub):
    def review(state):
        return {"state": state, "user": {"login": "grace"}}

    feature.shipped("--draft", "--no-wait")
    assert "draft" in feature.stopped("--merge")["message"]
    hub.pulls[0].update(draft=False, mergeable=False)
    assert "conflicts" in feature.stopped("--merge")["message"]
    hub.pulls[0].update(mergeable=True)
    hub.reviews += [*[review("APPROVED")] * 100, review("CHANGES_REQUESTED"), review("COMMENTED")]
    assert "grace asked for changes" in feature.stopped("--merge")["message"] and not hub.count("PUT")
    hub.reviews.append(review("APPROVED"))
    assert feature.shipped("--merge", "--merge-method", "squash")["state"] == "merged"
