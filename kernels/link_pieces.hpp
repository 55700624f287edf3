// The links of a walk graph in short pieces, for finding those that pass near a position.
#pragma once

#include "nearest.hpp"

// A link's piece that is nearest one of some positions.
struct Passing {
    Position offset;  // of the position, along the piece from its middle and to its left
    double away_m;
    int32_t owner, piece;
};

class LinkPieces {
public:
    LinkPieces(std::span<const Position> middles, std::span<const Position> halves,
               std::span<const int> links)
        : nearest_(std::vector<Vec>(middles.begin(), middles.end())) {
        for (size_t i = 0; i < middles.size(); ++i) {
            pieces_.push_back({middles[i], halves[i] / length(halves[i]), length(halves[i]), links[i]});
            longest_half_m_ = std::max(longest_half_m_, pieces_.back().half_m);
        }
    }

    // Among the `most` pieces nearest each position. They are in order of position, and then of link.
    std::vector<Passing> around(std::span<const Position> positions, size_t most, double within_m) const {
        std::vector<Passing> all;
        std::vector<Neighbour> found;
        const Neighbour none{square(float(within_m + longest_half_m_ + 1)), -1};
        const auto link_of = [&](const Passing& one) { return pieces_[one.piece].link; };
        for (int owner = 0; most && owner < int(positions.size()); ++owner) {
            found.assign(most, none);
            nearest_.search(Vec(positions[owner]), found);
            const ptrdiff_t first = std::ssize(all);
            for (auto near = found.begin(); near != found.end() && near->index >= 0; ++near) {
                const Piece& piece = pieces_[near->index];
                const Position offset = in_frame(positions[owner] - piece.middle, piece.way);
                const double away_m = length(offset - std::clamp(offset.real(), -piece.half_m, piece.half_m));
                if (!(away_m < within_m)) continue;
                const Passing passing{offset, away_m, owner, near->index};
                const auto place =
                    std::ranges::lower_bound(all.begin() + first, all.end(), piece.link, {}, link_of);
                if (place == all.end() || link_of(*place) != piece.link)
                    all.insert(place, passing);
                else if (away_m < place->away_m)
                    *place = passing;
            }
        }
        return all;
    }

private:
    struct Piece {
        Position middle, way;
        double half_m;
        int link;
    };

    Nearest nearest_;
    std::vector<Piece> pieces_;
    double longest_half_m_ = 0;
};
