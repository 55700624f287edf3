// rendezvous._kernels: the loops of locating that NumPy is too slow for. _kernels.pyi describes the
// interface.
#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "choice.hpp"
#include "encoding.hpp"
#include "name_runs.hpp"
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
using NameFields = std::tuple<Keys, bool, bool, decltype(Name::bearers)>;
using WordFields = std::tuple<std::string, Keys, char, bool, bool, bool>;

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
        .def(py::init([](const Lexicon& lexicon, std::vector<NameFields> names) {
            return NameIndex(lexicon, structs_of<Name>(std::move(names)));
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
        .def("inside", [](const Nearest& self, Vec centre, float radius_m) {
            return array_of(self.inside(centre, radius_m));
        });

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
        .def("grid_of",
             [](const SpatialIndex& self, const Array<int>& rows) { return self.grid_of(span_of(rows)); })
        .def("rank", ranked)
        .def("encode", encoded);
}
