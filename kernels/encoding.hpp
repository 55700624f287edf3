// The features of a whole shortlist, in rows of numbers.
#pragma once

#include <string>

#include "pair_features.hpp"

// The names of a row's features. A vector takes two columns.
struct Columns {
    std::vector<std::string> scalars, vectors;

    void operator()(const char* name, float) { scalars.push_back(name); }
    void operator()(const char* name, Vec) { vectors.push_back(name); }
    int width() const { return int(scalars.size() + 2 * vectors.size()); }

    static Columns of_candidate() {
        Columns columns;
        put_candidate({NO_PLACE, -1, {}}, {}, columns);
        return columns;
    }

    static Columns of_pair() {
        Columns columns;
        put_pair({{NO_PLACE, -1, {}}, {}}, {}, columns);
        return columns;
    }
};

inline const Columns OWN = Columns::of_candidate(), PAIR = Columns::of_pair();

// It encodes the first `count` candidates, which include the favourites. Their features do not depend on it.
class Encoder {
public:
    std::vector<Slot> slots;
    std::vector<float> mentioned;  // by candidate: how well it fits some mention itself

    Encoder(const SpatialIndex& ground, std::span<const Mention> mentions, const Candidates& candidates,
            int count, std::optional<Vec> start)
        : slots(find_referents(mentions, candidates, count)),
          mentioned(count),
          ground_(ground),
          mentions_(mentions),
          listed_(candidates),
          count_(count),
          start_(start),
          first_slots_(mentions.size(), -1),
          peer_kinds_(count, -1) {
        for (int c = 0; c < count; ++c) own_.emplace_back(candidates.sites[c], candidates.rows[c], start);
        for (int index = 0; const Mention& mention : mentions) {
            for (int c = 0; c < count; ++c) {
                fits_.push_back(mention.footprint ? mention.footprint->fit(candidates.rows[c]) : 0);
                mentioned[c] = std::max(mentioned[c], fits_.back());
                if (fits_.back() >= PEER_QUALITY && peer_kinds_[c] < 0) peer_kinds_[c] = index;
            }
            ++index;
        }
        for (int s = 0; s < int(slots.size()); ++s)
            if (slots[s].number == 0) first_slots_[slots[s].mention] = s;
    }

    // By candidate, then OWN.
    void write_own(float* out) const {
        Writer put{out};
        for (int c = 0; c < count_; ++c) {
            const Vec at = own_[c].site.at;
            Standing standing{mentioned[c], listed_.rule_score[c], 0, ground_.crowd_around(at)};
            for (const Site& other : listed_.sites)
                standing.candidates_around += within(length(other.at - at), 30);
            put_candidate(own_[c], standing, put);
        }
    }

    // By slot, then candidate, then PAIR.
    void write_pairs(float* out) const {
        for (const Slot& slot : slots) {
            const Mention& mention = mentions_[slot.mention];
            for (const Sighting& seen : slot.sightings)
                if (seen.site >= 0) prefetch(ground_.sites[seen.site]);
            const auto least = slot.number == 0 ? nearest_peers(slot) : std::vector<float>();
            const Slot *previous = first_slot(mention.previous), *next = first_slot(mention.next);
            for (int c = 0; c < count_; ++c, out += PAIR.width()) {
                const Pair pair{own_[c], slot.sightings[c], place_of(slot.sightings[c])};
                Context context{slot.number, slot.company[c], fit(slot.mention, c)};
                context.same_group = mention.group >= 0 && mention.group == own_[c].site.group;
                context.is_anchor = std::ranges::count(mention.anchored, c);
                const bool has_peers = peer_kinds_[c] >= 0 && slot.number == 0;
                context.beyond_peers_m =
                    has_peers ? std::max(pair.centre_m - least[peer_kinds_[c]], 0.f) : NO_PEER_M;
                context.start = start_;
                if (previous) context.previous = fellow(previous->sightings[c]);
                if (next) context.next = fellow(next->sightings[c]);
                vectorised([&] { write_pair(pair, context, out); });
            }
        }
    }

private:
    // A candidate that fits a mention this well is a peer of the others that do.
    static constexpr float PEER_QUALITY = 0.7f, NO_PEER_M = 1e4f;

    struct Writer {
        float* __restrict out;

        void operator()(const char*, float value) { *out++ = value; }
        void operator()(const char*, Vec value) { *out++ = value.real(), *out++ = value.imag(); }
    };

    const SpatialIndex& ground_;
    std::span<const Mention> mentions_;
    const Candidates& listed_;
    int count_;
    std::optional<Vec> start_;
    std::vector<Candidate> own_;
    std::vector<float> fits_;
    std::vector<int> first_slots_;  // by mention
    std::vector<int> peer_kinds_;   // by candidate, the first mention that it fits

    float fit(size_t mention, int candidate) const { return fits_[mention * count_ + candidate]; }

    const Site& place_of(const Sighting& seen) const {
        return seen.site >= 0 && ground_.sites[seen.site].kind != STREET ? ground_.sites[seen.site]
                                                                         : NO_PLACE;
    }

    Fellow fellow(const Sighting& seen) const { return {&seen, &place_of(seen)}; }

    const Slot* first_slot(int mention) const {
        return mention >= 0 && first_slots_.at(mention) >= 0 ? &slots[first_slots_[mention]] : nullptr;
    }

    // By mention: the least distance from its referent of any favourite that fits the mention.
    std::vector<float> nearest_peers(const Slot& slot) const {
        std::vector<float> least(mentions_.size(), 1e30f);
        for (int c = 0; c < listed_.favourites; ++c) {
            if (peer_kinds_[c] < 0) continue;
            const Pair pair{own_[c], slot.sightings[c], place_of(slot.sightings[c])};
            for (size_t m = peer_kinds_[c]; m < mentions_.size(); ++m)
                if (fit(m, c) >= PEER_QUALITY) least[m] = std::min(least[m], pair.centre_m);
        }
        return least;
    }

    VECTORISED static void write_pair(const Pair& pair, const Context& context, float* out) {
        Writer put{out};
        put_pair(pair, context, put);
    }
};
