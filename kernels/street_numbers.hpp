// Where a house number must be, to lie among the others of its street.
#pragma once

#include <numeric>
#include <optional>

#include "nearest.hpp"

struct Estimate {
    Position at;
    double spread_m, likelihood;
    bool is_between;  // and not beyond the last
};

class StreetNumbers {
public:
    // Houses farther apart than this are another stretch of the street, or another town's street of that
    // name.
    static constexpr double STRETCH_M = 1200, MAPPED_SPREAD_M = 25;
    // A number is placed beyond the last one only when that is within so many.
    static constexpr int64_t FARTHEST_BEYOND = 60, HUNDRED = 100;

    // The houses whose numbers agree with those around them. The others are likely mistagged.
    std::vector<int> in_order;

    StreetNumbers(std::span<const int64_t> values, std::span<const Vec> at)
        : in_order(agreeing(values, at)), nearest_(taken(at)) {
        for (int house : in_order) houses_.push_back({values[house], at[house]});
    }

    // Whether a number could be at a position, given the street's own house nearest that.
    bool leaves_room(int64_t value, Position at) const {
        if (houses_.empty()) return true;
        Neighbour found[1];
        nearest_.search(Vec(at), found);
        const House& own = houses_[found[0].index];
        return is_in_step(own.value - value, length(own.at - at));
    }

    // On each stretch of the street that has numbers near it. `is_allowed` goes with `in_order`, or is empty.
    std::vector<Estimate> estimates(int64_t value, std::span<const bool> is_allowed) const {
        if (!is_allowed.empty() && is_allowed.size() != houses_.size())
            throw std::invalid_argument("each house needs one value");
        std::vector<House> left;
        for (size_t i = 0; i < houses_.size(); ++i)
            if (is_allowed.empty() || is_allowed[i]) left.push_back(houses_[i]);
        std::ranges::stable_sort(left, {}, [&](const House& house) { return std::abs(house.value - value); });
        std::vector<Estimate> found;
        auto first = left.begin();
        for (int stretch = 0; stretch < MOST_STRETCHES && first != left.end(); ++stretch) {
            const auto stop = std::stable_partition(first, left.end(), [at = first->at](const House& one) {
                return length(one.at - at) < STRETCH_M;
            });
            const Houses members(first, stop);
            auto house = between(value, members);
            if (house || (house = beyond(value, members))) {
                house->likelihood *= std::min({members.size() / 3.0, CLOSE_M / house->spread_m, 1.0});
                found.push_back(*house);
            }
            first = stop;
        }
        return found;
    }

private:
    // How likely it is that a house is meant, beside one that is mapped with the very number.
    static constexpr double INTERPOLATED = 0.2, EXTRAPOLATED = 0.1;
    static constexpr int MOST_STRETCHES = 4;
    // Two houses are neighbours only within this distance, plus so much for each number between them.
    static constexpr double NEIGHBOUR_M = 80, M_PER_NUMBER = 25;
    // A house is out of order if most of its neighbours' numbers differ by over so many, and so many a metre.
    static constexpr size_t NEIGHBOURS = 4;
    static constexpr double JUMP = 110, JUMP_PER_M = 1.5;
    // An estimate that is looser than this is the less likely for it.
    static constexpr double CLOSE_M = 50;
    // If so many houses show a pace, it is followed for this many times their span, and is out by this share.
    static constexpr size_t PACE_HOUSES = 8;
    static constexpr double PACE_REACH = 4, FARTHEST_PACED = 600, PACE_ERROR = 0.5;
    // The error of interpolating, as a share of the way to the nearer neighbour; and for each number beyond.
    static constexpr double INTERPOLATION_ERROR = 0.6, M_PER_NUMBER_BEYOND = 2.5;

    struct House {
        int64_t value;
        Position at;
    };
    // The nearest in number come first.
    using Houses = std::span<const House>;

    std::vector<House> houses_;
    Nearest nearest_;

