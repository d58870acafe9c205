import pytest

from escapes.errors import InputError
from escapes.report.stage import write_public_report, write_report
from support.cli import escapes
from support.studies import SNAPSHOT_SHA


def text_of(folder):
    files = [file for file in folder.rglob("*") if file.is_file() and file.name != "plotly.min.js"]
    return "\n".join(f"{file.relative_to(folder)}\n{file.read_text()}" for file in files).lower()


def test_it_holds_totals_and_the_hash_and_nothing_that_names_a_product_or_a_bug(study, tmp_path):
    escapes(study.workspace.root, "report", "--public", tmp_path)
    public, private = text_of(tmp_path), text_of(write_report(study.workspace).parent)
    assert study.hash in public
    assert "<b>11.1%</b>" in public
    assert 'class="tag worse"' in public
    first = study.entries[0]
    commits = [SNAPSHOT_SHA[:12], first.fix_sha[:12], first.pre_fix_sha[:12]]
    for secret in [
        "hiddenowner",
        "quiettool",
        "quietlang",
        "#7101",
        f"{first.issue.created_at:%F}",
        *commits,
    ]:
        assert secret in private
        assert secret not in public
    escapes(study.workspace.root, "guard", tmp_path)


def test_it_replaces_an_earlier_report_and_nothing_else(study, tmp_path):
    (tmp_path / "index.html").write_text("Mine")
    with pytest.raises(InputError, match="is not from a report"):
        write_public_report(study.workspace, tmp_path)
    assert (tmp_path / "index.html").read_text() == "Mine"

    site = write_report(study.workspace).parent
    (site / "CNAME").write_text("example.invalid")
    write_public_report(study.workspace, site)
    assert "quiettool" not in text_of(site)
    assert (site / "CNAME").exists()
