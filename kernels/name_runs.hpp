// Find the runs of a description's words that fit the name, or part of the name, of a place or a street.
#pragma once

#include <list>

#include "names.hpp"

// A token, as text/tokens.py describes it.
struct Word {
    std::string key;
    std::vector<std::string> meant;  // the other keys that it may be a typo of
    char gap;
    bool is_capital, is_common;
    bool is_taken;  // if so, it is in a name only when that is said whole

    bool follows_pause() const { return gap == '.' || gap == ',' || gap == '/'; }
};

struct Fit {
    int name, hundredths;
};

// The words from `first` up to `stop`, and the names that they fit: all streets' or all places'.
struct NameRun {
    int first, stop;
    bool is_street, is_misspelt, is_plain;
    double best;
    std::vector<Fit> fits;
};

namespace name_runs {

// A name may be spaced otherwise than on the map ("Star Bucks") in up to LONGEST_RESPACED words.
constexpr int LONGEST_NAME = 12, LONGEST_RESPACED = 3;
// A part of a name that more names than this share singles out none of them.
constexpr size_t MOST_NAMES = 250;
// The least share of a name that must be said: with an uncommon word, with a capital, with neither.
constexpr double LEAST_FIT_UNCOMMON = 0.15, LEAST_FIT_CAPITAL = 0.3, LEAST_FIT_PLAIN = 0.6;
constexpr double LEAST_FIT_STREET = 0.35;
// Words that fit a name this well as they are spelt are no typo of another name.
constexpr double EXACT_FIT_STREET = 0.6, EXACT_FIT_PLACE = 0.85;

using Numbers = std::span<const int>;

// The numbers that are in both of two ordered lists.
inline std::vector<int> common_to(Numbers few, Numbers many) {
    if (few.size() > many.size()) std::swap(few, many);
    std::vector<int> both;
    auto next = many.begin();
    for (int number : few) {
        for (ptrdiff_t step : {256, 16, 1})
            while (many.end() - next >= step && next[step - 1] < number) next += step;
        if (next != many.end() && *next == number) both.push_back(number);
    }
    return both;
}

// How some words in a row are written.
struct Look {
    bool is_misspelt = false, is_telling = false, is_uncommon = false, is_capital = false;

    // How well a name must fit to be meant, next to the one that fits best.
    double least_fit(bool is_street, double best) const {
        if (is_street) return std::max(LEAST_FIT_STREET, best - 0.41);
        if (is_uncommon) return std::max(LEAST_FIT_UNCOMMON, best * 0.3);
        return std::max(is_capital ? LEAST_FIT_CAPITAL : LEAST_FIT_PLAIN, best * 0.6);
    }
};

class Finder {
public:
    std::vector<NameRun> runs;

    Finder(const NameIndex& index, std::span<const Word> words) : index_(index), words_(words) {
        options_.reserve(words.size());
        for (const Word& word : words) {
            auto& options = options_.emplace_back(1, index.number_of(word.key));
            for (const std::string& key : word.meant) options.push_back(index.number_of(key));
            names_.push_back(word.meant.empty() ? index.with_key(options[0]) : with_any(options));
        }
        for (int first = 0; first < int(words.size()); ++first) find_from(first);
    }

private:
    using Fits = std::vector<std::pair<int, double>>;

    const NameIndex& index_;
    std::span<const Word> words_;
    std::vector<NameIndex::Options> options_;
    std::vector<Numbers> names_;  // by word: those that have one of its options
    std::list<std::vector<int>> unions_;

    Numbers with_any(const NameIndex::Options& options) {
        auto& names = unions_.emplace_back();
        for (int key : options) {
            const Numbers more = index_.with_key(key);
            const auto added = names.insert(names.end(), more.begin(), more.end());
            std::inplace_merge(names.begin(), added, names.end());
        }
        names.erase(std::unique(names.begin(), names.end()), names.end());
        return names;
    }

    const Key& key(int word) const { return index_.key(options_[word][0]); }

    // Whether the pause before a word parts two phrases, as in "7th Avenue, south of it".
    bool ends_name(int word) const {
        return words_[word].gap != '/' && !words_[word].is_capital &&
               (key(word).is_generic || key(word - 1).is_generic);
    }

