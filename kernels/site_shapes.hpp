// The lines, outlines and points of some sites, for measuring how positions lie from them.
#pragma once

#include <optional>

#include "nearest.hpp"
#include "spatial_index.hpp"

class SiteShapes {
public:
    struct Foot {
        Position at;  // the nearest point of the shapes
        int piece;
    };

    struct Approach {
        Position middle;
        double gap_m;
    };

    // A site with no outline is a piece of no length, after the others.
    std::vector<Piece> pieces;

    SiteShapes(const SpatialIndex& ground, std::span<const int> rows)
        : pieces(pieces_of(ground, rows)), nearest_(middles_of(pieces)) {}

    Foot foot(Position at) const {
        if (pieces.empty()) throw std::invalid_argument("there are no shapes");
        Neighbour near[SEARCHED];
        const std::span found(near, std::min(SEARCHED, pieces.size()));
        nearest_.search(Vec(at), found);
        Foot best{};
        for (double least = INFINITY; Neighbour one : found) {
            const Position point = foot_on(pieces[one.index], at);
            // Two pieces that meet at the foot tie, however it was rounded.
            if (const double away_m = length(point - at); away_m < least - TIE_M)
                least = away_m, best = {point, one.index};
        }
        return best;
    }

    Position direction(int piece) const { return unit(Position(pieces[piece].half)); }

    // It is 0 inside an outline.
    double distance_m(Position at) const {
        const auto [point, index] = foot(at);
        const Piece& piece = pieces[index];
        const bool is_inside = piece.is_outline && in_frame(at - point, Position(piece.half)).imag() > 0;
        return is_inside ? 0 : length(at - point);
    }

    // Where the ends of these pieces come nearest another's, if that is within reach. Pieces whose
    // directions agree by more than the cosine `parallel` have no approach.
    std::optional<Approach> approach(const SiteShapes& other, double reach_m, double parallel) const {
        std::optional<Approach> best;
        const double longest_m = other.longest_half_m();
        for (float side : {-1, 1})
            for (int index = 0; index < int(pieces.size()); ++index) {
                const Position end = pieces[index].middle + side * pieces[index].half;
                if (!other.nearest_.has_any(Vec(end), float(reach_m + longest_m + 1))) continue;
                const Foot near = other.foot(end);
                const double gap_m = length(near.at - end);
                const bool is_parallel =
                    std::abs(dot(direction(index), other.direction(near.piece))) > parallel;
                if (!is_parallel && gap_m <= reach_m && (!best || gap_m < best->gap_m))
                    best = {(near.at + end) / 2.0, gap_m};
            }
        return best;
    }

    static Position foot_on(const Piece& piece, Position at) {
        const Position middle = piece.middle, half = piece.half;
        return middle + half * std::clamp(dot(at - middle, half) / (dot(half, half) + 1e-6), -1.0, 1.0);
    }

private:
    // The piece nearest a position is among those of this many nearest middles.
    static constexpr size_t SEARCHED = 3;
    static constexpr double TIE_M = 1e-9;

    Nearest nearest_;

    double longest_half_m() const {
        float longest = 0;
        for (const Piece& piece : pieces) longest = std::max(longest, length(piece.half));
        return longest;
    }

    static std::vector<Piece> pieces_of(const SpatialIndex& ground, std::span<const int> rows) {
        std::vector<Piece> found;
        std::vector<int> bare;
        for (int row : rows) {
            if (row < 0 || row >= int(ground.sites.size())) throw std::out_of_range("there is no such site");
            for (int piece : ground.pieces_of[row]) found.push_back(ground.pieces[piece]);
            if (ground.pieces_of[row].empty()) bare.push_back(row);
        }
        std::ranges::sort(bare);
        bare.erase(std::unique(bare.begin(), bare.end()), bare.end());
        for (int row : bare) found.push_back({ground.sites[row].at, 0, row, false});
        return found;
    }

    static std::vector<Vec> middles_of(std::span<const Piece> pieces) {
        std::vector<Vec> middles;
        for (const Piece& piece : pieces) middles.push_back(piece.middle);
        return middles;
    }
};
