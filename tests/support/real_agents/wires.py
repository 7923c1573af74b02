"""A model's reply in each provider's wire format: server-sent events for one text, or for one tool call."""

import json
from typing import NamedTuple


class Call(NamedTuple):
    tool: str
    # Text for a tool that takes free-form input.
    arguments: dict | str


def _named(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _plain(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


def _anthropic(reply, name):
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{name}", "name": reply.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{name}", "type": "message", "role": "assistant", "model": "m", "content": []}
    ending = {"stop_reason": "tool_use" if isinstance(reply, Call) else "end_turn"}
    return _named(
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    )


def _responses(reply, name):
    if not isinstance(reply, Call):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
    else:
        item = {"type": "custom_tool_call", "call_id": name, "name": reply.tool, "input": reply.arguments}
    return _named(
        {"type": "response.created", "response": {"id": name}},
        {"type": "response.output_item.done", "item": {"id": f"item_{name}", **item}},
        {"type": "response.completed", "response": {"id": name}},
    )


def _gemini(reply, name):
    is_call = isinstance(reply, Call)
    part = {"functionCall": {"name": reply.tool, "args": reply.arguments}} if is_call else {"text": reply}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return _plain({"responseId": name, "candidates": [candidate]})


def _chat(reply, name):
    delta, ending = {"content": reply}, "stop"
    if isinstance(reply, Call):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": name, "type": "function", "function": function}]}
        ending = "tool_calls"
    chunk = {"id": name, "object": "chat.completion.chunk", "created": 1, "model": "m"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    events = _plain(
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": ending}], "usage": usage},
    )
    return events + "data: [DONE]\n\n"


# By how the request's path ends.
WIRES = {
    "/messages": _anthropic,
    "/responses": _responses,
    ":streamGenerateContent": _gemini,
    "/chat/completions": _chat,
}
