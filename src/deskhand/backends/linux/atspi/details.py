"""An object's details that the bulk read leaves out: actions, text, values, labels and ids."""

import math
import re
from array import array

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi import hidden_parts
from deskhand.backends.linux.atspi.constants import ROLE_NAMES, Role, State
from deskhand.backends.linux.atspi.objects import Accessible, path_of
from deskhand.backends.linux.atspi.peer import Peer, expect
from deskhand.backends.linux.atspi.quirks import EMPTY_LABEL, Toolkit
from deskhand.backends.linux.atspi.scheduler import Routine
from deskhand.backends.linux.dbus.connection import Call, get
from deskhand.backends.protocol import Detail
from deskhand.core.vocabulary import BUTTONS, CHECKABLE, CONTROLS, FIELDS

VALUE_CHARS = 4096
_WHOLE_CHARS = 1_000_000
_MAX_VERBS = 12
# Anything narrower is an icon, a swatch, a ruler or a spacer.
_DRAWN_PIXELS = 90
# A wide canvas that is this high may show a line of text.
_LINE_PIXELS = 36

# Firefox 140 follows each character beyond 16 bits with this, to make offsets agree.
_PADDING = re.compile("(?<=[\U00010000-\U0010ffff])\ufeff")
_TEXTUAL = frozenset({"textfield", "incrementor"})
_NUMERIC = frozenset({"slider", "incrementor", "progressbar", "levelindicator", "scrollbar"})
_ENDS = dict.fromkeys(("slider", "incrementor"), ("MinimumValue", "MaximumValue")) | {
    "scrollbar": ("MaximumValue",)
}
_LABELLED = FIELDS | {"menuitem"}
_CLICKED = BUTTONS | CHECKABLE | {"menu", "menuitem", "combobox"}
_SETS = frozenset({"table", "list", "listbox"})
# What these are depends on their actions.
_TOLD_BY_VERBS = (Role.MENU, Role.ICON)
_INERT = frozenset({"statictext", "separator", "window", "dialog", "scrollbar", "webarea"})


def fetch(item: Accessible, peer: Peer, detail: Detail, *, actions: bool = True) -> Routine[None]:
    toolkit, every_id = peer.toolkit, detail.every_id
    role = ROLE_NAMES.get(item.role or 0, "unknown")
    actions |= item.role in _TOLD_BY_VERBS
    if actions and at.ACTION in item.interfaces and role not in _INERT:
        yield from _verbs(item, role, peer)
    if item.role == Role.ICON and item.verbs and not item.states & State.SELECTABLE:
        yield from _icon_states(item)
    if item.role == Role.PASSWORD_TEXT:
        item.secure = True
    elif at.TEXT in item.interfaces and _has_own_text(item, role, toolkit, detail):
        yield from _text(item, toolkit, _WHOLE_CHARS if detail.whole_text else VALUE_CHARS)
    if at.VALUE in item.interfaces and role in _NUMERIC:
        yield from _number(item, role, toolkit)
    if toolkit.web and role == "combobox":
        item.controls = tuple((yield from related(item.path, at.CONTROLLER_FOR)))
    if toolkit.popovers_are_panels and item.role == Role.PANEL and item.states & State.MODAL:
        item.popup_for = next(iter((yield from related(item.path, at.POPUP_FOR))), "")
    if toolkit.lists_paragraphs_in_view and item.role in (Role.PARAGRAPH, Role.HEADING):
        item.flows = tuple((yield from related(item.path, at.FLOWS_FROM, at.FLOWS_TO)))
    if toolkit.web and role in _SETS and item.children:
        # They may say how many rows there are in all.
        yield from _attributes(item)
        if role != "table":
            yield from _attributes(item.children[0])
    if role == "combobox" and toolkit.combo_box_has_selection:
        item.text = yield from _chosen(item.path)
    if role in _LABELLED and not toolkit.web and (role == "combobox" or not item.name):
        item.label = yield from _label(item.path)
    if item.role in hidden_parts.CONTAINERS:
        yield from hidden_parts.mark(item, toolkit)
    if _may_be_drawn(item, role, toolkit):
        item.blank = yield from _is_large(item, toolkit.space)
    wants_id = role in CONTROLS or (every_id and not (toolkit.web and role == "statictext"))
    may_hint = role == "textfield" and not item.states & State.MULTI_LINE
    if may_hint or item.role == Role.LANDMARK or (toolkit.web and wants_id):
        yield from _attributes(item)
    if toolkit.number_text_lags and item.attributes.get("text-input-type") == "number":
        item.text = item.attributes.get("valuetext", "")
    if wants_id and toolkit.gives_ids and not toolkit.web:
        yield from _accessible_id(item, peer)


def fetch_maximum(item: Accessible) -> Routine[None]:
    [maximum] = yield [get(item.path, at.VALUE, "MaximumValue")]
    item.maximum = expect(maximum, 0.0)


