"""Drives the system's Firefox by its Marionette protocol, as Playwright needs a patched one."""

import json
import socket
import subprocess
from contextlib import contextmanager

from tests.http.shop import PATIENCE, wait_for


class Firefox:
    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._read()  # Its greeting.
        self._call("NewSession", timeouts={"implicit": 1000 * PATIENCE})

    def _read(self):
        length = b""
        while (digit := self._stream.read(1)) not in (b":", b""):
            length += digit
        return json.loads(self._stream.read(int(length)))

    def _call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        assert not error, error
        return result

    def _find(self, xpath):
        [id] = self._call("FindElement", using="xpath", value=xpath)["value"].values()
        return id

    def visit(self, url):
        self._call("Navigate", url=url)

    def reload(self):
        self._call("Refresh")

    def see(self, text):
        self._find(f"//main//*[contains(text(), '{text}')]")

    def press(self, name):
        xpath = f"//*[self::button or self::option][.='{name}' or @aria-label='{name}']"
        self._call("ElementClick", id=self._find(xpath))

    def fill(self, values):
        for label, text in values.items():
            xpath = f"//input[@id=//label[.='{label}']/@for] | //label[.='{label}']/input"
            self._call("ElementSendKeys", id=self._find(xpath), text=text)


@contextmanager
def running_firefox(program, profile):
    (profile / "user.js").write_text('user_pref("marionette.port", 0);\n')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command) as process:
        try:
            chosen = profile / "MarionetteActivePort"
            port = wait_for(lambda: chosen.exists() and chosen.read_text())
            with socket.create_connection(("127.0.0.1", int(port)), 2 * PATIENCE) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()
