"""AT-SPI's names and numbers. Roles go by number, since toolkits disagree on their names."""

ROOT = "/org/a11y/atspi/accessible/root"
NULL = "/org/a11y/atspi/null"

ACCESSIBLE = "org.a11y.atspi.Accessible"
ACTION = "org.a11y.atspi.Action"
APPLICATION = "org.a11y.atspi.Application"
CACHE = "org.a11y.atspi.Cache"
COLLECTION = "org.a11y.atspi.Collection"
COMPONENT = "org.a11y.atspi.Component"
EDITABLE_TEXT = "org.a11y.atspi.EditableText"
HYPERLINK = "org.a11y.atspi.Hyperlink"
HYPERTEXT = "org.a11y.atspi.Hypertext"
SELECTION = "org.a11y.atspi.Selection"
TABLE = "org.a11y.atspi.Table"
TEXT = "org.a11y.atspi.Text"
VALUE = "org.a11y.atspi.Value"

# GTK3 places what is scrolled out of view below this, at the smallest 32-bit number.
NOWHERE = -(2**30)
SCREEN_COORDINATES = 0
WINDOW_COORDINATES = 1
LABELLED_BY = 2
CONTROLLER_FOR = 3
POPUP_FOR = 15
FLOWS_TO, FLOWS_FROM = 10, 11
BY_LINE = 3
SCROLL_TO = {"top": 2, "bottom": 3, None: 6}
LINE_START = 5
# Stands in a parent's text for each child.
EMBEDDED = "\ufffc"


class State:
    """Bit masks. Plain numbers, because enum flags are too slow for tens of thousands of nodes."""

    ACTIVE = 1 << 1
    BUSY = 1 << 3
    CHECKED = 1 << 4
    DEFUNCT = 1 << 6
    EDITABLE = 1 << 7
    ENABLED = 1 << 8
    EXPANDABLE = 1 << 9
    EXPANDED = 1 << 10
    FOCUSABLE = 1 << 11
    HORIZONTAL = 1 << 14
    FOCUSED = 1 << 12
    MODAL = 1 << 16
    MULTI_LINE = 1 << 17
    MULTISELECTABLE = 1 << 18
    PRESSED = 1 << 20
    SELECTABLE = 1 << 22
    SELECTED = 1 << 23
    SENSITIVE = 1 << 24
    SHOWING = 1 << 25
    SINGLE_LINE = 1 << 26
    VERTICAL = 1 << 29
    VISIBLE = 1 << 30
    INDETERMINATE = 1 << 32
    REQUIRED = 1 << 33
    INVALID_ENTRY = 1 << 36
    CHECKABLE = 1 << 41
    HAS_POPUP = 1 << 42
    READ_ONLY = 1 << 43
    # All that AT-SPI 2.46 defines, named here or not. Bit 0 is no state.
    EVERY = (1 << 44) - 2


def state_bits(words: list[int]) -> int:
    return words[0] | words[1] << 32


class Role:
    """Those that need more than a look-up in ROLE_NAMES."""

    CANVAS = 6
    CHECK_BOX = 7
    CHECK_MENU_ITEM = 8
    COLUMN_HEADER = 10
    DRAWING_AREA = 18
    COMBO_BOX = 11
    FILE_CHOOSER = 19
    FILLER = 20
    FRAME = 23
    ICON = 26
    IMAGE = 27
    INTERNAL_FRAME = 28
    LABEL = 29
    LAYERED_PANE = 30
    LIST = 31
    LIST_ITEM = 32
    MENU = 33
    MENU_BAR = 34
    MENU_ITEM = 35
    PAGE_TAB = 37
    PANEL = 39
    PASSWORD_TEXT = 40
    POPUP_MENU = 41
    PUSH_BUTTON = 43
    RADIO_BUTTON = 44
    RADIO_MENU_ITEM = 45
    ROOT_PANE = 46
    SCROLL_BAR = 48
    SEPARATOR = 50
    SPIN_BUTTON = 52
    SCROLL_PANE = 49
    SPLIT_PANE = 53
    TABLE = 55
    TABLE_CELL = 56
    TABLE_COLUMN_HEADER = 57
    TABLE_ROW = 90
    TREE = 65
    TREE_ITEM = 91
    TERMINAL = 60
    TEXT = 61
    TOGGLE_BUTTON = 62
    TOOL_BAR = 63
    PARAGRAPH = 73
    EMBEDDED = 78
    HEADING = 83
    PAGE = 84
    INFO_BAR = 102
    LINK = 88
    DOCUMENT_SPREADSHEET = 92
    DOCUMENT_PRESENTATION = 93
    DOCUMENT_WEB = 95
    LANDMARK = 110
    STATIC = 116
    SUBSCRIPT = 119
    SUPERSCRIPT = 120


_NUMBERS = {
    "alert": (2, 101, 102),
    "application": (75,),
    "article": (109,),
    "button": (43,),
    "cell": (10, 47, 56, 57, 58),
    "checkbox": (7,),
    "colorwell": (9,),
    "combobox": (11,),
    "datefield": (5, 12),
    "definition": (108, 123),
    "dialog": (16, 19, 22),
    "document": (82, 92, 93, 94, 96),
    "form": (87,),
    "group": (6, 14, 18, 20, 21, 24, 25, 28, 30, 36, 39, 46, 68, 71, 72, 78, 84, 85, 99, 105),
    "heading": (83,),
    "image": (3, 26, 27, 80, 100),
    "incrementor": (52,),
    "levelindicator": (103,),
    "link": (88,),
    "list": (31, 121),
    "listbox": (98,),
    "log": (111,),
    "marquee": (112,),
    "math": (113,),
    "menu": (33, 41),
    "menubar": (34,),
    "menubutton": (129,),
    "menuitem": (8, 35, 45, 59),
    "note": (97, 124),
    "outline": (65, 66),
    "paragraph": (73,),
    "progressbar": (42,),
    "radiobutton": (44,),
    "region": (110,),
    "row": (32, 90),
    "ruler": (74,),
    "scrollarea": (49,),
    "scrollbar": (48,),
    "separator": (50,),
    "slider": (15, 51),
    "splitter": (53,),
    "statictext": (1, 29, 81, 116),
    "status": (54,),
    "switch": (62, 130),
    "tab": (37,),
    "table": (55,),
    "tablist": (38,),
    "term": (122,),
    "textfield": (40, 60, 61, 76, 77, 79),
    "timer": (115,),
    "toolbar": (63,),
    "tooltip": (64,),
    "treeitem": (91,),
    "webarea": (95,),
    "window": (23, 69),
}
ROLE_NAMES = {number: name for name, numbers in _NUMBERS.items() for number in numbers}

# Toolkits' action names, lower-cased, by what they do. Any other name is never invoked:
# action 0 of a GTK4 text view deletes a line.
VERBS = {
    "Click": (
        *("click", "press", "activate", "open", "jump"),
        *("check", "uncheck", "toggle", "switch", "expand", "collapse"),
    ),
    "RightClick": ("showcontextmenu", "menu.popup"),
    "Toggle": ("toggle", "switch", "check", "uncheck"),
    "Select": ("select",),
    "Expand": (
        "expand or contract",
        "listitem.toggle-expand",
        "toggleexpand",
        "expand",
        "collapse",
    ),
    "Activate": ("activate",),
    "Commit": ("default.activate",),
    # Qt's action that opens a submenu closes one that is open.
    "Dismiss": ("showmenu",),
    "Edit": ("edit",),
    "SetFocus": ("setfocus",),
}
# Offered by GTK4's ListView and GridView alone.
VIRTUAL_LIST_VERB = "list.select-all"
