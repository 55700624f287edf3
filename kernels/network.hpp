// The scorer's network at run time. It computes what `Network` in training/network.py does, which explains
// it.
#pragma once

#include "encoding.hpp"
#include "reader.hpp"

struct Geometry {
    std::vector<int> owners;  // the phrase of each referent
    Rows pairs, own;          // by referent, then candidate; and by candidate
};

// By outcome (each candidate, "elsewhere", "nowhere"); by phrase, then candidate; by referent, then
// candidate.
struct Scores {
    std::vector<float> logits, terms, referents;
};

class Network;

// What a network makes of a text, by which it scores any candidates.
struct Judge {
    const Network* network;
    Reading reading;
    Matrix settings;  // by phrase
};

class Network {
public:
    Network(const Weights& w, int token_width, int phrase_width)
        : reader_(w, token_width, phrase_width),
          hidden_(w.get("second.weight").count),
          pooled_(w.get("own_first.weight").width - own_scalars()),
          rule_(w.get("rule", 1, 1)[0][0]),
          fixed_(w, "fixed", int(PAIR.scalars.size()), hidden_),
          agreed_(w, "agreed", agreement_count(), hidden_),
          second_(w, "second", hidden_, hidden_),
          setting_(w, "setting", reader_.width, 3 * hidden_ + 2),
          own_first_(w, "own_first", own_scalars() + pooled_, hidden_),
          own_setting_(w, "own_setting", reader_.width, 2 * hidden_ + 2),
          expected_(w, "expected", reader_.width, 2) {
        if (pooled_ < 0 || pooled_ > hidden_)
            throw std::invalid_argument("own_first.weight has the wrong shape");
    }

    Judge read(const Text& text) const {
        Reading reading = reader_(text);
        Matrix settings = setting_(reading.phrases);
        return {this, std::move(reading), std::move(settings)};
    }

    Scores score(const Judge& judge, const Geometry& geometry) const {
        const auto& [network, reading, settings] = judge;
        check(settings.count, geometry);
        const int count = geometry.own.count;
        Scores scores{
            {}, std::vector<float>(size_t(settings.count) * count), std::vector<float>(geometry.pairs.count)};

        // Each phrase means one of its referents, or nothing.
        std::vector<float> totals(scores.terms.size(), 1);
        std::vector<float> all_weighed(totals.size() * pooled_);
        const auto weighed = [&](size_t at) { return Row(all_weighed).subspan(at * pooled_, pooled_); };
        Layers layers{{count, agreement_count()}, {1, hidden_}, {count, hidden_}, {count, hidden_}};
        for (int first = 0; int phrase : geometry.owners) {
            const Rows pairs{geometry.pairs[first].data(), count, geometry.pairs.width};
            score_referent(pairs, geometry.own, reading.said[phrase], settings[phrase], layers,
                           &scores.referents[first]);
            for (int c = 0; c < count; ++c) {
                const float odds = std::exp(std::max(scores.referents[first + c], -40.f));
                totals[phrase * count + c] += odds;
                add(weighed(phrase * count + c), layers.second[c], odds);
            }
            first += count;
        }

        Matrix summary{count, own_scalars() + pooled_};
        for (int c = 0; c < count; ++c) {
            summary.set(c, {geometry.own[c].first(own_scalars())});
            scores.logits.push_back(rule_ * geometry.own[c][rule_column_]);
            for (int at = c; at < int(totals.size()); at += count) {
                add(summary[c].last(pooled_), weighed(at), 1 / totals[at]);
                scores.logits[c] += scores.terms[at] = std::log(totals[at]);
            }
        }
        add_own_scores(reading, summary, scores.logits);
        return scores;
    }

private:
    static constexpr float ABSENT = -1e4f;
    // Agreements with a stated distance; and which agreement is the offset's in the grid's frame.
    static constexpr int MEASURED = 8, ALONG_GRID = 1;

    struct Layers {
        Matrix agreements, bias, first, second;
    };

    Reader reader_;
    int hidden_, pooled_;
    float rule_;
    Linear fixed_, agreed_, second_, setting_, own_first_, own_setting_, expected_;
    int rule_column_ = int(std::ranges::find(OWN.scalars, "rule_score") - OWN.scalars.begin());

