"""Serves one budget on a unix socket, from a thread of its own."""

import asyncio
import logging
import tempfile
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp
from aiohttp import web
from anyio.from_thread import start_blocking_portal

from escapes.gateway.account import Account, open_account
from escapes.gateway.budget import Budget, LastCall, Spending
from escapes.gateway.endpoints import Endpoints
from escapes.gateway.meter import Meter
from escapes.gateway.models import Catalogue
from escapes.gateway.planner import Planner
from escapes.gateway.relay import Upstreams

DUMMY_KEY = "the-gateway-holds-the-key"
# How long a reply under way may take to report its usage, once the caller is done.
_GRACE_SECONDS = 2
_TIMEOUT = aiohttp.ClientTimeout(total=None, connect=30, sock_read=900)
# What a client gets wrong is answered and recorded, and is not for the user's terminal.
_SILENT = logging.Logger(__name__, logging.CRITICAL)


@dataclass(frozen=True)
class Gateway:
    socket: Path
    meter: Meter

    @property
    def spending(self) -> Spending:
        """So far. It is final once the gateway is closed."""
        return self.meter.spending()

    @staticmethod
    def environment(port: int) -> dict[str, str]:
        """For a sandbox in which `port` leads to the socket."""
        return {
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{port}",
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1",
            "OPENAI_API_KEY": DUMMY_KEY,
        }


@contextmanager
def serve(
    budget: Budget,
    models: Catalogue,
    *,
    only: Collection[str] | None = None,
    last_call: LastCall | None = None,
) -> Iterator[Gateway]:
    """`only` names the models allowed; without it, any that has a price and a key is."""
    with (
        open_account(budget) as account,
        tempfile.TemporaryDirectory(prefix="gateway-") as folder,  # a socket's path must be short
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(
            _listening(Path(folder, "socket"), account, models, only, last_call)
        ) as gateway,
    ):
        yield gateway


@asynccontextmanager
async def _listening(
    socket: Path,
    account: Account,
    models: Catalogue,
    only: Collection[str] | None,
    last_call: LastCall | None,
) -> AsyncIterator[Gateway]:
    # A connection that the provider has closed fails a call at its reservation, so none is kept for long.
    connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=4)
    jar = aiohttp.DummyCookieJar()
    async with aiohttp.ClientSession(connector=connector, timeout=_TIMEOUT, cookie_jar=jar) as session:
        upstreams = Upstreams(session)
        meter = Meter(account, Planner(account.cap, last_call, upstreams.count))
        endpoints = Endpoints(meter, upstreams, models, only)
        runner = web.AppRunner(
            endpoints.application(),
            handler_cancellation=True,  # a call that still waits when its client leaves is never sent
            access_log=None,
            logger=_SILENT,
            shutdown_timeout=0.01,
        )
        await runner.setup()
        try:
            await web.UnixSite(runner, socket).start()
            yield Gateway(socket, meter)
        finally:
            await runner.cleanup()
            if endpoints.relays:
                await asyncio.wait(endpoints.relays, timeout=_GRACE_SECONDS)
            for relay in endpoints.relays:
                relay.cancel()
            await asyncio.gather(*endpoints.relays, return_exceptions=True)
