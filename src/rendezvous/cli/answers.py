"""An answer as text for a person, or as GeoJSON for a map."""

from __future__ import annotations

from typing import Any

from rendezvous.answer import Answer, Evidence, certainty, whereabouts
from rendezvous.cli.terminal import say
from rendezvous.text.language_codes import ENGLISH
from rendezvous.text.phrasebook import Phrasebook, phrasebook

_COLOURS = {"located": "green", "ambiguous": "yellow"}


def phrasebook_for(answer: Answer, language: str | None) -> Phrasebook:
    """That of the language which was asked for, or else of the text's."""
    return phrasebook(language or answer.language or ENGLISH)


def say_answer(answer: Answer, language: str | None = None) -> None:
    book = phrasebook_for(answer, language)
    words, near = book.terminal, book.parts["near"]
    status, spot = words[answer.status], whereabouts(answer, near)
    headline = words["headline"].format(status=status, spot=spot) if spot else status
    say(headline, colour=_COLOURS.get(answer.status, "red"), bold=True)
    if answer.lat is not None:
        say(f"  {answer.lat:.6f}, {answer.lon:.6f}")
        radius = f"{book.number(answer.radius_m or 0)} m"
        say(f"  {words['figures'].format(confidence=certainty(answer.confidence), radius=radius)}")
    if answer.message:
        say(f"  {answer.message}")
    if answer.evidence:
        say(words["evidence"])
    for item in answer.evidence:
        say(f"  {_evidence_line(item)}", colour=None if item.supports else "yellow")
    if answer.alternatives:
        say(words["alternatives"])
    for rival in answer.alternatives:
        position = f"{rival.lat:.6f}, {rival.lon:.6f}"
        say(f"  {certainty(rival.confidence):>3}  {position}  {whereabouts(rival, near)}".rstrip())
    if answer.question:
        say(words["question"].format(question=answer.question.text), bold=True)
        for option in answer.question.options:
            say(f"  --reply {option.id}  {option.text}")


def _evidence_line(item: Evidence) -> str:
    sign = (
        "?"
        if item.kind == "unmatched" or (item.kind == "area" and not item.matched)
        else "+"
        if item.supports
        else "-"
    )
    is_news = item.matched and item.matched.casefold() != item.phrase.casefold()
    finding = ", ".join(filter(None, (item.matched if is_news else None, item.relation)))
    return f'{sign} "{item.phrase}": {finding}'


def as_feature_collection(answer: Answer) -> dict[str, Any]:
    """The answer, then its alternatives, then its landmarks, told apart by `role`; or no features."""
    fields = answer.to_dict()
    parts = [("answer", fields)]
    parts += [("alternative", rival) for rival in fields["alternatives"]]
    parts += [("landmark", item) for item in fields["evidence"]]
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [part["lon"], part["lat"]]},
            "properties": {"role": role, **part},
        }
        for role, part in parts
        if answer.lat is not None and part["lat"] is not None
    ]
    return {"type": "FeatureCollection", "features": features}