    static bool is_in_step(int64_t step, double apart_m) {
        return double(std::abs(step)) <= JUMP + JUMP_PER_M * apart_m;
    }

    static std::vector<int> agreeing(std::span<const int64_t> values, std::span<const Vec> at) {
        std::vector<int> houses(values.size());
        std::iota(houses.begin(), houses.end(), 0);
        if (houses.size() <= NEIGHBOURS) return houses;
        const Nearest nearest(at);
        std::erase_if(houses, [&](int house) {
            Neighbour found[NEIGHBOURS + 1];
            nearest.search(at[house], found);
            const auto agrees = [&](Neighbour other) {
                return is_in_step(values[other.index] - values[house], std::sqrt(other.distance2));
            };
            return size_t(std::ranges::count_if(found, agrees)) <= NEIGHBOURS / 2;
        });
        return houses;
    }

    std::vector<Vec> taken(std::span<const Vec> at) const {
        std::vector<Vec> positions;
        for (int house : in_order) positions.push_back(at[house]);
        return positions;
    }

    // Between the nearest numbers of its own side, or of either if they leave it less room.
    static std::optional<Estimate> between(int64_t value, Houses members) {
        auto own = on_side(value, members, true), either = on_side(value, members, false);
        // The two sides of a street need not keep in step.
        if (either) either->spread_m *= 1.3;
        return own && (!either || own->spread_m <= either->spread_m) ? own : either;
    }

    static std::optional<Estimate> on_side(int64_t value, Houses members, bool is_own_side) {
        std::vector<House> lower, higher;
        for (const House& house : members) {
            auto& side = house.value < value ? lower : higher;
            if (house.value != value && side.size() < 2 && !(is_own_side && (house.value - value) % 2))
                side.push_back(house);
        }
        for (const House& low : lower)
            for (const House& high : higher) {
                const double step = double(high.value - low.value), share = double(value - low.value) / step;
                const Position way = high.at - low.at;
                if (length(way) > NEIGHBOUR_M + M_PER_NUMBER * step) continue;
                const double error = INTERPOLATION_ERROR * std::max(std::min(share, 1 - share), 0.15);
                return Estimate{low.at + share * way, MAPPED_SPREAD_M + error * length(way), INTERPOLATED,
                                true};
            }
        return {};
    }

    // Onward from the nearest number, at the pace of those before it if they show one.
    static std::optional<Estimate> beyond(int64_t value, Houses members) {
        const House& nearest = members[0];
        const Houses others = members.first(std::min(PACE_HOUSES, members.size())).subspan(1);
        const double gap = double(value - nearest.value), numbers = std::abs(gap);
        double span = 0, squares = 0;
        Position pace;
        for (const House& other : others) {
            const double step = double(other.value - nearest.value);
            span = std::max(span, std::abs(step)), squares += step * step,
            pace += step * (other.at - nearest.at);
        }
        if (span && numbers <= std::min(PACE_REACH * span, FARTHEST_PACED)) {
            pace /= squares;
            double misfit_m = 0;
            for (const House& other : others)
                misfit_m += length(other.at - nearest.at - pace * double(other.value - nearest.value));
            if (const double way_m = length(pace * gap); length(pace) <= M_PER_NUMBER && way_m < STRETCH_M) {
                const double spread_m = 1.5 * MAPPED_SPREAD_M + misfit_m / double(others.size()) +
                                        PACE_ERROR * way_m + numbers / 4;
                return Estimate{nearest.at + pace * gap, spread_m, EXTRAPOLATED, false};
            }
        }
        if (numbers > FARTHEST_BEYOND) return {};
        // Where numbers are low, each is a whole house, so the same gap is a longer way.
        const double pace_m = M_PER_NUMBER_BEYOND * (value >= HUNDRED ? 1 : 4);
        return Estimate{nearest.at, 2 * MAPPED_SPREAD_M + pace_m * numbers, EXTRAPOLATED, false};
    }
};
