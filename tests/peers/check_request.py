"""Checks a captured request body against the types in its maker's own Python package.

Usage: check_request.py PATH CONTENT_TYPE < BODY

The path says which API was called. A body that does not fit gives status 1 and the reasons.
"""

import json
import sys
from collections.abc import Iterator, Mapping
from email import message_from_bytes, policy
from typing import Any

from pydantic import ConfigDict, TypeAdapter


def walked(value: object) -> object:
    """Pydantic checks an `Iterable` field only as it is read, so this reads all of each."""
    if isinstance(value, Mapping):
        return {key: walked(item) for key, item in value.items()}
    if isinstance(value, list | Iterator):
        return [walked(item) for item in value]
    return value


def differences(sent: object, kept: object, path: str = "") -> Iterator[str]:
    """Pydantic drops unknown keys and coerces values without a word; this finds where."""
    if isinstance(sent, dict) and isinstance(kept, dict):
        for key, item in sent.items():
            if key in kept:
                yield from differences(item, kept[key], f"{path}/{key}")
            else:
                yield f"{path}/{key} is unknown"
    elif isinstance(sent, list) and isinstance(kept, list):
        for index, (item, other) in enumerate(zip(sent, kept, strict=True)):
            yield from differences(item, other, f"{path}/{index}")
    elif sent != kept:
        yield f"{path} has the wrong type"


def check_typed_dict(shape: Any, sent: dict[str, Any]) -> None:
    # Only a wrapper can be given a configuration, which the packages' file types need.
    adapter = TypeAdapter(list[shape], config=ConfigDict(arbitrary_types_allowed=True))
    kept = walked(adapter.validate_python([sent])[0])
    if faults := list(differences(sent, kept)):
        raise ValueError("\n".join(faults))


def form(content_type: str, body: bytes) -> dict[str, Any]:
    """Reads a multipart body back into the arguments that OpenAI's client makes it from."""
    head = f"Content-Type: {content_type}\r\n\r\n".encode()
    message = message_from_bytes(head + body, policy=policy.HTTP.clone(raise_on_defect=True))
    fields: dict[str, Any] = {}
    for part in message.iter_parts():
        name = str(part.get_param("name", header="content-disposition"))
        if filename := part.get_filename():
            fields[name] = (filename, part.get_payload(decode=True), part.get_content_type())
        elif name.endswith("[]"):
            fields.setdefault(name.removesuffix("[]"), []).append(part.get_content())
        else:
            fields[name] = part.get_content()
    return fields


def check_gemini(sent: dict[str, Any]) -> None:
    from google.genai import types

    # As JSON, so that base64 is decoded. These models refuse unknown keys by themselves.
    for content in sent.pop("contents"):
        types.Content.model_validate_json(json.dumps(content))
    types.GenerationConfig.model_validate(sent.pop("generationConfig", {}))
    if sent:
        raise ValueError(f"{', '.join(sent)} is unknown")


def check(path: str, content_type: str, body: bytes) -> None:
    # Each package takes seconds to import, so only the one that is needed is.
    if path.endswith("/chat/completions"):
        from openai.types.chat import completion_create_params as chat

        check_typed_dict(chat.CompletionCreateParamsNonStreaming, json.loads(body))
    elif path.endswith("/audio/transcriptions"):
        from openai.types.audio import transcription_create_params as audio

        check_typed_dict(audio.TranscriptionCreateParamsNonStreaming, form(content_type, body))
    elif path.endswith("/messages"):
        from anthropic.types import message_create_params as messages

        check_typed_dict(messages.MessageCreateParamsNonStreaming, json.loads(body))
    elif path.endswith(":generateContent"):
        check_gemini(json.loads(body))
    else:
        raise ValueError(f"no API has the path {path}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        check(sys.argv[1], sys.argv[2], sys.stdin.buffer.read())
    except ValueError as fault:
        sys.exit(f"refused: {fault}")
