// A k-d tree. A description makes a thousand small searches, too many to make through Python.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "geometry.hpp"

struct Neighbour {
    float distance2 = std::numeric_limits<float>::infinity();
    int index = 0;
};

class Nearest {
public:
    explicit Nearest(std::span<const Vec> positions) {
        for (int index = 0; Vec at : positions) points_.push_back({at, index++});
        split(0, 0, size());
    }

    int size() const { return int(points_.size()); }

    // Fills `found`, which starts empty, with the nearest first.
    void search(Vec at, std::span<Neighbour> found) const {
        visit(0, 0, size(), at, found.back().distance2, [&](Neighbour point) {
            size_t slot = found.size() - 1;
            for (; slot > 0 && found[slot - 1].distance2 > point.distance2; --slot)
                found[slot] = found[slot - 1];
            found[slot] = point;
        });
    }

    // For each position, the indices of the COUNT nearest. There must be at least that many.
    template <size_t COUNT>
    std::vector<std::array<int, COUNT>> search_all(std::span<const Vec> positions) const {
        std::vector<std::array<int, COUNT>> all(positions.size());
        if (points_.size() <= SCANNED) {
            for (size_t first = 0; first < all.size(); first += LANES)
                vectorised([&] {
                    scan(positions.subspan(first, std::min(LANES, all.size() - first)), &all[first]);
                });
            return all;
        }
        for (size_t i = 0; i < all.size(); ++i) {
            std::array<Neighbour, COUNT> found;
            search(positions[i], found);
            std::ranges::transform(found, all[i].begin(), &Neighbour::index);
        }
        return all;
    }

    std::vector<int> inside(Vec centre, float radius_m) const {
        std::vector<int> found;
        visit(0, 0, size(), centre, square(radius_m), [&](Neighbour point) { found.push_back(point.index); });
        std::ranges::sort(found);
        return found;
    }

    bool has_any(Vec centre, float radius_m) const {
        float reach2 = square(radius_m);
        visit(0, 0, size(), centre, reach2, [&](Neighbour) { reach2 = -1; });
        return reach2 < 0;
    }

private:
    static constexpr int LEAF = 12;
    // A tree of up to SCANNED points is searched for LANES positions at once.
    static constexpr size_t SCANNED = 1 << 11, LANES = 16;

    struct Point {
        Vec at;
        int index;
    };

    struct Box {
        float west = 1e30f, south = 1e30f, east = -1e30f, north = -1e30f;

        float distance2(float x, float y) const {
            return square(x - clamped(x, west, east)) + square(y - clamped(y, south, north));
        }
        float distance2(Vec at) const { return distance2(at.real(), at.imag()); }
    };

    // Node n holds a run of points. Its halves are nodes 2n + 1 and 2n + 2.
    std::vector<Point> points_;
    std::vector<Box> boxes_;

    void split(size_t node, int first, int stop) {
        Box box;
        for (int i = first; i < stop; ++i) {
            const float x = points_[i].at.real(), y = points_[i].at.imag();
            box = {std::min(box.west, x), std::min(box.south, y), std::max(box.east, x),
                   std::max(box.north, y)};
        }
        boxes_.resize(std::max(boxes_.size(), node + 1));
        boxes_[node] = box;
        if (stop - first <= LEAF) return;
        const int middle = (first + stop) / 2;
        const Vec axis = box.east - box.west > box.north - box.south ? Vec(1, 0) : Vec(0, 1);
        std::nth_element(
            points_.begin() + first, points_.begin() + middle, points_.begin() + stop,
            [axis](const Point& a, const Point& b) { return dot(a.at, axis) < dot(b.at, axis); });
        split(2 * node + 1, first, middle);
        split(2 * node + 2, middle, stop);
    }

    // Positive floats are ordered as their bits are, so a key is a squared distance with an index in its last
    // bits. Each key sinks to its place among a lane's best without a branch.
    template <size_t COUNT>
    VECTORISED void scan(std::span<const Vec> positions, std::array<int, COUNT>* found) const {
        constexpr int32_t INDEX = SCANNED - 1;
        constexpr float SLACK = 0.999f;  // for rounding
        float east[LANES], north[LANES];
        for (size_t lane = 0; lane < LANES; ++lane) {
            const Vec at = positions[lane < positions.size() ? lane : 0];
            east[lane] = at.real(), north[lane] = at.imag();
        }
        int32_t best[COUNT][LANES];
        for (auto& keys : best) std::ranges::fill(keys, INT32_MAX);
        const auto key_of = [](float distance2) { return std::bit_cast<int32_t>(distance2) & ~INDEX; };
        struct Run {
            int node, first, stop;
        } waiting[std::bit_width(SCANNED) + 1] = {{0, 0, size()}};
        for (int depth = 1; depth--;) {
            const auto [node, first, stop] = waiting[depth];
            const Box box = boxes_[node];
            int is_wanted = 0;
#pragma omp simd reduction(| : is_wanted)
            for (size_t lane = 0; lane < LANES; ++lane)
                is_wanted |= key_of(SLACK * box.distance2(east[lane], north[lane])) <= best[COUNT - 1][lane];
            if (!is_wanted) continue;
            if (stop - first > 2 * LEAF) {
                const int middle = (first + stop) / 2;
                waiting[depth++] = {2 * node + 1, first, middle};
                waiting[depth++] = {2 * node + 2, middle, stop};
                if (boxes_[2 * node + 1].distance2(east[0], north[0]) <
                    boxes_[2 * node + 2].distance2(east[0], north[0]))
                    std::swap(waiting[depth - 1], waiting[depth - 2]);
                continue;
            }
            for (const Point& point : std::span(points_).subspan(first, stop - first)) {
                const float x = point.at.real(), y = point.at.imag();
#pragma omp simd
                for (size_t lane = 0; lane < LANES; ++lane) {
                    int32_t key = key_of(square(east[lane] - x) + square(north[lane] - y)) | point.index;
#pragma GCC unroll 8
                    for (size_t rank = 0; rank < COUNT; ++rank) {
                        const int32_t held = best[rank][lane];
                        best[rank][lane] = std::min(held, key);
                        key = std::max(held, key);
                    }
                }
            }
        }
        for (size_t lane = 0; lane < positions.size(); ++lane)
            for (size_t rank = 0; rank < COUNT; ++rank) found[lane][rank] = best[rank][lane] & INDEX;
    }

    // `take` may shrink `reach2`.
    void visit(size_t node, int first, int stop, Vec at, const float& reach2, const auto& take) const {
        if (stop - first <= LEAF) {
            for (int i = first; i < stop; ++i) {
                const Vec offset = points_[i].at - at;
                if (dot(offset, offset) < reach2) take(Neighbour{dot(offset, offset), points_[i].index});
            }
            return;
        }
        const int ends[] = {first, (first + stop) / 2, stop};
        const float gaps[] = {boxes_[2 * node + 1].distance2(at), boxes_[2 * node + 2].distance2(at)};
        const int nearer = gaps[1] < gaps[0];
        for (int half : {nearer, 1 - nearer})
            if (gaps[half] < reach2) visit(2 * node + 1 + half, ends[half], ends[half + 1], at, reach2, take);
    }
};
