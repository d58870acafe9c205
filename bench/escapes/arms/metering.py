"""A sandbox's way to the models: the gateway, on the scan's budget."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from escapes.arms.arm import Scan
from escapes.gateway.budget import LastCall
from escapes.gateway.models import Models
from escapes.gateway.server import Gateway, serve
from escapes.sandbox.sandbox import Sandbox

# Not one that the product's own servers are likely to want, nor one that the kernel hands out.
GATEWAY_PORT = 28471


@contextmanager
def metered(scan: Scan, sandbox: Sandbox, *, answers_by_tool: bool) -> Iterator[tuple[Sandbox, Gateway]]:
    """An arm that names its model can call no other."""
    models = Models.load(scan.workspace, scan.model_env)
    budget = scan.budget if models.has_keys else replace(scan.budget, total=None)
    only = [scan.model] if scan.model else None
    last_call = LastCall(sandbox.limits.seconds, allows_tools=answers_by_tool)
    with serve(budget, models, only=only, last_call=last_call) as gateway:
        env = {**sandbox.env, **gateway.environment(GATEWAY_PORT)}
        yield replace(sandbox, ports={GATEWAY_PORT: gateway.socket}, env=env), gateway
