"""Finds the stretches of a question that name something in the catalog."""

from dataclasses import dataclass, field

from tagtalk.reading.name_index import Entity, NameIndex, Word
from tagtalk.reading.tokens import Token, any_has

# A word with only these roles does nothing in a question but name things.
_NAMING_ROLES = frozenset(
    {"concept", "quantity", "thing", "plain", "additive", "also", "skip", "hint", "plural", "rate",
     "inflected", "mended", "state", "quiet", "unsupported", "aside", "purpose", "counter_name",
     "request", "counted_thing", "unwanted", "duration", "occasion", "period", "few",
     "sense", "switch", "activity", "journey", "present"}
)  # fmt: skip
_GRAMMAR = ("glue", "mark", "not", "yesno", "span", "all", "and", "speaker", "pronoun")
_AFTER_A_FIGURE = ("part", "span", "post", "meridiem", "unit", "counter")


@dataclass(eq=False)
class Mention:
    tokens: list[Token]
    terms: list[set[int]]  # for each token, the entities that it matches
    keys: set[str] = field(default_factory=set)
    found: list[Entity] = field(default_factory=list)

    @property
    def places(self) -> set[int]:
        return set.intersection(*self.terms)

    @property
    def exact(self) -> set[int]:
        return {place for token in self.tokens for place in token.exact} & self.places

    @property
    def is_weak(self) -> bool:
        """Made of words such as "pump", "used" or "value", which are often said in passing."""
        passing = ("thing", "skip", "plain", "additive", "quiet")
        return not self.exact and all(
            t.has(*passing) and not t.has("quantity") for t in self.tokens
        )

    def unsaid(self, entity: Entity) -> list[Word]:
        """The words of the entity's name that tell it from others and were not said."""
        return [word for word in entity.words if not word.is_plain and not word.keys & self.keys]

    def near(self, step: int, *roles: str) -> Token | None:
        return self.tokens[-1 if step > 0 else 0].near(step, *roles)


def find_mentions(tokens: list[Token], index: NameIndex) -> list[Mention]:
    return _Finder(tokens, index).mentions()


def _is_naming(token: Token) -> bool:
    return token.roles.keys() <= _NAMING_ROLES or token.has("quantity", "thing")


