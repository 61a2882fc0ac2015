"""A stand-in for GitHub's REST API over a real bare repository. gh reaches it as its proxy, and it forwards nothing."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

HOST = "github.localhost"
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


def complaint(status, message, headers=None, **more):
    return status, {"message": message, **more}, headers or {}


def _ending(conclusion):
    return {"status": "completed" if conclusion else "in_progress", "conclusion": conclusion}


class Hub:
    def __init__(self, project, bare):
        self.project, self.bare = project, bare
        self.pulls, self.reviews, self.requests, self.settings = [], [], [], {}
        self.ci = lambda commit: GREEN
        self._now, self._jobs, self._faults = Ci(), [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.proxy = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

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

    def fail(self, request, reply, times=1):
        """`reply` may be a function, which gives None to have the request answered after all."""
        self._faults += [(request, reply)] * times

    def count(self, request):
        return sum(bool(re.search(request, each)) for each in self.requests)

    def push_as_someone_else(self, branch):
        commit = self.git("commit-tree", f"{branch}^{{tree}}", "-p", branch, "-m", "Theirs")
        self.git("update-ref", f"refs/heads/{branch}", commit)

    def merge(self, pull, method):
        head, base = self._shown(pull)["head"]["sha"], pull["base"]["ref"]
        parents = ["-p", base, *(["-p", head] if method == "merge" else [])]
        commit = self.git("commit-tree", self.git("merge-tree", "--write-tree", base, head), *parents, "-m", "Merge")
        self.git("update-ref", f"refs/heads/{base}", commit)
        pull.update(state="closed", merged_at="2025-01-01T00:00:00Z")
        return commit

    def answer(self, method, url, headers, fields):
        self.requests.append(request := f"{method} {url.path.removeprefix('/repos/ada/app')}")
        if fault := next((each for each in self._faults if re.search(each[0], request)), None):
            self._faults.remove(fault)
            if reply := fault[1]() if callable(fault[1]) else fault[1]:
                return reply
        if url.hostname == f"logs.{HOST}":
            lines = self._jobs[int(url.path[1:])].log.splitlines()
            return 200, "".join(f"2025-01-01T00:00:00.1234567Z {line}\n" for line in lines), {}
        if url.hostname != f"api.{HOST}" or headers["Authorization"] != f"token {TOKEN}":
            return complaint(401, "Bad credentials")
        for pattern, action in _ROUTES.items():
            if found := re.fullmatch(pattern, request):
                return action(self, *found.groups(), fields or dict(parse_qsl(url.query)))
        return complaint(404, "Not Found")

    def _shown(self, pull):
        if pull["state"] == "open":
            for end in (pull["head"], pull["base"]):
                end["sha"] = self.git("rev-parse", end["ref"])
        return pull

    def _list(self, query):
        own = (pull for pull in reversed(self.pulls) if f"ada:{pull['head']['ref']}" == query["head"])
        return _page([self._shown(pull) for pull in own if query.get("state", "open") in ("all", pull["state"])], query)

    def _create(self, fields):
        problems = {
            f"A pull request already exists for ada:{fields['head']}.": any(
                (pull["head"]["ref"], pull["state"]) == (fields["head"], "open") for pull in self.pulls
            ),
            "body is too long (maximum is 65536 characters)": len(fields["body"]) > 65536,
        }
        if errors := [{"code": "custom", "message": said} for said, holds in problems.items() if holds]:
            return complaint(422, "Validation Failed", errors=errors)
        number, ends = len(self.pulls) + 1, {end: {"ref": fields[end]} for end in ("head", "base")}
        fresh = {"number": number, "html_url": f"{URL}/pull/{number}", "state": "open", "merged_at": None}
        self.pulls.append(fields | fresh | ends | {"auto_merge": None, "mergeable": None})
        return 201, self._shown(self.pulls[-1]), {}

    def _update(self, number, fields):
        self.pulls[int(number) - 1].update(fields)
        return 200, self._shown(self.pulls[int(number) - 1]), {}

    def _merge(self, number, fields):
        pull = self._shown(self.pulls[int(number) - 1])
        if fields.get("sha", pull["head"]["sha"]) != pull["head"]["sha"]:
            return complaint(409, "Head branch was modified. Review and try the merge again.")
        if fields["merge_method"] == "merge" and self.settings.get("allow_merge_commit") is False:
            return complaint(405, "Merge commits are not allowed on this repository.")
        return 200, {"sha": self.merge(pull, fields["merge_method"]), "merged": True, "message": "Merged"}, {}

    def _workflows(self, query):
        self._now = self.ci(query["head_sha"])
        same = {"name": "CI", "workflow_id": 7, "event": "pull_request"}
        runs = [same | {"id": n, "check_suite_id": n} | _ending(end) for n, end in self._now.workflows.items()]
        return _page(runs, query, "workflow_runs")

    def _check_runs(self, query):
        runs = [
            {"id": number, "name": job.name, "html_url": f"{URL}/runs/{number}", **_ending(job.conclusion)}
            | {"app": {"slug": job.app}, "check_suite": {"id": job.suite}, "output": {"summary": job.summary}}
            for number, job in enumerate(self._now.jobs, len(self._jobs))
        ]
        self._jobs += self._now.jobs
        return _page(runs, query, "check_runs")

    def _statuses(self, query):
        rows = [
            {"context": name, "state": s, "description": f"{name} says {s}"} for name, s in self._now.statuses.items()
        ]
        return _page(rows, query, "statuses")

    def _log(self, job, query):
        if self._jobs[int(job)].log is None:
            return complaint(410, "Gone")
        return 302, "", {"Location": f"http://logs.{HOST}/{job}"}


_ROUTES = {
    "GET ": lambda hub, query: (200, hub.settings, {}),
    "GET /pulls": Hub._list,
    "POST /pulls": Hub._create,
    r"GET /pulls/(\d+)": Hub._update,
    r"PATCH /pulls/(\d+)": Hub._update,
    r"GET /pulls/\d+/reviews": lambda hub, query: _page(hub.reviews, query),
    r"PUT /pulls/(\d+)/merge": Hub._merge,
    "GET /actions/runs": Hub._workflows,
    r"GET /actions/jobs/(\d+)/logs": Hub._log,
    r"GET /commits/\w+/check-runs": Hub._check_runs,
    r"GET /commits/\w+/status": Hub._statuses,
}


def _page(items, query, key=None):
    size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
    shown, following = items[(page - 1) * size : page * size], urlencode(query | {"page": page + 1})
    link = {"Link": f'<http://api.{HOST}/repositories/1/list?{following}>; rel="next"'} if items[page * size :] else {}
    return 200, {"total_count": len(items), key: shown} if key else shown, link


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        fields = json.loads(self._body() or "null")
        status, body, headers = self.server.hub.answer(self.command, urlsplit(self.path), self.headers, fields)
        kind, data = ("text/plain", body) if isinstance(body, str) else ("application/json", json.dumps(body))
        self.send_response(status)
        for name, value in ({"Content-Type": kind, "Content-Length": len(data.encode())} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data.encode())

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            body += chunk
        return body

    do_GET = do_POST = do_PATCH = do_PUT = _serve

    def log_message(self, *args):
        pass
