// How a candidate lies from one referent, as the scorer sees it. See candidate_features.hpp for `put`.
#pragma once

#include "candidate_features.hpp"

// Stands for a referent that is a street or a bare position.
inline constexpr Site NO_PLACE{.street = -1, .cross_street = -1};

struct Pair {
    const Candidate& own;
    const Sighting& seen;
    const Site& place = NO_PLACE;
    bool is_place = &place != &NO_PLACE;
    int street = is_place ? place.street : seen.site;
    Vec offset = own.site.at - seen.nearest, from_centre = is_place ? own.site.at - place.at : offset;
    float distance = length(offset), centre_m = length(from_centre);
};

// The nearest referent of the landmark that is named before or after.
struct Fellow {
    const Sighting* seen;
    const Site* place;
};

// What a pair's features take from the rest of the description and of the shortlist.
struct Context {
    int number = 0;  // of the referent, among its mention's
    Company company;
    float fit = 0;  // of the candidate itself to the mention
    bool same_group = false, is_anchor = false;
    // How much farther from the referent it is than the nearest favourite of its kind.
    float beyond_peers_m = 0;
    std::optional<Vec> start;
    std::optional<Fellow> previous, next;
};

inline void put_street_relation(const Pair& pair, auto& put) {
    const Site &site = pair.own.site, &place = pair.place;
    const bool same_street = pair.street >= 0 && pair.street == site.street;
    const Vec on_street = in_frame(pair.offset, site.street_direction),
              its_facing = heading(place.to_street, 2);
    const float over_m = -dot(pair.offset, pair.own.facing) - pair.own.street_m;
    put("same_street", same_street);
    put("on_cross_street", pair.street >= 0 && pair.street == site.cross_street);
    put("its_cross_street", site.street >= 0 && place.cross_street == site.street);
    put("address_street", pair.street >= 0 && pair.street == site.address_street);
    put("same_side", dot(pair.own.facing, its_facing) * same_street);
    put("abreast", within(on_street.real(), 25) * within(on_street.imag(), 120));
    put("along_street", within(on_street.imag(), 35));
    put("over_the_street", squash(over_m / 8) * within(on_street.real(), 150));
    put("before_its_front", dot(pair.from_centre, its_facing) / (pair.centre_m + 5));
    put("same_corner",
        pair.is_place ? within(length(pair.from_centre + site.to_corner - place.to_corner), 20) : 0);
    put("at_corner", pair.is_place ? within(length(place.to_corner), 35) : 0);
    put("parallel", std::abs(dot(pair.seen.direction, site.street_direction)));
}

inline void put_route_relation(const Pair& pair, std::optional<Vec> start, auto& put) {
    const Vec ahead = in_frame(-pair.offset, pair.own.route);
    const Vec on_street = in_frame(-pair.offset - pair.own.site.to_street, pair.own.approach);
    const float start_m = length(pair.seen.nearest - start.value_or(0));
    put("beyond_goal", squash(ahead.real() / 60));
    put("beyond_on_street", squash(on_street.real() / 30));
    put("left_of_route", squash(ahead.imag() / 60));
    put("left_of_street", squash(on_street.imag() / 10));
    put("on_the_way", start ? within(start_m + pair.distance - pair.own.start_m, 120) : 0);
    put("by_the_start", start ? within(start_m, 200) : 0);
    const float progress = start ? 1 + ahead.real() / (pair.own.start_m + 1) : 0;
    const float is_between = start ? sigmoid(12 * progress) * sigmoid(12 * (1 - progress)) : 0;
    put("progress", squash(progress));
    put("halfway", start ? within(progress - 0.5f, 0.15f) * within(ahead.imag(), 300) : 0);
    put("beside_the_way", is_between * within(ahead.imag(), 100));
}

// How the referent lies with another landmark.
struct Fellowship {
    float same_way = 0, close = 0, farther = 0, is_same = 0, same_street = 0, same_block = 0;
    Vec gap;

