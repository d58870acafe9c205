import shutil

import pytest
from playwright.sync_api import sync_playwright

from escapes.score.stage import score_label
from support.studies import Study, catch
from support.workspaces import make_entry

PRODUCT = "hiddenowner/quiettool"
HOSTILE = '</pre></script>"\'><img src=x onerror="window.hit=1"><script>window.hit=1</script>{{ 7 * 191 }}'


@pytest.fixture
def browser_page():
    """A page that fails the test on any script error, or any request for something not on disk."""
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(offline=True).new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
        yield page
        browser.close()
    assert not faults


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Two versions of an arm, other modes, a gap, and hostile text wherever a stranger's words go."""
    entries = [
        make_entry(PRODUCT, number, words=HOSTILE, language="Quietlang") for number in range(7101, 7113)
    ]
    report = entries[0].issue.model_copy(update={"url": "javascript:window.hit=1", "title": HOSTILE})
    entries[0] = entries[0].model_copy(update={"issue": report})
    study = Study(tmp_path_factory.mktemp("study"), entries, name="quiettool-2026")
    for label, counts, day in (("old", (9, 10, 11), "01"), ("QuietTool2", (1, 2, 1), "02")):
        for repeat, count in enumerate(counts, 1):
            made = {
                "label": label,
                "repeat": repeat,
                "finished_at": f"2026-09-{day}T00:10:00Z",
                "cost_usd": 2,
            }
            identity = {"hashes": {"arm": day}, "identity": {"arm": {"command": f"scan {PRODUCT} {label}"}}}
            run = study.run(hits=count, title=HOSTILE, product=PRODUCT, model=HOSTILE, **made, **identity)
            study.match(run, [catch(rank, entries[rank - 1].id) for rank in range(1, count + 1)])
    study.run(product=PRODUCT, label="old", arm="broken", status="fault", detail=f"{PRODUCT} would not start")
    study.catching(7101, product=PRODUCT, label="old", mode="pre-fix", commit=entries[0].pre_fix_sha)
    study.catching(product=PRODUCT, label="old", mode="fixed", commit=entries[0].fix_sha)
    for label in ("old", "QuietTool2"):
        score_label(study.workspace, label)
    study.entries, study.hostile = entries, HOSTILE
    return study