def verbs_of(path: str) -> Routine[tuple[str, ...]]:
    # Not GetActions: its names are translated, and it aborts apps on some bridges.
    [count] = yield [get(path, at.ACTION, "NActions")]
    indices = range(min(expect(count, 0), _MAX_VERBS))
    names = yield [Call(path, at.ACTION, "GetName", "i", (index,)) for index in indices]
    return tuple(expect(name, "").lower() for name in names)


def text_of(path: str, span: slice) -> Routine[tuple[str, int]]:
    # An end of -1, or one past the text, gives nothing on GTK 4.8 and LibreOffice.
    [count] = yield [get(path, at.TEXT, "CharacterCount")]
    length = max(0, expect(count, 0))
    start, end, _ = span.indices(length)
    if start >= end:
        return "", length
    [text] = yield [Call(path, at.TEXT, "GetText", "ii", (start, end))]
    return _PADDING.sub("", expect(text, "")), length


def _number(item: Accessible, role: str, toolkit: Toolkit) -> Routine[None]:
    names = ["CurrentValue", *_ENDS.get(role, ())]
    number, *ends = yield [get(item.path, at.VALUE, name) for name in names]
    item.number = number if isinstance(number, float) else None
    if role == "scrollbar":
        item.maximum = expect(ends[0], 0.0)
    elif ends:
        lowest, highest = (expect(each, math.nan) for each in ends)
        # A browser gives 0 for a maximum that the page has not set, and to a slider 0 and 100.
        is_unset = toolkit.web and (
            highest == 0 or (role == "slider" and not lowest <= (item.number or 0) <= highest)
        )
        if -math.inf < lowest < highest < math.inf and not is_unset:
            item.limits = (_tidy(lowest), _tidy(highest))


def _tidy(number: float) -> float:
    """Without the noise of a fraction that was kept in 32 bits."""
    short = float(f"{number:.7g}")
    return short if not number.is_integer() and array("f", [short])[0] == number else number


def _verbs(item: Accessible, role: str, peer: Peer) -> Routine[None]:
    toolkit = peer.toolkit
    has_own = role in CONTROLS or role in ("list", "table") or item.states & State.EXPANDABLE
    if toolkit.containers_list_commands and not has_own:
        return
    if toolkit.swing_controls and item.role in (Role.TEXT, Role.PASSWORD_TEXT):
        # It lists every key binding of its editor.
        return
    if toolkit.web and role == "cell":
        # Most of a large table. A cell has a ref in any case, and acting on it asks afresh.
        return
    if toolkit.web and role not in BUTTONS:
        # A script may give any element a click handler at any time.
        item.verbs = ((yield from _first_verb(item.path)),)
        return
    key = ("verbs", item.path, item.role, item.states & (State.SENSITIVE | State.VISIBLE))
    known = peer.memo.get(key)
    # Firefox has none to give until a moment after it is first asked.
    if known is None or (toolkit.web and not known):
        known = yield from _verbs_briefly(item.path, role, toolkit)
        peer.remember(key, known)
    item.verbs = known


def usual_verbs(path: str, role: str, toolkit: Toolkit) -> Routine[tuple[str, ...]]:
    """By the names that other toolkits give them."""
    verbs = yield from verbs_of(path)
    return (
        ("click",) if toolkit.translates_verbs and role in _CLICKED and len(verbs) == 1 else verbs
    )


def _verbs_briefly(path: str, role: str, toolkit: Toolkit) -> Routine[tuple[str, ...]]:
    if role in toolkit.sole_verb_roles:
        first = yield from _first_verb(path)
        if first in toolkit.sole_verbs:
            return (first,)
    return (yield from usual_verbs(path, role, toolkit))


def _first_verb(path: str) -> Routine[str]:
    [name] = yield [Call(path, at.ACTION, "GetName", "i", (0,))]
    return str(expect(name, "")).lower()


def _has_own_text(item: Accessible, role: str, toolkit: Toolkit, detail: Detail) -> bool:
    if role in _TEXTUAL:
        return True
    if toolkit.web and role == "combobox":
        return True
    if item.role == Role.ICON and not toolkit.web:
        return not item.name and bool(item.states & State.SELECTABLE)
    if toolkit.web:
        return toolkit.inline_text and role not in CONTROLS and item.role != Role.STATIC
    if item.role == Role.PAGE:
        # Evince 43 has the text only of pages that it has drawn.
        return detail.whole_text or bool(item.states & State.SHOWING)
    if role == "cell":
        # A spreadsheet's cells are named by position, and only they have a Value.
        return not item.name or at.VALUE in item.interfaces
    is_unnamed = not item.name or (toolkit.class_names and item.name == EMPTY_LABEL)
    return role in ("paragraph", "heading") or (role == "statictext" and is_unnamed)


