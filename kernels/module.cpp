// rendezvous._kernels: the loops of locating that NumPy is too slow for. _kernels.pyi describes the
// interface.
#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "choice.hpp"
#include "encoding.hpp"
#include "link_pieces.hpp"
#include "name_runs.hpp"
#include "parallel_streets.hpp"
#include "ranking.hpp"

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
static std::span<const T> span_of(const Array<T>& array) {
    return {array.data(), size_t(array.size())};
}

template <class T>
static std::span<const T> one_each(const Array<T>& values, const py::array& candidates) {
    if (values.size() != candidates.size()) throw std::invalid_argument("each candidate needs one value");
    return span_of(values);
}

template <class T>
static Array<T> array_of(const std::vector<T>& values, py::ssize_t width = 0) {
    Array<T> array(values.size(), values.data());
    return width ? Array<T>(array.reshape({py::ssize_t(values.size()) / width, width})) : array;
}

// Structs from the tuples of their fields.
template <class T, class Fields>
static std::vector<T> structs_of(std::vector<Fields> tuples) {
    std::vector<T> structs;
    structs.reserve(tuples.size());
    for (Fields& fields : tuples)
        structs.push_back(std::apply([](auto&... each) { return T{std::move(each)...}; }, fields));
    return structs;
}

using Keys = std::vector<std::string>;
using WordFields = std::tuple<std::string, Keys, char, bool, bool, bool>;

// Unlike a cast, this does not note the text as one to keep alive.
static std::string_view view_of(py::handle text) {
    py::ssize_t size;
    const char* letters = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
    if (!letters) throw py::error_already_set();
    return {letters, size_t(size)};
}

// Python is asked for the key of each word once, and for a whole name's only if it is a street's, or has a
// word that may join the next.
static std::vector<Name> names_of(const py::list& entries, const Array<bool>& is_street,
                                  const std::vector<double>& quality, const Lexicon::Keys& joinable,
                                  const py::function& key_of, const py::function& read) {
    std::vector<Name> names;
    std::unordered_map<std::string_view, size_t> numbers[2];
    std::unordered_map<std::string_view, std::optional<std::string>> keys;
    names.reserve(entries.size()), numbers[0].reserve(entries.size()), keys.reserve(entries.size());
    for (const std::string& word : joinable) keys[word] = std::nullopt;
    for (py::handle entry : entries) {
        const auto [row, text, sort] = entry.cast<std::tuple<int, py::handle, size_t>>();
        const std::string_view folded = view_of(text);
        const bool street = is_street.at(row);
        const auto [number, is_new] = numbers[street].try_emplace(folded, names.size());
        if (is_new) {
            Name& name = names.emplace_back(Name{{}, street, false, {}});
            bool is_plain = !street;
            for (size_t first = 0, stop; is_plain && first < folded.size(); first = stop + 1) {
                stop = std::min(folded.find(' ', first), folded.size());
                const auto [key, is_unread] = keys.try_emplace(folded.substr(first, stop - first));
                if (is_unread) key->second = key_of(key->first).cast<std::string>();
                if ((is_plain = key->second.has_value())) name.keys.push_back(*key->second);
            }
            if (!is_plain) {
                std::tie(name.keys, name.ends_in_surname) = read(text).cast<std::pair<Keys, bool>>();
                name.ends_in_surname &= street;
            }
        }
        names[number->second].bearers.emplace_back(row, quality.at(sort));
    }
    return names;
}

// A run's fits go to Python as bytes, which are quick to look up a kept meaning by.
static py::list runs_in(const NameIndex& index, std::vector<WordFields> words) {
    py::list found;
    for (const NameRun& run : find_runs(index, structs_of<Word>(std::move(words)))) {
        const py::bytes fits(reinterpret_cast<const char*>(run.fits.data()), run.fits.size() * sizeof(Fit));
        found.append(py::make_tuple(run.first, run.stop, run.is_street, run.is_misspelt, run.is_plain,
                                    run.best, fits));
    }
    return found;
}