class _Finder:
    def __init__(self, tokens: list[Token], index: NameIndex) -> None:
        self.tokens, self.index = tokens, index
        self.taken: set[Token] = set()
        self._is_shouted = all(t.text.isascii() and t.text == t.text.upper() for t in tokens)

    def mentions(self) -> list[Mention]:
        found: list[Mention] = []
        for token in self.tokens:
            if token not in self.taken and token.is_name and self._can_start(token):
                mention = Mention([token], [self._term(token)], set(token.keys))
                self._grow(mention, 1)
                self._grow(mention, -1)
                found += [mention, *self._listed_siblings(mention)]
                self.taken.update(token for one in found for token in one.tokens)
        return found

    def _term(self, token: Token) -> set[int]:
        places = self.index.matching(token.keys) | token.exact
        return places & self.index.matching((f"~{token.get('also')}",)) or places

    def _kinds(self, places: set[int] | frozenset[int]) -> set[str]:
        return {self.index.entities[place].kind for place in places}

    def _has_other(self, token: Token, *roles: str) -> bool:
        others = (t for t in self.tokens if t is not token and not t.has("quantity"))
        return any_has(others, *roles)

    # Where a name starts

    def _can_start(self, token: Token) -> bool:
        if token.has("literal", "number") or (token.has("unit") and token.follows("number")):
            return False
        number = token.near(1, "number", past=("hyphen",))
        numbered = (f"{key}#{number.text.lstrip('0')}" for key in token.keys if number)
        if not token.has("glue") and any(key in self.index.postings for key in numbered):
            return True
        if number and token.has("noun=tag") and self._is_one_of_them(token, number):
            return True
        if token.has("line"):  # a line on a chart
            return not any_has(self.tokens, "view", "show")
        if token.has(*_GRAMMAR):
            return self._is_spelt_as_a_name(token)
        if _is_naming(token):
            is_adjective = token.has("stat") and self._qualifies_another(token)  # current pressure
            return not is_adjective and (bool(token.exact) or not token.has("quiet"))
        return self._is_name_rather_than_word(token)

    def _is_one_of_them(self, noun: Token, number: Token) -> bool:
        """ "Meter 1" is M1 in a column called meter_id."""
        return bool(self._term(noun) & self.index.matching((number.text.lstrip("0"),)))

    def _qualifies_another(self, token: Token) -> bool:
        following = token.after
        if following is None or not following.is_name or not _is_naming(following):
            return False
        return not self._term(token) & self._term(following)

    def _is_spelt_as_a_name(self, token: Token) -> bool:
        """ "DO" and "AT" are tags, where "do" and "at" are mostly not."""
        kinds = self._kinds(token.exact) - {"column"}
        if len(token.text) > 1 and token.text.isupper() and not self._is_shouted:
            kinds |= self._kinds(self.index.matching(token.keys)) & {"tag"}  # the DO of Basin_DO
        if "value" in kinds and token.has("state") and token.follows("yesno"):
            return True  # "while the fan is on"
        is_capitals = token.text.isupper() and (token.before is not None or len(token.text) > 1)
        is_object = token.follows("stat", "view", "of") and (
            not token.after or token.precedes("in", "stop")
        )
        is_foreign = token.text.isascii() and token.after is not None and token.after.comes_last
        return bool(kinds) and (is_capitals or ("tag" in kinds and (is_object or is_foreign)))

    def _is_name_rather_than_word(self, token: Token) -> bool:
        """For a word that also has a job in questions, as a tag called Count or High has."""
        kinds = self._kinds(token.exact)
        if token.has("month", "weekday"):
            return False
        if token.has("concept") and token.has("outside"):  # but not "outside 2 to 5"
            return not token.near(1, "number", "literal", "limit", "span", "shift", "between")
        if token.has("data", "noun") and "tag" not in kinds:
            return bool(kinds & {"column", "value"})
        if "tag" in kinds and token.has("stat", "ask", "direction", "lean"):
            has_job_done = self._has_other(token, "stat", "direction", "view", "op", "cmp")
            return has_job_done and not self._qualifies_another(token)
        return "tag" in kinds or (bool(kinds) and not token.has("stat", "op", "view"))

    # How far it goes

    def _grow(self, mention: Mention, step: int) -> None:
        edge, passed = mention.tokens[-1 if step > 0 else 0], list[Token]()
        for token in edge.walk(step):
            if token in self.taken:
                return
            is_adjacent = all(t.has("mark", "numbered") for t in passed)
            if token.number is not None:
                term = self._number_term(mention, edge, token, step) if is_adjacent else set()
                keys = {f"{token.number:.0f}"}
            else:
                term, keys = self._word_term(mention, token, is_adjacent, step), set(token.keys)
            if term:
                place = len(mention.tokens) if step > 0 else 0
                mention.tokens.insert(place, token)
                mention.terms.insert(place, term)
                mention.keys |= keys
                edge, passed = token, []
            elif token.has("glue", "numbered") or (
                token.has("hyphen", "mark=/") and token.is_attached
            ):
                passed.append(token)
            else:
                return

    def _word_term(self, mention: Mention, token: Token, is_adjacent: bool, step: int) -> set[int]:
        """What the token matches as one more word of the mention; nothing if it cannot be one."""
        term = self._term(token)
        if is_adjacent and token.has("concept") and not mention.places & term:
            term = self._by_wider_meaning(mention, token)
        shared = mention.places & term
        is_repeat = set(token.keys) <= mention.keys and bool(token.keys) and not token.exact
        is_second_name = token.exact and mention.exact and not token.exact & mention.exact
        if (
            not shared
            or token.has("literal", "mark")
            or is_repeat
            or (is_second_name and not is_adjacent)
        ):
            return set()
        if not _is_naming(token) and not (
            is_adjacent and self._can_give_up_its_job(token, shared, step)
        ):
            return set()
        # "Solar power" in a file called solar_power is still the tag that measures it.
        is_quantity = any_has((token, *mention.tokens), "quantity")
        has_tag = "tag" in self._kinds(term | mention.places)
        is_only_a_table = not any(
            self.index.entities[i].kind != "table" or self.index.entities[i].is_series
            for i in shared
        )
        return set() if is_quantity and has_tag and is_only_a_table else term

    def _by_wider_meaning(self, mention: Mention, token: Token) -> set[int]:
        """ "Power usage" is Usage_kWh: with a second word, power may be anything of its kind."""

        def wider(word: Token) -> set[int]:
            concepts = (word.get("concept") or "").split(",") if word.has("quantity") else []
            return self.index.matching(tuple(f"{sign}{name}" for name in concepts for sign in "~@"))

        if mention.places & wider(token):
            return wider(token)
        if (
            len(mention.tokens) == 1
            and not mention.exact
            and wider(mention.tokens[0]) & self._term(token)
        ):
            mention.terms[0] = wider(mention.tokens[0])
            return self._term(token)
        return set()

    def _can_give_up_its_job(self, token: Token, shared: set[int], step: int) -> bool:
        if token.has("glue", "yesno", "to", "and"):
            return step > 0 and len(token.text) == 1  # line A
        if not token.has("stat", "direction"):
            return True
        # In "max temp" the word picks temp_max and is the statistic too. In "mean max temp" not.
        is_spare = not token.has("direction") and self._has_other(token, "stat", "direction")
        after_a_statistic = token.near(-1, "stat", "direction", past=("glue", "every"))
        return is_spare and (
            step > 0 or bool(after_a_statistic) or self._kinds(shared) == {"value"}
        )

    def _number_term(self, mention: Mention, edge: Token, token: Token, step: int) -> set[int]:
        # 2호기 and 1번 펌프 put the number first.
        is_numbered = token.precedes("numbered") or (step < 0 and token.end == edge.start)
        is_figure = token.precedes(*_AFTER_A_FIGURE) and not (token.after and token.after.is_name)
        if (
            not token.is_whole
            or token.has("ordinal")
            or not (is_numbered or (step > 0 and not is_figure))
        ):
            return set()
        number = f"{token.number:.0f}"
        paired = self.index.matching(tuple(f"{key}#{number}" for key in edge.keys))
        if mention.places & paired:
            return paired
        # "Pump 101" may be P-101, but "floor 12" is not Floor03.Room12.
        with_own_number = self.index.matching(tuple(f"{key}#" for key in edge.keys))
        anywhere = self.index.matching((number,)) - with_own_number
        return anywhere if mention.places & anywhere and not token.precedes("month") else set()

    def _listed_siblings(self, mention: Mention) -> list[Mention]:
        """ "Line 1, 2 and 3" names three lines."""
        last, stem = mention.tokens[-1], self._stem(mention)
        found: list[Mention] = []
        while stem and (joint := last.touches(1, "and", "compare", "mark=,")):
            item = joint.neighbour(1, past=("and",))
            if item is None or item.precedes(*_AFTER_A_FIGURE, "month"):
                break
            key = f"{item.number:.0f}" if item.is_whole else item.text.lower()
            terms = [*stem, self.index.matching((key,))]
            if not (item.is_whole or len(key) == 1) or not set.intersection(*terms):
                break
            found.append(
                Mention([item], terms, {key} | {k for t in mention.tokens[:-1] for k in t.keys})
            )
            last = item
        return found

    def _stem(self, mention: Mention) -> list[set[int]]:
        """The terms of a mention but for the number or letter that it ends in."""
        last = mention.tokens[-1]
        if last.number is not None or len(last.text) == 1:
            return mention.terms[:-1]
        if not (last.exact and last.text[-1].isdecimal()):
            return []
        words = self.index.entities[min(last.exact)].words[:-1]
        spelt = (
            tuple(key for key in word.keys if not any(map(str.isdecimal, key))) for word in words
        )
        return list(filter(None, map(self.index.matching, spelt)))
