"""The issues of the stand-in for GitHub, after its OpenAPI description."""

import itertools
import re
import shlex
from urllib.parse import unquote

from tests.ship.replies import HOST, complaint, page

OWN = "ada/app"
_NOT_FOUND = complaint(404, "Not Found")
_AT = "2025-01-01T00:00:00Z"


class Issues(dict):
    """By number, or by `owner/repo#12` in another repository. Issues and pull requests share their numbers."""

    def __init__(self, pulls):
        self._pulls, self._ids = pulls, itertools.count(1000)
        self.has_dependencies = True

    def next_number(self):
        taken = [key for key in self if isinstance(key, int)] + [pull["number"] for pull in self._pulls]
        return max(taken, default=0) + 1

    def add(self, title, body="", *, number=None, repository=OWN, labels=(), blocked_by=(), comments=(), **more):
        """`blocked_by` holds keys, and `more` GitHub's own fields, such as `state="closed"`. Gives the issue's key."""
        number = number or self.next_number()
        key = number if repository == OWN else f"{repository}#{number}"
        self[key] = {"number": number, "repository": repository, "title": title, "body": body, "state": "open"}
        self[key] |= {"labels": list(labels), "blocked_by": list(blocked_by), "comments": [], "events": []} | more
        for text in comments:
            self.comment(key, text, "grace")
        return key

    def comment(self, key, text, author="ada", association="MEMBER"):
        made = {"id": next(self._ids), "body": text, "user": {"login": author}, "created_at": _AT}
        self[key]["comments"].append(made | {"author_association": association})
        return self[key]["comments"][-1]

    def note_change(self, key, at, *, of_state):
        event = {"event": "reopened"} if of_state else {"event": "labeled", "label": {"name": "bug"}}
        self[key]["events"].append(event | {"created_at": at.isoformat()})

    def said(self, key):
        return [comment["body"] for comment in self[key]["comments"]]

    def close_those_fixed_by(self, pull):
        fixed = re.findall(rf"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +{_NAMED}(\d+)\b", pull["body"] or "")
        for number in set(map(int, fixed)) & set(self):
            self[number].update(state="closed", state_reason="completed")

    def answer(self, method, path, fields):
        """None for what is not about issues."""
        if (method, path) == ("GET", "/search/issues"):
            return self._search(fields)
        found = re.fullmatch(r"/repos/([^/]+/[^/]+)/issues(?:/(\d+)(?:/(.+))?)?", path)
        if not found:
            return None
        repository, number, part = found.groups()
        if number is None:
            return self._list(repository, fields) if method == "GET" else self._create(repository, fields)
        key = int(number) if repository == OWN else f"{repository}#{number}"
        if pull := next((pull for pull in self._pulls if pull["number"] == key), None):
            return (200, _as_issue(pull), {}) if (method, part) == ("GET", None) else _NOT_FOUND
        return self._one(key, method, (part or "").split("/"), fields) if key in self else _NOT_FOUND

    def _one(self, key, method, part, fields):
        issue = self[key]
        match method, *part:
            case "GET", "":
                return 200, self._shown(issue), {}
            case "PATCH", "" if fields.get("state") in ("open", "closed"):
                issue.update({"state_reason": None} | fields)
                return 200, self._shown(issue), {}
            case "GET", "comments":
                return page(issue["comments"], fields)
            case "POST", "comments":
                fits = 0 < len(fields.get("body", "")) <= 65536
                return (201, self.comment(key, fields["body"]), {}) if fits else _invalid("body")
            case "GET", "dependencies", "blocked_by" if self.has_dependencies:
                return page([self._shown(self[each]) for each in issue["blocked_by"]], fields)
            case "GET", "timeline":
                return page(self._timeline(issue), fields)
            case "POST", "labels":
                issue["labels"] += [name for name in fields["labels"] if name.lower() not in _lowered(issue)]
                return 200, self._shown(issue)["labels"], {}
            case "DELETE", "labels", name if unquote(name).lower() in _lowered(issue):
                del issue["labels"][_lowered(issue).index(unquote(name).lower())]
                return 200, self._shown(issue)["labels"], {}
        return _NOT_FOUND

    def _shown(self, issue):
        shown = {name: value for name, value in issue.items() if name not in ("blocked_by", "repository", "events")}
        shown |= {"labels": [{"name": name} for name in issue["labels"]], "comments": len(issue["comments"])}
        shown |= {"html_url": f"http://{HOST}/{issue['repository']}/issues/{issue['number']}"}
        summary = {"issue_dependencies_summary": {"total_blocked_by": len(issue["blocked_by"])}}
        return {"assignee": None} | shown | (summary if self.has_dependencies else {})

    def _timeline(self, issue):
        named = rf"{_NAMED}{issue['number']}\b"
        pulls = [pull for pull in self._pulls if re.search(named, f"{pull['title']} {pull['body']}")]
        crossed = [{"event": "cross-referenced", "source": {"type": "issue", "issue": _as_issue(p)}} for p in pulls]
        return [comment | {"event": "commented"} for comment in issue["comments"]] + crossed + issue["events"]

    def _create(self, repository, fields):
        if not 0 < len(fields.get("title", "")) <= 256:
            return _invalid("title")
        key = self.add(fields["title"], fields.get("body"), repository=repository, labels=fields.get("labels", ()))
        return 201, self._shown(self[key]), {}

    def _list(self, repository, query):
        own = [self._shown(issue) for issue in self.values() if issue["repository"] == repository]
        listed = [
            issue
            for issue in own + [_as_issue(pull) for pull in self._pulls if repository == OWN]
            if query.get("state", "open") in ("all", issue["state"])
            and ("labels" not in query or {"name": query["labels"]} in issue["labels"])
            and ("milestone" not in query or issue.get("milestone") == {"number": int(query["milestone"])})
        ]
        return page(sorted(listed, key=lambda issue: issue["number"], reverse=query.get("direction") != "asc"), query)

    def _search(self, query):
        """Qualifiers all hold. Words all hold too, unless OR stands between them."""
        terms = shlex.split(re.sub("[()]", " ", query["q"]))
        if "is:issue" not in terms:
            return complaint(422, "Query must include 'is:issue' or 'is:pull-request'")
        if terms.count("OR") > 5:
            return complaint(422, "Validation Failed", errors=["More than five AND / OR / NOT operators were used."])
        qualifiers = [term for term in terms if ":" in term and not term.startswith("sort:")]
        words, holds = [t.lower() for t in terms if ":" not in t and t != "OR"], any if "OR" in terms else all
        found = [
            self._shown(issue)
            for issue in self.values()
            if set(qualifiers) <= _qualifiers(issue) and holds(word in issue["title"].lower() for word in words)
        ]
        status, body, headers = page(found, query, "items")
        return status, body | {"incomplete_results": False}, headers


_NAMED = rf"(?:(?:{OWN})?#|http://{HOST}/{OWN}/issues/)"


def _qualifiers(issue):
    own = {"is:issue", "in:title", f"is:{issue['state']}", f"state:{issue['state']}", f"repo:{issue['repository']}"}
    return own | {f"label:{name}" for name in issue["labels"]}


def _lowered(issue):
    return [name.lower() for name in issue["labels"]]


def _as_issue(pull):
    same = {name: pull[name] for name in ("number", "html_url", "title", "body", "state")}
    return same | {"labels": [], "pull_request": {"html_url": pull["html_url"], "merged_at": pull["merged_at"]}}


def _invalid(field):
    return complaint(422, "Validation Failed", errors=[{"field": field, "code": "invalid"}])
