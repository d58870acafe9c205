from escapes.gateway.apis.chat import Chat
from escapes.gateway.apis.dialect import Dialect
from escapes.gateway.apis.messages import Messages
from escapes.gateway.apis.responses import Responses
from escapes.records.price_settings import Api

DIALECTS: dict[Api, Dialect] = {"messages": Messages(), "responses": Responses(), "chat": Chat()}
