"""What still stands of something that is tagged as closed, removed or only planned."""

from __future__ import annotations

from rendezvous.maps import tags as osm_tags
from rendezvous.maps.tags import RULES

_CLOSED = frozenset(RULES["lifecycle"]["closed"])
_ABSENT = frozenset(RULES["lifecycle"]["absent"])
_STATES = _CLOSED | _ABSENT
_LASTING = frozenset(RULES["lifecycle"]["lasting"])
_NOTABLE_KEYS = frozenset(RULES["lifecycle"]["notable_keys"])
_USE_KEYS = frozenset({*osm_tags.PLACE_KEYS, *osm_tags.PLACE_VALUES, "building"})
_FORMER_KEYS = frozenset(f"{state}:{key}" for state in _STATES for key in _USE_KEYS)
_SIGNS = _STATES | _FORMER_KEYS | {"vacant"}


def standing(tags: dict[str, str]) -> dict[str, str] | None:
    """The tags of what a visitor would find, or None if that is no place or way.

    A closed shop loses its name and its use, and keeps its building and its address. A ruin, a tower or a
    well-known building keeps its name, since people still steer by it.
    """
    if _SIGNS.isdisjoint(tags) and _SIGNS.isdisjoint(tags.values()):
        return tags
    if any(tags.get(state) == "yes" for state in _ABSENT):
        return None
    # "highway=proposed" says the same as "proposed:highway=*".
    ended = {key for key in _USE_KEYS.intersection(tags) if tags[key] in _STATES}
    former = ended | {key.partition(":")[2] for key in _FORMER_KEYS.intersection(tags)}
    rest = {key: value for key, value in tags.items() if key not in ended}
    is_vacant = tags.get("shop") == "vacant"
    is_closed = any(tags.get(state) == "yes" for state in _CLOSED)
    if not is_closed and (not (former or is_vacant) or _has_new_use(rest, former)):
        return rest
    lasting = {key: value for key, value in rest.items() if not _LASTING.isdisjoint((key, f"{key}={value}"))}
    left = {key: value for key, value in rest.items() if key.startswith(("addr:", "building"))} | lasting
    if lasting or ("building" in left and not _NOTABLE_KEYS.isdisjoint(rest)):
        left |= {
            key: value for key, value in rest.items() if key in _NOTABLE_KEYS or osm_tags.is_name_key(key)
        }
    elif left.get("building", "no") not in osm_tags.PLAIN_BUILDINGS:
        # Or "the school" would still lead to building=school.
        left["building"] = "yes"
    if is_vacant:
        left["shop"] = "vacant"
    return left if osm_tags.category(left) else None


def _has_new_use(tags: dict[str, str], former: set[str]) -> bool:
    """Whether the tags also say what is there now, such as a cafe in an old bank."""
    uses = set(osm_tags.main_kinds(tags)) - {"shop=vacant"}
    return bool(uses) or "highway" in tags or any(key in tags for key in former - {"shop"})
