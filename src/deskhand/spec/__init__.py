"""Every command, as data. Flags, help and the reference page all follow from it."""

from deskhand.spec import (
    actions,
    apps,
    guides,
    input,
    mcp,
    observation,
    reading,
    services,
    sessions,
    system,
    verify,
    waits,
    windows,
)

GROUPS = {
    "Looking": observation.COMMANDS,
    "Tables and long texts": reading.COMMANDS,
    "Acting on elements": actions.COMMANDS,
    "Keyboard and mouse": input.COMMANDS,
    "Apps and windows": apps.COMMANDS + windows.COMMANDS,
    "Waiting": waits.COMMANDS,
    "Sessions and batches": sessions.COMMANDS,
    "Clipboard, notifications, tray and overlay": services.COMMANDS,
    "Guides": guides.COMMANDS,
    "MCP": mcp.COMMANDS,
    "System": system.COMMANDS + verify.COMMANDS,
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
