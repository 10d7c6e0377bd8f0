"""Withholding what may be a password. xa11y has no flag for one, so any sign is enough."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from deskhand.backends.portable.facts import Fact

_FIELDS = ("text_field", "text_area", "combo_box", "spin_button", "unknown")
_MASK = re.compile(r"[*•●∙⚫⬤·\uf79a]+")
_WORDS = re.compile(
    r"""pass.?(?:word|phrase|code|wort)|passwd|pwd|secret|securetext|(?<![a-z])(?:pin|cv[cv])(?![a-z])
    |kennwort|mot.de.passe|contraseña|senha|wachtwoord|lösenord|hasło|пароль|密码|密碼|パスワード|비밀번호""",
    re.IGNORECASE | re.VERBOSE,
)


def withhold(fact: Fact, hints: Sequence[str], is_masked: Callable[[], bool]) -> Fact:
    """The fact, marked secure and without its text if it may be a password's.

    `hints` are the platform's other names for it; `is_masked` asks the system.
    """
    if fact.role not in _FIELDS or (fact.role == "unknown" and fact.value is None):
        return fact
    # Some fields are named after their text.
    label = "" if fact.name == fact.value else fact.name
    description = "" if fact.description == fact.value else fact.description
    words = " ".join([fact.native_role, label, description, fact.native_id, *hints])
    if not (_WORDS.search(words) or _MASK.fullmatch(fact.value or "") or is_masked()):
        return fact
    return replace(
        fact, name=label, value=None, description=description, flags=fact.flags | {"secure"}
    )
