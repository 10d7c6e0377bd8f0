"""A plan, as data. These classes are its format: each field is a key that a plan may have."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct, field

from deskhand.journal.shapes import CapabilityId, DeclaredCapability
from deskhand.tasks.shapes import Risk

FORMAT_VERSION = 1
MAX_STEPS = 100_000
ROOT = "{{root}}"

Words = Annotated[str, Meta(min_length=1)]
Count = Annotated[int, Meta(ge=0, le=2**31)]
Milliseconds = Annotated[int, Meta(ge=0, le=600_000)]


class Capability(Struct, frozen=True, forbid_unknown_fields=True):
    id: CapabilityId
    reason: Words
    # A folder in the root; or an app's name, in which * stands for any text.
    scope: Words = ROOT

    def to_json(self) -> DeclaredCapability:
        scope = None if self.id == "clipboard" else self.scope
        return {"id": self.id, "scope": scope, "reason": self.reason}


class Tagged(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="kind"):
    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)


class FileCheck(Tagged, frozen=True, kw_only=True):
    timeout_ms: Milliseconds | None = None


class PathExists(FileCheck, frozen=True, tag="path.exists"):
    path: Words


class PathAbsent(FileCheck, frozen=True, tag="path.absent"):
    path: Words


class FileContent(FileCheck, frozen=True, tag="file.content"):
    path: Words
    equals: str | None = None
    contains: Words | None = None
    sha256: Annotated[str, Meta(pattern="^[0-9a-fA-F]{64}$")] | None = None

    def __post_init__(self) -> None:
        if self.equals is self.contains is self.sha256 is None:
            raise ValueError("file.content needs `equals`, `contains` or `sha256`")


class FileCount(FileCheck, frozen=True, tag="file.count"):
    path: Words = field(name="dir")
    equals: Count
    pattern: Words = "*"


class UiCheck(Tagged, frozen=True, kw_only=True):
    app: Words
    # Part of a title.
    window: Words | None = None
    window_id: Words | None = None
    timeout_ms: Milliseconds = 5000


class ElementCheck(UiCheck, frozen=True, kw_only=True):
    target: Words
    within: Words | None = None


class UiExists(ElementCheck, frozen=True, tag="ui.exists"): ...


class UiAbsent(ElementCheck, frozen=True, tag="ui.absent"): ...


class UiValue(ElementCheck, frozen=True, tag="ui.value"):
    equals: str


class UiState(ElementCheck, frozen=True, tag="ui.state"):
    state: Literal["checked", "enabled", "expanded", "focused", "selected", "visible"]
    equals: bool = True


class WindowExists(UiCheck, frozen=True, tag="window.exists"): ...


class WindowAbsent(UiCheck, frozen=True, tag="window.absent"): ...


class WindowRect(UiCheck, frozen=True, tag="window.rect"):
    x: int | None = None
    y: int | None = None
    width: Count | None = None
    height: Count | None = None
    tolerance: Count = 8

    def __post_init__(self) -> None:
        if self.x is self.y is self.width is self.height is None:
            raise ValueError("window.rect needs `x`, `y`, `width` or `height`")


AnyFileCheck = PathExists | PathAbsent | FileContent | FileCount
AnyUiCheck = UiExists | UiAbsent | UiValue | UiState | WindowExists | WindowAbsent | WindowRect
Check = AnyFileCheck | AnyUiCheck


class BaseStep(Tagged, frozen=True, kw_only=True):
    # Its position, counting from 1, if the plan gives none.
    id: str = ""
    # A plan may raise a step's risk above what its effects imply, and never lower it.
    risk: Risk = "low"
    pre: tuple[Check, ...] = ()
    post: tuple[Check, ...] = ()


class Mkdir(BaseStep, frozen=True, tag="fs.mkdir"):
    path: Words


class Write(BaseStep, frozen=True, tag="fs.write"):
    path: Words
    content: str


class Delete(BaseStep, frozen=True, tag="fs.delete"):
    path: Words


class Transfer(BaseStep, frozen=True):
    source: Words = field(name="from")
    target: Words = field(name="to")
    overwrite: bool = False


class Copy(Transfer, frozen=True, tag="fs.copy"): ...


class Move(Transfer, frozen=True, tag="fs.move"): ...


class UiStep(BaseStep, frozen=True, kw_only=True):
    """One of deskhand's commands. The fields that a subclass adds are its arguments."""

    # Where it is not the second half of the kind.
    command: ClassVar[str] = ""
    # Whether the engine reads its effect back, and can put back what was there before.
    reversible: ClassVar[bool] = False

    # Compensating steps, which undo it.
    undo: "tuple[AnyUiStep, ...]" = ()
    irreversible: bool = False


