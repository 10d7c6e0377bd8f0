"""Parts of names: how many opposites are refused, and how many good parts kept, in each language.

The data are the gettext catalogues that are installed, and Qt's. Two English messages make a pair
if one is the other with a negation ("Save", "Don't Save") or with more words and no negation
("Save", "Save As"). The pair counts in each language where the one translation is in the other,
which is where a plain substring would match. `--misses` lists what was judged wrongly.
"""

import gettext
import re
import struct
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from deskhand.core.names import fold, mentions

Catalogue = dict[str, set[str]]

_NEGATED = re.compile(r"(?:don't |do not |not |never |no |un|dis|non-)(.+)")
_NEGATIVE = re.compile(
    r"\b(no|not|never|none|nothing|without|cannot|\w+n't|(un|non|dis|de|in)\w+|\w+less|fail\w*)\b"
)
_LETTER_AT_END = re.compile(r"[^\W\d\u0e00-\ud7af]\Z")
_KEPT = "a part with the same meaning matches"
_MAX_WORDS = 6
# Good parts are some 900,000, so one in this many is judged.
_SAMPLE = 20
_QM_MESSAGES, _QM_END, _QM_TRANSLATION, _QM_SOURCE = 0x69, 1, 3, 6


@cache
def label(message: str) -> str:
    """As it is shown: with no context, mnemonic or closing punctuation."""
    shown = re.sub(r"\s*\([_&]\w\)|[_&]", "", message.rpartition("\x04")[2])
    return fold(shown.replace("’", "'")).strip(".:… ")


def gettext_messages() -> Iterator[tuple[str, str, str]]:
    for path in Path("/usr/share/locale").glob("*/LC_MESSAGES/*.mo"):
        # These list countries, languages and keyboards.
        if path.name.startswith(("iso_", "xkeyboard")):
            continue
        try:
            with path.open("rb") as file:
                messages = gettext.GNUTranslations(file)._catalog
        except (ValueError, IndexError):
            continue
        yield from ((path.parts[-3], k, v) for k, v in messages.items() if isinstance(k, str))


def qt_messages() -> Iterator[tuple[str, str, str]]:
    for path in Path(find_spec("PySide6").origin).parent.glob("Qt/translations/qtbase_*.qm"):
        data, at = path.read_bytes(), 16
        while at < len(data) and data[at] != _QM_MESSAGES:
            at += 5 + struct.unpack_from(">I", data, at + 1)[0]
        end = at + 5 + int.from_bytes(data[at + 1 : at + 5])
        at, fields = at + 5, {}
        while at < min(end, len(data)):
            tag, at = data[at], at + 1
            if tag == _QM_END:
                source, translation = fields[_QM_SOURCE], fields.get(_QM_TRANSLATION, b"")
                yield path.stem[len("qtbase_") :], source.decode(), translation.decode("utf-16-be")
                fields = {}
            else:
                size = max(0, struct.unpack_from(">i", data, at)[0])
                fields[tag], at = data[at + 4 : at + 4 + size], at + 4 + size


def catalogues() -> dict[str, Catalogue]:
    found: dict[str, Catalogue] = defaultdict(lambda: defaultdict(set))
    for messages in (gettext_messages(), qt_messages()):
        for locale, source, translation in messages:
            if translation and source.count(" ") < _MAX_WORDS and "%" not in source:
                found[re.split("[_@]", locale)[0]][label(source)].add(label(translation))
                found["en"][label(source)].add(label(source))
    return found


def pairs(catalogue: Catalogue) -> set[tuple[str, str, bool]]:
    """A part, a name that holds it, and whether the name is its opposite."""
    found = set()
    for source, names in catalogue.items():
        words, opposite = source.split(), _NEGATED.fullmatch(source)
        if opposite:
            stems = [opposite[1]]
        elif _NEGATIVE.search(source):
            continue
        else:
            stems = [" ".join(s) for i in range(1, len(words)) for s in (words[:i], words[i:])]
        for part in (part for stem in stems if len(stem) > 2 for part in catalogue.get(stem, ())):
            holders = (name for name in names if len(part) > 1 and part in name and part != name)
            found.update((part, name, bool(opposite)) for name in holders)
    return found


def main() -> int:
    total: Counter[str] = Counter()
    languages = set()
    for language, catalogue in sorted(catalogues().items()):
        for index, (part, name, opposite) in enumerate(sorted(pairs(catalogue))):
            if not opposite and index % _SAMPLE:
                continue
            starts_word = not all(map(_LETTER_AT_END.search, name.split(part)[:-1]))
            kind = "an opposite is refused" if opposite else f"{_KEPT}, elsewhere"
            if not opposite and not starts_word:
                kind = f"{_KEPT}, inside a compound word"
            right = mentions(name, part) != opposite
            total.update({kind: 1, f"{kind}, right": right})
            languages.add(language)
            if not right and "--misses" in sys.argv:
                print(kind, language, part, name, sep="\t")
    print(f"| in {len(languages)} languages | pairs tried | share |\n|---|---|---|")
    for kind in sorted(kind for kind in total if not kind.endswith("right")):
        print(f"| {kind} | {total[kind]:,} | {total[f'{kind}, right'] / total[kind]:.1%} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
