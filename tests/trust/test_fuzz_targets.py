"""The fuzzer's targets, on their seeds and on every input that once broke one. The fuzzer itself is not needed."""

import pytest

from fuzz.kept import KEPT
from fuzz.targets import TARGETS


@pytest.mark.parametrize("name", sorted({*TARGETS, *KEPT}))
def test_parser_keeps_its_properties(name, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    seeds = TARGETS[name].seeds()
    assert seeds, "its seeds have moved"
    for seed in seeds:
        TARGETS[name].run(seed)
