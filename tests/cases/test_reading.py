import pytest

from escapes.cases.claims import called_removed
from escapes.cases.reading import read_cases
from escapes.errors import InputError
from escapes.records.cases import bare_symbol
from support.cases import broken


@pytest.mark.parametrize(
    ("written", "bare"),
    [
        ("RD.render", "render"),
        ("ReactDOM.render(<App a={b.c} />, node)", "render"),
        ("res.status(200).json()", "json"),
        ("`pydantic.BaseSettings`", "BaseSettings"),
        ("@root_validator(pre=True)", "root_validator"),
        ("std::mem::swap<T>", "swap"),
        ("Array#fill", "fill"),
        ("<Route>", "Route"),
        ("regex=", "regex"),
        ("Optional[str]", "Optional"),
        ("vm.$on", "$on"),
        ("react-dom/test-utils", "test-utils"),
        ("res.sendFile", "sendFile"),
        ("'*'", ""),
    ],
)
def test_a_symbol_loses_its_qualifier_and_arguments(written, bare):
    assert bare_symbol(written) == bare


@pytest.mark.parametrize(
    ("notes", "removed"),
    [
        ("`a.b` was removed: use `c`.", ["a.b"]),
        ("`a`, `b` and `c` have been\nremoved in favour of `d`. `e` is deprecated.", ["a", "b", "c"]),
        ("`a`, long deprecated, no longer exists.", ["a"]),
        ("- Removed `a` and `b`; use `c`\n- Drop the `d` option", ["a", "b", "d"]),
        ("`a` was removed, and `b` is gone too.", ["a", "b"]),
        ("`a` is deprecated and will be removed. `b` was not removed. `c` hasn't been removed.", []),
        ("`a` now removes blank lines. Call `b` to remove one.", []),
        ("## Removed\n- `a`: use `b`\n### More\n- The `c` option\n## Changed\n- `d`", ["a", "c"]),
        ("**Removed:**\n\n- `a`\n\n**Changed:**\n\n- `b`", ["a"]),
        ("The following were removed:\n\n- `a`: use `b`\n- `c`\n\nNow see `d`.\n\n- `e`", ["a", "c"]),
        ("## To be removed\n- `a`", []),
        ("## Removals\n| Old | New |\n|---|---|\n| `a` | `b` |", ["a"]),
        ("```\n`a` was removed\n```", []),
    ],
)
def test_claims_of_removal_are_read_from_the_notes(notes, removed):
    assert called_removed(notes) == removed


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"near_miss": []}, "near_miss: unknown key"),
        ({"labelled_by": None}, "labelled_by: this key is missing"),
        ({"breaks": None}, "say `negative = true`"),
        ({"negative": True, "breaks": [broken("a.js", "fill")]}, "a negative case breaks nothing"),
        ({"repo": "acme/tool"}, "`repo` with its full `commit`"),
        ({"repo": "acme/tool", "commit": "main"}, "commit: "),
        ({"breaks": [broken("../a.js", "fill")]}, r"breaks\[1\].file\[1\]: .* not a file of the case's tree"),
        ({"breaks": [broken("a.js", "*")]}, "holds no name"),
        ({"near_misses": [broken("c.js", "fill")]}, r"near_misses\[1\].trap"),
        ({"bump": {"old": "^1"}}, "bump.old: "),
        ({"bump": {"new": "1.0.0"}}, "the same version"),
        ({"bump": {"notes": "lost.md"}}, "Can't read .*lost.md"),
        ({"notes": " \n"}, "notes.md is empty"),
        ({"folder": "elsewhere"}, "does not exist"),
        ({"folder": "."}, "an arm could read the labels"),
    ],
)
def test_a_bad_case_is_refused_with_its_cause(suite, keys, cause):
    suite.write(**keys)
    with pytest.raises(InputError, match=cause):
        read_cases(suite.folder)


def test_two_cases_may_not_share_a_name_and_a_folder_needs_one(suite, tmp_path):
    suite.write("one/app")
    suite.write("two/App")
    with pytest.raises(InputError, match="give two cases one name"):
        read_cases(suite.folder)
    with pytest.raises(InputError, match=r"No case\.toml in"):
        read_cases(suite.root)


def test_files_saved_on_windows_are_the_same_case(suite):
    folder = suite.write(notes="One.\nTwo.", breaks=[broken("./a.js", "fill"), broken(".\\b.js", "fill")])
    [before] = suite.run()
    for name in ("case.toml", "notes.md"):
        (folder / name).write_text((folder / name).read_text(), encoding="utf-8-sig", newline="\r\n")
    (folder / "case.toml").rename(folder / "Case.TOML")
    assert suite.run() == [before]
    assert [unit.file for unit in read_cases(folder)[0].units if unit.breaks] == ["a.js", "b.js"]
