"""Chromium, driven by Playwright, and the server of `perfctl web`."""

import http.client
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Page, expect, sync_playwright

from .processes import Process
from .sandbox import Sandbox

PATIENCE_MS = 60_000
QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "there is no chromium on PATH; run scripts/deps --test"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET_FLAGS)
        yield browser
        browser.close()


@contextmanager
def watched_page(browser: Browser, **options: Any) -> Iterator[Page]:
    """Fails if a script does, if the policy refuses anything, or if the page asks elsewhere."""
    context = browser.new_context(viewport={"width": 1400, "height": 900}, **options)
    page = context.new_page()
    page.set_default_timeout(PATIENCE_MS)
    faults: list[str] = []
    requests: list[str] = []
    messages: list[str] = []
    page.on("pageerror", lambda error: faults.append(str(error.stack)))
    page.on("console", lambda message: messages.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    try:
        yield page
    finally:
        context.close()
    faults += [text for text in messages if not text.startswith("Failed to load resource")]
    faults += [url for url in requests if not url.startswith(("http://127.0.0.1:", "file:"))]
    assert not faults, "\n".join(faults)


def serve(box: Sandbox, *arguments: object) -> tuple[Process, str]:
    """The server, and the address that it prints."""
    server = box.spawn("perfctl", "web", *arguments)
    server.expect("Ctrl-C")
    return server, re.findall(r"http://\S+", server.stdout)[0]


def fetch(
    url: str, body: str | None = None, path: str | None = None, **headers: str | None
) -> tuple[http.client.HTTPResponse, str]:
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    path = path or f"{'/ask' if body else '/'}?{parts.query}"
    headers = ({"Origin": f"http://{parts.netloc}"} if body else {}) | headers
    given = {name: value for name, value in headers.items() if value}
    connection.request("POST" if body else "GET", path, body, given)
    response = connection.getresponse()
    text = response.read().decode()
    connection.close()
    return response, text


def ask(url: str, question: str, **options: object) -> Any:
    reply = json.loads(fetch(url, json.dumps({"question": question, "options": options}))[1])
    return reply.get("result") or reply
