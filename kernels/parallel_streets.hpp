// Place a house number by the streets that run beside its own. In a grid, numbers abreast are alike.
#pragma once

#include <map>

#include "site_shapes.hpp"
#include "street_numbers.hpp"

// A house that stands by its own street.
struct Voter {
    int64_t value;
    Vec at, direction;  // the second is its street's
    int32_t street;
};

struct Vote {
    Position at;
    double spread_m, agreement;
};

// All of an area's, in order of number.
class Voters {
public:
    explicit Voters(std::span<const Voter> voters) : voters_(voters.begin(), voters.end()) {}

    // Where on a street's course they put a number, among the street's `own` if it has any. Those of the
    // street `without` have no vote.
    std::optional<Vote> vote(const SiteShapes& course, int64_t value, const StreetNumbers* own,
                             int without) const {
        std::vector<Ballot> ballots;
        const auto [low, high] = box_of(course);
        for (auto voter = std::ranges::lower_bound(voters_, value - NUMBER_REACH, {}, &Voter::value);
             voter != voters_.end() && voter->value <= value + NUMBER_REACH; ++voter) {
            const Vec at = voter->at;
            const bool is_near = at.real() > low.real() && at.real() < high.real() &&
                                 at.imag() > low.imag() && at.imag() < high.imag();
            if (is_near && voter->street != without)
                if (const auto ballot = cast(*voter, course, value, own)) ballots.push_back(*ballot);
        }
        if (ballots.empty()) return {};
        std::ranges::stable_sort(ballots, std::greater(), &Ballot::weight);
        ballots.resize(std::min(ballots.size(), MOST_VOTERS));
        Vote result = tally(course, ballots);
        double side_m = INFINITY;
        for (const Ballot& ballot : ballots)
            side_m = std::min(side_m, length(Position(ballot.voter->at) - result.at));
        result.spread_m = std::hypot(result.spread_m, SIDE_ERROR * side_m);
        return result;
    }

    // The weight of the parallel streets with numbers like `value` abreast of a spot, and of the rest.
    std::pair<double, double> witnesses(const SiteShapes& course, Position at, int64_t value) const {
        struct Witness {
            double weight;
            int houses = 0, alike = 0;
        };
        std::map<int, Witness> streets;
        const Position way = course.direction(course.foot(at).piece);
        for (const Voter& voter : voters_) {
            const Position offset = in_frame(Position(voter.at) - at, way);
            if (!(std::abs(offset.real()) < ABREAST_M && length(offset) < SIDE_REACH_M &&
                  is_parallel(voter, way)))
                continue;
            const double side = 2 * offset.imag() / SIDE_REACH_M;
            Witness& street = streets.try_emplace(voter.street, Witness{1 / (1 + side * side)}).first->second;
            ++street.houses;
            street.alike +=
                double(std::abs(voter.value - value)) <= std::min(ALIKE_NUMBERS, ALIKE_SHARE * value);
        }
        double agreeing = 0, dissenting = 0;
        for (const auto& [number, street] : streets)
            (street.alike > ALIKE_HOUSES * street.houses ? agreeing : dissenting) += street.weight;
        return {agreeing, dissenting};
    }

private:
    // Houses vote within so many numbers, and so far to the side, on a street this nearly parallel.
    static constexpr int64_t NUMBER_REACH = 150;
    static constexpr double SIDE_REACH_M = 900, PARALLEL = 0.94;
    // A vote fades over so many numbers and so far to the side, and counts this much from another hundred.
    static constexpr double NUMBER_SCALE = 45, SIDE_SCALE_M = 300, OTHER_HUNDRED = 0.4;
    // A house farther than this beyond the end of the street is not abreast of it.
    static constexpr double OVERSHOOT_M = 60;
    // Votes within this distance of each other are for one stretch.
    static constexpr double STRETCH_M = 300;
    static constexpr size_t MOST_VOTERS = 300;
    // Before the votes say which way the numbers run, a number is worth this many metres either way.
    static constexpr double USUAL_M_PER_NUMBER = 1.3;
    // Even streets that keep in step do so only this closely, less this share of the way between them.
    static constexpr double LEAST_SPREAD_M = 55, SIDE_ERROR = 0.2;
    // A street bears a vote out if this share of its houses abreast are within so many numbers, and this
    // share of it.
    static constexpr double ABREAST_M = 90, ALIKE_HOUSES = 0.3, ALIKE_NUMBERS = 90, ALIKE_SHARE = 0.3;

    struct Ballot {
        const Voter* voter;
        Position foot, way;
        double gap, weight;
    };

    std::vector<Voter> voters_;

