"""What happens to a tidy description on its way to us: short forms, slips, dictation and chat."""

from __future__ import annotations

import re
import unicodedata
from random import Random

from rendezvous.describe.wording import number_in_words, render
from rendezvous.maps.words import fold
from rendezvous.relations.naming import Naming
from rendezvous.text.language import load_language
from rendezvous.text.templates import GRAMMAR, WORDS, Piece, Text

# How often each thing is done to a text, or to a name in it.
SHORT_STREETS = 0.42
SHORT_WORDS = 0.14
OTHER_NAME = 0.25
OTHER_STREET_NAME = 0.07
PARTIAL_NAME = 0.14
TYPO = 0.12
BRITISH = 0.2
NO_ACCENTS = 0.4
CHAT = 0.36
DICTATED = 0.1
LOWER_CASE = 0.14
UPPER_CASE = 0.035

_SHORT: dict[str, list[str]] = WORDS["short_forms"]
_SHORT_IN_STREETS: dict[str, list[str]] = WORDS["short_street_forms"]
_BRITISH: dict[str, list[str]] = WORDS["british"]
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
SIDES = ("north", "south", "east", "west")
ORDINAL = re.compile(r"\b(\d{1,3})(?:st|nd|rd|th)\b")


def _any_of(words: dict[str, list[str]]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(words, key=len, reverse=True))})\b(?!['-])", re.IGNORECASE)


_SHORT_WORD, _SHORT_STREET_WORD, _AMERICAN_WORD = map(_any_of, (_SHORT, _SHORT_IN_STREETS, _BRITISH))


def _replace(text: str, pattern: re.Pattern[str], forms: dict[str, list[str]], random: Random) -> str:
    return pattern.sub(lambda m: random.choice(forms[m[0].lower()]) if random.random() < 0.8 else m[0], text)


def _short_street(name: str, random: Random) -> str:
    """ "West 23rd Street" as "W 23rd St", "23rd", "West 23 Street" or "twenty-third street"."""
    words = name.split()
    is_numbered = bool(ORDINAL.search(name))
    has_core = not {*fold(" ".join(words[:-1])).split()} <= load_language().ordinary_words
    if has_core and words[0].lower() in SIDES and random.random() < (0.35 if is_numbered else 0.15):
        words = words[1:]
    is_untyped = (
        has_core and words[-1].lower() in load_language().concepts.street_type and random.random() < 0.33
    )
    name = " ".join(words[:-1] if is_untyped else words)
    roll = random.random()
    if roll < 0.15 and (len(words) > 2 or not is_untyped):
        name = ORDINAL.sub(r"\1", name)
    elif roll < 0.4:
        name = ORDINAL.sub(lambda m: _spelt_ordinal(m, random), name)
    if (
        len(words) > 2
        and words[0].lower() in load_language().concepts.street_type
        and words[1][0].isupper()
        and random.random() < 0.2
    ):
        name = name.split(maxsplit=1)[-1]
    return _replace(name, _SHORT_STREET_WORD, _SHORT_IN_STREETS, random)


def _spelt_ordinal(match: re.Match[str], random: Random) -> str:
    if int(match[1]) > 12 and random.random() < 0.6:
        return match[0]
    return number_in_words(int(match[1]), ordinal=True).replace(" ", random.choice("- ")).capitalize()


def _other_name(piece: Piece, naming: Naming, random: Random) -> str:
    if piece.row < 0:
        return piece.text
    if random.random() < OTHER_NAME and (others := naming.other_names(piece.row)):
        return random.choice(others)
    if random.random() < PARTIAL_NAME and (parts := naming.partial_names(piece.row)):
        return random.choice(parts)
    if random.random() < 0.25:
        return re.sub("^The |['’]", "", piece.text).replace(" & ", " and ")
    return piece.text


def _misspell(word: str, random: Random) -> str:
    at = random.randrange(1, len(word) - 1)
    letter = word[at]
    keys = next((row for row in _KEY_ROWS if letter in row), letter)
    beside = keys[max(keys.index(letter) - 1, 0) : keys.index(letter) + 2].replace(letter, "") or letter
    slips = ["", letter * 2, random.choice("aeiou" if letter in "aeiouy" else beside)]
    if random.random() < 0.3:
        return word[:at] + word[at + 1] + letter + word[at + 2 :]
    return word[:at] + random.choice(slips) + word[at + 1 :]


def with_typo(text: Text, random: Random) -> Text:
    """One slip, more likely in a name or a street than in another word."""
    spots = [
        (index, match)
        for index, piece in enumerate(text)
        if piece.role != "coordinate"
        for match in re.finditer(r"[^\W\d]{5,}", piece.text)
    ]
    if not spots:
        return text
    index, match = random.choices(spots, [1 if text[index].role == "words" else 4 for index, _ in spots])[0]
    slipped = match.string[: match.start()] + _misspell(match[0], random) + match.string[match.end() :]
    return [*text[:index], text[index]._replace(text=slipped), *text[index + 1 :]]


def _spoken_number(match: re.Match[str], random: Random) -> str:
    whole = int(match["whole"].replace(",", ""))
    if whole >= 10_000:
        return match[0]
    words = number_in_words(whole, ordinal=bool(match["ending"]))
    if whole > 100 and random.random() < 0.3:
        words = re.sub(r"hundred (?=\w)", "hundred and ", words)
    if random.random() < 0.3:
        words = re.sub("^one (?=hundred|thousand)", "a ", words)
    decimals = "".join(f" {number_in_words(int(digit))}" for digit in match["decimals"] or "")
    return f" {words}{' point' * bool(decimals)}{decimals} "


def _dictated(piece: Piece, spell_numbers: bool, random: Random) -> Piece:
    """As speech-to-text writes it."""
    text = piece.text.lower()
    if piece.role == "coordinate":
        return piece._replace(text=f"{text} ")
    for sign, word in (
        ("&", " and "),
        ("@", " at "),
        ("1/2", " half "),
        ("1/4", " quarter "),
        ("3/4", " three quarter "),
    ):
        text = text.replace(sign, word)
    if spell_numbers:
        number = r"(?P<whole>\d{1,3},\d{3}|\d+)(?:\.(?P<decimals>\d+))?(?P<ending>(?:st|nd|rd|th)\b)?"
        text = re.sub(number, lambda match: _spoken_number(match, random), text)
    text = re.sub("['’]", "", text)
    return piece._replace(text=text if piece.role == "number" else re.sub(r"[-–—,.!?;:()/+~#\"]", " ", text))


def _without_accents(text: str) -> str:
    """Only Latin letters lose their marks, since other scripts need them."""
    return unicodedata.normalize(
        "NFC", re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text))
    )


