// How each candidate lies in its street and block, as the scorer sees it.
//
// Features go to `put(name, value)`. A Vec is a vector, which the scorer only ever compares with the
// directions that the text states. Scalars come first.
#pragma once

#include "referents.hpp"

// Unit offsets, which shrink when they are too short for their direction to mean much.
inline Vec heading(Vec offset, float slack_m) { return offset * (1 / (length(offset) + slack_m)); }
inline Vec per_axis(Vec offset, Vec size) {
    return {offset.real() / size.real(), offset.imag() / size.imag()};
}
inline Vec squash(Vec offset) { return {squash(offset.real()), squash(offset.imag())}; }
inline float lesser_part(Vec offset) { return std::min(std::abs(offset.real()), std::abs(offset.imag())); }

inline Vec block_size(const Site& site) {
    constexpr float SHORTEST_M = 50, LONGEST_M = 320;
    return {clamped(site.block_size.real(), SHORTEST_M, LONGEST_M),
            clamped(site.block_size.imag(), SHORTEST_M, LONGEST_M)};
}

inline void put_build(const Site& site, auto& put) {
    put("size", site.size_m > 0 ? std::log(1 + site.size_m) / 4 : 0);
    put("prominence", squash(site.prominence / 3));
    put("fill", site.fill);
    put("stretch", squash(site.stretch / 4));
}

// A candidate, and what is worked out once for all of its referents.
struct Candidate {
    const Site& site;
    int row;
    Vec grid = unit(site.grid), facing = heading(site.to_street, 2), size = block_size(site);
    float street_m = length(site.to_street), corner_m = length(site.to_corner),
          end_m = length(site.to_street_end);
    // The unit offset from the start, and the way along its street to reach it.
    Vec route, approach;
    float start_m = 0;

    Candidate(const Site& site, int row, std::optional<Vec> start) : site(site), row(row) {
        if (!start) return;
        route = unit(site.at - *start);
        approach = site.street_direction * squash(4 * dot(route, site.street_direction));
        start_m = length(site.at - *start);
    }
};

struct Standing {
    float mentioned = 0, rule_score = 0, candidates_around = 1;
    SpatialIndex::Crowd crowd;
};

inline void put_candidate(const Candidate& own, const Standing& standing, auto& put) {
    const Site& site = own.site;
    const float along_m = std::abs(dot(site.to_corner, site.street_direction));
    const Vec in_block = per_axis(in_frame(-2.f * site.to_block_centre, own.grid), own.size);
    put("present", 1);
    put("is_place", site.kind == PLACE);
    put("is_intersection", site.kind == INTERSECTION);
    put("is_spot", site.kind == SPOT);
    put("is_stated", site.kind == STATED);
    put("is_offset", site.kind == OFFSET);
    put("is_grid_offset", site.kind == GRID_OFFSET);
    put("is_two_legs", site.kind == TWO_LEGS);
    put("is_midpoint", site.kind == MIDPOINT);
    put("mentioned", standing.mentioned);
    put("rule_score", squash(standing.rule_score / 6));
    put_build(site, put);
    put("beside_street", within(own.street_m, 25));
    put("in_street", within(own.street_m, 4));
    put("street_importance", site.street_importance);
    put("at_corner", within(own.corner_m, 25));
    put("by_corner", within(along_m, 20));
    put("near_corner", within(along_m, 60));
    put("at_street_end", within(own.end_m, 50));
    put("near_street_end", within(own.end_m, 150));
    put("in_block", site.block != 0);
    put("block_fill", site.block_fill);
    put("block_narrowness", std::log(std::min(own.size.real(), own.size.imag()) / 100));
    put("block_length", std::log(std::max(own.size.real(), own.size.imag()) / 100));
    put("mid_block", squash(lesser_part(in_block)));
    put("grid_regularity", length(site.grid));
    put("on_the_left", heading(in_frame(-site.to_street, own.approach), 3).imag());
    put("places_around", std::log(1.f + standing.crowd.places) / 5);
    put("spots_around", std::log(1.f + standing.crowd.spots) / 5);
    put("candidates_around", std::log(standing.candidates_around));

    put("side_of_street", heading(in_frame(-site.to_street, own.grid), 3));
    put("place_in_block", squash(1.5f * in_block));
    put("side_of_corner", squash(in_frame(-site.to_corner, own.grid) / 10.f) * within(own.corner_m, 60));
    put("to_street_end", heading(in_frame(site.to_street_end, own.grid), 20) * within(own.end_m, 200));
}
