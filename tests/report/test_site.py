import re
import shutil
from urllib.parse import unquote

import pytest

from escapes.errors import InputError, SealBroken
from escapes.report.stage import write_report
from escapes.score.stage import score_label
from support.studies import Study


def test_a_reader_gets_from_the_leaderboard_to_a_catchs_evidence(demo_run, browser_page):
    page = browser_page
    page.goto((demo_run.folder / "sealed/report/index.html").as_uri())
    assert "37.5%" in page.locator("#leaderboard tr", has_text="scripted").inner_text()
    assert page.get_by_text("These are fixtures").is_visible()
    page.wait_for_selector("#leaderboard .scatterlayer .point")
    assert page.locator("#leaderboard .scatterlayer .point").count() == 2

    page.get_by_text("See who caught which bug").click()
    page.locator("a.mark.caught").first.click()
    assert page.locator(".diff .added").count()
    catch = page.locator("article:target")
    assert "executed" in catch.locator("h3").inner_text()
    assert {"exit 0", "exit 1"} <= set(catch.locator(".execution .tag").all_inner_texts())
    catch.locator(".execution summary").first.click()
    assert catch.locator(".execution pre").first.inner_text().startswith("$ ")


def test_strangers_words_stay_text_and_pages_fit_a_phone(study, browser_page):
    page, site = browser_page, write_report(study.workspace).parent
    page.set_viewport_size({"width": 360, "height": 700})
    bug = next(site.glob("bugs/*-7101-*"))
    for file in [*(site / f"{name}.html" for name in ("index", "bugs", "regressions", "method")), bug]:
        page.goto(file.as_uri())
        assert study.hostile in page.locator("main").inner_text()
        assert page.evaluate("window.hit") is None
        assert not page.locator("main img, main script, a[href^=javascript]").count()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, file


def test_every_link_leads_to_a_file(study):
    site = write_report(study.workspace).parent
    links = {
        (file.parent / unquote(address)).resolve()
        for file in site.rglob("*.html")
        for address in re.findall(r'<(?:a|link|script)\b[^<>]*?(?:href|src)="([^":#]+)["#]', file.read_text())
    }
    assert links == {file for file in site.rglob("[!.]*") if file.is_file()}


def test_the_newest_label_is_first_and_its_regression_is_shown(study):
    site = write_report(study.workspace).parent
    assert "<b>11.1%</b>" in (site / "index.html").read_text()
    assert 'class="tag worse"' in (site / "regressions.html").read_text()
    (older,) = site.glob("index-*.html")
    assert "<b>83.3%</b>" in older.read_text()
    assert "<b>incomplete</b>" in older.read_text()


def test_evidence_that_has_changed_since_scoring_is_not_passed_off(tmp_path):
    study = Study(tmp_path)
    study.catching(1)
    score_label(study.workspace, "first")
    study.run(hits=1, title="Another finding")
    page = next(write_report(study.workspace).parent.glob("bugs/*-1-*")).read_text()
    assert "has changed since this was scored" in page
    assert "Another finding" not in page


def test_nothing_is_reported_without_scores_or_on_a_broken_seal(tmp_path):
    study = Study(tmp_path)
    with pytest.raises(InputError, match="Nothing has been scored"):
        write_report(study.workspace)
    study.catching(1)
    score_label(study.workspace, "first")
    shutil.copyfile(study.workspace.frozen_set / "set.json", study.workspace.frozen_set / "entries.jsonl")
    with pytest.raises(SealBroken):
        write_report(study.workspace)
    shutil.rmtree(study.workspace.frozen_set)
    with pytest.raises(InputError, match="has been deleted"):
        write_report(study.workspace)
