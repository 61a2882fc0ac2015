import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.forge.trackers import adf, wiki
from tests.trackers.jira import is_document

MARKDOWN = """\
## Plan

Some **bold**, *slanted*, ~~gone~~ and `a_b{c}` words,
with [a link](https://example.invalid/a) and https://example.invalid/b_c.

- one
  1. two
- three

```python
print("*")
```

> Quoted

| a | b |
| --- | --- |
| 1 | 2 |"""

WIKI = r"""h2. Plan

Some *bold*, _slanted_, -gone- and {{a_b\{c\}}} words,
with [a link|https://example.invalid/a] and [https://example.invalid/b_c].

* one
*# two
* three

{noformat}
print("*")
{noformat}

{quote}
Quoted
{quote}

||a||b||
|1|2|"""

PIECES = ["# ", "- ", "3. ", "> ", "\n", "\n\n", "  ", "**", "*", "~~", "`", "```", "---", "|a|\n|-|\n", "Z", "<b>"]
PIECES += ["[", "](https://example.invalid)", "]()", "![", "https://example.invalid", "\\"]


def node(type, *content, **attrs):
    content = [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]
    return {"type": type, "content": content, "attrs": attrs}


def test_markdown_comes_back_from_a_document_as_it_was():
    assert adf.to_markdown(adf.from_markdown(MARKDOWN)) == MARKDOWN


@settings(deadline=None, max_examples=200, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_markdown_makes_a_document_that_jira_takes(text):
    document = adf.from_markdown(text)
    assert is_document(msgspec.to_builtins(document))
    assert wiki.from_document(document).count("Z") == adf.to_markdown(document).count("Z") or "```" in text


def test_what_markdown_lacks_keeps_its_words():
    line = [node("mention", text="@Ada"), " by ", node("date", timestamp="1735689600000"), " "]
    line += [node("inlineCard", url="https://example.invalid/x"), " ", node("status", text="LATE")]
    document = node(
        "doc",
        node("panel", node("paragraph", *line)),
        node("taskList", node("taskItem", "Test", state="DONE"), node("taskList", node("taskItem", "Ship"))),
        node("expand", node("mediaSingle", node("media", alt="shot.png")), title="More"),
        node("ofNextYear", node("paragraph", "Still here")),
        node("codeBlock", "```"),
    )
    assert adf.to_markdown(msgspec.convert(document, adf.Node)).split("\n\n") == [
        "> @Ada by 2025-01-01 https://example.invalid/x LATE",
        "- [x] Test\n  - [ ] Ship",
        "More",
        "(attachment: shot.png)",
        "Still here",
        "````\n```\n````",
    ]


def test_markdown_becomes_wiki_markup_in_which_text_stays_text():
    assert wiki.from_document(adf.from_markdown(MARKDOWN)) == WIKI
    hostile = r"`[~admin] {html} !x.png! }} C:\dir`"
    written = wiki.from_document(adf.from_markdown(hostile))
    assert written == r"{{\[\~admin\] \{html\} \!x.png\! \}\} C:&#92;dir}}"
    assert wiki.to_markdown(written) == hostile


def test_wiki_markup_is_read_as_markdown():
    text = "h1. Steps\n# Run {{make}}\n## See [this|https://example.invalid]\nLike{code:java|title=A}\n# {{x}}{code}so"
    wanted = "# Steps\n1. Run `make`\n   1. See [this](https://example.invalid)\nLike\n```java\n# {{x}}\n```\nso"
    assert wiki.to_markdown(text) == wanted