def _text(item: Accessible, toolkit: Toolkit, most: int) -> Routine[None]:
    text, length = yield from text_of(item.path, slice(most))
    if text and toolkit.leaks_masked_text and not item.states & State.MULTI_LINE:
        # Asked by line, the entry gives what it draws. Mask characters there betray a secret.
        [line] = yield [Call(item.path, at.TEXT, "GetStringAtOffset", "iu", (0, at.BY_LINE))]
        drawn = expect(line, [text])[0]
        if len(set(drawn)) == 1 and len(drawn) >= len(text) and not drawn.startswith(text):
            item.secure = True
            return
    item.text, item.clipped = text, length > most


def _chosen(path: str) -> Routine[str | None]:
    [reference] = yield [Call(path, at.SELECTION, "GetSelectedChild", "i", (0,))]
    if chosen := path_of(reference):
        [name] = yield [get(chosen, at.ACCESSIBLE, "Name")]
        return str(expect(name, "")) or None
    return None


def _icon_states(icon: Accessible) -> Routine[None]:
    """Caja 1.26's icons have none of an item's states. Only their view knows which are selected."""
    reference, index = yield [
        get(icon.path, at.ACCESSIBLE, "Parent"),
        Call(icon.path, at.ACCESSIBLE, "GetIndexInParent"),
    ]
    view = path_of(reference) or at.NULL
    [interfaces] = yield [Call(view, at.ACCESSIBLE, "GetInterfaces")]
    if at.SELECTION in expect(interfaces, []) and expect(index, -1) >= 0:
        [chosen] = yield [Call(view, at.SELECTION, "IsChildSelected", "i", (index,))]
        icon.states |= State.SELECTABLE | State.SENSITIVE | State.SELECTED * (chosen is True)
        if at.COMPONENT not in icon.interfaces:
            # Nemo's have no place, do not say that they show, and never lose the focus.
            icon.states = (icon.states | State.VISIBLE | State.SHOWING) & ~State.FOCUSED


def _may_be_drawn(item: Accessible, role: str, toolkit: Toolkit) -> bool:
    if item.child_count or item.children or not item.states & State.VISIBLE:
        return False
    if toolkit.web:
        return item.role == Role.CANVAS
    is_shown = item.states & State.SHOWING or not toolkit.reports_showing
    # What has a selection of its children is an empty list.
    is_silent = role in ("group", "unknown") and {at.TEXT, at.SELECTION}.isdisjoint(item.interfaces)
    is_box = item.role == toolkit.box_role
    # A stack's closed page is no widget, and so has no actions.
    if toolkit.boxes_differ_by_orientation and at.ACTION in item.interfaces:
        is_box &= bool(item.states & (State.HORIZONTAL | State.VERTICAL))
    return bool(is_silent and is_shown and not is_box)


def _is_large(item: Accessible, space: int) -> Routine[bool]:
    [extents] = yield [Call(item.path, at.COMPONENT, "GetExtents", "u", (space,))]
    _, _, width, height = expect(extents, (0, 0, 0, 0))
    is_display = item.role == Role.DRAWING_AREA and width >= 2 * _DRAWN_PIXELS
    return bool(min(width, height) >= (_LINE_PIXELS if is_display else _DRAWN_PIXELS))


def related(path: str, *kinds: int) -> Routine[list[str]]:
    [relations] = yield [Call(path, at.ACCESSIBLE, "GetRelationSet")]
    chosen = (targets for kind, targets in expect(relations, []) if kind in kinds)
    return [target for targets in chosen for _, target in targets]


def _label(path: str) -> Routine[str]:
    names, labels = [], (yield from related(path, at.LABELLED_BY))
    if len(labels) > 1:
        # Qt adds the group around it to a label of its own.
        roles = yield [Call(each, at.ACCESSIBLE, "GetRole") for each in labels]
        labels = [e for e, role in zip(labels, roles, strict=True) if role != Role.PANEL] or labels
    for label in labels:
        name, interfaces = yield [
            get(label, at.ACCESSIBLE, "Name"),
            Call(label, at.ACCESSIBLE, "GetInterfaces"),
        ]
        offered = expect(interfaces, [])
        # The label of a GTK 4.18 menu item has text and no name. A field's text is no label.
        if not name and at.TEXT in offered and at.EDITABLE_TEXT not in offered:
            name, _ = yield from text_of(label, slice(VALUE_CHARS))
        names.append(expect(name, ""))
    return " ".join(name for name in names if name.strip())


def _attributes(item: Accessible) -> Routine[None]:
    [attributes] = yield [Call(item.path, at.ACCESSIBLE, "GetAttributes")]
    item.attributes = expect(attributes, {})


def _accessible_id(item: Accessible, peer: Peer) -> Routine[None]:
    key = ("id", item.path, item.role)
    if key not in peer.memo:
        identifier = item.native_id
        if identifier is None:
            [identifier] = yield [get(item.path, at.ACCESSIBLE, "AccessibleId")]
        peer.remember(key, expect(identifier, ""))
    # A new dict, since the transcript holds the reply.
    item.attributes = item.attributes | {"id": peer.memo.get(key, "")}
