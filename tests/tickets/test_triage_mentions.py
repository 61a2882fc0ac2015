"""What code alone makes of a ticket's text."""

from surefoot.base.git import Git
from surefoot.operations.ticket.triage.mentions import Code

FILES = {
    "shop/cart.py": "def add_item(cart): ...\nlog_event()\n",
    "shop/utils.py": "log_event()\nadd_items = 1\n",
    "shop/prix_é.py": "class PriceList: ...\nlog_event()\n",
    "web/utils.py": "log_event()\n",
    "utils.py": "",
    "web/index.ts": "export function renderCart() {}\n",
    "web/admin/index.ts": "",
    "tests/test_cart.py": "from shop.cart import add_item\n",
    "docs/guide.md": "Call add_item, on GitHub.\n",
    "build": "",
    "Makefile": "",
    ".planning/config.json": '{"add_item": 1}',
}
MEANT = {
    "See shop/cart.py.": "shop/cart.py",
    "In `cart.py:12`, and (docs/guide.md)": "shop/cart.py docs/guide.md",
    "http://github.localhost/ada/app/blob/main/shop/utils.py#L3": "shop/utils.py",
    'File "/srv/app/web/utils.py", line 3': "web/utils.py",
    r"at C:\work\app\shop\cart.py": "shop/cart.py",
    "./utils.py": "utils.py",
    "admin/index.ts": "web/admin/index.ts",
    "index.ts could be either, and art.py, lib/cart.py and config.json are none": "",
    "The build fails on GitHub; see the Makefile": "Makefile",
    "cart.add_item() drops the last one": "shop/cart.py tests/test_cart.py",
    "PriceList and renderCart": "shop/prix_é.py web/index.ts",
    "log_event is everywhere, and made_up nowhere": "",
    "": "",
}


def test_paths_and_rare_names_point_to_files_as_they_are_committed(project):
    project.commit(FILES)
    project.git("config", "grep.lineNumber", "true")
    project.git("config", "color.grep", "always")
    project.write({"draft.py": "made_up = 1\n"})
    code = Code(Git(project.root), project.head)

    found = code.mentioned({text: text for text in MEANT})

    assert found == {text: set(paths.split()) for text, paths in MEANT.items()}
    assert code.mentioned({"1": "made_up"}) == code.mentioned({"1": "plain words"}) == {"1": set()}
