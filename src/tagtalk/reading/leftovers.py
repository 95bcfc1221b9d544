"""Accounts for what no step has claimed: set aside openly, asked about, or left as unread."""

import re

from tagtalk.domain.catalog import Label
from tagtalk.domain.result import MOST_CHOICES, Message
from tagtalk.reading import governed, strays
from tagtalk.reading.context import Doubt
from tagtalk.reading.mentions import Mention
from tagtalk.reading.name_index import NameIndex
from tagtalk.reading.names import Names
from tagtalk.reading.slots import Slots
from tagtalk.reading.tokens import Token, any_has, unused, use
from tagtalk.reading.vocabulary import is_cjk

_VALUES_COMPARED = 200


def account(slots: Slots, names: Names, index: NameIndex) -> None:
    _Accounts(slots, names, index).settle()


def unknown_name(
    slots: Slots, tokens: list[Token], index: NameIndex, label: Label | None = None
) -> Doubt:
    """Asks about a name that nothing has, offering the nearest tags, or values of the label."""
    from rapidfuzz import fuzz, process, utils

    start, end = _written_word(slots.text, tokens)
    name = slots.text[start:end]
    known = list(label.values) if label else [entity.name for entity in index.series]
    if len(known) > MOST_CHOICES:
        scored = process.extract(
            name, known, scorer=fuzz.WRatio, processor=utils.default_process, limit=MOST_CHOICES
        )
        known = [match[0] for match in scored]
    question = Message(f"clarify.unknown_{'value' if label else 'tag'}", name=name, choices=known)
    return Doubt(question, {choice: choice for choice in known}, start, end)


def _written_word(text: str, tokens: list[Token]) -> tuple[int, int]:
    """The whole of a word such as FIC-102.PV that these tokens are part of."""
    start, end = tokens[0].start, tokens[-1].end
    before = re.search(r"[A-Za-z0-9._/-]*$", text[:start])
    after = re.match(r"(?:[._/-]?[A-Za-z0-9])*", text[end:])
    return start - len(before[0] if before else ""), end + len(after[0] if after else "")


