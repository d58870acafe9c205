"""The gateway's few endpoints."""

import asyncio
from collections.abc import Collection

from aiohttp import web
from pydantic_core import from_json

from escapes.errors import EscapesError, InputError
from escapes.gateway.apis.dialect import Dialect, Json, Refusal
from escapes.gateway.apis.known import DIALECTS
from escapes.gateway.budget import CapReached
from escapes.gateway.call import Call, Sizes
from escapes.gateway.meter import Meter
from escapes.gateway.models import Catalogue, Model
from escapes.gateway.relay import Relay, Upstreams
from escapes.gateway.replies import MALFORMED, error, out_of_money
from escapes.records.price_settings import Api

_MOST_REQUEST_BYTES = 32 << 20
_LONGEST_MODEL_NAME = 200
_SUBAGENT_HEADERS = ("x-claude-code-agent-id", "x-openai-subagent")
_CALLS = {f"/v1{dialect.path}": dialect for dialect in DIALECTS.values()}
_COUNTS = {f"/v1{dialect.count_path}": dialect for dialect in DIALECTS.values() if dialect.count_path}


class Endpoints:
    def __init__(
        self, meter: Meter, upstreams: Upstreams, models: Catalogue, only: Collection[str] | None
    ) -> None:
        self.relays: set[asyncio.Task[web.StreamResponse]] = set()
        self._meter, self._upstreams, self._models, self._only = meter, upstreams, models, only
        self._known: dict[tuple[str, Api], Model] = {}

    def application(self) -> web.Application:
        application = web.Application(client_max_size=_MOST_REQUEST_BYTES)
        application.router.add_route("*", "/{path:.*}", self._handle)
        return application

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        dialect = _CALLS.get(request.path) or _COUNTS.get(request.path)
        if dialect is None or request.method != "POST":
            why = f"The gateway does not forward {request.method} {request.path[:60]}"
            if request.method == "POST":  # the rest are probes, which clients do without
                self._meter.refused(why)
            return error(404, "not_found_error", why)
        try:
            body = from_json(await request.read(), allow_inf_nan=False)
            call = self._admit(dialect, body, request)
            hides_usage = not (body.get("stream_options") or {}).get("include_usage")
        except Refusal as refusal:
            return self._refuse(str(refusal))
        except web.HTTPRequestEntityTooLarge:
            return self._refuse(f"The request is over {_MOST_REQUEST_BYTES >> 20} MB")
        except (*MALFORMED, web.RequestPayloadError):
            return self._refuse(f"The request is not the JSON that {request.path} takes")
        if request.path in _COUNTS:
            tokens = await self._upstreams.count(call) or Sizes().bound(call).tokens
            return web.json_response({"input_tokens": tokens})
        return await self._forward(call, request, hides_usage)

    async def _forward(self, call: Call, request: web.Request, hides_usage: bool) -> web.StreamResponse:
        try:
            ticket = await self._meter.reserve(call)
        except CapReached as reached:
            return out_of_money(str(reached))
        except MALFORMED:
            return self._refuse(f"The request is not the JSON that {request.path} takes")
        except (OSError, EscapesError) as cause:
            self._meter.halt(f"Can't keep the ledger: {cause}")
            return out_of_money("The gateway can't keep its ledger")
        relay = asyncio.create_task(Relay(self._meter, ticket, request, hides_usage).run(self._upstreams))
        self.relays.add(relay)
        relay.add_done_callback(self.relays.discard)
        return await asyncio.shield(relay)

    def _admit(self, dialect: Dialect, body: Json, request: web.Request) -> Call:
        model = self._model(str(body["model"])[:_LONGEST_MODEL_NAME], dialect.name)
        admitted = dialect.admitted(body, model) | {"model": model.name}
        dialect.limited(admitted, 1, model)  # so that a malformed limit fails before money is reserved
        headers = dialect.headers(request.headers, model.upstream.key)
        return Call(dialect, model, admitted, headers, any(map(request.headers.get, _SUBAGENT_HEADERS)))

    def _model(self, name: str, api: Api) -> Model:
        if self._only is not None and name not in self._only:
            raise Refusal(f"This run may call {', '.join(sorted(self._only)) or 'no model'}, and not {name}")
        if (name, api) not in self._known:
            try:
                self._known[name, api] = self._models.get(name, api)
            except InputError as cause:
                raise Refusal(str(cause)) from None
        return self._known[name, api]

    def _refuse(self, why: str) -> web.Response:
        self._meter.refused(why)
        return error(400, "invalid_request_error", why)
