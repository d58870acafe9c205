import pytest

from escapes.match.located import Locator
from escapes.records.findings import Location
from support.history import History
from support.workspaces import make_entry

CART = """\
LIMIT = 3

class Cart:
    def total(self):
        return 0

    def count(self):
        return 0
"""


@pytest.fixture(scope="module")
def locator(tmp_path_factory):
    """The file is renamed, and its lines and its class change, between the scan and the fixes."""
    history = History(tmp_path_factory.mktemp("located"))
    others = {"other.py": "def total():\n    return 1\n", "README.md": "Text\n" * 50, "tests/a.py": "x = 1\n"}
    scanned = history.commit({"cart.py": CART, **others})
    later = history.commit({"cart.py": None, "shop/cart.py": "\n\n\n" + CART.replace("Cart", "Carts")})
    sites = [
        {"path": "shop/cart.py", "lines": [8, 8], "symbol": "Carts.total"},
        {"path": "shop/cart.py", "lines": [4, 4]},
        {"path": "later.py", "lines": [1, 1], "symbol": "total"},
    ]
    entries = [make_entry(number=n, pre_fix_sha=later, sites=[site]) for n, site in enumerate(sites, 1)]
    return Locator(history.repo, scanned, entries)


@pytest.mark.parametrize(
    ("location", "issues"),
    [
        ({"path": "cart.py", "line": 5}, [1]),
        ({"path": "cart.py", "symbol": "shop::Cart::total"}, [1]),
        ({"path": "cart.py", "line": 1}, [2]),
        ({"path": "cart.py", "line": 8}, []),
        ({"path": "cart.py", "line": 8, "symbol": "total"}, []),
        ({"path": "cart.py", "line": 0}, []),
        ({"path": "cart.py", "line": 999}, []),
        ({"path": "cart.py"}, []),
        ({"path": "other.py", "line": 2}, []),
    ],
)
def test_a_place_is_a_file_and_a_symbol_at_the_scanned_commit(locator, location, issues):
    assert locator.entries_at(Location(**location)) == [f"acme/tool#{issue}" for issue in issues]


def test_chance_is_by_the_share_of_source_lines(locator):
    assert list(locator.by_chance(3).values()) == pytest.approx([1 - 0.8**3, 1 - 0.8**3, 0])
    assert set(locator.by_chance(0).values()) == {0}
