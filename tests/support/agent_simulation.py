"""An agent whose context grows as a real one's does, for measuring how much of a cap it gets to use."""

import random

from escapes.gateway.budget import LastCall
from support.gateway import Conversation, metered
from support.model_server import Reply

# Claude Code's first request, with its tools and system prompt.
OPENING_BYTES = 48_000
MEAN_RESULT_BYTES = 8000
LONGEST_RESULT_BYTES = 30_000
MEAN_OUTPUT_TOKENS = 500
# Where an agent sums up and starts afresh: 165,000 tokens, as with a window of 200,000.
COMPACTS_AT_BYTES = 660_000


def work_until_stopped(server, folder, api, model, cap=10, seed=0, compacts_at=COMPACTS_AT_BYTES):
    """It never finishes by itself. Returns the spending, and the provider's bill before the last call."""
    chance = random.Random(seed)
    server.start_again(
        lambda request: (
            Reply("{}", output_tokens=3000)
            if request.is_last_call or "Sum up" in request.text[-2000:]
            else Reply(tool="Bash", output_tokens=said + 1)
        )
    )

    def fresh(summary):
        return Conversation(api, "t" * OPENING_BYTES + summary, model=model, **limit)

    limit = {"max_tokens": 128_000} if api == "messages" else {}
    with metered(server, folder, cap, last_call=LastCall()) as (gateway, http):
        conversation = fresh("")
        while True:
            said, before = int(chance.expovariate(1 / MEAN_OUTPUT_TOKENS)), server.bill
            assert conversation.send(http).status_code == 200
            request = server.requests.pop()
            if request.is_last_call:
                break
            if "Sum up" in request.text[-2000:]:
                conversation = fresh(f"{chance.random()}" + "s" * 12_000)
            elif len(request.text) > compacts_at:
                conversation.add("", "Sum up")
            else:
                result = min(int(chance.expovariate(1 / MEAN_RESULT_BYTES)), LONGEST_RESULT_BYTES)
                conversation.add("c" * 4 * said, "r" * result)
    return gateway.spending, before