    static bool is_parallel(const Voter& voter, Position way) {
        return std::abs(dot(Position(voter.direction), way)) > PARALLEL;
    }

    // The corners of the box outside which no house is in reach.
    static std::pair<Vec, Vec> box_of(const SiteShapes& course) {
        float west = INFINITY, south = INFINITY, east = -INFINITY, north = -INFINITY;
        for (const Piece& piece : course.pieces) {
            west = std::min(west, piece.middle.real()), east = std::max(east, piece.middle.real());
            south = std::min(south, piece.middle.imag()), north = std::max(north, piece.middle.imag());
        }
        const Vec reach(SIDE_REACH_M, SIDE_REACH_M);
        return {Vec(west, south) - reach, Vec(east, north) + reach};
    }

    static std::optional<Ballot> cast(const Voter& voter, const SiteShapes& course, int64_t value,
                                      const StreetNumbers* own) {
        const auto [foot, piece] = course.foot(voter.at);
        const Position way = course.direction(piece), offset = in_frame(Position(voter.at) - foot, way);
        const double side_m = std::abs(offset.imag()), gap = double(voter.value - value);
        const bool is_abreast = std::abs(offset.real()) < OVERSHOOT_M + 0.2 * side_m && side_m < SIDE_REACH_M;
        if (!is_abreast || !is_parallel(voter, way) || (own && !own->leaves_room(value, foot))) return {};
        const bool is_same_hundred = voter.value / StreetNumbers::HUNDRED == value / StreetNumbers::HUNDRED;
        const double weight =
            std::exp(-std::abs(gap) / NUMBER_SCALE) / (1 + std::pow(side_m / SIDE_SCALE_M, 2));
        return Ballot{&voter, foot + way * offset.real(), way, gap,
                      weight * (is_same_hundred ? 1 : OTHER_HUNDRED)};
    }

    // The ballot that has most others near it.
    static Ballot best_backed(const std::vector<Ballot>& ballots) {
        std::vector<double> backing;
        for (const Ballot& one : ballots) {
            double sum = 0;
            for (const Ballot& other : ballots)
                sum += other.weight / (1 + std::norm(other.foot - one.foot) * (9 / (STRETCH_M * STRETCH_M)));
            backing.push_back(sum);
        }
        return ballots[std::ranges::max_element(backing) - backing.begin()];
    }

    static Vote tally(const SiteShapes& course, std::vector<Ballot> ballots) {
        // A street with many houses is still one opinion. Its strongest ballot comes first.
        std::map<int, std::pair<double, double>> streets;
        for (const Ballot& one : ballots)
            streets.try_emplace(one.voter->street, one.weight, 0).first->second.second += one.weight;
        for (Ballot& one : ballots) {
            const auto [strongest, sum] = streets[one.voter->street];
            one.weight *= strongest / sum;
        }
        const auto sum_of = [&](const auto& measure) {
            double sum = 0;
            for (const Ballot& one : ballots) sum += one.weight * measure(one);
            return sum;
        };
        const auto each = [](const Ballot&) { return 1; };
        const Ballot best = best_backed(ballots);
        const double all = sum_of(each);
        std::erase_if(ballots,
                      [&](const Ballot& one) { return !(length(one.foot - best.foot) < STRETCH_M); });
        const double local = sum_of(each);
        const auto mean_of = [&](const auto& measure) { return sum_of(measure) / local; };

        const double mean_gap = mean_of([](const Ballot& one) { return one.gap; });
        const double mean_along =
            mean_of([&](const Ballot& one) { return dot(one.foot - best.foot, best.way); });
        const auto gap = [&](const Ballot& one) { return one.gap - mean_gap; };
        const auto along = [&](const Ballot& one) {
            return dot(one.foot - best.foot, best.way) - mean_along;
        };
        const double variance = mean_of([&](const Ballot& one) { return gap(one) * gap(one); });
        // The slope shrinks to nothing when the voters' numbers are all alike.
        const double sureness = variance / (variance + NUMBER_SCALE * NUMBER_SCALE / 8);
        const double slope = mean_of([&](const Ballot& one) { return gap(one) * along(one); }) /
                             std::max(variance, 1.0) * sureness;
        const double scatter_m =
            std::sqrt(mean_of([&](const Ballot& one) { return std::pow(along(one) - slope * gap(one), 2); }));
        const double spread_m =
            std::hypot(LEAST_SPREAD_M, 1.3 * scatter_m, USUAL_M_PER_NUMBER * mean_gap * (1.3 - sureness));
        const Position wanted = best.foot + best.way * (mean_along - slope * mean_gap),
                       at = course.foot(wanted).at;
        return {at, std::hypot(spread_m, length(at - wanted)), local / all};
    }
};
