"""A stand-in for GitHub's REST API over a real bare repository. gh reaches it as its proxy, and it forwards nothing."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from tests.ship.issues import Issues
from tests.ship.replies import HOST, complaint, page
from tests.support.loopback import Service

URL = f"http://{HOST}/ada/app"
TOKEN = "dummy-token"


@dataclass
class Job:
    name: str = "test"
    conclusion: str | None = "success"
    log: str | None = ""
    app: str = "github-actions"
    suite: int = 1
    summary: str | None = None


@dataclass
class Ci:
    jobs: list = field(default_factory=list)
    statuses: dict = field(default_factory=dict)
    workflows: dict = field(default_factory=dict)
    """The conclusion of each run of the one workflow, by its suite."""


GREEN, PENDING = Ci([Job()]), Ci([Job(conclusion=None)])


def red(log, name="test"):
    return Ci([Job(name, "failure", f"{log}\n##[error]Process completed with exit code 1.\nPost job cleanup.\n")])


def _ending(conclusion):
    return {"status": "completed" if conclusion else "in_progress", "conclusion": conclusion}


class Hub(Service):
    def __init__(self, project, bare):
        super().__init__()
        self.project, self.bare = project, bare
        self.pulls, self.reviews, self.settings = [], [], {}
        self.ci = lambda commit: GREEN
        self._looks, self._jobs = defaultdict(Ci), []
        self.issues = Issues(self.pulls)

    def git(self, *args):
        return self.project.git(*args, cwd=self.bare)

    @property
    def branches(self):
        return dict(map(str.split, self.git("for-each-ref", "--format=%(refname:short) %(objectname)").splitlines()))

    def says(self, *looks):
        """One for each look at CI; the last one stays."""
        left = list(looks)
        self.ci = lambda commit: left.pop(0) if left[1:] else left[0]

    def says_by_commit(self, *results):
        seen = {}
        self.ci = lambda commit: results[min(seen.setdefault(commit, len(seen)), len(results) - 1)]

    def pull(self, number):
        return next(pull for pull in self.pulls if pull["number"] == int(number))

    def push_as_someone_else(self, branch):
        commit = self.git("commit-tree", f"{branch}^{{tree}}", "-p", branch, "-m", "Theirs")
        self.git("update-ref", f"refs/heads/{branch}", commit)

    def merge(self, pull, method):
        head, base = self._shown(pull)["head"]["sha"], pull["base"]["ref"]
        parents = ["-p", base, *(["-p", head] if method == "merge" else [])]
        commit = self.git("commit-tree", self.git("merge-tree", "--write-tree", base, head), *parents, "-m", "Merge")
        self.git("update-ref", f"refs/heads/{base}", commit)
        pull.update(state="closed", merged_at="2025-01-01T00:00:00Z")
        if base == self.git("symbolic-ref", "--short", "HEAD"):
            self.issues.close_those_fixed_by(pull)
        return commit

    def name(self, method, url, fields):
        return f"{method} {url.path.removeprefix('/repos/ada/app')}"

    def serve(self, method, url, headers, fields):
        request, fields = self.name(method, url, fields), fields or dict(parse_qsl(url.query))
        if url.hostname == f"logs.{HOST}":
            lines = self._jobs[int(url.path[1:])].log.splitlines()
            return 200, "".join(f"2025-01-01T00:00:00.1234567Z {line}\n" for line in lines), {}
        if url.hostname != f"api.{HOST}" or headers["Authorization"] != f"token {TOKEN}":
            return complaint(401, "Bad credentials")
        for pattern, action in _ROUTES.items():
            if found := re.fullmatch(pattern, request):
                return action(self, *found.groups(), fields)
        return self.issues.answer(method, url.path, fields) or complaint(404, "Not Found")

    def _shown(self, pull):
        if pull["state"] == "open":
            for end in (pull["head"], pull["base"]):
                end["sha"] = self.git("rev-parse", end["ref"])
        return pull

    def _list(self, query):
        own = (pull for pull in reversed(self.pulls) if query.get("head") in (None, f"ada:{pull['head']['ref']}"))
        return page([self._shown(pull) for pull in own if query.get("state", "open") in ("all", pull["state"])], query)

    def _create(self, fields):
        problems = {
            f"A pull request already exists for ada:{fields['head']}.": any(
                (pull["head"]["ref"], pull["state"]) == (fields["head"], "open") for pull in self.pulls
            ),
            "body is too long (maximum is 65536 characters)": len(fields["body"]) > 65536,
        }
        if errors := [{"code": "custom", "message": said} for said, holds in problems.items() if holds]:
            return complaint(422, "Validation Failed", errors=errors)
        number, ends = self.issues.next_number(), {end: {"ref": fields[end]} for end in ("head", "base")}
        fresh = {"number": number, "html_url": f"{URL}/pull/{number}", "state": "open", "merged_at": None}
        self.pulls.append(fields | fresh | ends | {"auto_merge": None, "mergeable": None})
        return 201, self._shown(self.pulls[-1]), {}

    def _update(self, number, fields):
        self.pull(number).update(fields | ({"base": {"ref": fields["base"]}} if "base" in fields else {}))
        return 200, self._shown(self.pull(number)), {}

    def _conversation(self, number, query):
        """A pull request's is found among the issues."""
        if pull := next((pull for pull in self.pulls if pull["number"] == int(number)), None):
            return page(pull.get("conversation", []), query)
        return self.issues.answer("GET", f"/repos/ada/app/issues/{number}/comments", query)

    def _merge(self, number, fields):
        pull = self._shown(self.pull(number))
        if fields.get("sha", pull["head"]["sha"]) != pull["head"]["sha"]:
            return complaint(409, "Head branch was modified. Review and try the merge again.")
        if fields["merge_method"] == "merge" and self.settings.get("allow_merge_commit") is False:
            return complaint(405, "Merge commits are not allowed on this repository.")
        return 200, {"sha": self.merge(pull, fields["merge_method"]), "merged": True, "message": "Merged"}, {}

    def _workflows(self, query):
        now = self._looks[query["head_sha"]] = self.ci(query["head_sha"])
        same = {"name": "CI", "workflow_id": 7, "event": "pull_request"}
        runs = [same | {"id": n, "check_suite_id": n} | _ending(end) for n, end in now.workflows.items()]
        return page(runs, query, "workflow_runs")

    def _check_runs(self, commit, query):
        runs = [
            {"id": number, "name": job.name, "html_url": f"{URL}/runs/{number}", **_ending(job.conclusion)}
            | {"app": {"slug": job.app}, "check_suite": {"id": job.suite}, "output": {"summary": job.summary}}
            for number, job in enumerate(self._looks[commit].jobs, len(self._jobs))
        ]
        self._jobs += self._looks[commit].jobs
        return page(runs, query, "check_runs")

    def _statuses(self, commit, query):
        rows = [
            {"context": name, "state": s, "description": f"{name} says {s}"}
            for name, s in self._looks[commit].statuses.items()
        ]
        return page(rows, query, "statuses")

    def _log(self, job, query):
        if self._jobs[int(job)].log is None:
            return complaint(410, "Gone")
        return 302, "", {"Location": f"http://logs.{HOST}/{job}"}


_ROUTES = {
    "GET ": lambda hub, query: (200, hub.settings, {}),
    "GET /user": lambda hub, query: (200, {"login": "ada"}, {}),
    "GET /pulls": Hub._list,
    "POST /pulls": Hub._create,
    r"GET /pulls/(\d+)": Hub._update,
    r"PATCH /pulls/(\d+)": Hub._update,
    r"GET /pulls/\d+/reviews": lambda hub, query: page(hub.reviews, query),
    r"GET /pulls/(\d+)/comments": lambda hub, number, query: page(hub.pull(number).get("on_lines", []), query),
    r"GET /issues/(\d+)/comments": Hub._conversation,
    r"PUT /pulls/(\d+)/merge": Hub._merge,
    "GET /actions/runs": Hub._workflows,
    r"GET /actions/jobs/(\d+)/logs": Hub._log,
    r"GET /commits/(\w+)/check-runs": Hub._check_runs,
    r"GET /commits/(\w+)/status": Hub._statuses,
}
