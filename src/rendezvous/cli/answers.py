"""An answer as text for a person, or as GeoJSON for a map."""

from __future__ import annotations

from typing import Any

from rendezvous.answer import Answer, Evidence, certainty, whereabouts
from rendezvous.cli.terminal import say

_COLOURS = {"located": "green", "ambiguous": "yellow"}


def say_answer(answer: Answer) -> None:
    status = "Ambiguous, best guess" if answer.status == "ambiguous" else answer.status.replace("_", " ")
    headline = ": ".join(filter(None, (status.capitalize(), whereabouts(answer))))
    say(headline, colour=_COLOURS.get(answer.status, "red"), bold=True)
    if answer.lat is not None:
        say(f"  {answer.lat:.6f}, {answer.lon:.6f}")
        say(f"  confidence {certainty(answer.confidence)}, radius {answer.radius_m:,.0f} m")
    if answer.message:
        say(f"  {answer.message}")
    if answer.evidence:
        say("Evidence")
    for item in answer.evidence:
        say(f"  {_evidence_line(item)}", colour=None if item.supports else "yellow")
    if answer.alternatives:
        say("Alternatives")
    for rival in answer.alternatives:
        position = f"{rival.lat:.6f}, {rival.lon:.6f}"
        say(f"  {certainty(rival.confidence):>3}  {position}  {whereabouts(rival)}".rstrip())
    if answer.question:
        say(f"Question: {answer.question.text}", bold=True)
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