class _Accounts:
    def __init__(self, slots: Slots, names: Names, index: NameIndex) -> None:
        self.slots, self.names, self.index = slots, names, index
        self.homes = names.homes(index)
        self.set_aside: list[str] = []
        self.filters = governed.unread_filters(slots, index)

    def settle(self) -> None:
        slots, names = self.slots, self.names
        slots.doubt = slots.doubt or self._unknown_code()
        for mention in (*names.series, *names.values, *names.columns, *names.tables):
            slots.doubt = self._wrong_number(mention) or self._wrong_owner(mention) or slots.doubt
        is_premise = "premise" in slots.intent.cues
        for token in unused(slots.tokens):
            if token.has("set_aside"):
                self.set_aside.append(token.text)
            elif strays.is_stray(token):
                self._stray(token, is_premise and token not in self.filters)
            elif token in self.filters or (
                token.has(*strays.MUST_BE_USED) and not is_premise and strays.matters(token, slots)
            ):
                slots.unread.append(token.text)
            elif token.number is not None and not self._is_idle_number(token):
                slots.numbers.append(token.number)
        intent = slots.intent
        says_enough = intent.says_what or slots.conditions or "view" in slots.options or is_premise
        if not says_enough:  # then what was not understood may be the very thing that is asked
            slots.unread += [
                token.text
                for token in slots.tokens
                if token.is_unknown and token.text in self.set_aside
            ]
        elif self.set_aside:
            slots.notes.append(
                Message("assume.set_aside", words=list(dict.fromkeys(self.set_aside)))
            )

    def _stray(self, token: Token, is_premise: bool) -> None:
        slots = self.slots
        is_harmless = token not in self.filters and strays.is_harmless(token, slots)
        if self._is_another_name(token):
            self.set_aside.append(token.text)
        elif token.has("quantity") and not (is_harmless and self.names.series):
            slots.doubt = slots.doubt or unknown_name(slots, [token], self.index)
        elif label := self._label_for(token, is_harmless):
            slots.doubt = unknown_name(slots, [token], self.index, label)
        else:
            (self.set_aside if is_premise or is_harmless else slots.unread).append(token.text)

    def _is_idle_number(self, token: Token) -> bool:
        """ "Which one", "all 3 pumps", or a figure in an aside: "it should log at 1 Hz"."""
        counts = token.precedes("thing", "counter", "noun", "plural", "quantity")
        counts &= not token.precedes("unit")
        is_few = token.is_whole and (
            not token.text.isdecimal() or token.follows("all", "pronoun", "the")
        )
        is_few_of_them = token.text.isalpha() and token.follows("all", "pronoun")  # "those two"
        is_rate = self.slots.intent.run is not None and token.precedes("unit=Hz")
        is_aside = token.has("aside") and "premise" not in self.slots.intent.cues
        return token.has("pronoun") or (counts and is_few) or is_few_of_them or is_rate or is_aside

    def _is_another_name(self, token: Token) -> bool:
        """ "Oil temp (OT)", or "passengers" where the data has one tag and it has no name."""
        bracket = token.near(1, "mark=(", past=("concept", "thing"))
        owner = token.neighbour(-1, past=("mark=(",)) if token.follows("mark=(") else None
        if (bracket and bracket.after and bracket.after.tags) or (owner and owner.tags):
            return True
        if token.has("quantity") and self._says_what_they_measure(token):
            return True
        if not all(table.has_unnamed_tag for table in self.homes):
            return False
        is_filter = token.follows("in", "restrict") or token.touches(1, "stat", "span")
        if token.has("quantity"):
            is_described = any(word.is_quantity for e in self.index.series for word in e.words)
            return token.has("additive") and not is_described
        return (token.comes_last and not token.precedes("restrict")) or not is_filter

    def _says_what_they_measure(self, token: Token) -> bool:
        """ "Appliance energy" and "the price of Brent", where the tags' names do not say."""
        named = [entity for mention in self.names.series for entity in mention.found]
        if not named:
            return self.slots.intent.op == "describe" and token.follows("pronoun", "the")
        is_bare = not any(word.is_quantity for entity in named for word in entity.words)
        is_rival = any(
            token.near(step, "and", "compare", "with", "cmp", "post") for step in (1, -1)
        )
        is_tested = any_has(token.walk(-1), "while", "with") and bool(self.slots.conditions)
        needs_second = self.slots.intent.op == "corr" and len(named) < 2
        return is_bare and not (is_rival or is_tested or needs_second)

    def _unknown_code(self) -> Doubt | None:
        """Letters and digits together, as in TT-4012, are a name even if nothing has it."""
        for number in unused(self.slots.tokens, "number"):
            letters = number.neighbour(-1, past=("hyphen", "mark=_"))
            if not (
                letters
                and number.is_whole
                and number.is_attached
                and letters.after
                and letters.after.is_attached
            ):
                continue
            if (
                letters.text.isascii()
                and letters.text.isalpha()
                and not letters.has("top", "last", "first", "month")
            ):
                start, end = _written_word(self.slots.text, [letters, number])
                use(*(token for token in self.slots.tokens if start <= token.start < end))
                label = self._label_like(self.slots.text[start:end])
                return unknown_name(self.slots, [letters, number], self.index, label)
        return None

    def _label_like(self, text: str) -> Label | None:
        """A label whose values start or end as this text does: 울산점 is like 부산점."""
        text = text.lower()
        stem = text.rstrip("0123456789")
        for label in (label for table in self.index.catalog.tables for label in table.labels):
            values = [value.lower() for value in label.values[:_VALUES_COMPARED]]
            ends_alike = (
                is_cjk(text) and len(text) > 1 and sum(v[-1:] == text[-1] for v in values) >= 2
            )
            if ends_alike or (stem != text and any(value.startswith(stem) for value in values)):
                return label
        return None

    def _label_for(self, token: Token, is_harmless: bool) -> Label | None:
        """An unknown word may be a station or a machine, if the data has such."""
        if label := self._label_like(token.text):
            return label
        is_proper = token.text[0].isupper() or bool(token.near(-1, "in", past=("the",)))
        if is_harmless or not (token.is_unknown and is_proper):
            return None
        named = {mention.found[0].column for mention in self.names.values}
        is_listed = token.near(-1, "and", "compare") or token.near(1, "and", "compare")
        splitting = (label for table in self.homes for label in table.labels if label.splits_series)
        return next((label for label in splitting if is_listed or label.name not in named), None)

    def _wrong_number(self, mention: Mention) -> Doubt | None:
        """ "Freezer 3", where there are two."""
        entity, last = mention.found[0], mention.tokens[-1]
        number = last.near(1, "number", past=("numbered",))
        takes_one = last.number is None and any(
            f"{key}#" in self.index.postings for key in last.keys
        )
        if not (number and number.is_whole and takes_one) or number.precedes("unit", "counter"):
            return None
        use(number)
        is_label = entity.kind in ("value", "column")
        label = entity.tables[0].labels_by_name[entity.column or entity.name] if is_label else None
        return unknown_name(self.slots, [mention.tokens[0], number], self.index, label)

    def _wrong_owner(self, mention: Mention) -> Doubt | None:
        """ "Tyre pressure" is not Oil_Pressure; but "motor current" may be a tag called Current."""
        entity, first = mention.found[0], mention.tokens[0]
        owner = first.neighbour(-1, past=("owns",))
        if not (entity.is_series and owner) or owner.used:
            return None
        unsaid = [
            word for found in mention.found if found.kind == "tag" for word in mention.unsaid(found)
        ]
        doubt = (
            unknown_name(self.slots, [owner, mention.tokens[-1]], self.index)
            if owner.has("thing") or strays.is_stray(owner)
            else None
        )
        if owner.has("thing"):
            return (
                doubt if any(word.is_thing for word in unsaid) and not owner.has("line") else None
            )
        if doubt is None or owner.has("quantity") or self._is_another_name(owner):
            return None
        if label := self._label_for(owner, is_harmless=False):
            return unknown_name(self.slots, [owner], self.index, label)
        use(owner)
        has_stations = any(x.splits_series for table in entity.tables for x in table.labels)
        is_amount = any("+additive" in word.keys for word in entity.words)
        # "Online sales" may be a part of the sales, and "Chicago temperature" one station's.
        may_be_a_filter = owner.is_unknown and (
            is_amount or (has_stations and not self.names.values)
        )
        if unsaid or mention.found[1:] or may_be_a_filter:
            return doubt
        self.set_aside.append(owner.text)
        return None