    Fellowship(const Pair& pair, std::optional<Fellow> other) {
        if (!other) return;
        const auto [seen, place] = *other;
        const Vec offset = pair.own.site.at - seen->nearest;
        const float distance = length(offset);
        gap = pair.seen.nearest - seen->nearest;
        same_way = dot(pair.offset, offset) / ((pair.distance + 6) * (distance + 6));
        close = within(length(gap), 70);
        farther = (pair.distance - distance) / (pair.distance + distance + 10);
        is_same = seen->site >= 0 && seen->site == pair.seen.site;
        same_street = pair.street >= 0 && pair.street == (place == &NO_PLACE ? seen->site : place->street);
        same_block = place->block && place->block == pair.place.block;
    }
};

// The last vectors of a pair keep their length, to be compared with stated distances.
constexpr int MEASURES = 3;

inline void put_pair(const Pair& pair, const Context& context, auto& put) {
    const Candidate& own = pair.own;
    const Site& place = pair.place;
    const Vec in_grid = in_frame(pair.offset, own.grid),
              centre_in_grid = in_frame(pair.from_centre, own.grid);
    const Vec size = pair.is_place ? (block_size(place) + own.size) / 2.f : own.size;
    const Vec between_blocks =
        pair.from_centre + own.site.to_block_centre - (place.block ? place.to_block_centre : 0);
    const Vec blocks = per_axis(in_frame(between_blocks, own.grid), size);
    const float blocks_apart = std::abs(blocks.real()) + std::abs(blocks.imag());
    const Fellowship previous(pair, context.previous), next(pair, context.next);
    put("present", pair.seen.is_present);
    put("second", context.number == 1);
    put("later", context.number > 1);
    put("quality", pair.seen.quality);
    put("distance", std::log(1 + pair.distance / 20) / 3);
    put("within_12m", within(pair.distance, 12));
    put("within_35m", within(pair.distance, 35));
    put("within_90m", within(pair.distance, 90));
    put("within_220m", within(pair.distance, 220));
    put("within_700m", within(pair.distance, 700));
    put("beyond_2km", clamped((pair.distance - 1900) / 300, 0, 1));
    put("centre_within_60m", within(pair.centre_m, 60));
    put("itself", pair.is_place && pair.seen.site == own.row);
    put("fits_mention", context.fit);
    put("same_group", context.same_group);
    put("anchor", context.is_anchor);
    put("inside", pair.seen.is_inside);
    put("same_block", place.block && place.block == own.site.block);
    put("blocks_apart", squash(blocks_apart / 3));
    // Far smaller numbers would slow the network down.
    put("next_block", blocks_apart < 4 ? std::exp(-3 * square(blocks_apart - 1)) : 0);
    put("blocks_off_line", squash(lesser_part(blocks)));
    put("on_grid_axis", within(lesser_part(in_grid), 40));
    put_build(place, put);
    put("count_60m", context.company.within_60m / 3.f);
    put("count_150m", context.company.within_150m / 4.f);
    put("count_on_block", context.company.on_block / 3.f);
    put("candidate_is_place", own.site.kind == PLACE);
    put("candidate_at_corner", within(own.corner_m, 35));
    put("candidate_at_street_end", within(own.end_m, 100));
    put_street_relation(pair, put);
    put_route_relation(pair, context.start, put);
    put("closest_peer", context.beyond_peers_m < 0.5f);
    put("nearly_closest_peer", within(context.beyond_peers_m, 60));
    put("same_way_as_previous", previous.same_way);
    put("close_to_previous", previous.close);
    put("farther_than_previous", previous.farther);
    put("same_way_as_next", next.same_way);
    put("close_to_next", next.close);
    put("farther_than_next", next.farther);
    put("same_as_previous", previous.is_same);
    put("street_of_previous", previous.same_street);
    put("block_of_previous", previous.same_block);
    put("same_as_next", next.is_same);
    put("street_of_next", next.same_street);
    put("block_of_next", next.same_block);

    put("true", heading(pair.offset, 6));
    put("grid", heading(in_grid, 6));
    put("from_centre", heading(centre_in_grid, 6));
    put("from_block", squash(1.2f * blocks));
    put("from_others", squash(in_frame(context.company.away, own.grid)));
    put("from_previous", in_frame(heading(previous.gap, 6), own.grid));
    put("kilometres", pair.from_centre / 1000.f);
    put("blocks", blocks);
    put("steps", per_axis(centre_in_grid, size));
}