static py::tuple bearers(const NameIndex& index, std::string_view bytes) {
    std::vector<Fit> fits(bytes.size() / sizeof(Fit));
    bytes.copy(reinterpret_cast<char*>(fits.data()), fits.size() * sizeof(Fit));
    std::vector<int32_t> rows;
    std::vector<float> qualities;
    for (auto [row, quality] : bearers_of(index, fits)) rows.push_back(row), qualities.push_back(quality);
    return py::make_tuple(array_of(rows), array_of(qualities));
}

static Array<int> nearest_to(const Nearest& nearest, const Array<Vec>& positions, int count) {
    if (count < 1 || count > nearest.size()) throw std::invalid_argument("there are not that many positions");
    std::vector<int> indices;
    for (Vec at : span_of(positions)) {
        std::vector<Neighbour> found(count);
        nearest.search(at, found);
        for (Neighbour near : found) indices.push_back(near.index);
    }
    return array_of(indices, count);
}

static std::vector<std::pair<int, float>> nearest_around(const Nearest& nearest, Vec at, size_t most,
                                                         float reach_m) {
    if (!most) return {};
    std::vector<Neighbour> found(most, {square(reach_m), -1});
    nearest.search(at, found);
    std::vector<std::pair<int, float>> near;
    for (auto [distance2, index] : found)
        if (index >= 0) near.emplace_back(index, std::sqrt(distance2));
    return near;
}

static void bind_shapes(py::module_& module) {
    const auto field = [](const char* name) {
        return [name](const py::object& self) {
            const auto& pieces = self.cast<const SiteShapes&>().pieces;
            return py::object(py::array_t<Piece>(pieces.size(), pieces.data(), self)[name]);
        };
    };
    py::class_<SiteShapes>(module, "SiteShapes")
        .def_property_readonly("middle", field("middle"))
        .def_property_readonly("half", field("half"))
        .def("feet",
             [](const SiteShapes& self, const Array<Position>& positions) {
                 std::vector<Position> feet;
                 std::vector<int> pieces;
                 for (Position at : span_of(positions)) {
                     const auto foot = self.foot(at);
                     feet.push_back(foot.at), pieces.push_back(foot.piece);
                 }
                 return py::make_tuple(array_of(feet), array_of(pieces));
             })
        .def("nearest",
             [](const SiteShapes& self, Position at) {
                 const auto foot = self.foot(at);
                 return std::pair(foot.at, self.pieces[foot.piece].site);
             })
        .def("foot",
             [](const SiteShapes& self, Position at) {
                 const auto foot = self.foot(at);
                 return std::pair(foot.at, self.direction(foot.piece));
             })
        .def("distance_m",
             [](const SiteShapes& self, const Array<Position>& positions) {
                 std::vector<double> distances;
                 for (Position at : span_of(positions)) distances.push_back(self.distance_m(at));
                 return array_of(distances);
             })
        .def("approach",
             [](const SiteShapes& self, const SiteShapes& other, double reach_m, double parallel) {
                 const auto found = self.approach(other, reach_m, parallel);
                 return found ? py::object(py::make_tuple(found->middle, found->gap_m)) : py::none();
             });
}

static void bind_walks(py::module_& module) {
    py::class_<WalkLinks>(module, "WalkLinks")
        .def(py::init([](const Array<WalkedWay>& ways, const Array<Position>& points) {
            return WalkLinks(span_of(ways), span_of(points));
        }))
        .def("__len__", [](const WalkLinks& self) { return self.links.size(); })
        .def("link",
             [](const WalkLinks& self, size_t number) {
                 const auto& [points, length_m, way, tail, head, leaving, returning] = self.links.at(number);
                 return py::make_tuple(points, length_m, way, tail, head, leaving, returning);
             })
        .def("junction", [](const WalkLinks& self, size_t number) {
            const auto& [at, circulation, arms, exits] = self.junctions.at(number);
            return py::make_tuple(at, circulation, arms, exits);
        });

    py::class_<LinkPieces>(module, "LinkPieces")
        .def(py::init<const WalkLinks&>())
        .def("around",
             [](const LinkPieces& self, const Array<Position>& positions, size_t most, double within_m) {
                 return array_of(self.around(span_of(positions), most, within_m));
             });
}