class InWindow(UiStep, frozen=True, kw_only=True):
    app: Words
    window: Words | None = None
    window_id: Words | None = None
    timeout_ms: Milliseconds = 5000


class OnElement(InWindow, frozen=True, kw_only=True):
    target: Words
    within: Words | None = None
    cell: Words | None = None


class Setting(OnElement, frozen=True):
    reversible = True


class Click(OnElement, frozen=True, tag="ui.click"): ...


class DoubleClick(OnElement, frozen=True, tag="ui.double-click"): ...


class TripleClick(OnElement, frozen=True, tag="ui.triple-click"): ...


class RightClick(OnElement, frozen=True, tag="ui.right-click"): ...


class Focus(OnElement, frozen=True, tag="ui.focus"): ...


class ScrollTo(OnElement, frozen=True, tag="ui.scroll-to"): ...


class Scroll(OnElement, frozen=True, tag="ui.scroll"):
    direction: Literal["up", "down", "left", "right"] = "down"
    amount: Count = 3


class Type(Setting, frozen=True, tag="ui.type"):
    text: str


class SetValue(Setting, frozen=True, tag="ui.set-value"):
    value: str


class Clear(Setting, frozen=True, tag="ui.clear"): ...


class Select(Setting, frozen=True, tag="ui.select"):
    value: str | None = None
    row: Count | None = None


class Toggle(Setting, frozen=True, tag="ui.toggle"): ...


class Tick(Setting, frozen=True, tag="ui.check"): ...


class Untick(Setting, frozen=True, tag="ui.uncheck"): ...


class Expand(Setting, frozen=True, tag="ui.expand"): ...


class Collapse(Setting, frozen=True, tag="ui.collapse"): ...


class Menu(InWindow, frozen=True, tag="ui.menu"):
    path: Words


class Press(InWindow, frozen=True, tag="ui.press"):
    combo: Words


class Shaping(InWindow, frozen=True):
    reversible = True


class MoveWindow(Shaping, frozen=True, tag="window.move"):
    command = "move-window"
    x: int
    y: int


class ResizeWindow(Shaping, frozen=True, tag="window.resize"):
    command = "resize-window"
    width: Count
    height: Count


class Minimize(Shaping, frozen=True, tag="window.minimize"): ...


class Maximize(Shaping, frozen=True, tag="window.maximize"): ...


class Restore(Shaping, frozen=True, tag="window.restore"): ...


class FocusWindow(InWindow, frozen=True, tag="window.focus"):
    command = "focus-window"


class CloseWindow(InWindow, frozen=True, tag="window.close"):
    command = "close-window"


class SetClipboard(UiStep, frozen=True, tag="clipboard.set"):
    command = "clipboard-set"
    reversible = True
    text: str


class ClearClipboard(UiStep, frozen=True, tag="clipboard.clear"):
    command = "clipboard-clear"
    reversible = True


FileStep = Mkdir | Write | Delete | Copy | Move
_Pointing = Click | DoubleClick | TripleClick | RightClick | Focus | Scroll | ScrollTo
_Setting = Type | SetValue | Clear | Select | Toggle | Tick | Untick | Expand | Collapse
_OnWindow = MoveWindow | ResizeWindow | Minimize | Maximize | Restore | FocusWindow | CloseWindow
AnyUiStep = _Pointing | _Setting | Menu | Press | _OnWindow | SetClipboard | ClearClipboard
Step = FileStep | AnyUiStep


class Plan(Struct, frozen=True, forbid_unknown_fields=True):
    name: Words
    capabilities: tuple[Capability, ...]
    steps: Annotated[tuple[Step, ...], Meta(max_length=MAX_STEPS)]
    description: str = ""
    # Folders in which what an app changes during the task is restored too.
    guard: tuple[Words, ...] = ()
    pre: tuple[Check, ...] = ()
    post: tuple[Check, ...] = ()
    version: int = FORMAT_VERSION
