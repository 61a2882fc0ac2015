"""The forms of GitHub's answers."""

from urllib.parse import urlencode

HOST = "github.localhost"


def complaint(status, message, headers=None, **more):
    return status, {"message": message, **more}, headers or {}


def page(items, query, key=None):
    size, number = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
    shown, following = items[(number - 1) * size : number * size], urlencode(query | {"page": number + 1})
    link = {"Link": f'<http://api.{HOST}/repositories/1/list?{following}>; rel="next"'}
    return 200, {"total_count": len(items), key: shown} if key else shown, link if items[number * size :] else {}
