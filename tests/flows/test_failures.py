from escapes.demo.create import create_demo
from support.cli import escapes


def test_one_products_failure_keeps_the_others_work(tmp_path):
    workspace = create_demo(tmp_path)
    broken, *others = workspace.products()
    dump = workspace.resolve(broken.tracker)
    dump.rename(tmp_path / "moved")

    message = escapes(tmp_path, "build", "--no-execute", expect=2).stderr
    assert broken.repo in message
    assert all(workspace.tracker(product.repo).exists() for product in others)
    assert not workspace.frozen_set.exists()

    (tmp_path / "moved").rename(dump)
    assert "Frozen with 10 entries" in escapes(tmp_path, "build", "--no-execute").stdout
