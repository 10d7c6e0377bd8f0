"""Every command, as data. Flags, help and the reference page all follow from it."""

from deskhand.spec import actions, apps, observation, services, system

GROUPS = {
    "Looking": observation.COMMANDS,
    "Acting on elements": actions.COMMANDS,
    "Apps and windows": apps.COMMANDS,
    "Clipboard, notifications, tray and overlay": services.COMMANDS,
    "System": system.COMMANDS,
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
