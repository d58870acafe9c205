from concurrent.futures import ThreadPoolExecutor

import pytest

from escapes.arms import findings_file
from escapes.arms.arm import ScanFault
from escapes.arms.stage import run_scan
from escapes.errors import InputError
from escapes.workspace.locks import locked
from escapes.workspace.runs import load_findings, load_runs
from support.scans import Scans, writes


@pytest.fixture
def scans(tmp_path):
    return Scans(tmp_path, {"tool.py": "print(1)\n"})


def test_it_scans_the_snapshot_commit_with_the_prompt_and_ten_findings_count(scans):
    scans.configure(command=f"cat; ls; {writes(12)}")
    [run] = scans.run()
    assert (run.status, run.commit, run.hits, run.environment) == ("finished", scans.commit, 10, "prepared")
    assert load_findings(scans.workspace, run)[0].location.path == "tool.py"
    assert f"acme/tool at commit {scans.commit}" in scans.transcript(run)
    assert "tool.py" in scans.transcript(run) and "later.py" not in scans.transcript(run)


def test_an_arm_can_be_configured_to_count_every_hit_with_its_own_prompt(scans):
    (scans.root / "prompt.md").write_bytes("\ufeffLook at {{ product }} ({{ direction }}).\r\n".encode())
    scans.configure(command=f"cat; {writes(12)}", all_findings=True, prompt="prompt.md")
    [run] = scans.run()
    assert (run.hits, run.unlimited, scans.transcript(run)) == (12, True, "Look at acme/tool (A).\n")


@pytest.mark.parametrize("template", ["{{ issue }}", "{% if %}", "{{ product.nothing }}"])
def test_a_faulty_prompt_is_refused_before_any_run(scans, template):
    (scans.root / "prompt.md").write_text(template)
    scans.configure(command="true", prompt="prompt.md")
    with pytest.raises(InputError, match=r"prompt\.md"):
        scans.run()


def test_it_gets_a_bare_copy_when_the_environment_does_not_build(scans):
    scans.configure(command=f"test -f tool.py && {writes(1)}", setup="exit 3")
    [run] = scans.run()
    assert (run.status, run.environment) == ("finished", "bare")
    assert "without the product's dependencies" in run.detail


@pytest.mark.parametrize(
    ("command", "status", "hits"),
    [
        (writes(0), "finished", 0),
        ("true", "bad-answer", 0),
        ('ln -s /etc/hosts "$ESCAPES_FINDINGS"', "bad-answer", 0),
        ("exit 3", "crashed", 0),
        (f"{writes(1)}; {writes(2)}; exit 1", "crashed", 2),
        (
            'echo \'{"runs": [{"results": [{"message": {"text": "A"}}]}]}\' > $ESCAPES_FINDINGS; exit 1',
            "finished",
            1,
        ),
    ],
)
def test_how_it_ends_is_its_status(scans, command, status, hits):
    scans.configure(command=command)
    assert [(run.status, run.hits) for run in scans.run()] == [(status, hits)]


def test_an_arm_that_times_out_while_rewriting_its_answer_hands_in_the_last_whole_one(
    scans, clock, monkeypatch
):
    def is_whole(text, real=findings_file._is_whole):
        if whole := real(text):
            (signals / "seen").touch()
        return whole

    (signals := scans.root / "signals").mkdir()
    monkeypatch.setattr(findings_file, "_is_whole", is_whole)
    wait = f"until test -e {signals}/seen; do sleep 0.1; done"
    scans.configure(command=f"{writes(2)}; {wait}; {clock.sleeper} > $ESCAPES_FINDINGS", mounts=["signals"])
    assert [(run.status, run.hits) for run in clock.run_out(scans.run)] == [("timed-out", 2)]


def test_a_run_is_done_once_even_by_two_commands_at_once(scans):
    scans.configure(command=f"sleep 0.2; {writes(1)}")
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: scans.run(), range(2))
    more = scans.run(repeats=2)
    assert first == second == more[:1]
    assert [run.repeat for run in more] == [1, 2]


def test_two_first_runs_of_different_arms_cannot_share_a_new_label(scans):
    def prepared(command, repeat):
        scans.configure(command=f"sleep 1; {command}")
        return scans.workspace, scans.jobs(repeats=2)[repeat - 1]

    rivals = [prepared(writes(1), 1), prepared(writes(2), 2)]
    with ThreadPoolExecutor() as pool:
        futures = [pool.submit(run_scan, *rival) for rival in rivals]
    [refusal] = filter(None, (future.exception() for future in futures))
    assert "its command changed" in str(refusal)
    assert [run.status for run in load_runs(scans.workspace, "first")] == ["finished"]


def test_a_fault_marks_the_label_and_is_retried_after_its_remedy(scans):
    scans.configure(command="no-such-finder")
    with pytest.raises(ScanFault, match="no-such-finder"):
        scans.run()
    assert [run.status for run in load_runs(scans.workspace, "first")] == ["fault"]
    scans.configure(command=writes(1))
    failed, other = scans.jobs(repeats=2)
    with locked(scans.workspace.run(failed.key)):  # as by a retry that has only just begun
        run_scan(scans.workspace, other)
    scans.run()
    assert [run.status for run in load_runs(scans.workspace, "first")] == ["finished", "finished"]


def test_a_changed_arm_is_refused_its_label_and_told_what_changed(scans):
    script = scans.root / "finder/scan.sh"
    script.parent.mkdir()
    script.write_text(f"touch $ESCAPES_MOUNT_1/written; {writes(1)}")
    arm = {"command": f"sh {script}", "mounts": ["finder"]}
    scans.configure(**arm)
    [run] = scans.run()
    assert run.hits == 1 and not script.with_name("written").exists()

    (scans.root / "prompt.md").write_text("Find bugs.")
    for change, told in [
        ({"command": "true"}, "its command changed"),
        ({"prompt": "prompt.md"}, "its prompt changed"),
        ({"cap_usd": 2.5}, "its spend cap went from $10 to $2.5"),
        ({"all_findings": True}, "its number of findings went from ten to all"),
    ]:
        scans.configure(**arm | change)
        with pytest.raises(InputError) as refusal:
            scans.run()
        assert f"first: {told}. " in str(refusal.value)

    scans.configure(**arm)
    script.write_text(writes(2))
    with pytest.raises(InputError, match="its mounted code changed"):
        scans.run()
    [changed] = scans.run(label="second")
    assert [name for name in run.hashes if run.hashes[name] != changed.hashes[name]] == ["arm"]


def test_a_mount_that_could_give_away_answers_or_keys_is_refused(scans, tmp_path):
    for folder in ("dumps/tool/issues", "keys", "other-keys"):
        (tmp_path / folder).mkdir(parents=True)
    (scans.root / "model.env").symlink_to(tmp_path / "keys/real.env")
    (scans.root / "innocent").symlink_to(scans.workspace.sealed)
    for mount, cause in {
        ".": "holds the workspace",
        "/": "holds the workspace",
        "sealed/clones": "lies inside sealed/",
        "innocent": "holds sealed/",
        "../tool": "holds the clone",
        "../tool/.git/objects": "lies inside the clone",
        "../dumps": "holds the dump",
        "../dumps/tool/issues": "lies inside the dump",
        "../keys": "holds the keys in model.env",
        "../other-keys": "holds the keys in given.env",
        "absent": "is no file or folder",
    }.items():
        scans.configure(command="true", mounts=[mount])
        with pytest.raises(InputError, match=cause):
            scans.run(model_env=tmp_path / "other-keys/given.env")
