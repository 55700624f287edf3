// Ways as a walker sees them: junctions, and the links between them.
// A crossing of divided roads, a slip road's triangle and a roundabout are several nodes, and one junction.
#pragma once

#include <map>
#include <numeric>
#include <span>
#include <stdexcept>
#include <vector>

#include "geometry.hpp"

// The fields of a `Road` in index/junctions.py, and how many points the way has.
struct WalkedWay {
    int32_t street, points;
    bool is_street, is_one_way, is_ring, is_slip, is_tunnel;
};

class WalkLinks {
public:
    struct Junction {
        Position at;
        int circulation = 0, arms = 0;
        std::vector<int> exits;  // twice the number of a link, and one more if it is walked backwards
    };

    // It goes from `tail` to `head`. `leaving` and `returning` are its unit directions from those.
    struct Link {
        std::vector<Position> points;
        double length_m;
        int way, tail, head;
        Position leaving, returning;
    };

    std::vector<Junction> junctions;
    std::vector<Link> links;

    // `points` are those of all the ways in turn. Ways meet where they have equal points.
    WalkLinks(std::span<const WalkedWay> ways, std::span<const Position> points) {
        const Streets streets(ways, points);
        const std::vector<int> junction_of = join(streets);
        for (const Stretch& stretch : streets.stretches) {
            const int tail = junction_of[stretch.first], head = junction_of[stretch.last];
            if (tail == head && stretch.way->is_ring) set_circulation(junctions[tail], stretch.points);
            if (tail == head && (stretch.way->is_ring || length_of(stretch.points) < 2 * WIDEST_JUNCTION_M))
                continue;
            std::vector<Position> line(stretch.points.begin(), stretch.points.end());
            const Position leaving = direction(line.begin(), line.end()),
                           returning = direction(line.rbegin(), line.rend());
            line.front() = junctions[tail].at, line.back() = junctions[head].at;
            for (int exit = 2 * int(links.size()); int end : {tail, head}) {
                junctions[end].exits.push_back(exit++);
                junctions[end].arms += stretch.way->is_street;
            }
            const double length_m = length_of(line);
            links.push_back(
                {std::move(line), length_m, int(stretch.way - ways.data()), tail, head, leaving, returning});
        }
    }

private:
    // Nodes this near are one junction, and those of a divided road are up to the second length apart.
    static constexpr double SAME_JUNCTION_M = 14, MEDIAN_M = 42;
    static constexpr double WIDEST_JUNCTION_M = 60, LONGEST_RING_ARC_M = 120;
    // A link's direction at a junction is that of its first stretch of this length.
    static constexpr double DIRECTION_M = 18;
    static constexpr double LONGEST_UNDERPASS_M = 120;

    using Ways = std::vector<const WalkedWay*>;

    struct Stretch {
        std::span<const Position> points;
        const WalkedWay* way;
        int first, last;  // nodes

        double chord_m() const { return length(points.back() - points.front()); }
    };

    struct Node {
        Position at;
        Ways ways;  // one for each stretch that ends here
    };

    // The ways, cut wherever they meet.
    struct Streets {
        std::vector<Stretch> stretches;
        std::vector<Node> nodes;

        Streets(std::span<const WalkedWay> ways, std::span<const Position> points) {
            struct Use {
                int count = 0, node = -1;
            };
            std::map<std::pair<double, double>, Use> uses;
            std::vector<Use*> use_of;
            for (Position at : points) {
                if (!std::isfinite(length(at)))
                    throw std::invalid_argument("a way has a point that is nowhere");
                ++use_of.emplace_back(&uses[{at.real(), at.imag()}])->count;
            }
            const auto end_at = [&](size_t point, const WalkedWay& way) {
                int& node = use_of[point]->node;
                if (node < 0) node = int(nodes.size()), nodes.push_back({points[point], {}});
                nodes[node].ways.push_back(&way);
                return node;
            };
            for (size_t stop = 0; const WalkedWay& way : ways) {
                size_t first = stop;
                if (way.points < 0 || (stop += way.points) > points.size())
                    throw std::invalid_argument("the ways have more points than are given");
                if (way.is_tunnel && length_of(points.subspan(first, stop - first)) > LONGEST_UNDERPASS_M)
                    continue;
                for (size_t last = first + 1; last < stop; ++last)
                    if (use_of[last]->count > 1 || last + 1 == stop) {
                        stretches.push_back({points.subspan(first, last + 1 - first), &way,
                                             end_at(first, way), end_at(last, way)});
                        first = last;
                    }
            }
        }
    };

