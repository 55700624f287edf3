"""Every language's folder says all that English's does, with the same placeholders."""

from string import Formatter

import pytest

from rendezvous.maps.words import fold
from rendezvous.text.language import load_language, read_data
from rendezvous.text.language_codes import language_codes
from rendezvous.text.reply import parse_reply

FILES = ["messages.toml", "questions.toml", "web.toml"]
each_language = pytest.mark.parametrize("code", language_codes())


def shape(value):
    """Of a text, its placeholders; of a list, that it is one of texts."""
    if isinstance(value, list):
        return "a list of texts" if value and all(isinstance(one, str) and one for one in value) else value
    return (
        sorted({name for _, name, _, _ in Formatter().parse(value) if name is not None}) if value else "empty"
    )


def shapes(code, name):
    tables = read_data(code, name)
    return {f"{title}.{key}": shape(value) for title in tables for key, value in tables[title].items()}


@each_language
@pytest.mark.parametrize("name", FILES)
def test_a_file_has_the_keys_and_the_placeholders_of_english(code, name):
    assert shapes(code, name) == shapes("en", name)


@each_language
def test_no_message_is_left_in_english_or_said_for_two_reasons(code):
    own, english = (read_data(one, "messages.toml")["reasons"] for one in (code, "en"))
    assert len(set(own.values())) == len(own)
    assert code == "en" or set(own.values()).isdisjoint(english.values())


@each_language
@pytest.mark.parametrize(
    ("name", "verdict"), [("yes", "yes"), ("no", "no"), ("absent", "no"), ("unsure", None)]
)
def test_each_listed_reply_is_read_as_it_is_listed(code, name, verdict):
    for phrase in read_data(code, "questions.toml")["replies"][name]:
        for typed in (phrase, f"{phrase.capitalize()}.", fold(phrase)):
            read = parse_reply(typed, load_language(), [code])
            assert (typed, read.verdict, read.remarks) == (typed, verdict, [])
