from escapes.demo.create import create_demo
from support.prefect_server import deployed


def test_a_worker_completes_the_mine_deployment(tmp_path):
    workspace = create_demo(tmp_path / "demo")
    with deployed(tmp_path / "prefect", workspace.root) as prefect:
        prefect.run("mine")
    assert all(workspace.tracker(product.repo).exists() for product in workspace.products())
