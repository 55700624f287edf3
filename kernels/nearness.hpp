// Nearness: the log odds that a site is the goal, given something that is said to be near the goal.
#pragma once

#include <utility>

#include "spatial_index.hpp"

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

    static Nearness to_places(const SpatialIndex& ground, std::span<const Source> sources) {
        std::vector<Weighted> cells;
        for (auto [at, quality] : sources) cells.push_back({ground.cell_at(at), square(quality)});
        return Nearness(ground, std::move(cells), NEAR_M, {});
    }

    // `on_street` has the standing sites on the streets, with how well each one's street fits.
    static Nearness to_streets(const SpatialIndex& ground, std::span<const Source> sources,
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

    Nearness(const SpatialIndex& ground, std::vector<Weighted> cells, float scale_m,
             std::vector<Weighted> on_street)
        : by_cell(spread(ground, std::move(cells), scale_m)), by_site(std::move(on_street)) {
        double near = double(by_site.size());
        for (auto [cell, weight] : by_cell) near += ground.crowds[cell].sites * weight;
        const float usual = float(near / std::max<size_t>(ground.row_of.size(), 1)) + RAREST;
        for (auto& [cell, weight] : by_cell) weight = std::log(1 + weight / usual);
        for (auto& [site, weight] : by_site) weight = std::log(1 + weight / (usual + BESIDE_STREET * weight));
    }

    // How a weight fades in the cells around its own. The rows are padded, to be laid whole.
    struct Stamp {
        static constexpr int WIDTH = 48;
        static_assert(WIDTH > 2 * SpatialIndex::REACH_CELLS);
        int reach;
        float fades[SpatialIndex::REACH_CELLS + 1][WIDTH] = {};

        Stamp(int reach, float scale_m) : reach(reach) {
            for (int dy = 0; dy <= reach; ++dy)
                for (int dx = -reach; dx <= reach; ++dx) {
                    const float fade = within(length(Vec(dx, dy)) * SpatialIndex::CELL_M, scale_m);
                    if (dx * dx + dy * dy <= reach * reach) fades[dy][reach + dx] = fade * std::sqrt(fade);
                }
        }

        void lay(int dy, float weight, float* __restrict greatest) const {
            for (int x = 0; x < 2 * reach + 1; x += 8)
#pragma omp simd
                for (int i = x; i < x + 8; ++i) greatest[i] = std::max(greatest[i], weight * fades[dy][i]);
        }
    };

    // The numbered cells in reach of some raster cells, and the greatest weight in each, fading with
    // distance. It goes along the raster a row at a time.
    static std::vector<Weighted> spread(const SpatialIndex& ground, std::vector<Weighted> cells,
                                        float scale_m) {
        std::erase_if(cells, [](Weighted cell) { return cell.number < 0; });
        keep_greatest(cells);
        static const Stamp wide(SpatialIndex::REACH_CELLS, NEAR_M),
            common(SpatialIndex::REACH_CELLS / 3, NEAR_M),
            street(SpatialIndex::REACH_CELLS / 3, STREET_NEAR_M);
        const Stamp& stamp = scale_m < NEAR_M ? street : cells.size() > COMMON_CELLS ? common : wide;
        const int width = ground.width, reach = stamp.reach;
        std::vector<float> greatest(width + Stamp::WIDTH);
        std::vector<Weighted> reached;
        size_t count = 0;
        auto first = cells.begin();
        for (int y = 0; y < ground.height; ++y) {
            while (first != cells.end() && first->number < (y - reach) * width) ++first;
            int west = width, east = -1;
            for (auto cell = first; cell != cells.end() && cell->number < (y + reach + 1) * width; ++cell) {
                const int x = cell->number % width;
                stamp.lay(std::abs(cell->number / width - y), cell->weight, &greatest[x - reach]);
                west = std::min(west, x - reach), east = std::max(east, x + reach);
            }
            if (east < west) continue;
            reached.resize(count + east - west + 1);
            for (int x = west; x <= east; ++x) {
                reached[count] = {ground.cell_numbers[y * width + x], std::exchange(greatest[x], 0)};
                count += (reached[count].number > 0) & (reached[count].weight > 0);
            }
        }
        return {reached.begin(), reached.begin() + count};
    }
};
