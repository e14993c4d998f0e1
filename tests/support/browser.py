"""Headless Chromium, driven through its DevTools pipe."""

import json
import os
import subprocess
from contextlib import contextmanager

from support.sessions import wait_for


class Browser:
    def __init__(self, commands, replies):
        self.commands, self.replies = commands, replies
        self.count, self.session, self.unread = 0, {}, b""
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)

    def call(self, method, **parameters):
        self.count += 1
        message = {"id": self.count, "method": method, "params": parameters, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        while (reply := self._receive()).get("id") != self.count:
            pass
        return reply["result"]

    def _receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.replies, 1 << 20)
            assert more, "Chromium has gone"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def evaluate(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"].get(
            "value"
        )

    def texts(self, selector):
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"[...{found}].map((element) => element.textContent)")

    def wait_for(self, selector):
        return wait_for(lambda: self.texts(selector))

    def click(self, selector):
        self.evaluate(f"document.querySelector({json.dumps(selector)}).click()")

    def retype(self, selector, text):
        self.evaluate(f"document.querySelector('{selector}').focus()")
        self.press("a", ctrl=True)
        self.call("Input.insertText", text=text)

    def press(self, key, ctrl=False):
        code = 13 if key == "Enter" else ord(key.upper())
        event = {"key": key, "windowsVirtualKeyCode": code, "modifiers": 2 if ctrl else 0}
        for kind in "rawKeyDown", "keyUp":
            self.call("Input.dispatchKeyEvent", type=kind, **event)

    def choose_file(self, selector, path):
        script = f"document.querySelector('{selector}')"
        field = self.call("Runtime.evaluate", expression=script)["result"]["objectId"]
        self.call("DOM.setFileInputFiles", files=[str(path)], objectId=field)

    def is_shown(self, selector):
        return self.evaluate(f"document.querySelector('{selector}').checkVisibility()")


@contextmanager
def browser(profile):
    (its_input, commands), (replies, its_output) = os.pipe(), os.pipe()
    options = "--headless --no-sandbox --disable-gpu --remote-debugging-pipe --window-size=1280,960"
    options += " --disable-background-networking --disable-component-update --no-first-run"
    # The pipe is always on descriptors 3 and 4.
    script = f'exec chromium {options} --user-data-dir="$0" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
    process = subprocess.Popen(["sh", "-c", script, profile], stdin=its_input, stdout=its_output)
    os.close(its_input)
    os.close(its_output)
    try:
        yield Browser(commands, replies)
    finally:
        os.close(commands)  # It ends when its pipe does.
        os.close(replies)
        process.wait(60)
