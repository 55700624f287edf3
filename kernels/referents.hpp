// For each mention and each candidate, the few referents nearest that candidate.
#pragma once

#include <array>

#include "footprint.hpp"

struct Candidates {
    std::span<const Site> sites;
    std::span<const int32_t> rows;  // -1 for a reckoned point
    std::span<const float> rule_score;
    int favourites;  // how many, from the first

    int size() const { return int(sites.size()); }
};

// A mention, which stands for a footprint, a bare position or nothing. resolve/encoding.py makes them.
struct Mention {
    const Footprint* footprint;
    std::optional<Vec> position;
    float fit;
    int most;  // how many of the best-fitting referents it has. It has one more if others fit less well
    int group;
    int previous, next;         // the landmarks named before and after it, or -1
    std::vector<int> anchored;  // the candidates that were reckoned from it
};

// One referent as one candidate sees it.
struct Sighting {
    Vec nearest;  // its point nearest the candidate, which is the candidate's own position when that is
                  // inside it
    Vec direction;
    int32_t site;  // -1 for a bare position
    float quality;
    bool is_present, is_inside;
};

// All of a mention's nearby referents but the candidate itself.
struct Company {
    int within_60m = 0, within_150m = 0, on_block = 0;
    Vec away;  // the sum of the unit offsets from them, the nearer ones weighing more
};

// One of a mention's referents: for each candidate, its nearest, or its second nearest, and so on.
struct Slot {
    int mention, number;
    std::vector<Sighting> sightings;
    std::vector<Company> company;
};

namespace referents {

constexpr int PIECES_SEARCHED = 8;

// The distinct sites among some pieces, each seen at its nearest piece, the nearest first.
class View {
public:
    View(const Site& candidate, int row) : candidate_(candidate), row_(row) {}

    void add(const Piece& piece, float quality, int64_t block) {
        const Vec at = candidate_.at, relative = in_frame(at - piece.middle, piece.half);
        const Vec nearest =
            piece.middle +
            piece.half * clamped(relative.real() / (dot(piece.half, piece.half) + 1e-6f), -1, 1);
        const float distance = piece.site == row_ && row_ >= 0 ? -1 : length(at - nearest);
        int slot = 0;
        while (slot < count_ && seen_[slot].piece->site != piece.site) ++slot;
        if (slot < count_ && seen_[slot].distance <= distance) return;
        count_ += slot == count_;
        for (; slot > 0 && seen_[slot - 1].distance > distance; --slot) seen_[slot] = seen_[slot - 1];
        seen_[slot] = {&piece,
                       nearest,
                       distance,
                       quality,
                       piece.is_outline && relative.imag() > 0,
                       block && block == candidate_.block};
    }

    void add_all(const Shapes& shapes) {
        for (size_t i = 0; i < shapes.pieces.size(); ++i)
            add(shapes.pieces[i], shapes.quality[i], shapes.block[i]);
    }

    void add_nearest(const Shapes& shapes, std::array<int, PIECES_SEARCHED> found) {
        const auto& pieces = shapes.pieces;
        // The outline of a large place may be far from its own centre.
        const auto own = std::ranges::lower_bound(pieces, row_, {}, &Piece::site);
        if (own != pieces.end() && own->site == row_) found.back() = int(own - pieces.begin());
        for (int index : found) add(pieces[index], shapes.quality[index], shapes.block[index]);
    }

    // Where there are too few, the nearest stands in, marked as not present.
    Sighting sighting(int rank) const {
        const auto [piece, nearest, distance, quality, is_inside, is_on_block] =
            seen_[rank < count_ ? rank : 0];
        return {is_inside || distance < 0 ? candidate_.at : nearest,
                piece->half * (1 / (length(piece->half) + 1e-3f)),
                piece->site,
                quality,
                rank < count_,
                is_inside};
    }

    Company company() const {
        Company company;
        for (const auto& [piece, nearest, distance, quality, is_inside, is_on_block] :
             std::span(seen_.data(), count_)) {
            if (distance < 0) continue;
            company.within_60m += distance < 60;
            company.within_150m += distance < 150;
            company.on_block += is_on_block;
            company.away += (candidate_.at - nearest) * (within(distance, 100) / (distance + 5));
        }
        return company;
    }

private:
    struct Seen {
        const Piece* piece;
        Vec nearest;
        float distance, quality;  // the distance is -1 for the candidate itself
        bool is_inside, is_on_block;
    };

    const Site& candidate_;
    int row_, count_ = 0;
    std::array<Seen, PIECES_SEARCHED> seen_;
};

}  // namespace referents

// For the first `seers` candidates.
inline std::vector<Slot> find_referents(std::span<const Mention> mentions, const Candidates& candidates,
                                        int seers) {
    using namespace referents;
    std::vector<Slot> slots;
    std::vector<Vec> positions;
    for (const Site& site : candidates.sites.first(seers)) positions.push_back(site.at);
    for (int index = 0; index < int(mentions.size()); ++index) {
        const Mention& mention = mentions[index];
        int number = 0;
        const auto add_slots = [&](int count, const auto& look) {
            const size_t first = slots.size();
            for (int rank = 0; rank < count; ++rank)
                slots.push_back({index, number++, std::vector<Sighting>(seers), std::vector<Company>(seers)});
            for (int c = 0; c < seers; ++c) {
                View view(candidates.sites[c], candidates.rows[c]);
                look(view, c);
                const Company company = view.company();
                for (int rank = 0; rank < count; ++rank) {
                    slots[first + rank].sightings[c] = view.sighting(rank);
                    slots[first + rank].company[c] = company;
                }
            }
        };
        if (mention.position) {
            const Piece point{*mention.position, 0, -1, false};
            add_slots(1, [&](View& view, int) { view.add(point, mention.fit, 0); });
        } else if (mention.footprint) {
            for (const Shapes& tier : mention.footprint->tiers) {
                const int count = number ? 1 : std::clamp(mention.most, 1, tier.site_count);
                if (tier.pieces.size() <= PIECES_SEARCHED) {
                    add_slots(count, [&](View& view, int) { view.add_all(tier); });
                    continue;
                }
                const auto found = tier.nearest->search_all<PIECES_SEARCHED>(positions);
                add_slots(count, [&](View& view, int c) { view.add_nearest(tier, found[c]); });
            }
        }
    }
    return slots;
}
