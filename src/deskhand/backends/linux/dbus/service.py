"""A small D-Bus service on the session bus: methods, properties, signals and introspection."""

import asyncio
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from xml.etree import ElementTree

from dbus_fast import Message, MessageFlag, MessageType, SignatureTree, Variant

from deskhand.backends.linux.dbus.connection import BUS, Connection, bus_call
from deskhand.backends.linux.dbus.session import SessionBus
from deskhand.core.deadline import Deadline

_START_MS = 20_000
_DO_NOT_QUEUE = 4
_PRIMARY_OWNER = 1


class Method(NamedTuple):
    takes: str
    gives: str
    # From the call to the values of the reply.
    run: Callable[[Message], list[Any]]


class Rejected(Exception):
    """Raised by a method, to answer with an error."""


class Service:
    """One object, whose interface has the same name as the service."""

    def __init__(self, name: str, path: str, bus: Connection) -> None:
        self.name = name
        self._path = path
        self._bus = bus
        self.methods: dict[str, Method] = {}
        self.properties: Callable[[], Mapping[str, Variant]] = dict
        # Told of each bus name that loses its owner.
        self.on_departure: Callable[[str], None] | None = None
        self._standard = {
            "Introspect": Method("", "s", lambda _: [self._description()]),
            "Ping": Method("", "", lambda _: []),
            "Get": Method("ss", "v", self._property),
            "GetAll": Method("s", "a{sv}", lambda _: [self.properties()]),
        }
        bus.on_message = self._receive

    def emit(self, member: str, signature: str, *body: object) -> None:
        self._bus.post(Message.new_signal(self._path, self.name, member, signature, list(body)))

    def _receive(self, message: Message) -> None:
        if message.message_type is MessageType.METHOD_CALL:
            reply = self._answer(message)
            if not message.flags & MessageFlag.NO_REPLY_EXPECTED:
                self._bus.post(reply)
        elif message.sender == BUS and message.member == "NameOwnerChanged":
            name, _, owner = message.body
            if self.on_departure and not owner:
                self.on_departure(name)

    def _answer(self, call: Message) -> Message:
        method = self.methods.get(call.member or "") or self._standard.get(call.member or "")
        if method is None or method.takes != call.signature:
            reason = f"No method {call.member}({call.signature})"
            return Message.new_error(call, f"{BUS}.Error.UnknownMethod", reason)
        try:
            return Message.new_method_return(call, method.gives, method.run(call))
        except Rejected as rejection:
            return Message.new_error(call, f"{BUS}.Error.InvalidArgs", str(rejection))

    def _property(self, call: Message) -> list[Any]:
        if (value := self.properties().get(call.body[1])) is None:
            raise Rejected(f"No property {call.body[1]}")
        return [value]

    def _description(self) -> str:
        """Qt and Python clients call nothing that this does not list."""
        root = ElementTree.Element("node")
        interface = ElementTree.SubElement(root, "interface", name=self.name)
        for name, method in self.methods.items():
            element = ElementTree.SubElement(interface, "method", name=name)
            for direction, signature in (("in", method.takes), ("out", method.gives)):
                for each in SignatureTree(signature).types:
                    ElementTree.SubElement(element, "arg", type=each.signature, direction=direction)
        for name, value in self.properties().items():
            ElementTree.SubElement(
                interface, "property", name=name, type=value.signature, access="read"
            )
        return ElementTree.tostring(root, encoding="unicode")


async def serve(name: str, path: str, furnish: Callable[[Service], object]) -> None:
    """Run until the bus ends, or not at all if another program has the name."""
    gone, deadline = asyncio.Event(), Deadline(_START_MS)
    bus = await SessionBus(os.environ, gone).shared(deadline)
    service = Service(name, path, bus)
    furnish(service)
    if service.on_departure:
        await bus.ask_bus("AddMatch", deadline, f"sender='{BUS}',member='NameOwnerChanged'")
    request = bus_call("RequestName")._replace(signature="su", body=(name, _DO_NOT_QUEUE))
    if await bus.gather(BUS, [request], deadline) == [_PRIMARY_OWNER]:
        await gone.wait()
