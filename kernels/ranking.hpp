// Score every standing site by rule, and pick a varied few of the best.
#pragma once

#include <memory>

#include "footprint.hpp"

// What a description says of its goal, as far as the rule can tell. resolve/shortlist.py sets the weights.
struct Rule {
    std::vector<std::pair<float, std::shared_ptr<Footprint>>> near, member;
    std::vector<std::pair<float, std::vector<Vec>>> near_points;
    int group = -1;
    std::optional<Vec> start;
    Vec heading;
    std::optional<std::pair<Vec, float>> limit;  // the centre and radius of the circle that the goal is in
    std::vector<int> certain;                    // rows to list whatever their score
};

namespace ranking {

// Tuned for recall on the training rows.
constexpr float GROUP_BONUS = 0.5f, BARE_BONUS = 0.6f, HEADING_BONUS = 1.5f, BEST_HEADING = 0.7f;
// Beyond USUAL_REACH_M from the start a site loses up to FAR_PENALTY, over the next FAR_RAMP_M.
constexpr float USUAL_REACH_M = 1900, FAR_RAMP_M = 500, FAR_PENALTY = 4, PENALTY_PER_M = 1e-4f;
// What a site loses for each better one in the same square, by the square's size in metres.
constexpr std::pair<float, float> CROWDING[] = {{50, 1.5f}, {200, 0.3f}};
constexpr size_t POOL = 1000, FIRST_SORTED = 160, MOST_CERTAIN = 32, SAMPLE_STEP = 61, TABLE_BITS = 11,
                 RUN = 32;
static_assert(POOL < 1 << TABLE_BITS);
constexpr float RULED_OUT = -1e9f;

VECTORISED inline void add_setting(const SpatialIndex& ground, const Rule& rule, const float* by_cell,
                                   float* __restrict score) {
    const Vec start = rule.start.value_or(0), heading = rule.heading;
    const float has_start = rule.start.has_value(), group_bonus = rule.group >= 0 ? GROUP_BONUS : 0;
    const int count = int(ground.row_of.size());
    const int* cell_of = ground.cell_of.data();
    for (int i = 0; i < count; ++i) score[i] += by_cell[cell_of[i]];
    for (int i = 0; i < count; ++i) {
        const Vec offset(ground.east[i] - start.real(), ground.north[i] - start.imag());
        const float distance = length(offset);
        const float ahead = std::min(dot(offset, heading) / (distance + 1), BEST_HEADING);
        const float far = FAR_PENALTY / FAR_RAMP_M * clamped(distance - USUAL_REACH_M, 0, FAR_RAMP_M);
        score[i] += BARE_BONUS * ground.is_bare[i] + (ground.group[i] == rule.group ? group_bonus : 0) +
                    has_start * (HEADING_BONUS * ahead - far - PENALTY_PER_M * distance);
    }
}

// By standing site. It also marks the sites that are themselves mentioned.
inline std::vector<float> scores(const SpatialIndex& ground, const Rule& rule, std::vector<bool>& is_member) {
    std::vector<float> score(ground.row_of.size()), by_cell(ground.crowds.size());
    for (const auto& [bonus, footprint] : rule.member)
        for (auto [site, quality] : footprint->standing) {
            score.at(site) = std::max(score.at(site), bonus * quality);
            is_member[site] = true;
        }
    const auto add = [&](float weight, const Nearness& nearness) {
        for (auto [cell, value] : nearness.by_cell) by_cell.at(cell) += weight * value;
        for (auto [site, value] : nearness.by_site) score.at(site) += weight * value;
    };
    for (const auto& [weight, footprint] : rule.near) add(weight, *footprint->nearness);
    for (const auto& [weight, points] : rule.near_points) {
        std::vector<Source> sources;
        for (Vec at : points) sources.push_back({at, 1});
        add(weight, Nearness::to_places(ground, sources));
    }
    vectorised([&] { add_setting(ground, rule, by_cell.data(), score.data()); });
    return score;
}

inline constexpr auto is_better = [](Weighted a, Weighted b) {
    return a.weight != b.weight ? a.weight > b.weight : a.number < b.number;
};

// The sites that do not score below `floor`. Few do, so each run of scores is first made into a mask.
VECTORISED inline std::vector<Weighted> not_below(const std::vector<float>& score, float floor) {
    std::vector<Weighted> found;
    found.reserve(2 * POOL);
    for (size_t first = 0; first < score.size(); first += RUN) {
        const uint32_t count = std::min(RUN, score.size() - first);
        uint32_t mask = 0;
        for (uint32_t i = 0; i < count; ++i) mask |= uint32_t(!(score[first + i] < floor)) << i;
        for (; mask; mask &= mask - 1) {
            const size_t site = first + std::countr_zero(mask);
            found.push_back({int(site), score[site] > RULED_OUT ? score[site] : RULED_OUT});
        }
    }
    return found;
}

// At least the POOL best, in no order. A sample gives a floor that rules out most of the rest.
inline std::vector<Weighted> best_of(const std::vector<float>& score) {
    std::vector<float> sample;
    for (size_t i = 0; i < score.size(); i += SAMPLE_STEP) sample.push_back(score[i]);
    std::vector<Weighted> pool;
    for (size_t rank = 4 * POOL / (3 * SAMPLE_STEP); pool.size() < std::min(POOL, score.size()); rank *= 2) {
        float floor = RULED_OUT;
        if (rank < sample.size()) {
            std::ranges::partial_sort(sample, sample.begin() + rank + 1, std::greater());
            floor = sample[rank];
        }
        pool = vectorised([&] { return not_below(score, floor); });
    }
    return pool;
}

// The best `most` sites of the POOL best, once each has paid for the better ones around it.
inline std::vector<int> varied(const SpatialIndex& ground, std::vector<Weighted> pool,
                               const std::vector<bool>& is_member, size_t most) {
    // For each size of square, an open hash table of the squares, each with the count of its sites so far.
    std::vector<std::array<std::pair<uint32_t, int>, 1 << TABLE_BITS>> tables(std::size(CROWDING));
    const auto paid = [&](Weighted site) {
        for (auto earlier = tables.begin(); auto [side_m, penalty] : CROWDING) {
            const auto x = uint32_t(int(std::floor(ground.east[site.number] / side_m)));
            const auto y = uint32_t(int(std::floor(ground.north[site.number] / side_m)));
            const uint32_t key = 2 * ((x << 15) + y) + is_member[site.number];
            auto& table = *earlier++;
            size_t slot = key * 2654435761u >> (32 - TABLE_BITS);
            while (table[slot].second && table[slot].first != key) slot = (slot + 1) % table.size();
            table[slot].first = key;
            site.weight -= penalty * table[slot].second++;
        }
        return site.weight;
    };
    // Paying only lowers a score, so the rest need no sorting once they score less than all those kept.
    std::vector<Weighted> kept;
    for (size_t first = 0, stop; most && first < std::min(POOL, pool.size()); first = stop) {
        if (kept.size() == most && kept.back().weight >= pool[first].weight) break;
        stop = std::min({POOL, pool.size(), std::max(2 * first, FIRST_SORTED)});
        std::nth_element(pool.begin() + first, pool.begin() + stop, pool.end(), is_better);
        std::sort(pool.begin() + first, pool.begin() + stop, is_better);
        for (size_t place = first; place < stop; ++place) kept.push_back({int(place), paid(pool[place])});
        const auto end = kept.begin() + std::min(most, kept.size());
        std::partial_sort(kept.begin(), end, kept.end(), is_better);
        kept.erase(end, kept.end());
    }
    std::vector<int> sites;
    for (Weighted place : kept) sites.push_back(pool[place.number].number);
    return sites;
}

}  // namespace ranking

