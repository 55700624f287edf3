// The ground: a scene's sites and their outlines, with the sites that can be an answer on a raster.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

#include "geometry.hpp"
#include "lists.hpp"

// The kinds of site, as in maps/tile_index.py, then of reckoned point, as in resolve/derived_points.py.
enum SiteKind : uint8_t {
    PLACE,
    INTERSECTION,
    SPOT,
    STREET,
    STATED,
    OFFSET,
    GRID_OFFSET,
    TWO_LEGS,
    MIDPOINT
};

// A row of an area's sites (see maps/tile_index.py), with its position and its group of categories.
struct Site {
    int64_t block;
    Vec at, grid, street_direction, to_street, to_corner, to_street_end, to_block_centre, block_size;
    float size_m, prominence, fill, stretch, street_importance, block_fill;
    int32_t street, cross_street, address_street;
    uint8_t kind;
    int8_t group;
    bool is_home;
};

// A segment from `middle - half` to `middle + half`, or a point. An area lies to the left of its outline.
struct Piece {
    Vec middle, half;
    int32_t site;
    bool is_outline;
};

struct SpatialIndex {
    static constexpr float CELL_M = 40, SIDE_STREET_M = 45, LARGEST_M = 200'000;
    static constexpr int REACH_CELLS = 18, DENSITY_CELLS = 5;

    struct Crowd {
        int sites = 0, places = 0, spots = 0;
    };

    std::vector<Site> sites;
    std::vector<Piece> pieces;
    Lists pieces_of;

    // The standing sites, which are those that can be an answer, are numbered apart.
    std::vector<int> row_of, standing_of, cell_of;
    std::vector<float> east, north;
    std::vector<int8_t> group, is_bare;
    Lists standing_on;  // by the row of a street

    // Only the cells with sites in them are numbered. The others share the number 0.
    Vec corner;
    int width = 0, height = 0;
    std::vector<int> cell_numbers;
    std::vector<Crowd> crowds{1};

    SpatialIndex(std::span<const Site> all_sites, std::span<const Piece> all_pieces)
        : sites(all_sites.begin(), all_sites.end()),
          pieces(all_pieces.begin(), all_pieces.end()),
          standing_of(sites.size(), -1) {
        pieces_of = Lists(sites.size(), [&](auto add) {
            for (int index = 0; const Piece& piece : pieces) add(piece.site, index++);
        });
        for (int row = 0; row < int(sites.size()); ++row) {
            const Site& site = sites[row];
            if (site.kind == STREET || !site.is_home) continue;
            if (!(length(site.at) < LARGEST_M)) throw std::invalid_argument("a site lies outside its area");
            standing_of[row] = int(row_of.size());
            row_of.push_back(row);
            east.push_back(site.at.real());
            north.push_back(site.at.imag());
            group.push_back(site.group);
            is_bare.push_back(site.kind != PLACE);
        }
        standing_on = Lists(sites.size(), [&](auto add) {
            for (int row : row_of) {
                const Site& site = sites[row];
                if (site.street >= 0) add(site.street, standing_of[row]);
                if (site.cross_street >= 0 && length(site.to_corner) < SIDE_STREET_M)
                    add(site.cross_street, standing_of[row]);
            }
        });
        if (!row_of.empty()) lay_raster();
    }

    // The raster cell of a position, or -1 within REACH_CELLS of the raster's edge or beyond it.
    int cell_at(Vec at) const {
        const float x = std::floor((at - corner).real() / CELL_M),
                    y = std::floor((at - corner).imag() / CELL_M);
        const bool is_inside =
            x >= REACH_CELLS && y >= REACH_CELLS && x < width - REACH_CELLS && y < height - REACH_CELLS;
        return is_inside ? int(y) * width + int(x) : -1;
    }

    // What stands within about 200 m.
    Crowd crowd_around(Vec at) const {
        Crowd total;
        const int cell = cell_at(at);
        for (int dy = -DENSITY_CELLS; cell >= 0 && dy <= DENSITY_CELLS; ++dy)
            for (int dx = -DENSITY_CELLS; dx <= DENSITY_CELLS; ++dx) {
                const Crowd& crowd = crowds[cell_numbers[cell + dy * width + dx]];
                total = {total.sites + crowd.sites, total.places + crowd.places, total.spots + crowd.spots};
            }
        return total;
    }

    // How the street grid is turned at some sites, and the size of their usual block.
    std::pair<Vec, Vec> grid_of(std::span<const int> rows) const {
        if (rows.empty()) return {1, 0};
        Vec turn;
        std::vector<float> widths, heights;
        for (int row : rows) {
            const Site& site = sites.at(row);
            turn += site.grid;
            widths.push_back(site.block_size.real());
            heights.push_back(site.block_size.imag());
        }
        const size_t middle = rows.size() / 2;
        for (auto* sizes : {&widths, &heights}) std::ranges::nth_element(*sizes, sizes->begin() + middle);
        return {unit(turn), {widths[middle], heights[middle]}};
    }

private:
    void lay_raster() {
        const auto [west_m, east_m] = std::ranges::minmax(east);
        const auto [south_m, north_m] = std::ranges::minmax(north);
        const int margin = 2 * REACH_CELLS + 1;
        corner = {west_m - margin * CELL_M, south_m - margin * CELL_M};
        width = int((east_m - west_m) / CELL_M) + 2 * margin + 1;
        height = int((north_m - south_m) / CELL_M) + 2 * margin + 1;
        cell_numbers.resize(size_t(width) * height);
        for (int row : row_of) cell_numbers[cell_at(sites[row].at)] = 1;
        int count = 0;
        for (int& number : cell_numbers) number = number ? ++count : 0;
        crowds.resize(count + 1);
        for (int row : row_of) {
            Crowd& crowd = crowds[cell_of.emplace_back(cell_numbers[cell_at(sites[row].at)])];
            ++crowd.sites;
            crowd.places += sites[row].kind == PLACE;
            crowd.spots += sites[row].kind == SPOT;
        }
    }
};
