"""Write the word lists of a language that come from open data. NOTICE has their credits.

    pip install wordfreq num2words simplemma
    npm pack @openstreetmap/id-tagging-schema && tar xzf openstreetmap-id-tagging-schema-*.tgz
    python scripts/import_words.py package/dist es fr

Each language gets imported.toml, with kinds of place and numbers, and frequent_words.txt. The frequent words
of English, and of the languages that have no folder, are written again too.
"""

from __future__ import annotations

import argparse
import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import simplemma
import wordfreq
from num2words import num2words

from rendezvous.maps.words import fold
from rendezvous.text.language import load_language

FOLDER = Path(__file__).parents[1] / "src" / "rendezvous" / "languages"
FREQUENT, FREQUENT_IN_OTHERS, INFLECTED = 15_000, 1_500, 80_000
# A word this frequent is seldom meant as a kind of place, unless words.toml says so.
TOO_FREQUENT = 700
LONGEST_KIND = 5
NUMBERS = sorted({*range(101), *range(100, 1001, 10), *range(100, 1001, 25), *range(1000, 5001, 500)})
PLAIN_KEYS = ("amenity", "tourism", "leisure", "historic", "craft")


def frequent_words(code: str, count: int) -> list[str]:
    words = (fold(word) for word in wordfreq.top_n_list(code, 2 * count) if not re.search(r"[\d.]", word))
    return [*dict.fromkeys(word for word in words if word.isalpha())][:count]


def nouns(code: str) -> set[str]:
    """Where all nouns have capitals, a name is one that has no other form than with "-s"."""
    forms = defaultdict(set)
    for word in wordfreq.top_n_list(code, INFLECTED):
        if (lemma := simplemma.lemmatize(word.capitalize(), code)).istitle():
            forms[fold(lemma)].add(fold(word))
    return {word for lemma, own in forms.items() if own - {lemma, lemma + "s"} for word in own}


def english_for(tags: dict[str, str], listed: dict[str, str]) -> str | None:
    pairs = [f"{key}={value}" for key, value in tags.items()]
    if len(pairs) > 2 or not pairs:
        return None
    if known := listed.get(pairs[-1]):
        return known
    (key, value), *more = tags.items()
    words = value.replace("_", " ")
    if more or not words.replace(" ", "").isalpha() or words == "yes":
        return None
    return f"{words} shop" if key == "shop" else words if key in PLAIN_KEYS else None


def spoken(name: str) -> Iterator[str]:
    for part in re.sub(r"\(.*?\)", "", name).split(" / "):
        if re.fullmatch(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*", part := part.strip()):
            yield part.lower()


def kinds(dist: Path, code: str, frequent: set[str]) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Kinds of place and cuisines, in the editor's translations for the language and for its regions."""
    presets = json.loads((dist / "presets.json").read_text("utf-8"))
    listed = {tag: one.words[0] for one in reversed(load_language().categories) for tag in one.tags}
    places, cuisines = defaultdict(list), defaultdict(list)
    for path in sorted((dist / "translations").glob("*.json")):
        if not re.fullmatch(rf"{code}(-\w+)?", path.stem):
            continue
        words = json.loads(path.read_text("utf-8"))[path.stem].get("presets", {})
        for preset, said in words.get("presets", {}).items():
            if english := english_for(presets.get(preset, {}).get("tags", {}), listed):
                for name in [said.get("name", ""), *said.get("aliases", "").splitlines()]:
                    places[english] += [
                        one
                        for one in spoken(name)
                        if fold(one) not in frequent and len(one.split()) <= LONGEST_KIND
                    ]
        for value, name in words.get("fields", {}).get("cuisine", {}).get("options", {}).items():
            if isinstance(name, str):
                cuisines[value.replace("_", " ")] += spoken(name)
    return places, cuisines


def numbers(code: str, to: str, values: list[int]) -> dict[str, list[str]]:
    return {
        fold(num2words(value, to=to).replace(" and ", " ")): [num2words(value, lang=code, to=to)]
        for value in values
    }


def as_toml(tables: dict[str, dict[str, list[str]]]) -> str:
    lines = ["# Written by scripts/import_words.py. To correct a word, give it in words.toml."]
    for name, table in tables.items():
        lines += ["", f"[{name}]"]
        for english, phrases in table.items():
            if phrases:
                lines.append(f'"{english}" = {json.dumps([*dict.fromkeys(phrases)], ensure_ascii=False)}')
    return "\n".join(lines) + "\n"


def write_language(dist: Path, code: str) -> None:
    words = frequent_words(code, FREQUENT)
    places, cuisines = kinds(dist, code, set(words[:TOO_FREQUENT]))
    tables = {
        "nouns": dict(sorted(places.items())),
        "adjectives": dict(sorted(cuisines.items())),
        "ordinals": numbers(code, "ordinal", list(range(1, 100))),
        "words": numbers(code, "cardinal", NUMBERS),
    }
    (FOLDER / code / "imported.toml").write_text(as_toml(tables), "utf-8")
    if tomllib.loads((FOLDER / code / "words.toml").read_text("utf-8")).get("capital_nouns"):
        capitals = nouns(code)
        words = [word.capitalize() if word in capitals else word for word in words]
    (FOLDER / code / "frequent_words.txt").write_text("\n".join(words) + "\n", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dist", type=Path, help="the dist folder of the iD editor's tagging schema")
    parser.add_argument("codes", nargs="*", help="languages whose folders have a words.toml")
    options = parser.parse_args()
    for code in options.codes:
        write_language(options.dist, code)
    (FOLDER / "en" / "frequent_words.txt").write_text(
        "\n".join(frequent_words("en", FREQUENT)) + "\n", "utf-8"
    )
    lines = [
        f"{code} {' '.join(frequent_words(code, FREQUENT_IN_OTHERS))}\n"
        for code in sorted(wordfreq.available_languages())
        # Another script tells by itself.
        if code != "en" and "".join(wordfreq.top_n_list(code, 200)).count("a") > 20
    ]
    (FOLDER / "other_languages.txt").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
