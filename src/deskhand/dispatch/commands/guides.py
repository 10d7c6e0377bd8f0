"""The `skills` commands, which read the guides that ship in the package."""

import sys
from importlib.resources import files
from typing import Literal, NamedTuple, NotRequired, TypedDict

from deskhand.core.errors import invalid
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import handler
from deskhand.spec.system import GetSkill, ListSkills, Skills, SkillsPath

# The name `platform` means the guide for the system that this runs on.
_THIS_PLATFORM = ("platform", sys.platform)


class GuideJson(TypedDict):
    name: str
    aliases: list[str]
    summary: str
    references: list[str]
    platform: NotRequired[str]
    current: NotRequired[bool]


class SkillsReply(TypedDict):
    skills: list[GuideJson]


class SkillReply(TypedDict):
    skill: str
    reference: NotRequired[str]
    full: NotRequired[bool]
    content: str


class SkillsPathReply(TypedDict):
    location: Literal["embedded"]
    available: list[str]
    note: str


class Guide(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    summary: str
    # Each reference's stem, and agent-desktop's stem for the same subject.
    references: dict[str, str]
    platform: str | None = None

    def read(self, path: str) -> str:
        return files("deskhand").joinpath(f"guides/{self.name}/{path}").read_text("utf-8")

    @property
    def paths(self) -> list[str]:
        return [_path(stem) for stem in self.references]


GUIDES = (
    Guide(
        "deskhand",
        ("agent-desktop", "desktop"),
        "Look at an app, act on it and see what changed. Read this first.",
        {
            "looking": "commands-observation",
            "acting": "commands-interaction",
            "system": "commands-system",
            "workflows": "workflows",
        },
    ),
    Guide(
        "deskhand-linux",
        ("agent-desktop-linux", "linux"),
        "What a Linux desktop needs, and where toolkits differ.",
        {},
        platform="linux",
    ),
    Guide(
        "deskhand-macos",
        ("agent-desktop-macos",),
        "The permissions that macOS needs, and what differs there.",
        {},
        platform="darwin",
    ),
    Guide("deskhand-windows", (), "What differs on Windows.", {}, platform="win32"),
    Guide("deskhand-c", ("agent-desktop-ffi", "ffi"), "Call deskhand through its C library.", {}),
)


@handler
def list_(caller: Caller, args: Skills | ListSkills) -> SkillsReply:
    return {"skills": [_entry(guide) for guide in GUIDES]}


@handler
def get(caller: Caller, args: GetSkill) -> SkillReply:
    guide = _guide(args.name)
    if args.reference:
        path = _reference(guide, args.reference)
        return {"skill": guide.name, "reference": path, "content": guide.read(path)}
    parts = [guide.read("SKILL.md")]
    if args.full:
        parts += [f"--- {path} ---\n\n{guide.read(path)}" for path in guide.paths]
    return {"skill": guide.name, "full": args.full, "content": "\n".join(parts)}


@handler
def location(caller: Caller, args: SkillsPath) -> SkillsPathReply:
    return {
        "location": "embedded",
        "available": [guide.name for guide in GUIDES],
        "note": "The guides ship inside the package. `deskhand skills get NAME` gives one.",
    }


def _entry(guide: Guide) -> GuideJson:
    entry: GuideJson = {
        "name": guide.name,
        "aliases": list(guide.aliases),
        "summary": guide.summary,
        "references": guide.paths,
    }
    if guide.platform:
        entry |= {"platform": guide.platform, "current": guide.platform == sys.platform}
    return entry


def _guide(name: str) -> Guide:
    for guide in GUIDES:
        if name in (guide.name, *guide.aliases) or (name, guide.platform) == _THIS_PLATFORM:
            return guide
    names = ", ".join(guide.name for guide in GUIDES)
    raise invalid(f"There is no guide {name!r}", f"The guides are: {names}.")


def _reference(guide: Guide, name: str) -> str:
    wanted = name.removeprefix("references/").removesuffix(".md")
    for stem, alias in guide.references.items():
        if wanted in (stem, alias):
            return _path(stem)
    known = ", ".join(guide.references)
    raise invalid(
        f"The guide {guide.name} has no reference {name!r}",
        f"Its references are: {known}." if known else "It has none; give its name alone.",
    )


def _path(stem: str) -> str:
    return f"references/{stem}.md"
