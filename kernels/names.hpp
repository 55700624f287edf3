// The names of one area by their words, and how well a run of words fits each.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "lists.hpp"

// The classes of word that matching tells apart. index/name_index.py fills them.
struct Lexicon {
    using Keys = std::unordered_set<std::string>;
    Keys function, street_type, trimming, light, generic;
};

// One spelling, and the rows of the places or the streets that bear it, each with its quality.
struct Name {
    std::vector<std::string> keys;
    bool is_street, ends_in_surname;
    std::vector<std::pair<int, double>> bearers;
};

struct Key {
    bool is_function = false, is_street_type = false, is_trimming = false, is_light = false,
         is_generic = false;
    double weight = 0;  // how much it does to single out a name
};

constexpr double MISSPELT_FIT = 0.9;

// Keys and names go by number.
class NameIndex {
public:
    // The keys that a word may stand for: its own, then those that it may be a typo of.
    using Options = std::vector<int>;
    using Spelling = std::pair<std::string, int>;

    NameIndex(const Lexicon& lexicon, std::vector<Name> names) {
        for (auto [words, flag] : {std::pair(&lexicon.function, &Key::is_function),
                                   {&lexicon.street_type, &Key::is_street_type},
                                   {&lexicon.trimming, &Key::is_trimming},
                                   {&lexicon.light, &Key::is_light},
                                   {&lexicon.generic, &Key::is_generic}})
            for (const std::string& word : *words) keys_[enter(word)].*flag = true;
        numbers_.reserve(names.size()), bearers_.reserve(names.size()), run_together_.reserve(names.size());
        std::vector<std::pair<int, int>> uses;
        for (int number = 0; Name& name : names) {
            sorts_.push_back({name.is_street, name.ends_in_surname});
            bearers_.push_back(std::move(name.bearers));
            std::string letters;
            for (const std::string& word : name.keys) {
                letters += word;
                uses.emplace_back(number, enter(word));
            }
            run_together_.emplace_back(std::move(letters), number++);
        }
        std::ranges::sort(run_together_);
        keys_of_ = Lists(names.size(), [&](auto add) {
            for (auto [name, key] : uses) add(name, key);
        });
        with_key_ = Lists(keys_.size(), [&](auto add) {
            std::vector<int> latest(keys_.size(), -1);
            for (auto [name, key] : uses)
                if (std::exchange(latest[key], name) != name) add(key, name);
        });
        for (int number = 0; Key& key : keys_) {
            const double rarity = 8 - std::log(1 + with_key_[number++].size());
            key.weight = key.is_function ? 0.3 : key.is_light ? 2 : std::max(2.0, rarity);
        }
    }

    // Every word that is in no name and no class has the number 0.
    int number_of(const std::string& word) const {
        const auto found = numbers_.find(word);
        return found == numbers_.end() ? 0 : found->second;
    }

    const Key& key(int number) const { return keys_[number]; }
    bool is_street(int name) const { return sorts_[name].is_street; }
    const auto& bearers(int name) const { return bearers_.at(name); }
    // In order.
    std::span<const int> with_key(int key) const { return with_key_[key]; }

    std::vector<std::string> words() const {
        std::vector<std::string> words;
        for (const auto& [word, key] : numbers_)
            if (!with_key_[key].empty()) words.push_back(word);
        return words;
    }

    // The names in order of their keys run together, from the first that is not before `letters`.
    std::span<const Spelling> from(const std::string& letters) const {
        return {std::ranges::lower_bound(run_together_, letters, {}, &Spelling::first), run_together_.end()};
    }

    // The rows of the places whose names end in a word, or begin with it and end in a number.
    std::vector<int> called(const std::string& word) const {
        std::vector<int> rows;
        for (const int key = number_of(word); int number : with_key_[key]) {
            const auto keys = keys_of_[number];
            const bool is_kind = keys.back() == key || (keys.front() == key && is_number_[keys.back()]);
            if (is_kind && !is_street(number))
                for (auto [row, quality] : bearers_[number]) rows.push_back(row);
        }
        return rows;
    }

    // The share of a name, by weight, that some words say; 0 if they do not fit it.
    double fit(std::span<const Options> words, int number) const {
        thread_local std::vector<int> left;
        left.assign(keys_of_[number].begin(), keys_of_[number].end());
        double said = 0, unsaid = 0;
        bool is_misspelt = false, is_in_order = true, has_type = false, is_trimmed = true;
        auto latest = left.begin();
        for (const Options& options : words) {
            const auto found = std::ranges::find_first_of(left, options);
            if (found == left.end()) return 0;
            said += keys_[*found].weight;
            is_misspelt |= *found != options[0];
            has_type |= keys_[options[0]].is_street_type;
            is_in_order &= found >= latest;
            *(latest = found) = SAID;
        }
        for (int key : left)
            if (key != SAID) unsaid += keys_[key].weight, is_trimmed &= keys_[key].is_trimming;
        double fit = said / (said + unsaid);
        const Sort name = sorts_[number];
        if (!is_in_order) return name.is_street || fit < 0.8 ? 0 : 0.8 * fit;
        if (name.is_street && !is_trimmed) {
            // "Powell Boulevard" can be a street with a longer name. "Powell" alone hardly is.
            // "Amendola" can be Via Giovanni Amendola.
            const bool is_surname = latest + 1 == left.end() && name.ends_in_surname;
            fit = is_surname ? std::max(0.8 * fit, SURNAME_FIT) : fit * (has_type ? 0.8 : 0.3);
        } else if (name.is_street) {
            fit = std::max(fit, TRIMMED_FIT);
        }
        if (!is_misspelt) return fit;
        return unsaid > 0 && fit < 0.5 ? 0 : fit * MISSPELT_FIT;
    }

private:
    static constexpr double SURNAME_FIT = 0.55, TRIMMED_FIT = 0.6;
    static constexpr int SAID = -1;

    struct Sort {
        bool is_street, ends_in_surname;
    };

    std::vector<Sort> sorts_;
    std::vector<std::vector<std::pair<int, double>>> bearers_;
    std::unordered_map<std::string, int> numbers_;
    std::vector<Key> keys_{1};
    std::vector<bool> is_number_{false};
    Lists keys_of_, with_key_;
    std::vector<Spelling> run_together_;

    int enter(const std::string& word) {
        const auto [entry, is_new] = numbers_.try_emplace(word, int(keys_.size()));
        if (is_new) {
            keys_.emplace_back();
            is_number_.push_back(word.find_first_not_of("0123456789") == word.npos);
        }
        return entry->second;
    }
};