// Up to `most` rows with their scores. A score is measured from the best site anywhere, so that a limit does
// not make a poor site look good.
inline std::vector<Weighted> rank(const SpatialIndex& ground, const Rule& rule, size_t most) {
    using namespace ranking;
    if (ground.row_of.empty()) return {};
    std::vector<bool> is_member(ground.row_of.size());
    std::vector<float> score = scores(ground, rule, is_member);
    std::vector<Weighted> pool = best_of(score);
    const float top = std::ranges::min(pool, is_better).weight;
    if (rule.limit) {
        for (size_t i = 0; i < score.size(); ++i)
            if (length(Vec(ground.east[i], ground.north[i]) - rule.limit->first) > rule.limit->second)
                score[i] = RULED_OUT;
        pool = best_of(score);
    }
    std::vector<int> sites;
    for (int row : rule.certain)
        if (ground.standing_of.at(row) >= 0 && sites.size() < MOST_CERTAIN)
            sites.push_back(ground.standing_of[row]);
    for (int site : varied(ground, std::move(pool), is_member, most)) sites.push_back(site);
    std::vector<Weighted> chosen;
    for (int site : sites)
        if (score[site] > RULED_OUT && chosen.size() < most) {
            chosen.push_back({ground.row_of[site], score[site] - top});
            score[site] = RULED_OUT;
        }
    return chosen;
}
