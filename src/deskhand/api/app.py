"""`App`: one app on a desktop."""

import base64
import os

from deskhand.api.locator import Locator
from deskhand.api.runner import Runner
from deskhand.core.errors import Json


class App:
    """An app, from `Desktop.app` or `Desktop.launch`."""

    def __init__(self, run: Runner, name: str) -> None:
        self._run = run
        self._name = name

    @property
    def name(self) -> str:
        """What commands take as `app`. After `launch` it is the pid."""
        return self._name

    def locator(self, target: str) -> Locator:
        """`role="Name"`, `role:part`, `role`, or a snapshot's ref. Nothing is looked up yet."""
        return Locator(self._run, self._name, target)

    def snapshot(
        self,
        *,
        root: str | None = None,
        max_tokens: int | None = None,
        timeout_ms: int | None = None,
    ) -> str:
        """The text view of the app's window, or of the part at the ref or locator `root`."""
        view: str = self._run(
            "snapshot",
            app=self._name,
            format="text",
            root=root,
            max_tokens=max_tokens,
            timeout_ms=timeout_ms,
        )
        return view

    def screenshot(self) -> bytes:
        """The app's window as a PNG."""
        return base64.b64decode(self._run("screenshot", app=self._name)["data"])

    def press(self, combo: str, *more: str, timeout_ms: int | None = None) -> Json:
        """Press a key combination, such as "ctrl+s", or several in turn."""
        keys = " ".join([combo, *more]) if more else combo
        return self._act("press", combo=keys, timeout_ms=timeout_ms)

    def type_text(self, text: str, *, timeout_ms: int | None = None) -> Json:
        """Type with real keys into whatever has the focus. Tab, newline and ESC are keys."""
        return self._act("type-text", text=text, timeout_ms=timeout_ms)

    def menu(self, path: str, *, timeout_ms: int | None = None) -> Json:
        """Choose a menu item, such as "File > Save As"."""
        return self._act("menu", path=path, timeout_ms=timeout_ms)

    def find_menu(self, text: str | None = None, *, timeout_ms: int | None = None) -> list[str]:
        """The paths of the listed menu items that have all these words."""
        items: list[str] = self._act("find-menu", text=text, timeout_ms=timeout_ms)["items"]
        return items

    def choose_file(self, path: str | os.PathLike[str], *, timeout_ms: int | None = None) -> Json:
        """Answer its file dialog, to open or to save, once that has opened."""
        return self._act("choose-file", path=os.fspath(path), timeout_ms=timeout_ms)

    def close(self, *, force: bool = False, timeout_ms: int | None = None) -> Json:
        """Ask the app to close, and wait until it has. `force` ends it by signal."""
        return self._act("close-app", force=force, timeout_ms=timeout_ms)

    def _act(self, command: str, **args: object) -> Json:
        result: Json = self._run(command, app=self._name, **args)
        return result

    def __repr__(self) -> str:
        return f"<App {self._name!r}>"
