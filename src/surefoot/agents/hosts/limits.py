"""Reading, from a host's words, when its limit resets."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

_JUST_PASSED = 600
"""Seconds. A time that far back may be a clock that is off; an older one says nothing of this refusal."""
_FURTHEST = 366 * 86400

# A log is full of times, so one counts only after words that announce it, or alone on its line.
_CUE = re.compile(
    r"""(?<![a-z]) (?: resets? | again | retry | resumes? | available | regain\ access | until | wait )
          (?: [ _-]? (?:at|on|in|after|for|time) )? (?:_seconds)? (?![a-z]) [\s"':=]*
      | limit\ reached\|
      | ^[ \t]* (?= (?: \d{10} | \d{13} | \d{4}-\d\d-\d\d[T ][\d:.+Z-]+ ) \s*$ )""",
    re.I | re.M | re.X,
)
_COUNTS_SECONDS = re.compile(r"after|_seconds", re.I)
_UNITS = {
    "ms|milliseconds?": 0.001,
    "s|secs?|seconds?": 1,
    "m|mins?|minutes?": 60,
    "h|hrs?|hours?": 3600,
    "d|days?": 86400,
    "weeks?": 7 * 86400,
}
_SPAN = re.compile(rf"(?:,? ?(?:and )?)(\d+(?:\.\d+)?) ?({'|'.join(_UNITS)})(?![a-z])", re.I)
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?=[ \t]*(?:$|[,;)}\"']|\.(?!\d)))", re.M)
_EPOCH = re.compile(r"(\d{10})(\d{3})?(?!\d)")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MOMENT = re.compile(
    rf"""(?: (?P<date>\d{{4}}-\d\d-\d\d) (?:T|\ at\ |\ )
           | (?i:(?P<month>{"|".join(_MONTHS)})[a-z]*) \ (?P<day>\d\d?) (?:st|nd|rd|th)? (?:,?\ (?P<year>\d{{4}}))?
             ,?\ (?:at\ )? )?
        (?P<hour>\d\d?) (?=:\d\d|\s?(?i:[ap]m)\b) (?: :(?P<minute>\d\d) (?: :(?P<second>\d\d) (?:\.\d+)? )? )?
        (?: \s? (?P<half>(?i:[ap]m)) \b )?
        (?: \ ? (?P<zone> \([^)\n]+\) | (?:UTC|GMT)? [+-][\d:]+ | [A-Z][\w/]* ) )?""",
    re.X,
)


def reset_time(said: str, now: float, zone: tzinfo | None = None) -> float | None:
    """The last time that the text announces, in seconds since the epoch. `zone` is the host's, by default the local."""
    for cue in reversed(list(_CUE.finditer(said))):
        if (found := _time(cue[0], said[cue.end() : cue.end() + 100], now, zone)) is not None:
            return credible(found, now)
    return None


def credible(moment: object, now: float) -> float | None:
    return moment if isinstance(moment, int | float) and now - _JUST_PASSED <= moment <= now + _FURTHEST else None


def _time(cue: str, text: str, now: float, zone: tzinfo | None) -> float | None:
    if epoch := _EPOCH.match(text):
        return int(epoch[1])
    if moment := _MOMENT.match(text):
        try:
            return _on_the_clock(moment, now, zone)
        except (ValueError, KeyError, OverflowError, OSError):  # No such day, hour or zone.
            return None
    if (seconds := _seconds(text)) is not None:
        return now + seconds
    number = _NUMBER.match(text)
    return now + float(number[0]) if number and _COUNTS_SECONDS.search(cue) else None


def _seconds(text: str) -> float | None:
    total, position = 0.0, 0
    while span := _SPAN.match(text, position):
        total += float(span[1]) * next(size for names, size in _UNITS.items() if re.fullmatch(names, span[2], re.I))
        position = span.end()
    return total if position else None


def _on_the_clock(moment: re.Match[str], now: float, default: tzinfo | None) -> float:
    """Without its day or its year, the next time that the clock shows it."""
    zone = _zone(moment["zone"]) if moment["zone"] else default
    today, hour = datetime.fromtimestamp(now, zone), int(moment["hour"])
    if moment["half"]:
        hour = datetime.strptime(moment["hour"], "%I").hour % 12 + 12 * (moment["half"].lower() == "pm")
    if moment["date"]:
        days = [datetime.fromisoformat(moment["date"])]
    elif moment["month"]:
        month, day = _MONTHS.index(moment["month"].lower()) + 1, int(moment["day"])
        years = [int(moment["year"])] if moment["year"] else [today.year, today.year + 1]
        days = [datetime(year, month, day) for year in years]
    else:
        days = [today + timedelta(days=ahead) for ahead in (-1, 0, 1)]
    # The hosts cut the seconds off, so only the end of that minute is sure to be late enough.
    minute, second = int(moment["minute"] or 0), int(moment["second"] or 59)
    times = [datetime(day.year, day.month, day.day, hour, minute, second, tzinfo=zone).timestamp() for day in days]
    return min(each for each in times if each >= now - _JUST_PASSED)


def _zone(name: str) -> tzinfo | None:
    """An abbreviation such as CST names several zones, and so none."""
    name = name.strip("()")
    if name in ("Z", "UTC", "GMT"):
        return UTC
    if "/" in name:
        return ZoneInfo(name)
    return datetime.fromisoformat("2000-01-01T00:00" + re.sub(r"^(?:UTC|GMT)", "", name)).tzinfo