static void bind_house_numbers(py::module_& module) {
    module.attr("STRETCH_M") = StreetNumbers::STRETCH_M;
    module.attr("MAPPED_SPREAD_M") = StreetNumbers::MAPPED_SPREAD_M;
    module.attr("FARTHEST_BEYOND") = StreetNumbers::FARTHEST_BEYOND;

    py::class_<StreetNumbers>(module, "StreetNumbers")
        .def(py::init([](const Array<int64_t>& values, const Array<Vec>& at) {
            return StreetNumbers(span_of(values), one_each(at, values));
        }))
        .def("in_order", [](const StreetNumbers& self) { return array_of(self.in_order); })
        .def("estimates",
             [](const StreetNumbers& self, int64_t value, const std::optional<Array<bool>>& is_allowed) {
                 py::list found;
                 for (const Estimate& one :
                      self.estimates(value, is_allowed ? span_of(*is_allowed) : std::span<const bool>()))
                     found.append(py::make_tuple(one.at, one.spread_m, one.likelihood, one.is_between));
                 return found;
             });

    py::class_<Voters>(module, "Voters")
        .def(py::init([](const Array<Voter>& voters) { return Voters(span_of(voters)); }))
        .def("vote",
             [](const Voters& self, const SiteShapes& course, int64_t value, const StreetNumbers* own,
                int without) {
                 const auto vote = self.vote(course, value, own, without);
                 return vote ? py::object(py::make_tuple(vote->at, vote->spread_m, vote->agreement))
                             : py::none();
             })
        .def("witnesses", &Voters::witnesses);
}

static py::tuple ranked(const SpatialIndex& ground, const Rule& rule, size_t most) {
    std::vector<int32_t> rows;
    std::vector<float> scores;
    for (auto [row, score] : rank(ground, rule, most)) rows.push_back(row), scores.push_back(score);
    return py::make_tuple(array_of(rows), array_of(scores));
}

using MentionFields =
    std::tuple<const Footprint*, std::optional<Vec>, float, int, int, int, int, std::vector<int>>;

static py::tuple encoded(const SpatialIndex& ground, std::vector<MentionFields> fields,
                         const Array<Site>& sites, const Array<int32_t>& rows, const Array<float>& rule_score,
                         int favourites, py::ssize_t count, std::optional<Vec> start) {
    if (count < std::max(favourites, 1) || count > sites.size())
        throw std::invalid_argument("there are not that many candidates");
    const auto mentions = structs_of<Mention>(std::move(fields));
    const Candidates candidates{span_of(sites), one_each(rows, sites), one_each(rule_score, sites),
                                favourites};
    const Encoder encoder(ground, mentions, candidates, int(count), start);

    const py::ssize_t referents = encoder.slots.size();
    Array<float> own({count, py::ssize_t(OWN.width())}), pairs({referents, count, py::ssize_t(PAIR.width())});
    encoder.write_own(own.mutable_data());
    encoder.write_pairs(pairs.mutable_data());
    std::vector<int> owners;
    Array<Sighting> sightings({referents, count});
    for (Sighting* next = sightings.mutable_data(); const Slot& slot : encoder.slots) {
        owners.push_back(slot.mention);
        next = std::ranges::copy(slot.sightings, next).out;
    }
    const std::vector<bool> is_mentioned(encoder.mentioned.begin(), encoder.mentioned.end());
    return py::make_tuple(owners, sightings, is_mentioned, pairs, own);
}

