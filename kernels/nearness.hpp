// Nearness: the log odds that a site is the goal, given something that is said to be near the goal.
#pragma once

#include "ground.hpp"

struct Weighted {
    int number;
    float weight;
};

// Leaves each number once, in order, with its greatest weight.
inline void keep_greatest(std::vector<Weighted>& all) {
    std::ranges::sort(all, [](Weighted a, Weighted b) {
        return a.number != b.number ? a.number < b.number : a.weight > b.weight;
    });
    const auto is_repeat = [](Weighted a, Weighted b) { return a.number == b.number; };
    all.erase(std::unique(all.begin(), all.end(), is_repeat), all.end());
}

struct Source {
    Vec at;
    float quality;
};

class Nearness {
public:
    std::vector<Weighted> by_cell, by_site;

    static Nearness to_places(const Ground& ground, std::span<const Source> sources) {
        std::vector<Weighted> cells;
        for (auto [at, quality] : sources) cells.push_back({ground.cell_at(at), square(quality)});
        return Nearness(ground, std::move(cells), NEAR_M, {});
    }

    // `on_street` has the standing sites on the streets, with how well each one's street fits.
    static Nearness to_streets(const Ground& ground, std::span<const Source> sources,
                               std::vector<Weighted> on_street) {
        std::vector<Weighted> cells;
        for (auto [at, quality] : sources) cells.push_back({ground.cell_at(at), BESIDE_STREET * quality});
        keep_greatest(on_street);
        return Nearness(ground, std::move(cells), STREET_NEAR_M, std::move(on_street));
    }

private:
    // Nearness falls off over NEAR_M. For a street or a common kind of place, it ends at a third of the
    // reach.
    static constexpr float NEAR_M = 130, STREET_NEAR_M = 70, BESIDE_STREET = 0.25f;
    static constexpr size_t COMMON_CELLS = 250;
    // Added to the share of sites that are near, so that no one name outweighs all the others.
    static constexpr float RAREST = 0.002f;

    Nearness(const Ground& ground, std::vector<Weighted> cells, float scale_m,
             std::vector<Weighted> on_street)
        : by_cell(spread(ground, std::move(cells), scale_m)), by_site(std::move(on_street)) {
        double near = double(by_site.size());
        for (auto [cell, weight] : by_cell) near += ground.crowds[cell].sites * weight;
        const float usual = float(near / std::max<size_t>(ground.row_of.size(), 1)) + RAREST;
        for (auto& [cell, weight] : by_cell) weight = std::log(1 + weight / usual);
        for (auto& [site, weight] : by_site) weight = std::log(1 + weight / (usual + BESIDE_STREET * weight));
    }

    struct Step {
        int dx, dy;
        float fade;
    };
    using Stamp = std::vector<Step>;

    static Stamp stamp_of(int reach, float scale_m) {
        Stamp stamp;
        for (int dy = -reach; dy <= reach; ++dy)
            for (int dx = -reach; dx <= reach; ++dx) {
                const float fade = within(length(Vec(dx, dy)) * Ground::CELL_M, scale_m);
                if (dx * dx + dy * dy <= reach * reach) stamp.push_back({dx, dy, fade * std::sqrt(fade)});
            }
        return stamp;
    }

    // The numbered cells in reach of some raster cells, and the greatest weight in each, fading with
    // distance.
    static std::vector<Weighted> spread(const Ground& ground, std::vector<Weighted> cells, float scale_m) {
        std::erase_if(cells, [](Weighted cell) { return cell.number < 0; });
        keep_greatest(cells);
        static const Stamp wide = stamp_of(Ground::REACH_CELLS, NEAR_M),
                           common = stamp_of(Ground::REACH_CELLS / 3, NEAR_M),
                           street = stamp_of(Ground::REACH_CELLS / 3, STREET_NEAR_M);
        const Stamp& stamp = scale_m < NEAR_M ? street : cells.size() > COMMON_CELLS ? common : wide;
        std::vector<float> greatest(ground.crowds.size());
        std::vector<Weighted> reached;
        for (auto [cell, weight] : cells)
            for (auto [dx, dy, fade] : stamp) {
                const int number = ground.cell_numbers[cell + dy * ground.width + dx];
                if (!number) continue;
                if (greatest[number] == 0 && weight > 0) reached.push_back({number, 0});
                greatest[number] = std::max(greatest[number], weight * fade);
            }
        for (auto& [number, weight] : reached) weight = greatest[number];
        return reached;
    }
};
