"""Times the page in Chromium, by the page's own clock: web_browser.py URL SELECTOR [KEY...]

Prints the seconds until something fits SELECTOR, and then the size of the timeline's trace and the
milliseconds of each key, in all and in the server.
"""

import re
import shutil
import sys

from playwright.sync_api import sync_playwright

FLAGS = [
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

SHOW = """(selector) => new Promise(function look(done, fail) {
    if (document.querySelector(selector)) done(performance.now());
    else if (performance.now() > 3e5) fail(new Error(document.body.innerText));
    else requestAnimationFrame(() => look(done, fail));
})"""

# From a key to the frame that has the server's picture of the new span.
PRESS = """async (key) => {
    const canvas = document.querySelector("[role=application]"), start = performance.now();
    await new Promise((done) => {
        const watch = new MutationObserver(() => {
            if (canvas.ariaBusy === "false") done(watch.disconnect());
        });
        watch.observe(canvas, { attributeFilter: ["aria-busy"] });
        canvas.dispatchEvent(new KeyboardEvent("keydown", { key }));
    });
    await new Promise(requestAnimationFrame);
    const asked = performance.getEntriesByType("resource").at(-1);
    performance.clearResourceTimings();
    return [performance.now() - start, asked.responseStart - asked.requestStart];
}"""


def main(url: str, selector: str, *keys: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.goto(url)
        print("shown", page.evaluate(SHOW, selector) / 1000)
        if keys:
            has = re.findall(r"([\d,]+) events and ([\d,]+) messages", page.inner_text("main"))[0]
            print("events {}\nmessages {}".format(*has).replace(",", ""))
        for key in keys:
            print("key_ms {}\nserver_ms {}".format(*page.evaluate(PRESS, key)))
        browser.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
