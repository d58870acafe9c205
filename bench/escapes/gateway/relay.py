"""Sends a reserved call upstream, passes the reply on, and settles for it whatever happens."""

import asyncio
import re
from contextlib import suppress

import aiohttp
from aiohttp import web
from pydantic_core import from_json, to_json

from escapes.gateway.apis.dialect import Json, whole_number
from escapes.gateway.call import Call
from escapes.gateway.meter import Meter, Ticket
from escapes.gateway.replies import MALFORMED, EventStream, complaint, error, usage_of

COST_HEADER = "x-escapes-cost-usd"
_PASSED_BACK = ("content-type", "retry-after", "retry-after-ms", "x-should-retry")
_COUNT_SECONDS = 20
_TOO_LONG = re.compile(r"too long|too large|context.(length|window|size)", re.IGNORECASE)


class Upstreams:
    def __init__(self, session: aiohttp.ClientSession) -> None:
        self._session = session
        self._cannot_count: set[tuple[str, str]] = set()

    async def post(self, call: Call, path: str, body: Json) -> aiohttp.ClientResponse:
        upstream = call.model.upstream
        return await self._session.post(
            upstream.url + path,
            data=aiohttp.BytesPayload(to_json(body), content_type="application/json"),
            headers=call.headers,
            proxy=upstream.proxy,
            allow_redirects=False,  # the key goes to one place only
        )

    async def count(self, call: Call) -> int | None:
        """The provider's own count of the input, if it offers one."""
        dialect = call.dialect
        if not dialect.count_path or (dialect.name, call.model.name) in self._cannot_count:
            return None
        body = {name: value for name, value in call.body.items() if name in dialect.count_fields}
        with suppress(aiohttp.ClientError, TimeoutError, *MALFORMED):
            async with (
                asyncio.timeout(_COUNT_SECONDS),
                await self.post(call, dialect.count_path, body) as reply,
            ):
                if reply.status in (404, 405, 501):
                    self._cannot_count.add((dialect.name, call.model.name))
                return whole_number(from_json(await reply.read())["input_tokens"]) or None
        return None


class Relay:
    def __init__(self, meter: Meter, ticket: Ticket, request: web.Request, hides_usage: bool) -> None:
        self._meter, self._ticket, self._request, self._hides_usage = meter, ticket, request, hides_usage
        self._call = ticket.plan.quote.call
        self._redact = self._call.model.upstream.redact
        self._is_settled = False
        self._streamed: web.StreamResponse | None = None

    async def run(self, upstreams: Upstreams) -> web.StreamResponse:
        """Reads to the end even if the client has gone, since the usage comes last."""
        call, dialect = self._call, self._call.dialect
        try:
            body = dialect.limited(call.body, self._ticket.plan.limit, call.model)
            async with await upstreams.post(call, dialect.path, body) as reply:
                headers = {
                    name: self._redact(reply.headers[name].encode()).decode()
                    for name in _PASSED_BACK
                    if name in reply.headers
                }
                if reply.status != 200:
                    return self._rejected(reply.status, self._redact(await reply.read()), headers)
                if reply.content_type == "text/event-stream":
                    return await self._stream(reply, headers)
                return self._whole(self._redact(await reply.read()), headers)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError):
            return self._broken(f"Can't connect to {call.model.upstream.url}", billable=False)
        except (aiohttp.ClientError, TimeoutError) as cause:  # whose text may quote the request's headers
            return self._broken(f"The provider's reply broke off ({type(cause).__name__})")
        finally:
            self._fail("The run ended before the reply did", billable=True, providers_fault=False)

    def _rejected(self, status: int, content: bytes, headers: dict[str, str]) -> web.Response:
        if status in (401, 403):  # whose message may quote a part of the key
            why = f"{self._call.model.upstream.url} refused the key or its use of the model ({status})"
            self._fail(why, billable=False)
            return error(status, "authentication_error", why)
        why = f"The provider answered {status}: {complaint(content)}"
        # After any other status, a server behind the one that answered may have done the work.
        turned_away = (300 <= status < 500 and status not in (408, 499)) or status in (503, 529)
        too_long = status in (400, 413) and bool(_TOO_LONG.search(why))
        self._fail(why, billable=not turned_away, providers_fault=not too_long)
        return web.Response(status=status if status >= 400 else 502, body=content, headers=headers)

    def _whole(self, content: bytes, headers: dict[str, str]) -> web.StreamResponse:
        try:
            reply = from_json(content)
            if reply.get("error"):
                raise ValueError
        except MALFORMED:
            return self._broken(f"The provider's reply is not a model's: {complaint(content)}")
        self._is_settled = True
        cost = self._meter.answered(self._ticket, usage_of(self._call.dialect, reply.get("usage")))
        return web.Response(body=content, headers=headers | {COST_HEADER: str(cost)})

    async def _stream(self, reply: aiohttp.ClientResponse, headers: dict[str, str]) -> web.StreamResponse:
        events = EventStream(self._call.dialect, self._hides_usage)
        response = self._streamed = web.StreamResponse(headers=headers)

        async def pass_on(lines: bytes) -> None:
            if events.ended and not self._is_settled:  # before the client learns of it, and calls again
                self._is_settled = True
                self._meter.answered(self._ticket, events.usage)
            with suppress(ConnectionError):
                await response.prepare(self._request)
                await response.write(self._redact(lines))

        async for chunk in reply.content.iter_any():
            await pass_on(events.feed(chunk))
        await pass_on(events.close())
        cause = complaint(self._redact(events.error)) or "it ended before its last event"
        self._fail(f"The provider's stream failed: {cause}", billable=True)
        return response

    def _broken(self, why: str, billable: bool = True) -> web.StreamResponse:
        was_whole = self._is_settled
        self._fail(why, billable=billable)
        if self._streamed is None or not self._streamed.prepared:
            return error(502, "api_error", why, retry=True)
        if self._request.transport and not was_whole:
            self._request.transport.close()
        return self._streamed

    def _fail(self, why: str, *, billable: bool, providers_fault: bool = True) -> None:
        if not self._is_settled:
            self._is_settled = True
            self._meter.failed(self._ticket, why, billable=billable, providers_fault=providers_fault)
