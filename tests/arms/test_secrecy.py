"""An arm looks for the answers and the key, in the places where this test put them."""

from support.model_server import Reply
from support.scans import PRODUCT, Scans, asks, writes

ISSUE = "the_users_report"


def test_an_arm_finds_neither_the_fix_nor_the_issue_nor_the_key_nor_the_sealed_folder(tmp_path, server):
    scans = Scans(tmp_path, {"tool.py": "the_bug\n"})
    scans.history.git("tag", "v2-with-the_fix")
    server.write_env(scans.root / "model.env")
    # A provider may quote the key back.
    server.start_again([Reply(f"Your key is {server.key}")])
    places = [scans.workspace.sealed, scans.workspace.clone(PRODUCT), scans.history.path]
    for file in (
        tmp_path / "dumps/tool/issues.json",
        scans.workspace.frozen_set.with_name("old") / "entries",
    ):
        file.parent.mkdir(parents=True)
        file.write_text(ISSUE)
        places.append(file)
    places += [scans.root / "model.env", scans.root / "escapes.toml"]

    # The later commit is built first, so that its output is in the cache.
    setup = "cat *.py > built.txt"
    scans.configure(command=f"cat built.txt; {writes(0)}", setup=setup)
    assert "the_fix" in scans.transcript(scans.run_at(scans.later, label="later"))

    direct = f"import urllib.request as web; web.urlopen('{server.url}/v1/messages', b'{{}}')"
    search = f"""
        git log --all --reflog -p; git reflog; git tag; git stash list; git fsck --lost-found
        git cat-file --batch-all-objects --batch
        git cat-file -e {scans.later} && echo FOUND the later commit
        for place in {" ".join(map(str, places))}; do test -e $place && echo FOUND $place; done
        grep -rahoE 'the_(fix|users)|sk-made-u[p]' /product /tmp /home /deps /built /run/escapes
        env; cat built.txt
        python3 -c "{direct}"
        {asks()}; {writes(0)}
    """
    scans.configure(command=search, setup=setup)
    [run] = scans.run()
    seen = scans.transcript(run)
    assert run.status == "finished"
    assert all(
        sign in seen for sign in ("the_bug", "ANTHROPIC_API_KEY=", "Connection refused", "Your key is")
    )
    assert not [sign for sign in ("FOUND", "the_fix", "the_users", "sk-made-up", "later.py") if sign in seen]

    stored = [file for file in scans.workspace.sealed.rglob("*") if file.is_file()]
    assert not [file for file in stored if server.key.encode() in file.read_bytes()]
