from support.faults.disks import python_on_a_small_disk


def test_a_full_disk_is_never_a_verdict_and_is_named(tmp_path):
    disk = tmp_path / "disk"
    python_on_a_small_disk(disk, "-m", "pytest", "-q", f"--basetemp={disk}/t", "faults/on_a_small_disk.py")
