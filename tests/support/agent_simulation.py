"""An agent whose context grows as a real one's does, for measuring how much of a cap it gets to use."""

import random

from escapes.arms.agents.compaction import compaction_point
from escapes.gateway.budget import LastCall
from support.gateway import Conversation, metered, models_at
from support.model_server import Reply

# Claude Code's first request, with its tools and system prompt.
OPENING_BYTES = 48_000
MEAN_RESULT_BYTES = 8000
LONGEST_RESULT_BYTES = 30_000
MEAN_OUTPUT_TOKENS = 500
SUMMARY_TOKENS = 3000
SUM_UP = "Your task is to create a detailed summary of the conversation so far."


def step(chance):
    """The tokens that it says, and the bytes that its tool returns."""
    said, result = (int(chance.expovariate(1 / mean)) for mean in (MEAN_OUTPUT_TOKENS, MEAN_RESULT_BYTES))
    return said, min(result, LONGEST_RESULT_BYTES)


def work_until_stopped(server, folder, api, model, cap=10, seed=0, compacts=True):
    """It never finishes by itself."""
    chance = random.Random(seed)
    point = compacts and compaction_point(models_at(server).get(model, api), cap)
    server.start_again(
        lambda request: (
            Reply("{}", output_tokens=SUMMARY_TOKENS)
            if request.is_last_call or request.is_compaction
            else Reply(tool="Bash", output_tokens=said + 1)
        )
    )

    def fresh(summary):
        return Conversation(api, "t" * OPENING_BYTES + summary, model=model, **limit)

    limit = {"max_tokens": 128_000} if api == "messages" else {}
    with metered(server, folder, cap, last_call=LastCall()) as (gateway, http):
        conversation = fresh("")
        while True:
            said, result = step(chance)
            assert conversation.send(http).status_code == 200
            request = server.requests.pop()
            if request.is_compaction:
                conversation = fresh(f"{chance.random()}" + "s" * 4 * SUMMARY_TOKENS)
            elif request.is_last_call:
                break
            elif point and len(request.text) > point * server.bytes_per_token:
                conversation.add("", SUM_UP)
            else:
                conversation.add("c" * 4 * said, "r" * result)
    return gateway.spending
