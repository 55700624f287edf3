"""Words that are a team's own name for something mean that, before any name or kind of place on the map."""

from __future__ import annotations

from rendezvous.index.gazetteer import Gazetteer
from rendezvous.index.name_index import team_keys
from rendezvous.index.referents import Referents
from rendezvous.link.mentions import Kind, Mention
from rendezvous.maps.tile_index import STREET
from rendezvous.text.phrasing import Phrasing

# What else the words could mean fits this much less well, so that other clues can still single it out.
OUTRANKED = 0.2


def with_team_names(found: list[Mention], text: Phrasing, gazetteer: Gazetteer) -> list[Mention]:
    """`found` are all the runs of tokens that fit a name or a kind of place."""
    if not gazetteer.team_names:
        return found
    keys, longest = [token.key for token in text.tokens], max(map(len, gazetteer.team_names))
    for first in range(len(keys)):
        for stop in range(first + 1, min(first + longest + 1, len(keys)) + 1):
            said = team_keys(keys[first:stop], text.language)
            is_trimmed = said[:1] == (keys[first],) and said[-1] == keys[stop - 1]
            if is_trimmed and said in gazetteer.team_names and _is_meant(text, first, stop, gazetteer):
                found = _claimed(
                    found, text, Mention(Kind.NAME, first, stop), gazetteer.team_names[said], gazetteer
                )
    return found


def _is_meant(text: Phrasing, first: int, stop: int, gazetteer: Gazetteer) -> bool:
    """ "A yard" is any yard, "20 yards" a distance, and one ordinary word needs "the" or a capital."""
    tokens, before = text.tokens[first:stop], text.word(first - 1)
    if first in text.measured or any(token.follows_pause for token in tokens[1:]):
        return False
    if len(tokens) == len(text.tokens):
        return not all(token.bearing_deg is not None for token in tokens)
    if len(tokens) == 1 and (tokens[0].number is not None or tokens[0].bearing_deg is not None):
        return False
    is_ordinary = tokens[0].key in gazetteer.classes.generic or gazetteer.classes.is_common(tokens[0])
    if len(tokens) > 1 or not is_ordinary or tokens[0].is_capital:
        return before not in text.say.indefinite_article or tokens[0].is_capital
    return before in text.say.definite_article


def _claimed(
    found: list[Mention], text: Phrasing, name: Mention, rows: list[int], gazetteer: Gazetteer
) -> list[Mention]:
    """The mentions with `name` in place of those that have no other words. A longer name still wins."""
    lead = text.say.definite_article.before(text.words, name.first)
    within = [one for one in found if lead <= one.first and one.stop <= name.stop and one.referents]
    name.kind = Kind.STREET if (gazetteer.area.sites["kind"][rows] == STREET).all() else Kind.NAME
    qualities = {
        row: OUTRANKED * quality
        for one in within
        if one.kind == name.kind and one.holds(name.span) and one.referents
        for row, quality in one.referents.items()
    }
    name.referents = Referents.from_qualities(qualities | dict.fromkeys(rows, 1.0))
    return [*(one for one in found if one not in within), name]
