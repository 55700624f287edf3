"""What happens to a tidy description on its way to us: short forms, slips, dictation and chat."""

from __future__ import annotations

import re
from functools import cache
from random import Random

from rendezvous.describe.agreement import rewritten, without_accents
from rendezvous.describe.wordbook import Wordbook
from rendezvous.describe.wording import render
from rendezvous.maps.words import fold
from rendezvous.relations.naming import Naming
from rendezvous.text.language import load_language
from rendezvous.text.templates import Piece, Text

# How often each thing is done to a text, or to a name in it.
SHORT_STREETS = 0.42
SHORT_WORDS = 0.14
OTHER_NAME = 0.25
OTHER_STREET_NAME = 0.07
PARTIAL_NAME = 0.14
TYPO = 0.12
REGIONAL = 0.2
NO_ACCENTS = 0.4
CHAT = 0.36
DICTATED = 0.1
LOWER_CASE = 0.14
UPPER_CASE = 0.035

_NOTHING = "(?!)"


class _Swaps:
    """Words, each with the forms that may stand for it."""

    def __init__(self, forms: dict[str, list[str]]) -> None:
        self._forms = forms
        words = "|".join(sorted(forms, key=len, reverse=True)) or _NOTHING
        self._pattern = re.compile(rf"\b(?:{words})\b(?!['-])", re.IGNORECASE)

    def made(self, text: str, random: Random) -> str:
        def swapped(match: re.Match[str]) -> str:
            return (
                random.choice(self._forms.get(match[0].lower(), [match[0]]))
                if random.random() < 0.8
                else match[0]
            )

        return self._pattern.sub(swapped, text)


def _with_words_joined(text: Text) -> Text:
    """Templates build words and phrases from several pieces, and a replacement must see them whole."""
    joined: Text = []
    for piece in text:
        if joined and piece.role == joined[-1].role == "words":
            piece = Piece(joined.pop().text + piece.text)
        joined.append(piece)
    return joined


