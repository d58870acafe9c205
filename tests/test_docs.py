import re
from pathlib import Path

import pytest

from escapes.records.arm_settings import ArmSettings
from escapes.records.config import Config, GitHubSettings, Product
from escapes.records.judge_settings import JudgeSettings
from escapes.records.price_settings import Price

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_links_to_every_page():
    assert not [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()]


def test_every_setting_is_documented():
    text = "\n".join(page.read_text() for page in PAGES)
    tables = (Config, Product, GitHubSettings, ArmSettings, JudgeSettings, Price)
    keys = [key for table in tables for key in table.model_fields]
    assert not [key for key in keys if not re.search(rf"(`|\[|^|, |and |are ){key}\b", text, re.M)]
