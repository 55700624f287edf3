// From the scorer's probabilities to the candidates worth answering with.
#pragma once

#include <span>
#include <vector>

#include "geometry.hpp"

// An answer is right within RIGHT_M. The edge is soft because a goal is seldom exactly at its candidate.
constexpr float RIGHT_M = 100, RIGHT_SOFTNESS_M = 6;
// Probability within about this distance is on the very spot, and counts `spot_bonus` extra.
constexpr float SPOT_M = 15;
// A candidate is passed over with a NEGLIGIBLE probability, and a later choice with a FAINT one.
constexpr float NEGLIGIBLE = 1e-5f, FAINT = 1e-3f;

inline void softmax(std::span<float> logits) {
    float sum = 0;
    for (const float top = std::ranges::max(logits); float& value : logits)
        sum += value = std::exp(std::max(value - top, -40.f));
    for (float& value : logits) value /= sum;
}

// The best candidate, then the next distinct ones, each with the probability within RIGHT_M of it that no
// earlier one claims.
inline std::vector<std::pair<int, float>> choose(std::span<const Vec> at, std::span<const float> probability,
                                                 size_t most, float spot_bonus) {
    std::vector<int> open(at.size());
    for (int c = 0; int& candidate : open) candidate = c++;
    std::vector<std::pair<int, float>> choices;
    while (choices.size() < most && !open.empty()) {
        std::vector<float> mass(at.size()), worth(at.size());
        for (int goal : open) {
            if (probability[goal] < NEGLIGIBLE) continue;
            for (int c : open) {
                const Vec offset = at[c] - at[goal];
                if (dot(offset, offset) > square(2 * RIGHT_M)) continue;
                const float apart = length(offset);
                const float covered = probability[goal] * sigmoid((RIGHT_M - apart) / RIGHT_SOFTNESS_M);
                mass[c] += covered;
                worth[c] += covered;
                if (apart < RIGHT_M) worth[c] += probability[goal] * spot_bonus * std::exp(-apart / SPOT_M);
            }
        }
        const int best = std::ranges::max(open, {}, [&](int c) { return worth[c]; });
        if (!choices.empty() && mass[best] < FAINT) break;
        choices.emplace_back(best, std::min(mass[best], 1.f));
        std::erase_if(open, [&](int c) { return !(length(at[c] - at[best]) > RIGHT_M); });
    }
    return choices;
}

// The radius around `centre` that holds each share of the probability, or `elsewhere_m` if none does.
inline std::vector<float> spreads(std::span<const Vec> at, std::span<const float> probability, Vec centre,
                                  const std::vector<float>& shares, float elsewhere_m) {
    std::vector<std::pair<float, float>> outward;
    for (size_t c = 0; c < at.size(); ++c) outward.emplace_back(length(at[c] - centre), probability[c]);
    std::ranges::sort(outward);
    std::vector<float> radii;
    for (float held = 0; auto [distance, chance] : outward)
        for (held += chance; radii.size() < shares.size() && held >= shares[radii.size()];)
            radii.push_back(distance);
    radii.resize(shares.size(), elsewhere_m);
    return radii;
}
