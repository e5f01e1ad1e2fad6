"""Where an endpoint is, which key it may be sent, and keeping that key out of every text."""

import logging
import os
import re
from base64 import b64encode
from urllib.parse import quote

import httpx2

from recap_eval.errors import InputError

OPENAI = httpx2.URL("https://api.openai.com/v1")
PLACEHOLDER = "no-key"
HIDDEN = "[hidden]"
# The SDK adds the OpenAI account's own headers from the environment. Another server gets only these.
PLAIN_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"}
# A shorter key may be an ordinary word, such as EMPTY, which a reply must be free to use.
SHORTEST_REAL_KEY = 12


class Access(logging.Filter):
    """Also a logging filter, since the HTTP library and the SDK log each URL with its query."""

    def __init__(self, base_url: str | None, api_key_env: str | None) -> None:
        super().__init__()
        configured = os.environ.get("OPENAI_BASE_URL") or str(OPENAI)
        url = _parse(configured if base_url is None else base_url)
        if url is None:
            source = "OPENAI_BASE_URL" if base_url is None else "--base-url"
            raise InputError(f"{source} is not a URL like http://localhost:8000/v1.")
        path = url.path.rstrip("/").removesuffix("/chat/completions")
        self.url = str(url.copy_with(userinfo=b"", path=path, query=None, fragment=None))
        """Without credentials, so it may be shown."""
        self.is_openai = _origin(url) == _origin(OPENAI)
        self._trusted = self.is_openai or _origin(url) == _origin(_parse(configured) or OPENAI)
        self._query = url.query

        key = _read_key(api_key_env or "OPENAI_API_KEY") if api_key_env or self._trusted else ""
        if api_key_env and not key:
            # Not named, since people paste the key itself here.
            raise InputError("--api-key-env takes the name of an environment variable, and that one is not set.")
        if self.is_openai and not key:
            raise InputError("set OPENAI_API_KEY, or name another server with --base-url.")
        if api_key_env and url.userinfo:
            raise InputError("give a user and password in the URL, or --api-key-env, but not both.")
        login = b64encode(f"{url.username}:{url.password}".encode()).decode() if url.userinfo else ""
        self._authorization = f"Basic {login}" if login else f"Bearer {key or PLACEHOLDER}"
        self.key_advice = "Check the key." if key or login else "No key was sent: name its variable with --api-key-env."

        secrets = {key, login, url.password or url.username, self._query.decode(), *url.params.values()} - {""}
        self._secrets = sorted(secrets | {quote(each, safe="") for each in secrets}, key=len, reverse=True)

    def sign(self, request: httpx2.Request) -> None:
        """The last word on what a request carries."""
        for name in list(request.headers):
            if name.startswith("x-stainless") or not (self._trusted or name in PLAIN_HEADERS):
                del request.headers[name]
        request.headers["authorization"] = self._authorization
        if self._query:
            request.url = request.url.copy_with(query=self._query)

    def redact_reply(self, text: str) -> str:
        for secret in self._secrets:
            if len(secret) >= SHORTEST_REAL_KEY:
                text = text.replace(secret, HIDDEN)
        return text

    def redact(self, message: str) -> str:
        """Also hides short secrets, and a key that the server has masked only in part."""
        message = self.redact_reply(message)
        for secret in self._secrets:
            message = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", HIDDEN, message)
        return re.sub(r"\b[\w-]{1,20}\*{3,}[\w-]*", HIDDEN, message)

    def filter(self, record: logging.LogRecord) -> bool:
        if self._query:
            record.msg, record.args = record.getMessage().replace(self._query.decode(), HIDDEN), ()
            record.exc_info = None  # An HTTP error's text has the URL too.
        return True


def _parse(text: str) -> httpx2.URL | None:
    try:
        url = httpx2.URL(text.strip())
    except (httpx2.InvalidURL, ValueError):
        return None
    # A password with a bare slash in it would be taken for the path, and shown.
    stray_login = re.search(r"[^/]@", url.path) or "@" in url.fragment
    return url if url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16 and not stray_login else None


def _origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"the key in {variable} has characters that no key has.")
    return key