def _with_words_joined(text: Text) -> Text:
    """Templates build words and phrases from several pieces, and a replacement must see them whole."""
    joined: Text = []
    for piece in text:
        if joined and piece.role == joined[-1].role == "words":
            piece = Piece(joined.pop().text + piece.text)
        joined.append(piece)
    return joined


def roughen(text: Text, naming: Naming, random: Random, *, is_long: bool) -> str:
    """The text as someone might really send it. Long ones are written with more care."""

    def happens(probability: float) -> bool:
        return random.random() < probability * (0.6 if is_long else 1)

    is_dictated, short_streets, short_words = happens(DICTATED), happens(SHORT_STREETS), happens(SHORT_WORDS)
    is_british = happens(BRITISH)
    pieces = []
    for piece in _with_words_joined(text):
        words = piece.text
        if piece.role == "street" and piece.row in naming.other_street_names and happens(OTHER_STREET_NAME):
            words = random.choice(naming.other_street_names[piece.row])
        elif piece.role == "street" and short_streets:
            words = _short_street(words, random)
        elif piece.role == "name":
            words = _other_name(piece, naming, random)
        if piece.role == "words" and is_british:
            words = _replace(words, _AMERICAN_WORD, _BRITISH, random)
        if piece.role == "words" and short_words and not is_dictated:
            words = _replace(words, _SHORT_WORD, _SHORT, random)
        pieces.append(piece._replace(text=words))
    if happens(TYPO):
        pieces = with_typo(pieces, random)
    if happens(CHAT):
        pieces = GRAMMAR.expand("chat.around", {"text": pieces}, random)
    if is_dictated:
        spell_numbers = random.random() < 0.7
        pieces = [_dictated(piece, spell_numbers, random) for piece in pieces]
    written = render(pieces, capitals=not is_dictated and (is_long or random.random() < 0.45))
    if happens(LOWER_CASE):
        written = written.lower()
    elif happens(UPPER_CASE):
        written = written.upper()
    return _without_accents(written) if is_dictated or happens(NO_ACCENTS) else written