PYBIND11_MODULE(_kernels, module) {
    PYBIND11_NUMPY_DTYPE(Site, block, at, grid, street_direction, to_street, to_corner, to_street_end,
                         to_block_centre, block_size, size_m, prominence, fill, stretch, street_importance,
                         block_fill, street, cross_street, address_street, kind, group, is_home);
    PYBIND11_NUMPY_DTYPE(Piece, middle, half, site, is_outline);
    PYBIND11_NUMPY_DTYPE(Sighting, nearest, direction, site, quality, is_present, is_inside);
    PYBIND11_NUMPY_DTYPE(Voter, value, at, direction, street);
    PYBIND11_NUMPY_DTYPE(Passing, direction, along_m, left_m, away_m, owner, link);
    PYBIND11_NUMPY_DTYPE(WalkedWay, street, points, is_street, is_one_way, is_ring, is_slip, is_tunnel);
    module.attr("WALKED_WAY") = py::dtype::of<WalkedWay>();
    module.attr("VOTER") = py::dtype::of<Voter>();
    module.attr("SITE") = py::dtype::of<Site>();
    module.attr("PIECE") = py::dtype::of<Piece>();
    module.attr("OWN_FEATURES") = py::make_tuple(OWN.scalars, OWN.vectors);
    module.attr("PAIR_FEATURES") = py::make_tuple(PAIR.scalars, PAIR.vectors);
    module.attr("MEASURES") = MEASURES;
    module.attr("RIGHT_M") = int(RIGHT_M);

    module.def("softmax", [](const Array<float>& logits) {
        if (!logits.size()) throw std::invalid_argument("there are no logits");
        Array<float> shares(logits.size(), logits.data());
        softmax({shares.mutable_data(), size_t(shares.size())});
        return shares;
    });
    module.def("choose",
               [](const Array<Vec>& at, const Array<float>& probability, size_t most, float spot_bonus) {
                   return choose(span_of(at), one_each(probability, at), most, spot_bonus);
               });
    module.def("spreads", [](const Array<Vec>& at, const Array<float>& probability, Vec centre,
                             const std::vector<float>& shares, float elsewhere_m) {
        return spreads(span_of(at), one_each(probability, at), centre, shares, elsewhere_m);
    });

    using Words = Lexicon::Keys;
    py::class_<Lexicon>(module, "Lexicon")
        .def(py::init<Words, Words, Words, Words, Words>(), py::arg("function"), py::arg("street_type"),
             py::arg("trimming"), py::arg("light"), py::arg("generic"));

    py::class_<NameIndex>(module, "NameIndex")
        .def(py::init([](const Lexicon& lexicon, const py::list& entries, const Array<bool>& is_street,
                         const std::vector<double>& quality, const Words& joinable,
                         const py::function& key_of, const py::function& read) {
            return NameIndex(lexicon, names_of(entries, is_street, quality, joinable, key_of, read));
        }))
        .def("words", &NameIndex::words)
        .def("count", [](const NameIndex& self,
                         const std::string& key) { return self.with_key(self.number_of(key)).size(); })
        .def("has_all", is_in_a_name)
        .def("called", &NameIndex::called)
        .def("find_runs", runs_in)
        .def("bearers_of", bearers);

    py::class_<Nearest>(module, "Nearest")
        .def(py::init([](const Array<Vec>& positions) { return Nearest(span_of(positions)); }))
        .def("to", nearest_to, py::arg("positions"), py::arg("count") = 1)
        .def("around", nearest_around)
        .def("has_any", &Nearest::has_any)
        .def("inside", [](const Nearest& self, Vec centre, float radius_m) {
            return array_of(self.inside(centre, radius_m));
        });

    bind_shapes(module);
    bind_walks(module);
    bind_house_numbers(module);

    // A rule may outlive the last reference from Python to one of its footprints.
    py::class_<Footprint, std::shared_ptr<Footprint>>(module, "Footprint")
        .def("best", &Footprint::best)
        .def("count_inside", &Footprint::count_inside)
        .def("middle", &Footprint::middle);

    py::class_<Rule>(module, "Rule")
        .def(py::init<decltype(Rule::near), decltype(Rule::member), decltype(Rule::near_points), int,
                      std::optional<Vec>, Vec, decltype(Rule::limit), std::vector<int>>());

    py::class_<SpatialIndex>(module, "SpatialIndex")
        .def(py::init([](const Array<Site>& sites, const Array<Piece>& pieces) {
            return SpatialIndex(span_of(sites), span_of(pieces));
        }))
        .def("footprint",
             [](const SpatialIndex& self, const Array<int32_t>& rows, const Array<float>& quality) {
                 return Footprint(self, span_of(rows), span_of(quality));
             })
        .def("shapes",
             [](const SpatialIndex& self, const std::vector<int>& rows) { return SiteShapes(self, rows); })
        .def("grid_of",
             [](const SpatialIndex& self, const Array<int>& rows) { return self.grid_of(span_of(rows)); })
        .def("rank", ranked)
        .def("encode", encoded);
}