class Noise:
    """The habits of one language's writers, from its templates/words.toml."""

    def __init__(self, book: Wordbook) -> None:
        self._book, self._words = book, book.words
        self._short, self._short_in_streets, self._regional = (
            _Swaps(book.words.get(table, {}))
            for table in ("short_forms", "short_street_forms", "regional_forms")
        )
        self.sides = frozenset(book.words.get("street_sides", ()))
        ending = book.words.get("ordinal_ending", _NOTHING)
        self.ordinal = re.compile(rf"\b(\d{{1,3}})(?:{ending})\b")
        thousands, decimal = (
            re.escape(book.grammar["numbers"][f"{name}_mark"]) for name in ("thousands", "decimal")
        )
        self._number = re.compile(
            rf"(?P<whole>\d{{1,3}}{thousands or _NOTHING}\d{{3}}|\d+)"
            rf"(?:{decimal}(?P<decimals>\d+))?(?P<ending>(?:{ending})\b)?"
        )

    def _short_street(self, name: str, random: Random) -> str:
        """ "West 23rd Street" as "W 23rd St", "23rd", "West 23 Street" or "twenty-third street"."""
        words = name.split()
        is_numbered = bool(self.ordinal.search(name))
        has_core = not {*fold(" ".join(words[:-1])).split()} <= load_language().ordinary_words
        if has_core and words[0].lower() in self.sides and random.random() < (0.35 if is_numbered else 0.15):
            words = words[1:]
        is_untyped = (
            has_core and words[-1].lower() in load_language().concepts.street_type and random.random() < 0.33
        )
        name = " ".join(words[:-1] if is_untyped else words)
        roll = random.random()
        if roll < 0.15 and (len(words) > 2 or not is_untyped):
            name = self.ordinal.sub(r"\1", name)
        elif roll < 0.4:
            name = self.ordinal.sub(lambda m: self._spelt_ordinal(m, random), name)
        if (
            len(words) > 2
            and words[0].lower() in load_language().concepts.street_type
            and words[1][0].isupper()
            and random.random() < 0.2
        ):
            name = name.split(maxsplit=1)[-1]
        name = rewritten(name, self._words.get("short_street_endings", ()))
        return self._short_in_streets.made(name, random)

    def _spelt_ordinal(self, match: re.Match[str], random: Random) -> str:
        if int(match[1]) > 12 and random.random() < 0.6:
            return match[0]
        return self._book.spelt(int(match[1]), ordinal=True).replace(" ", random.choice("- ")).capitalize()

    def _other_name(self, piece: Piece, naming: Naming, random: Random) -> str:
        if piece.row < 0:
            return piece.text
        if random.random() < OTHER_NAME and (others := naming.other_names(piece.row)):
            return random.choice(others)
        if random.random() < PARTIAL_NAME and (parts := naming.partial_names(piece.row)):
            return random.choice(parts)
        name = piece.text
        if random.random() < 0.25:
            for pattern, replacement in self._words["careless_names"]:
                name = re.sub(pattern, replacement, name)
        return name

    def _misspell(self, word: str, random: Random) -> str:
        at = random.randrange(1, len(word) - 1)
        letter = word[at]
        keys = next((row for row in self._words["keyboard"] if letter in row), letter)
        beside = keys[max(keys.index(letter) - 1, 0) : keys.index(letter) + 2].replace(letter, "") or letter
        slips = ["", letter * 2, random.choice("aeiou" if letter in "aeiouy" else beside)]
        if random.random() < 0.3:
            return word[:at] + word[at + 1] + letter + word[at + 2 :]
        return word[:at] + random.choice(slips) + word[at + 1 :]

    def with_typo(self, text: Text, random: Random) -> Text:
        """One slip, more likely in a name or a street than in another word."""
        spots = [
            (index, match)
            for index, piece in enumerate(text)
            if piece.role != "coordinate"
            for match in re.finditer(r"[^\W\d]{5,}", piece.text)
        ]
        if not spots:
            return text
        index, match = random.choices(spots, [1 if text[index].role == "words" else 4 for index, _ in spots])[
            0
        ]
        slipped = (
            match.string[: match.start()] + self._misspell(match[0], random) + match.string[match.end() :]
        )
        return [*text[:index], text[index]._replace(text=slipped), *text[index + 1 :]]

    def _spoken_number(self, match: re.Match[str], random: Random) -> str:
        whole = int(re.sub(r"\D", "", match["whole"]))
        if whole >= 10_000:
            return match[0]
        words = self._book.spelt(whole, ordinal=bool(match["ending"]))
        dictation = self._words["dictation"]
        for habit in dictation.get("numbers", ()):
            if whole > habit["over"] and random.random() < habit["share"]:
                words = re.sub(habit["pattern"], habit["replacement"], words)
        decimals = [self._book.spelt(int(digit)) for digit in match["decimals"] or ""]
        return " ".join(["", words, *[dictation["decimal_word"]] * bool(decimals), *decimals, ""])

    def _dictated(self, piece: Piece, spell_numbers: bool, random: Random) -> Piece:
        """As speech-to-text writes it."""
        text = piece.text.lower()
        if piece.role == "coordinate":
            return piece._replace(text=f"{text} ")
        for sign, word in self._words["dictation"]["signs"].items():
            text = text.replace(sign, word)
        if spell_numbers:
            text = self._number.sub(lambda match: self._spoken_number(match, random), text)
        text = re.sub("['’]", self._words["dictation"]["apostrophe"], text)
        return piece._replace(
            text=text if piece.role == "number" else re.sub(r"[-–—,.!?;:()/+~#\"]", " ", text)
        )

    def roughen(self, text: Text, naming: Naming, random: Random, *, is_long: bool) -> str:
        """The text as someone might really send it. Long ones are written with more care."""

        def happens(probability: float) -> bool:
            return random.random() < probability * (0.6 if is_long else 1)

        is_dictated, short_streets, short_words = (
            happens(DICTATED),
            happens(SHORT_STREETS),
            happens(SHORT_WORDS),
        )
        is_regional = happens(REGIONAL)
        pieces = []
        for piece in _with_words_joined(text):
            words = piece.text
            if (
                piece.role == "street"
                and piece.row in naming.other_street_names
                and happens(OTHER_STREET_NAME)
            ):
                words = random.choice(naming.other_street_names[piece.row])
            elif piece.role == "street" and short_streets:
                words = self._short_street(words, random)
            elif piece.role == "name":
                words = self._other_name(piece, naming, random)
            if piece.role == "words" and is_regional:
                words = self._regional.made(words, random)
            if piece.role == "words" and short_words and not is_dictated:
                words = self._short.made(words, random)
            pieces.append(piece._replace(text=words))
        if happens(TYPO):
            pieces = self.with_typo(pieces, random)
        if happens(CHAT):
            pieces = self._book.rules.expand("chat.around", {"text": pieces}, random)
        if is_dictated:
            spell_numbers = random.random() < 0.7
            pieces = [self._dictated(piece, spell_numbers, random) for piece in pieces]
        written = render(pieces, self._book, capitals=not is_dictated and (is_long or random.random() < 0.45))
        if happens(LOWER_CASE):
            written = written.lower()
        elif happens(UPPER_CASE):
            written = written.upper()
        if not (is_dictated or happens(NO_ACCENTS)):
            return written
        if (letters := self._words.get("plain_letters")) and random.random() < 0.7:
            written = written.translate(str.maketrans(letters))
        return without_accents(written)


noise_of = cache(Noise)