    static int own_scalars() { return int(OWN.scalars.size()); }
    static int pair_headings() { return int(PAIR.vectors.size()) - MEASURES; }
    static int headings() { return pair_headings() + int(OWN.vectors.size()); }
    static int agreement_count() { return 3 * headings() + MEASURED; }

    static void check(int phrase_count, const Geometry& geometry) {
        bool fits = geometry.pairs.width == PAIR.width() && geometry.own.width == OWN.width() &&
                    geometry.own.count > 0 &&
                    geometry.pairs.count == int(geometry.owners.size()) * geometry.own.count;
        for (int phrase : geometry.owners) fits &= phrase >= 0 && phrase < phrase_count;
        if (!fits) throw std::invalid_argument("the features do not fit the network");
    }

    // How the geometry of one pair agrees with what is said of its referent.
    static void agree(Values pair, Values own, const Said& said, float* __restrict out) {
        const Vec* vectors = reinterpret_cast<const Vec*>(pair.data() + PAIR.scalars.size());
        const Vec* own_vectors = reinterpret_cast<const Vec*>(own.data() + own_scalars());
        const Vec direction = said.direction;
        const int count = headings(), of_pair = pair_headings();
        for (int h = 0; h < count; ++h) {
            const Vec vector = h < of_pair ? vectors[h] : own_vectors[h - of_pair];
            out[h] = dot(vector, direction);
            out[count + h] = std::abs(in_frame(vector, direction).imag());
            out[2 * count + h] = std::abs(dot(vector, std::conj(direction)));
        }
        out += 3 * count;
        std::fill_n(out, MEASURED, 0.f);
        const Vec kilometres = vectors[of_pair], blocks = vectors[of_pair + 1], steps = vectors[of_pair + 2];
        if (said.is_metres > 0) {
            const float excess = std::log(1000 * length(kilometres) + 1) - said.log_metres;
            out[0] = squash(1.5f * excess) * said.is_metres;
            out[1] = said.is_metres / (1 + 50 * square(excess));
        }
        if (said.is_blocks > 0) {
            const Vec way = direction / std::sqrt(dot(direction, direction) + 1e-2f);
            const float counts[] = {std::abs(dot(blocks, way)), std::abs(dot(steps, way)),
                                    std::abs(blocks.real()) + std::abs(blocks.imag())};
            for (int i = 0; i < 3; ++i) {
                out[2 + i] = squash((counts[i] - said.blocks) / (1 + said.blocks / 2)) * said.is_blocks;
                out[5 + i] = said.is_blocks / (1 + 3 * square(counts[i] - said.blocks));
            }
        }
    }

    VECTORISED void score_referent(Rows pairs, Rows own, const Said& said, Values setting, Layers& layers,
                                   float* scores) const {
        const Values first_bias = setting.first(hidden_), second_bias = setting.subspan(hidden_, hidden_);
        const Values weights = setting.subspan(2 * hidden_, hidden_), rest = setting.last(2);
        for (int c = 0; c < pairs.count; ++c) agree(pairs[c], own[c], said, layers.agreements[c].data());
        layers.bias.set(0, {first_bias});
        fixed_.multiply(pairs, layers.bias, layers.first);
        agreed_.multiply(layers.agreements, layers.first, layers.first, 0);
        layers.bias.set(0, {second_bias});
        second_.multiply(layers.first, layers.bias, layers.second, 0);
        for (int c = 0; c < pairs.count; ++c) {
            const float score =
                dot(weights, layers.second[c]) + rest[0] + (1 + rest[1]) * layers.agreements[c][ALONG_GRID];
            scores[c] = std::min(score, 40.f) + ABSENT * (1 - pairs[c][0]);
        }
    }

    void add_own_scores(const Reading& reading, const Matrix& summary, std::vector<float>& logits) const {
        const Matrix settings = own_setting_(reading.whole);
        const Values setting = settings[0];
        Matrix layer = own_first_(summary);
        for (int c = 0; c < layer.count; ++c) add(layer[c], setting);
        layer.relu();
        for (int c = 0; c < layer.count; ++c) logits[c] += dot(layer[c], setting.subspan(hidden_));
        const Matrix expected = expected_(reading.phrases);
        for (int null : {0, 1}) {
            logits.push_back(setting[2 * hidden_ + null]);
            for (int p = 0; p < expected.count; ++p) logits.back() += expected[p][null];
        }
    }
};
