"""The services of a Linux desktop, each loaded when it is first used."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from deskhand.backends.linux.dbus.session import SessionBus
from deskhand.backends.linux.x11.server import XServer
from deskhand.backends.protocol import Clipboard, Marker, NoMarker, Notifications, Tray

if TYPE_CHECKING:
    from deskhand.backends.linux.notifications.client import BusNotifications
    from deskhand.backends.linux.wayland.compositor import Compositor


class LinuxServices:
    def __init__(
        self,
        env: Mapping[str, str],
        session: SessionBus,
        server: XServer,
        compositor: "Compositor | None",
    ) -> None:
        self._env = env
        self._session = session
        self._server = server
        self._compositor = compositor
        self._notifications: BusNotifications | None = None

    @cached_property
    def clipboard(self) -> Clipboard:
        from deskhand.backends.linux.clipboard.client import X11Clipboard

        x11 = X11Clipboard(self._env, self._server)
        if self._compositor is None:
            return x11
        from deskhand.backends.linux.wayland.clipboard import WaylandClipboard

        return WaylandClipboard(self._compositor, x11)

    @property
    def notifications(self) -> Notifications:
        from deskhand.backends.linux.notifications.client import BusNotifications

        self._notifications = self._notifications or BusNotifications(self._session)
        return self._notifications

    @cached_property
    def tray(self) -> Tray:
        from deskhand.backends.linux.tray.client import BusTray

        return BusTray(self._session)

    @cached_property
    def marker(self) -> Marker:
        from deskhand.backends.linux.x11.marker import X11Marker

        return NoMarker() if self._compositor else X11Marker(self._server)

    @property
    def monitoring(self) -> bool:
        return self._notifications is not None and self._notifications.monitoring

    def close(self) -> None:
        if self._notifications:
            self._notifications.close()
