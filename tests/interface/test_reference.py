from scripts import reference
from surefoot.config import keys, meanings


def test_the_reference_is_up_to_date():
    stale = [path.name for path, text in reference.pages().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "docs/reference is out of date: run scripts/regenerate"


def test_each_key_that_surefoot_acts_on_is_explained():
    assert not keys.OWN.keys() - meanings.MEANINGS.keys(), "say what they are for in config/meanings.py"
    assert [key for key in meanings.MEANINGS if not keys.is_known(key)] == []
