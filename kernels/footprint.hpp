// A footprint: where on the ground the referents of one phrase lie. It is worked out once and kept.
#pragma once

#include <optional>

#include "nearest.hpp"
#include "nearness.hpp"

// The outlines, lines and points of some referents, in order of site.
struct Shapes {
    std::vector<Piece> pieces;
    std::vector<float> quality;
    std::vector<int64_t> block;
    int site_count = 0;
    std::optional<Nearest> nearest;
};

struct Referent {
    int row;
    float quality, prominence;
    Vec at;
};

class Footprint {
public:
    std::vector<Referent> referents;  // in order of row
    std::vector<Weighted> standing;   // those that can be an answer
    std::vector<Shapes> tiers;        // of the referents that fit best, then of any others
    std::optional<Nearness> nearness;

    Footprint(const SpatialIndex& ground, std::span<const int32_t> rows, std::span<const float> quality) {
        if (rows.empty() || rows.size() != quality.size())
            throw std::invalid_argument("each row needs a quality");
        const float best = std::ranges::max(quality);
        const bool is_street = ground.sites.at(rows[0]).kind == STREET;
        std::vector<Source> sources;
        std::vector<Weighted> on_street;
        tiers.resize(2);
        for (size_t i = 0; i < rows.size(); ++i) {
            const int row = rows[i];
            const Site& site = ground.sites.at(row);
            referents.push_back({row, quality[i], site.prominence, site.at});
            if (ground.standing_of[row] >= 0) standing.push_back({ground.standing_of[row], quality[i]});
            Shapes& tier = tiers[quality[i] < BEST_FIT * best];
            for (int piece : ground.pieces_of[row]) tier.pieces.push_back(ground.pieces[piece]);
            if (ground.pieces_of[row].empty()) tier.pieces.push_back({site.at, 0, row, false});
            tier.quality.resize(tier.pieces.size(), quality[i]);
            tier.block.resize(tier.pieces.size(), site.block);
            ++tier.site_count;
            if (!is_street) sources.push_back({site.at, quality[i]});
            for (int beside : ground.standing_on[row]) on_street.push_back({beside, quality[i]});
        }
        std::erase_if(tiers, [](const Shapes& tier) { return tier.pieces.empty(); });
        for (Shapes& tier : tiers) {
            std::vector<Vec> middles;
            for (size_t i = 0; i < tier.pieces.size(); ++i)
                sources.push_back({middles.emplace_back(tier.pieces[i].middle), tier.quality[i]});
            tier.nearest.emplace(middles);
        }
        nearness = is_street ? Nearness::to_streets(ground, sources, std::move(on_street))
                             : Nearness::to_places(ground, sources);
    }

    // How well a site fits the phrase.
    float fit(int row) const {
        const auto found = std::ranges::lower_bound(referents, row, {}, &Referent::row);
        return found != referents.end() && found->row == row ? found->quality : 0;
    }

    // The rows of the best referents: those nearest `origin`, or without one the most prominent.
    std::vector<int> best(size_t most, std::optional<Vec> origin) const {
        std::vector<float> costs = costs_from(origin);
        std::vector<int> rows;
        while (rows.size() < std::min(most, costs.size())) {
            const auto least = std::ranges::min_element(costs);
            rows.push_back(referents[least - costs.begin()].row);
            *least = INFINITY;
        }
        return rows;
    }

    int count_inside(Vec centre, float radius_m) const {
        return int(std::ranges::count_if(
            referents, [&](const Referent& r) { return length(r.at - centre) < radius_m; }));
    }

    // The point of the best-fitting referents that is nearest their centre: the middle of a street.
    Vec middle() const {
        std::complex<double> sum;
        for (const Piece& piece : tiers[0].pieces) sum += piece.middle;
        Neighbour found[1];
        tiers[0].nearest->search(Vec(sum / double(tiers[0].pieces.size())), found);
        return tiers[0].pieces[found[0].index].middle;
    }

private:
    // Referents that fit a phrase this well, next to the best, are searched apart from the rest.
    static constexpr float BEST_FIT = 0.85f;

    std::vector<float> costs_from(std::optional<Vec> origin) const {
        std::vector<float> costs(referents.size());
        if (origin)
            std::ranges::transform(referents, costs.begin(), [at = *origin](const Referent& r) {
                return (30 + length(r.at - at)) / square(r.quality * r.quality * r.quality);
            });
        else
            std::ranges::transform(referents, costs.begin(), [](const Referent& r) {
                return -std::log(r.quality) - 0.05f * r.prominence;
            });
        return costs;
    }
};
