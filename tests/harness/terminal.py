"""A full-screen program in tmux."""

import re
import shlex

from .installation import need
from .processes import wait_for
from .sandbox import Environment, Sandbox


class Terminal:
    """When the command ends, the screen shows `status N`."""

    def __init__(
        self,
        box: Sandbox,
        *command: object,
        size: tuple[int, int] = (80, 24),
        env: Environment | None = None,
    ) -> None:
        self._box = box
        self._tmux = [need("tmux"), "-u", "-f", "/dev/null", "-S", box.root / f"tmux-{id(self)}"]
        variables = [f"{key}={value}" for key, value in (env or {}).items()]
        line = shlex.join(["env", *variables, *map(str, command)]) + '; echo "status $?"; exec cat'
        self._ask("new-session", "-d", "-x", size[0], "-y", size[1], "sh", "-c", line)

    def _ask(self, *arguments: object) -> str:
        env = {"LD_PRELOAD": None} if arguments[0] != "new-session" else {}
        return self._box.run(*self._tmux, *arguments, env=env).stdout

    def press(self, *keys: str) -> None:
        """Keys have tmux's names, such as Enter; any other word is typed."""
        self._ask("send-keys", "--", *keys)

    def resize(self, width: int, height: int) -> None:
        self._ask("resize-window", "-x", width, "-y", height)

    def text(self, with_colours: bool = False) -> str:
        return self._ask("capture-pane", "-p", *["-e"] * with_colours)

    def title(self) -> str:
        return self._ask("display-message", "-p", "#{pane_title}")

    def expect(self, pattern: str, without: str = r"(?!)") -> str:
        """Wait for a screen that has `pattern` and lacks `without`; ^ and $ are a line's ends."""
        screen = ""

        def is_shown() -> bool:
            nonlocal screen
            screen = self.text()
            return bool(re.search(pattern, screen, re.M)) and not re.search(without, screen, re.M)

        try:
            wait_for(is_shown, f"{pattern!r} on the screen")
        finally:
            print(screen)
        return screen
