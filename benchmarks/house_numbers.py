"""How well house numbers that a map lacks are placed, by leaving out some that it has.

Usage: python benchmarks/house_numbers.py MAP...

Each trial drops most of a map's addresses, and all those of some streets, and then locates dropped ones.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from rendezvous.index.area_index import AreaIndex
from rendezvous.maps.area import MapArea
from rendezvous.maps.cache import open_map
from rendezvous.resolve.choice import RIGHT_M
from rendezvous.resolve.signals import chance_within
from rendezvous.text.house_numbers import read_house_number
from rendezvous.text.language import load_language
from rendezvous.text.street_names import street_grammar
from rendezvous.text.tokens import name_tokens
from rendezvous.training.map_noise import with_few_addresses

TRIALS, HOUSES = 4, 250
SURE = 0.8


def outcomes(area, rng):
    """For some dropped addresses: the method, the error, the stated spread and the stated chance."""
    language, thin = load_language(), with_few_addresses(area, rng)
    index, dropped = AreaIndex(thin, language), sorted(set(area.addresses) - set(thin.addresses))
    for choice in rng.permutation(len(dropped))[:HOUSES]:
        address = dropped[choice]
        number = read_house_number(address.number)
        fits = index.streets.match(street_grammar(language).read(name_tokens(address.street, language)))
        if number and fits:
            houses = index.numbering.house(max(fits, key=fits.get), number, None, may_vote=True)
            if not houses:
                yield "not placed", np.inf, 0, 0
                continue
            best = max(houses, key=lambda house: house.likelihood)
            chance = (
                best.trust
                * chance_within(best.spread_m)
                * best.likelihood
                / sum(h.likelihood for h in houses)
            )
            yield best.method, abs(best.at - area.at[address.row]), best.spread_m, chance


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maps", type=Path, nargs="+")
    print(
        "| Map | Method | Houses | Right, % | Stated, % | In the radius, % | Sure, % | Of those, right, % |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for path in parser.parse_args().maps:
        area, by_method = MapArea.from_map(open_map(path)), defaultdict(list)
        for seed in range(TRIALS):
            for method, *figures in outcomes(area, np.random.default_rng(seed)):
                by_method[method].append(figures)
        for method, figures in sorted(by_method.items()):
            error_m, spread_m, chance = np.array(figures).T
            is_right, is_sure = error_m <= RIGHT_M, chance >= SURE
            shares = is_right, chance, error_m <= spread_m, is_sure, is_right[is_sure]
            cells = [f"{100 * share.mean():.0f}" if len(share) else "" for share in shares]
            print(f"| {path.name.split('.')[0]} | {method} | {len(figures)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
