// The links of a walk graph in short pieces, for finding those that pass near a position.
#pragma once

#include "nearest.hpp"
#include "walk_links.hpp"

// Where a link passes nearest one of some positions.
struct Passing {
    Position direction;
    double along_m, left_m, away_m;  // of the position. The first may be beyond an end of the link
    int32_t owner, link;
};

class LinkPieces {
public:
    explicit LinkPieces(const WalkLinks& graph) : pieces_(cut(graph)), nearest_(middles_of(pieces_)) {}

    // Among the `most` pieces nearest each position. They are in order of position, and then of link.
    std::vector<Passing> around(std::span<const Position> positions, size_t most, double within_m) const {
        std::vector<Passing> all;
        std::vector<Neighbour> found;
        const Neighbour none{square(float(within_m + PIECE_M)), -1};
        for (int owner = 0; most && owner < int(positions.size()); ++owner) {
            found.assign(most, none);
            nearest_.search(Vec(positions[owner]), found);
            const ptrdiff_t first = std::ssize(all);
            for (auto near = found.begin(); near != found.end() && near->index >= 0; ++near) {
                const Piece& piece = pieces_[near->index];
                const Position offset = in_frame(positions[owner] - piece.middle, piece.way);
                const double away_m = length(offset - std::clamp(offset.real(), -piece.half_m, piece.half_m));
                if (!(away_m < within_m)) continue;
                const Passing passing{piece.way, piece.along_m + offset.real(), offset.imag(), away_m, owner,
                                      piece.link};
                const auto place =
                    std::ranges::lower_bound(all.begin() + first, all.end(), piece.link, {}, &Passing::link);
                if (place == all.end() || place->link != piece.link)
                    all.insert(place, passing);
                else if (away_m < place->away_m)
                    *place = passing;
            }
        }
        return all;
    }

private:
    static constexpr double PIECE_M = 25;

    struct Piece {
        Position middle, way;
        double half_m, along_m;
        int link;
    };

    std::vector<Piece> pieces_;
    Nearest nearest_;

    static std::vector<Piece> cut(const WalkLinks& graph) {
        std::vector<Piece> pieces;
        for (int number = 0; const WalkLinks::Link& link : graph.links) {
            double before_m = 0;
            for (size_t i = 1; i < link.points.size(); ++i) {
                const Position step = link.points[i] - link.points[i - 1];
                const double step_m = length(step), parts = std::ceil(step_m / PIECE_M);
                for (double part = 0.5; part < parts; ++part)
                    pieces.push_back({link.points[i - 1] + step * (part / parts), step / step_m,
                                      step_m / parts / 2, before_m + step_m * part / parts, number});
                before_m += step_m;
            }
            ++number;
        }
        return pieces;
    }

    static std::vector<Vec> middles_of(std::span<const Piece> pieces) {
        std::vector<Vec> middles;
        for (const Piece& piece : pieces) middles.emplace_back(piece.middle);
        return middles;
    }
};
