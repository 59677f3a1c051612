"""Who may ask: the server holds patients' signals, and any web page can call a local port."""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, because an SSH tunnel may arrive from another one.
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Gate:
    """Passes to `app` only the requests under `/token/`, for a loopback host, from our own page.

    Attributes:
        token: The secret in the page's address.
        ticket: Leads to that address once. The browser is started with it, because other users
            of a computer can read a program's arguments for as long as it runs.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self.token = secrets.token_urlsafe(24)
        self.ticket = secrets.token_urlsafe(24)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer one request."""

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        responder = self._responder(scope)
        await responder({**scope, "root_path": f"/{self.token}"}, receive, send_with_headers)

    def _responder(self, scope: Scope) -> ASGIApp:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        own_origin = f"http://{host}"
        if not _LOOPBACK_HOST.fullmatch(host):
            return _refusal("The viewer answers only at 127.0.0.1 or localhost.")
        if headers.get("origin", own_origin) != own_origin:
            return _refusal("The viewer answers only its own page.")
        secret, slash, _ = scope["path"].removeprefix("/").partition("/")
        if _is_same(secret, self.token):
            return self._app if slash else RedirectResponse(f"/{self.token}/")
        if _is_same(secret, self.ticket):
            self.ticket = secrets.token_urlsafe(24)
            return RedirectResponse(f"/{self.token}/")
        return _refusal("Open the whole address that the command printed, with its token.")


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(reason: str) -> PlainTextResponse:
    return PlainTextResponse(reason, status_code=403)