    void find_from(int first) {
        Numbers shared = names_[first];
        std::vector<int> narrowed;
        std::string letters;
        Look look;
        bool may_be_part = !key(first).is_function, begins_name = true;
        // No longer run is in one name.
        int stop = first + 1;
        while (stop < std::min(first + LONGEST_NAME, int(words_.size())) &&
               (stop - first < LONGEST_RESPACED || !names_[stop].empty()))
            ++stop;
        const bool has_typos = std::ranges::any_of(words_.subspan(first, stop - first),
                                                   [](const Word& word) { return !word.meant.empty(); });
        for (int last = first; last < stop; ++last) {
            const Word& word = words_[last];
            std::span<const NameIndex::Spelling> spellings;
            if (begins_name) spellings = index_.from(letters += word.key);
            begins_name = !spellings.empty() && spellings[0].first.starts_with(letters);
            if (!begins_name && !may_be_part && !has_typos) return;
            if (last > first) shared = narrowed = common_to(shared, names_[last]);
            if (shared.empty() && !(begins_name && last - first < LONGEST_RESPACED)) return;
            if (last > first && word.follows_pause()) {
                if (ends_name(last)) return;
                may_be_part = false;
            }
            const bool is_content = !key(last).is_function;
            may_be_part &= !word.is_taken;
            look.is_misspelt |= !word.meant.empty();
            look.is_telling |= !key(last).is_generic;
            look.is_uncommon |= !word.is_common;
            look.is_capital |= word.is_capital && is_content;

            Fits fits;
            const bool in_part = may_be_part && look.is_telling && is_content;
            if (shared.size() <= MOST_NAMES && (in_part || look.is_misspelt))
                for (int name : shared) {
                    const double fit = index_.fit(std::span(options_).subspan(first, last + 1 - first), name);
                    if (fit >= (in_part ? LEAST_FIT_UNCOMMON : MISSPELT_FIT)) fits.emplace_back(name, fit);
                }
            size_t whole = 0;
            for (; whole < spellings.size() && spellings[whole].first == letters; ++whole) {
                const int name = spellings[whole].second;
                std::erase_if(fits, [&](auto fit) { return fit.first == name; });
                fits.emplace_back(name, 1);
            }
            std::ranges::sort(fits);
            const bool is_plain = !look.is_uncommon && !look.is_capital;
            const Fits exact = look.is_misspelt ? as_spelt(first, last + 1, fits) : Fits();
            for (bool is_street : {true, false}) {
                const bool is_exact = std::ranges::any_of(exact, [&](auto fit) {
                    return index_.is_street(fit.first) == is_street &&
                           fit.second >= (is_street ? EXACT_FIT_STREET : EXACT_FIT_PLACE);
                });
                add({first, last + 1, is_street, look.is_misspelt && !is_exact, is_plain, 0, {}}, look,
                    is_exact ? exact : fits);
            }
        }
    }

    // Those of the fits that need no typo.
    Fits as_spelt(int first, int stop, Fits fits) const {
        std::vector<NameIndex::Options> own;
        for (int word = first; word < stop; ++word) own.push_back({options_[word][0]});
        std::erase_if(fits, [&](auto fit) { return fit.second < 1 && !index_.fit(own, fit.first); });
        return fits;
    }

    void add(NameRun run, const Look& look, const Fits& fits) {
        for (auto [name, fit] : fits)
            if (index_.is_street(name) == run.is_street) run.best = std::max(run.best, fit);
        for (const double least = look.least_fit(run.is_street, run.best); auto [name, fit] : fits)
            if (fit >= least && index_.is_street(name) == run.is_street)
                run.fits.push_back({name, int(std::nearbyint(fit * 100.0L))});
        if (!run.fits.empty()) runs.push_back(std::move(run));
    }
};

}  // namespace name_runs

inline std::vector<NameRun> find_runs(const NameIndex& index, std::span<const Word> words) {
    return name_runs::Finder(index, words).runs;
}

// Whether some name has all of the keys.
inline bool is_in_a_name(const NameIndex& index, const std::vector<std::string>& keys) {
    const auto first = index.with_key(index.number_of(keys.at(0)));
    std::vector<int> shared(first.begin(), first.end());
    for (const std::string& key : keys)
        shared = name_runs::common_to(shared, index.with_key(index.number_of(key)));
    return !shared.empty();
}

// The rows that bear some names, each with the best that a fit and its own quality come to.
inline std::map<int, double> bearers_of(const NameIndex& index, std::span<const Fit> fits) {
    std::map<int, double> qualities;
    for (auto [name, hundredths] : fits)
        for (auto [row, quality] : index.bearers(name))
            qualities[row] = std::max(qualities[row], hundredths / 100.0 * quality);
    return qualities;
}
