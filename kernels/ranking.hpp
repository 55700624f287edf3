// Score every standing site by rule, and pick a varied few of the best.
#pragma once

#include "footprint.hpp"

// What a description says of its goal, as far as the rule can tell. resolve/shortlist.py sets the weights.
struct Rule {
    std::vector<std::pair<float, const Footprint*>> near, member;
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
constexpr size_t POOL = 1500, MOST_CERTAIN = 32, SAMPLE_STEP = 61, TABLE_BITS = 12, RUN = 32;
static_assert(POOL < 1 << TABLE_BITS);
constexpr float RULED_OUT = -1e9f;

VECTORISED inline void add_setting(const Ground& ground, const Rule& rule, const float* by_cell,
                                   float* __restrict score) {
    const Vec start = rule.start.value_or(0), heading = rule.heading;
    const float has_start = rule.start.has_value(), group_bonus = rule.group >= 0 ? GROUP_BONUS : 0;
    const int count = int(ground.row_of.size());
    for (int i = 0; i < count; ++i) score[i] += by_cell[ground.cell_of[i]];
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
inline std::vector<float> scores(const Ground& ground, const Rule& rule, std::vector<bool>& is_member) {
    std::vector<float> score(ground.row_of.size()), by_cell(ground.crowds.size());
    for (auto [bonus, footprint] : rule.member)
        for (auto [site, quality] : footprint->standing) {
            score.at(site) = std::max(score.at(site), bonus * quality);
            is_member[site] = true;
        }
    const auto add = [&](float weight, const Nearness& nearness) {
        for (auto [cell, value] : nearness.by_cell) by_cell.at(cell) += weight * value;
        for (auto [site, value] : nearness.by_site) score.at(site) += weight * value;
    };
    for (auto [weight, footprint] : rule.near) add(weight, *footprint->nearness);
    for (const auto& [weight, points] : rule.near_points) {
        std::vector<Source> sources;
        for (Vec at : points) sources.push_back({at, 1});
        add(weight, Nearness::to_places(ground, sources));
    }
    add_setting(ground, rule, by_cell.data(), score.data());
    return score;
}

inline constexpr auto is_better = [](Weighted a, Weighted b) {
    return a.weight != b.weight ? a.weight > b.weight : a.number < b.number;
};

// The POOL best, in order. A sample gives a floor that spares sorting the rest.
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
        pool.clear();
        for (size_t first = 0; first < score.size(); first += RUN) {
            const std::span run(&score[first], std::min(RUN, score.size() - first));
            int below = 0;
            for (float value : run) below += value < floor;
            for (size_t i = 0; below < int(run.size()) && i < run.size(); ++i)
                if (!(run[i] < floor))
                    pool.push_back({int(first + i), run[i] > RULED_OUT ? run[i] : RULED_OUT});
        }
    }
    if (pool.size() > POOL) std::ranges::nth_element(pool, pool.begin() + POOL, is_better);
    pool.resize(std::min(POOL, pool.size()));
    std::ranges::sort(pool, is_better);
    return pool;
}

// The sites of `pool`, best first once each has paid for the better ones around it.
inline std::vector<int> varied(const Ground& ground, const std::vector<Weighted>& pool,
                               const std::vector<bool>& is_member, size_t most) {
    std::vector<Weighted> left;
    for (int place = 0; Weighted site : pool) left.push_back({place++, site.weight});
    for (auto [side_m, penalty] : CROWDING) {
        // An open hash table of squares, each with the count of its sites so far.
        std::vector<std::pair<uint32_t, int>> earlier(1 << TABLE_BITS);
        for (auto& [place, weight] : left) {
            const int site = pool[place].number;
            const auto x = uint32_t(int(std::floor(ground.east[site] / side_m)));
            const auto y = uint32_t(int(std::floor(ground.north[site] / side_m)));
            const uint32_t key = 2 * ((x << 15) + y) + is_member[site];
            size_t slot = key * 2654435761u >> (32 - TABLE_BITS);
            while (earlier[slot].second && earlier[slot].first != key) slot = (slot + 1) % earlier.size();
            earlier[slot].first = key;
            weight -= penalty * earlier[slot].second++;
        }
    }
    std::vector<int> sites(std::min(most, left.size()));
    std::partial_sort(left.begin(), left.begin() + sites.size(), left.end(), is_better);
    for (size_t i = 0; i < sites.size(); ++i) sites[i] = pool[left[i].number].number;
    return sites;
}

}  // namespace ranking

// Up to `most` rows with their scores. A score is measured from the best site anywhere, so that a limit does
// not make a poor site look good.
inline std::vector<Weighted> rank(const Ground& ground, const Rule& rule, size_t most) {
    using namespace ranking;
    if (ground.row_of.empty()) return {};
    std::vector<bool> is_member(ground.row_of.size());
    std::vector<float> score = scores(ground, rule, is_member);
    std::vector<Weighted> pool = best_of(score);
    const float top = pool[0].weight;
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
    for (int site : varied(ground, pool, is_member, most)) sites.push_back(site);
    std::vector<Weighted> chosen;
    for (int site : sites)
        if (score[site] > RULED_OUT && chosen.size() < most) {
            chosen.push_back({ground.row_of[site], score[site] - top});
            score[site] = RULED_OUT;
        }
    return chosen;
}
