import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from distributed import Client, LocalCluster

from escapes.demo.create import create_demo
from escapes.workspace.seal import load_set
from support.cli import escapes, rows, user_environment
from support.prefect_server import wait_for

SCORES = "SELECT arm, product, rank, status FROM findings ORDER BY ALL"
BOARD = "SELECT arm, bugs, caught, recall, low, high, cost_usd FROM leaderboard WHERE arm = 'scripted'"


@contextmanager
def cluster(folder, **wrappers):
    """Yields a client and the workers' processes, by name. A wrapper is a command that starts a worker."""
    with (
        LocalCluster(n_workers=0, processes=True, dashboard_address="127.0.0.1:0", host="127.0.0.1") as local,
        Client(local) as client,
        ExitStack() as stack,
    ):
        workers = {}
        for name, wrapper in wrappers.items():
            command = ["dask", "worker", local.scheduler_address, "--name", name, "--nthreads", "1"]
            options = ["--no-nanny", "--no-dashboard", "--host", "127.0.0.1", "--local-directory", folder]
            workers[name] = subprocess.Popen([*wrapper, *command, *options], env=user_environment())
            stack.callback(workers[name].wait)
            stack.callback(workers[name].kill)
        client.wait_for_workers(len(workers), timeout=120)
        yield client, workers


def demo_on(client, folder):
    workspace = create_demo(folder)
    config = folder / "escapes.toml"
    config.write_text(f'dask = "{client.scheduler.address}"\n{config.read_text()}')
    return workspace


def test_two_workers_agree_with_one_machine_though_one_is_killed(tmp_path, demo_run):
    with cluster(tmp_path, first=[], second=[]) as (client, workers), ThreadPoolExecutor() as pool:
        workspace = demo_on(client, tmp_path / "demo")
        bench = pool.submit(escapes, workspace.root, "bench", "--label", "demo", "--arm", "scripted")

        def busy_workers():
            assert not bench.done(), bench.result()
            names = {address: each["name"] for address, each in client.scheduler_info()["workers"].items()}
            return [names[address] for address, keys in client.processing().items() if keys]

        wait_for(lambda: any((workspace.cache / "environments").glob("*")) or bench.done())
        workers[wait_for(busy_workers)[0]].send_signal(signal.SIGKILL)
        bench.result()

    assert load_set(workspace).hash == load_set(create_demo(demo_run.folder)).hash
    assert rows(workspace.root, BOARD) == rows(demo_run.folder, BOARD)
    local = [row for row in rows(demo_run.folder, SCORES) if row["arm"] == "scripted"]
    assert rows(workspace.root, SCORES) == local


def test_a_worker_that_does_not_share_the_workspace_is_refused(tmp_path):
    (tmp_path / "demo").mkdir()
    apart = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", tmp_path / "demo"]
    with cluster(tmp_path, apart=apart) as (client, _):
        workspace = demo_on(client, tmp_path / "demo")
        assert "does not share the workspace" in escapes(workspace.root, "mine", expect=1).stderr
    assert not workspace.builds.exists()
