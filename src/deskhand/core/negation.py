"""Negation: the words by which the rest of a name turns a part of it into its opposite.

An app does not say which language a name is in, so all are applied at once. A word that is common
in another sense elsewhere therefore counts only right beside the part, or not at all. The tables
are measured against the translations of desktop software by `benchmarks/names.py`.
"""

import re
from functools import cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.casefold().split())


# These negate what follows them in their clause.
_LEADING = _words(
    """no not never cannot dont without none nothing neither nor unable
    nicht nie niemals kein keine keinen keinem keiner keines nichts ohne nich keene
    niet nooit geen niets zonder moenie sonder neet gein gjin
    inte icke aldrig ingen inget inga utan ikke ikkje aldri intet uden uten
    ekki aldrei engin enginn ekkert engar engir án pole jokios neniuj tsy nén necun
    ne pas jamais sans aucun aucune impossible non nunca sin ningún ninguna ninguno ensin
    não sem nenhum nenhuma impossível ningunha senza nessun nessuna nessuno impossibile
    nol cence nissun nissune impussibil fără niciodată niciun nicio
    bez brak nigdy nikdy nelze není nejsou žádný žádná žádné žiadny žiadna žiadne nemožno
    nije nisu nema nikad nikada nemoj nikoli brez nia niama nav nevar nekad nėra niekada negalima
    nepavyko neizdevās nepodařilo nepodarilo neniam neniu nuk asnjë kurrë pamundur
    ei älä älkää ilman ära ilma mitte nem nincs nincsenek soha sose sosem ez ezin
    ní níl ná nid ddim peidio peidiwch methu heb ket ebet ulac
    не ни ні нет без никогда нельзя невозможно немає ніколи неможливо ня няма ніколі немагчыма
    није нису нема никад никада немој никога бе δεν δε μη μην χωρίς ποτέ όχι αδυναμία κανένα καμία
    καμιά отсутствует отсутствуют nenhuns biez չկա بغیر هېڅ नहि
    առանց არ ვერ ნუ לא אל אין ללא בלי אינו אינה ניט
    لا لم لن ليس غير بدون دون بلا عدم تعذر تعذّر إلغاء ألغ ألغِ هرگز لغو
    नहीं न मत बिना ਨਾ ਨਹੀਂ ਬਿਨਾਂ ਬਿਨਾ tidak jangan bukan belum tanpa tiada
    không đừng chưa huwag walang"""
)
# These negate, or reverse, only the word that follows them.
_ADJACENT = _words(
    """nu nun ni ej mai jo mos pa dim gan gun cha chan hep cap sen sens sense null nulle nic ale tak
    hindi غیر نه بې نا בלתי નહિં 안 못
    undo cancel stop disable annuler annulla deshacer desfazer cancelar anuluj cofnij zrušit zrušiť
    poništi prekliči angre ångra peru batal batalkan bỏ hủy huỷ ביטול בטל ακύρωση
    отменить отмена снять скасувати зняти поништи"""
)
# These negate the few words before them.
_TRAILING = _words(
    """nicht niet nie nich inte icke ikke ikkje ekki aldrig aldri nooit niemals pas jamais ket
    ej ez ebet puudub puuduvad rückgängig abbrechen visszavonása olmayan tuneye የለም
    отсутствует отсутствуют відсутній नाहीत नसलेले नइ નહી વગરનું அல்ல లేవు නොමැත නොවන
    nélkül gabe değil degil değildir yok olmadan deyil yoxdur emas yoʻq эмас йўқ емес жоқ эмес жок
    түгел юк биш үгүй бүү нест нашуд neke nake nayê nehate չէ չի չեն გარეშე არაა ئەمەس يوق
    نیست نشد نشده نشود نکن نکنید نکردن ندارد نه نہیں نہ نەکرا نییە
    नहीं न मत नहि नाही नका नये छैन होइन না নয় নেই নাই নহয় ছাড়া ਨਾ ਨਹੀਂ નથી નહિં નહિ નહીં ના ન વગર
    ନାହିଁ ନୁହଁ இல்லை வேண்டாம் లేదు కాదు వద్దు ಇಲ್ಲ ಬೇಡ അല്ല ഇല്ല വേണ്ട නැත නොහැක නොවේ එපා"""
)
# These answer a label, as in "Connected: no".
_ANSWERS = _words(
    "no false never none nein non não nee nej nei nie ne нет ні hayır 否 いいえ 아니요"
)
# A negation does not reach past these.
_CONJUNCTIONS = _words("and but und aber et mais pero mas maar och og но але")

