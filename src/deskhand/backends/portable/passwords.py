"""Password field detection. xa11y has no flag for one, so any sign withholds the text."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from deskhand.backends.portable.messages import ElementInfo

_FIELDS = ("text_field", "text_area", "combo_box", "spin_button", "unknown")
_MASK = re.compile(r"[*•●∙⚫⬤·\uf79a]+")
_WORDS = re.compile(
    r"""pass.?(?:word|phrase|code|wort)|passwd|pwd|secret|securetext|(?<![a-z])(?:pin|cv[cv])(?![a-z])
    |kennwort|mot.de.passe|contraseña|senha|wachtwoord|lösenord|hasło|пароль|密码|密碼|パスワード|비밀번호""",
    re.IGNORECASE | re.VERBOSE,
)


def withhold(info: ElementInfo, hints: Sequence[str], is_masked: Callable[[], bool]) -> ElementInfo:
    """The element, marked secure and without its text if it may be a password's.

    `hints` are the platform's other names for it; `is_masked` asks the system.
    """
    if info.role not in _FIELDS or (info.role == "unknown" and info.value is None):
        return info
    # Some fields are named after their text.
    label = "" if info.name == info.value else info.name
    description = "" if info.description == info.value else info.description
    words = " ".join([info.native_role, label, description, info.native_id, *hints])
    if not (_WORDS.search(words) or _MASK.fullmatch(info.value or "") or is_masked()):
        return info
    return replace(
        info, name=label, value=None, description=description, flags=info.flags | {"secure"}
    )
