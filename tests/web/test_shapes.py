"""Graphs, patches and charts as data."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from surefoot.base import trees
from surefoot.base.git import Git
from surefoot.evidence.events import File
from surefoot.evidence.scrubbing import scrubbed
from surefoot.operations.cost import Call
from surefoot.planning.graph import Graph
from surefoot.web import chart, layout, patches


@given(st.lists(st.sets(st.integers(0, 11), max_size=4), max_size=12))
def test_lines_join_each_plan_to_all_that_it_waits_for_and_to_nothing_else(wanted):
    needs = {str(number): [str(other) for other in its if other < number] for number, its in enumerate(wanted)}
    columns, drawn = layout.columns(needs), {name: [] for name in needs}
    for before, column in zip([None, *columns], columns, strict=False):
        for line in column.lines:
            assert before.cells[line.start].name == line.source
            end = column.cells[line.end]
            assert end.name == line.source if end.is_passing else line.source in needs[end.name]
            drawn[end.name] += [] if end.is_passing else [line.source]
    placed = [cell.name for column in columns for cell in column.cells if cell and not cell.is_passing]
    assert sorted(placed) == sorted(needs)
    assert Graph(drawn, [], []).ancestors() == Graph(needs, [], []).ancestors()


def test_plans_in_a_cycle_are_shown_without_lines():
    (column,) = layout.columns({"a": ["b"], "b": ["a", "elsewhere"]})
    assert [cell.name for cell in column.cells] == ["a", "b"] and column.lines == []


def test_each_file_of_a_patch_gets_its_own_lines(project):
    project.commit({"a link": "was a file\n", "b": "1\n-- two\n3\n", "c.bin": b"\0"})
    (project.root / "a link").unlink()
    (project.root / "a link").symlink_to("b")
    project.commit({"b": "1\ndiff --git a/x b/x\n3\n", "c.bin": b"\0\1", "d": "x\n" * 600, "e/.env": "KEY=1\n"})
    git = Git(project.root)
    files = list(map(File.of, trees.changes(git, "HEAD~", "HEAD")))
    link, text, binary, long, secret = patches.by_file(files, trees.patch(git, "HEAD~", "HEAD"))
    assert (link.added, link.removed) == (1, 1) and binary.lines[0].text.startswith("Binary files")
    changed = [("removed", 2, "-- two"), ("added", 2, "diff --git a/x b/x")]
    assert text.lines[1:] == [("same", 1, "1"), *changed, ("same", 3, "3")]
    assert (long.added, len(long.lines), long.left_out) == (600, 500, 101)
    assert secret.is_secret and secret.lines == []
    quoted = patches.without_secret_files(f"```\n{trees.patch(git, 'HEAD~', 'HEAD')}```\nMore\n")
    assert "KEY=1" not in quoted and "-- two" in quoted and quoted.endswith("```\nMore\n")


def call(days, cost=None, tokens=None):
    at = (datetime(2026, 3, 2, 12, tzinfo=UTC) + timedelta(days=days)).isoformat()
    return Call(**dict.fromkeys(Call._fields) | {"at": at, "cost_usd": cost, "tokens": tokens})


def test_chart_keeps_time_to_scale_and_marks_what_is_unknown():
    found = chart.over_time([call(0, 1.0), call(0), call(5), call(20, 4.0)])
    assert (found.measure, found.span, found.highest) == ("Money", "day", "$4.00")
    assert [(b.place, b.share, b.has_unknown) for b in found.bars] == [(0, 0.25, True), (5, 0, True), (20, 1, False)]
    assert found.bars[1].total.money == "unknown"


def test_chart_falls_back_on_what_was_reported():
    assert chart.over_time([call(0, tokens=5), call(3000)]).measure == "Tokens"
    assert chart.over_time([call(0)]).measure == "Calls"


def test_path_is_scrubbed_after_a_flag_and_on_a_removed_line():
    text = "cc -I/home/ada/include\n-/home/ada/old\nsrc/home/ada"
    assert scrubbed(text, {Path("/home/ada"): "~"}) == "cc -I~/include\n-~/old\nsrc/home/ada"
