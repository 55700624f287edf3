"""Where a postcode is on a map, which may have all of them, a few, or none."""

from __future__ import annotations

from dataclasses import replace

from rendezvous.index.extents import everywhere, nowhere
from rendezvous.index.locality_tags import plain_code
from rendezvous.index.mapped_areas import TELLING_TAGS, MappedAreas, NamedArea, united

# Codes that share this much of their beginning lie in one region.
REGION_SHARE = 0.4


def find_postcode(mapped: MappedAreas, folded: str) -> NamedArea:
    code, tags = plain_code(folded), mapped.tags("postcode")
    label = tags.labels.get(code, code.upper())
    unknown = NamedArea(label, "postcode", "unknown", code in tags.labels, 0, None, 0, everywhere)
    if not code or not len(mapped.area.standing):
        return unknown
    outlined = {
        number: [plain_code(name) for name in boundary.names]
        for number, boundary in mapped.boundaries("postcode").items()
        if boundary.rings
    }
    numbers = [number for number, codes in outlined.items() if code in codes]
    # The first part of a code in two parts names all of them: "ZZ4" of "ZZ4 7CD".
    values = [value for value in tags.counts if code in (value, plain_code(tags.labels[value].split()[0]))]
    prefix = code[: max(1, int(len(code) * REGION_SHARE))]
    kin = [value for value in tags.counts if value.startswith(prefix)]
    is_of_region = 2 * sum(tags.counts[value] for value in kin) > sum(tags.counts.values())
    is_covered = tags.cover(mapped.sample)

    # A code of this region may be right where the map has none: a firm's own, or that of a blank quarter.
    is_scarce = is_of_region and is_covered and sum(tags.counts[value] for value in values) < TELLING_TAGS
    parts = [part for part in mapped.parts("postcode", numbers, values) if part.presence == "here"]
    if parts and (numbers or not is_scarce):
        return replace(united(parts), label=label)
    if is_of_region or any(codes[0].startswith(prefix) for codes in outlined.values()):
        return unknown
    if not is_covered and not outlined:
        return unknown
    if kin:
        # A corner of the map is in the code's region, and the code can be nowhere else.
        region = next(mapped.parts("postcode", [], kin))
        return replace(region, label=label, is_mapped=False, centre=None, radius_m=0)
    return replace(unknown, presence="elsewhere", is_mapped=False, extent=nowhere)