    static double length_of(std::span<const Position> points) {
        double sum = 0;
        for (size_t i = 1; i < points.size(); ++i) sum += length(points[i] - points[i - 1]);
        return sum;
    }

    static Position direction(auto first, auto stop) {
        const auto is_far = [&](Position at) { return length(at - *first) >= DIRECTION_M; };
        const Position offset = *std::find_if(first, stop - 1, is_far) - *first;
        return length(offset) ? offset / length(offset) : 1;
    }

    static void set_circulation(Junction& junction, std::span<const Position> arc) {
        double sweep = 0;
        for (size_t i = 1; i < arc.size(); ++i)
            sweep += in_frame(arc[i] - arc[i - 1], arc[i - 1] - junction.at).imag();
        junction.circulation = sweep > 0 ? 1 : -1;
    }

    static bool is_inside_junction(const Stretch& stretch, const Ways& first, const Ways& last) {
        const WalkedWay& way = *stretch.way;
        if (way.is_ring) return stretch.chord_m() <= LONGEST_RING_ARC_M;
        if (stretch.chord_m() > MEDIAN_M || !way.is_street) return false;
        for (const Ways* end : {&first, &last})
            if (std::ranges::count_if(*end, &WalkedWay::is_street) < 3) return false;
        if (stretch.chord_m() <= SAME_JUNCTION_M || way.is_slip) return true;
        // The two forks by which a road enters a roundabout, or the two carriageways of one that it crosses.
        for (const Ways* end : {&first, &last})
            if (way.is_one_way && std::ranges::any_of(*end, &WalkedWay::is_ring)) return true;
        for (const WalkedWay* one : first)
            for (const WalkedWay* other : last)
                if (one->is_one_way && other->is_one_way && one->street == other->street &&
                    one->street >= 0 && one->street != way.street)
                    return true;
        return false;
    }

    // Makes the junctions, and gives that of each node.
    std::vector<int> join(const Streets& streets) {
        const std::vector<Node>& nodes = streets.nodes;
        std::vector<Stretch> inner;
        for (const Stretch& one : streets.stretches)
            if (is_inside_junction(one, nodes[one.first].ways, nodes[one.last].ways)) inner.push_back(one);
        std::ranges::stable_sort(inner, {}, &Stretch::chord_m);

        std::vector<int> group_of(nodes.size());
        std::iota(group_of.begin(), group_of.end(), 0);
        std::vector<std::vector<int>> groups;
        for (int node : group_of) groups.push_back({node});
        for (const Stretch& stretch : inner) {
            const int kept = group_of[stretch.first], other = group_of[stretch.last];
            double widest_m = 0;
            for (int a : groups[kept])
                for (int b : groups[other]) widest_m = std::max(widest_m, length(nodes[a].at - nodes[b].at));
            if (kept == other || (!stretch.way->is_ring && widest_m > WIDEST_JUNCTION_M)) continue;
            for (int node : groups[other]) groups[group_of[node] = kept].push_back(node);
            groups[other].clear();
        }
        for (const std::vector<int>& group : groups) {
            if (group.empty()) continue;
            Position sum;
            for (int node : group) sum += nodes[node].at, group_of[node] = int(junctions.size());
            junctions.push_back({sum / double(group.size())});
        }
        return group_of;
    }
};