# What comes just before the part, where that is no word of its own.
_PREFIX = r"""(
      (?<!\w) ( n' | (un|de|des|dis|neo|nyah|ਅਣ|আন)- )
    | (?<!\w) ( failed\sto | nu\s(este|sunt|există|se|s-a|a|poate|mai) ) \s (\S+\s){0,3}
    | ( [不未没沒無无勿](?![线線同来來]) | 取消 | 禁止 ) [\u4e00-\u9fff]{0,4} \s?
    | [非反] | (?<!\w)[别別] | 解除 | 撤[销銷消] | アン
    | (?<!\w) [미비불무안못]
    | (ไม่|อย่า|ห้าม|ไร้|เลิก|ปลด) [\u0e00-\u0e7f]{0,12} \s? | ບໍ່
    | (មិន|កុំ|គ្មាន|ពុំ) [\u1780-\u17ff\u200b]{0,12} | မ | (མ|མི)་
)\Z"""
# What comes just after it.
_SUFFIX = r"""
      (less|los|loos|löst?|løst?|maton|mätön|matta|mättä|mata|siz|sız|suz|süz|сыз|сіз|гүй)\b
    | [a-z]{0,2} (maton|mätön|t[ae]l[ae]n|atlan|etlen)\b | বিহীন | হীন | વિહીન | ହୀନ | ନାହିଁ | \S*\s?မရှိ
    | \s (नगर्|नभए|নকৰ|নকর) | ་? (ནི་)? (མ་|མི་|མིན|མེད)
    # Turkic verbs.
    | m[aeə]\b
    | ([iıuü]?[ln])? y?[ae]? (
          m[aeə] (d[aeə]n|d[iı]|m[iı]ş|y[iı]n\w*|z|s[iı]n|y[ae]n|y[ae]c[ae]k|m[aeə]k) | m[iıuü]yor
        | [мбп][ае] (й|у|ды|ді|ңыз|ңіз|ған|ген|стан|стен)?
      )\b
    # Japanese: kana or a verb such as 表示, and then the negative.
    | [\u3041-\u309f]{0,8} (ない|なし|ません|なかっ|ずに?|なく)
    | [をがはのに化]? (不可|不要|無効|無し|禁止|解除|失[敗败]|取り消|外す)
    # Korean.
    | [가-힣]{0,3} \s? ([가-힣]+지\s|수\s|사용\s)?
      (않|없|못|말[고기]|마(세요|십시오|\b)|안(함|됨|\b)|아님|아닙|해제|취소|불가)
    # Dravidian verbs, in which the negative is an ending.
    | \S* \s? \S* (வில்லை|யாது|ாதே|ாமல்|வேண்டாம்|లేదు|వద్దు|కుండా|ಿಲ್ಲ|ಬೇಡ|ಬೇಡಿ|ದೆ\s|ില്ല|മല്ല|രുത്|േണ്ട|ാതെ)
"""
# Punctuation ends a clause, unless it is inside a word, as in "a.txt".
_BREAK = r"[.,;:!?،؛।](?:\s|\Z)|[\n|•·—–…。、，：；！？()（）\[\]]|\s-\s"
_ASIDE = r"\([^()]*\)"
_SPACE = r"[\ufeff\s\-_\"“”„«»‘*&]+"
_LEADING_WORDS, _TRAILING_WORDS = 8, 2


def negates(before: str, part: str, after: str) -> bool:
    """Whether the text around a part negates it. All three are in lower case."""
    before, part, after = (each.replace("’", "'") for each in (before, part, after))
    if after.startswith((":", "：")) and _clauses(after[1:])[0].strip() in _ANSWERS:
        return True
    before, after = _clauses(before)[-1], _clauses(after)[0]
    if _compiled(_PREFIX).search(before) or _compiled(_SUFFIX).match(after):
        return True
    rest, *following = re.split(_SPACE, after)
    last = re.split(_SPACE, part)[-1]
    # "Can" is no part of "Cannot", nor "No" of "Now".
    if (rest[:1].isalpha() or rest == "'t") and _is_leading(last + rest) != _is_leading(last):
        return True
    # "No 17" is a number.
    before = re.sub(r"\bno (?=\d)", "", before + part[0])[:-1]
    preceding = [word for word in re.split(_SPACE, before) if word][::-1]
    if preceding and preceding[0] in _ADJACENT:
        return True
    return any(map(_is_leading, _reach(preceding, _LEADING_WORDS))) or any(
        word in _TRAILING for word in _reach(following, _TRAILING_WORDS)
    )


def _clauses(text: str) -> list[str]:
    """Without what is in brackets, which neither negates its clause nor ends it."""
    return re.split(_BREAK, re.sub(_ASIDE, " ", text))


def _is_leading(word: str) -> bool:
    return word in _LEADING or word.endswith("n't")


def _reach(words: list[str], count: int) -> list[str]:
    """The nearest words, which are given first, up to a conjunction."""
    words = words[:count]
    return words[: next((i for i, word in enumerate(words) if word in _CONJUNCTIONS), count)]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """On first use: most commands that load this module judge no part."""
    return re.compile(pattern, re.VERBOSE)
