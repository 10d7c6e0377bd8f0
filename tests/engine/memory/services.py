"""The in-memory clipboard, notifications, tray and marker. Tests set and read their attributes."""

from deskhand.backends.protocol import Clip, Listing, Reply, Route, Secret


class MemoryServices:
    monitoring = False

    def __init__(self):
        self.clipboard = MemoryClipboard()
        self.notifications = MemoryNotifications()
        self.tray = MemoryTray()
        self.marker = MemoryMarker()


class MemoryClipboard:
    def __init__(self):
        self.clip = None
        self.is_password = False

    @property
    def text(self):
        return self.clip and self.clip.content.decode()

    def copy(self, text, *, is_password=False):
        """As an app would."""
        self._own(Clip("text", text.encode()), is_password)

    async def read(self, kinds, deadline):
        if self.is_password:
            raise Secret
        return self.clip if self.clip and self.clip.kind in kinds else None

    async def primary(self, deadline):
        return None

    async def is_empty(self, deadline):
        return self.clip is None

    async def write(self, clip, deadline):
        return _route("clipboard_write", self._own, clip)

    async def clear(self, deadline):
        return _route("clipboard_clear", self._own, None)

    def _own(self, clip, is_password=False):
        self.clip, self.is_password = clip, is_password


class MemoryNotifications:
    def __init__(self):
        # Newest first.
        self.showing = []
        self.pressed = []

    async def current(self, deadline):
        return Listing(list(self.showing))

    async def dismiss(self, notification, deadline):
        return _route("dismiss", self.showing.remove, notification)

    async def press(self, notification, button, deadline):
        def press():
            self.pressed.append((notification.title, button.label))
            if not notification.resident:
                self.showing.remove(notification)

        return _route("press", press)


class MemoryTray:
    def __init__(self):
        self.showing = []
        self.activated = []

    async def items(self, deadline):
        return list(self.showing)

    async def activate(self, item, entry, deadline):
        return _route("activate", self.activated.append, (item.id, entry and entry.path))


class MemoryMarker:
    def __init__(self):
        self.centres = []

    async def can_show(self, deadline):
        return True

    async def show(self, centre, rings, seconds, deadline):
        self.centres.append(centre)


def _route(name, effect, *args):
    async def send():
        effect(*args)
        return Reply.ACCEPTED

    return Route(f"memory.{name}", send)
