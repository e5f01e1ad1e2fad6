"""One call to the server, with no retry."""

import json
import logging
from typing import Any

import httpx2
import openai
from pydantic import BaseModel

from recap_eval.models.endpoint.access import PLACEHOLDER, Access
from recap_eval.models.endpoint.faults import Fault, Kind, read_fault
from recap_eval.models.endpoint.replies import Completion
from recap_eval.models.endpoint.settings import Settings
from recap_eval.models.endpoint.throttle import Throttle

CONNECT_SECONDS = 5
LISTING_SECONDS = 30
LOGS_URLS = [logging.getLogger(name) for name in ("httpx2", "openai._base_client")]


class Card(BaseModel):
    id: str
    root: str | None = None


class Listing(BaseModel):
    data: list[Card]


class Connection:
    def __init__(self, access: Access, settings: Settings) -> None:
        self.access, self._settings = access, settings
        for logger in LOGS_URLS:
            logger.addFilter(access)
        # The SDK never sees the key: `sign` adds it.
        self._client = openai.OpenAI(
            base_url=access.url,
            api_key=PLACEHOLDER,
            max_retries=0,
            timeout=httpx2.Timeout(settings.timeout, connect=CONNECT_SECONDS),
            http_client=httpx2.Client(
                event_hooks={"request": [access.sign]}, limits=httpx2.Limits(max_connections=None)
            ),
        )

    def post(self, body: dict[str, Any], throttle: Throttle) -> Completion:
        """Raises `Fault`, never from the SDK's own error, whose text is not redacted."""
        content = json.dumps(body).encode()
        with throttle.slot():
            response = self._send(content)
            if response.is_success and (completion := self._completion(response)) and not completion.broke_off:
                return completion
            raise read_fault(response, self.access.redact)

    def roots(self) -> dict[str, str]:
        """The served names, each with the path or hub id that vLLM gives for it. A server need not have this list."""
        timeout = httpx2.Timeout(min(self._settings.timeout, LISTING_SECONDS), connect=CONNECT_SECONDS)
        try:
            response = self._client.get("/models", cast_to=httpx2.Response, options={"timeout": timeout})
            cards = Listing.model_validate_json(response.content).data
        except (openai.APIError, ValueError):
            return {}
        return {card.id: self.access.redact_reply(card.root or "") for card in cards}

    def close(self) -> None:
        self._client.close()
        for logger in LOGS_URLS:
            logger.removeFilter(self.access)

    def _send(self, content: bytes) -> httpx2.Response:
        if (size := len(content) / 1e6) > self._settings.max_request_mb:
            limit = f"max_request_mb={self._settings.max_request_mb:g}"
            raise Fault(Kind.REJECTED, f"the request is {size:.3g} MB, over {limit}. --max-pixels shrinks images", 413)
        try:
            return self._client.post("/chat/completions", content=content, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            return error.response
        except openai.APIConnectionError as error:
            cause = error.__cause__ or error
        if isinstance(cause, httpx2.ReadTimeout):
            raise Fault(Kind.PASSING, f"no reply within timeout={self._settings.timeout:g} seconds")
        unreachable = isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError)
        raise Fault(Kind.UNREACHABLE if unreachable else Kind.PASSING, self.access.redact(str(cause) or repr(cause)))

    def _completion(self, response: httpx2.Response) -> Completion | None:
        try:
            # Written out again to undo escapes in a key, and to replace half of an emoji that the token cap cut.
            text = self.access.redact_reply(json.dumps(json.loads(response.text), ensure_ascii=False))
            return Completion.model_validate_json(text.encode(errors="replace"))
        except (ValueError, RecursionError):
            return None
