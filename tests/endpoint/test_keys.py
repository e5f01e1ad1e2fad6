import logging
import traceback
from base64 import b64encode

import httpx2
import pytest

from recap_eval import evaluate
from recap_eval.errors import InputError, RunStopped
from recap_eval.models.endpoint.access import Access
from recap_eval.types import Request
from support.generation import replies
from support.servers import Response, failure

KEY = "sk-test/0123456789abcdef"
QUESTIONS = [Request(("q",))]


def authorization(base_url, api_key_env=None):
    """What would be sent there. Nothing is."""
    access = Access(base_url, api_key_env)
    request = httpx2.Request("POST", access.url)
    access.sign(request)
    return request.headers["authorization"]


@pytest.mark.parametrize(
    ("base_url", "sent"),
    [
        (None, True),
        ("https://API.openai.com:443/v1/", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com:8443/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://api.openai.com@server.example/v1", False),
        ("https://server.example/api.openai.com", False),
    ],
)
def test_the_openai_key_goes_only_to_openai(monkeypatch, base_url, sent):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    assert (authorization(base_url) == f"Bearer {KEY}") is sent


def test_the_openai_account_goes_to_the_host_in_openai_base_url_and_no_other(serve, monkeypatch):
    named, other = serve(), serve()
    monkeypatch.setenv("OPENAI_BASE_URL", named.url)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}")
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    replies(named.open(base_url=None, backend="openai"), QUESTIONS)
    replies(other.open(), QUESTIONS)
    assert named.calls[0].headers["authorization"] == f"Bearer {KEY}" and named.calls[0].headers["x-gateway"] == KEY
    assert other.calls[0].headers["authorization"] == "Bearer no-key" and KEY not in str(other.calls)
    assert "stainless" not in str(named.calls)


def test_a_redirect_is_not_followed(serve):
    elsewhere = serve()
    server = serve(lambda call: Response(307, b"", {"location": elsewhere.url + "/chat/completions"}))
    with pytest.raises(InputError, match="a redirect to"):
        replies(server.open(), QUESTIONS)
    assert not elsewhere.calls


@pytest.mark.parametrize(
    ("base_url", "variable", "said"),
    [
        (None, None, "set OPENAI_API_KEY"),
        ("http://127.0.0.1:1", KEY, "not set"),
        ("http://127.0.0.1:1", "BROKEN_KEY", "characters"),
        (f"http://me:{KEY}@127.0.0.1:1", None, "not a URL"),
        ("http://me:12/0123456789@127.0.0.1:1", None, "not a URL"),
    ],
)
def test_a_missing_or_broken_key_is_refused_and_not_shown(monkeypatch, base_url, variable, said):
    monkeypatch.setenv("BROKEN_KEY", f"{KEY}\n{KEY}")
    with pytest.raises(InputError, match=said) as caught:
        Access(base_url, variable)
    assert "0123456789" not in str(caught.value)


@pytest.mark.parametrize("place", ["variable", "password", "query"])
def test_a_key_that_the_server_echoes_reaches_no_file_log_or_message(serve, place, tmp_path, monkeypatch, caplog):
    def echo(call):
        said = f"{call.headers['authorization']} {call.path} {KEY} sk-te*****cdef"
        pages = [failure(400, said), said.rpartition(" ")[0], Response(500, said.encode()), failure(200, said)]
        return failure(401, said) if stopping else pages[call.number % 4]

    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("SERVER_KEY", KEY)
    server, quoted = serve(echo), KEY.replace("/", "%2F")
    login = b64encode(f"me:{KEY}".encode()).decode()
    options, proof = {
        "variable": ({"base_url": server.url, "api_key_env": "SERVER_KEY"}, f"Bearer {KEY}"),
        "password": ({"base_url": server.url.replace("//", f"//me:{quoted}@")}, f"Basic {login}"),
        "query": ({"base_url": f"{server.url}?key={quoted}"}, f"/v1/chat/completions?key={quoted}"),
    }[place]
    options |= {"backend_option": ["retries=1", "retry_wait=0"], "batch_size": 1}
    shown = ""
    for stopping in (False, True):  # noqa: B007
        try:
            evaluate("served", suite="demo", limit=30, out=tmp_path, progress=False, **options)
        except RunStopped:
            shown += traceback.format_exc()
    files = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert proof in str(server.calls[0]) and "[hidden]" in files and "[hidden]" in shown
    assert not [secret for secret in ("cdef", login) if secret in shown + caplog.text]
    assert not [secret for secret in ("456789abcdef", "*cdef", login) if secret in files]


@pytest.mark.parametrize("library", ["httpx2", "openai._base_client"])
def test_a_library_may_log_the_url_and_an_error_that_holds_it(serve, library, caplog):
    def log(call):
        logging.getLogger(library).debug("Sent %s", call.path, exc_info=ValueError(call.path))
        return "Yes"

    caplog.set_level(logging.DEBUG)
    server = serve(log)
    replies(server.open(base_url=f"{server.url}?key=0123456789"), QUESTIONS)
    assert "Sent /v1/chat/completions?[hidden]" in caplog.text and "0123456789" not in caplog.text


def test_a_key_that_is_a_plain_word_leaves_replies_alone(serve, monkeypatch):
    monkeypatch.setenv("SERVER_KEY", "EMPTY")
    server = serve(lambda call: "The box is EMPTY.")
    assert replies(server.open(api_key_env="SERVER_KEY"), QUESTIONS)[0].text == "The box is EMPTY."
