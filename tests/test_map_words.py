"""Text is cut into the same words however it was typed or pasted."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rendezvous.maps.words import find_words, fold

CLEAN = "Joe's Café, 120 West 23rd Straße"
INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff\u200e\u200f\u202a\u202c\u2066\u2069"


@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.sampled_from(INVISIBLE)), max_size=6))
def test_invisible_characters_change_no_word_and_spans_hold(insertions):
    text = CLEAN
    for at, char in insertions:
        text = text[:at] + char + text[at:]
    hidden = dict.fromkeys(map(ord, INVISIBLE))
    found = [(text[start:end].translate(hidden), word) for start, end, word in find_words(text)]
    assert found == [(CLEAN[start:end], word) for start, end, word in find_words(CLEAN)]
    assert fold(text) == "joes cafe 120 west 23rd strasse"


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("O\u02bcBrien\u02bcs", "O'Brien's"),
        ("l\u02bcÉglise", "l'Église"),
        ("W 23ʳᵈ St, 1ˢᵗ, 2ⁿᵈ, 5ᵗʰ", "W 23rd St, 1st, 2nd, 5th"),
        ("\uff12\uff13\uff52\uff44 \uff06 \uff15th", "23rd & 5th"),
    ],
)
def test_lookalikes_read_as_plain_characters(typed, plain):
    assert find_words(typed) == find_words(plain)
    assert fold(typed) == fold(plain)


def test_plain_ascii_is_cut_as_any_other_text_is():
    chance = random.Random(0)
    parts = [*"aZ19_&'`-. \n", "s", "LL", "re", "st", "TH", "nd", "23"]
    for _ in range(2000):
        text = "".join(chance.choices(parts, k=8))
        assert find_words(text) == find_words(f"{text} …")
