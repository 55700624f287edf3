// The text half of the scorer. It computes what `Reader` in training/network.py does, which explains it.
#pragma once

#include <array>
#include <cstdint>

#include "layers.hpp"

// A description as resolve/wording.py encodes it.
struct Text {
    std::vector<int> words;
    Rows tokens;
    std::vector<std::pair<int, int>> spans;
    Rows phrases, stated;
};

// The columns of `tokens` and `phrases` that are read by position.
constexpr int AFTER_STOP = 0, AFTER_COMMA = 1, IS_DIRECTION = 1;

// The direction and the distance that are said of a phrase.
struct Said {
    Vec direction;
    float is_metres = 0, is_blocks = 0, log_metres = 0, blocks = 0;
};

struct Reading {
    Matrix whole, phrases;
    std::vector<Said> said;
};

class Reader {
public:
    const int token_width, phrase_width, width;

    Reader(const Weights& w, int token_width, int phrase_width)
        : token_width(token_width),
          phrase_width(phrase_width),
          width(w.get("reader.phrase.weight").count),
          memory_(w.get("reader.lstm.weight_hh_l0").width),
          link_(w.get("reader.link_gap.weight").width),
          embedding_(w.table("reader.embedding.weight", w.get("reader.embedding.weight").count,
                             w.get("reader.embedding.weight").width)),
          gaps_(w.table("reader.link_gap.weight", 2 * FARTHEST_GAP + 1, link_)),
          first_(w, "reader.lstm", 0, embedding_.width + token_width, memory_),
          second_(w, "reader.lstm", 1, 2 * memory_, memory_),
          phrase_(w, "reader.phrase", 4 * memory_ + phrase_width, width),
          attend_(w, "reader.attend", 2 * memory_, 1),
          whole_(w, "reader.whole", 2 * memory_ + phrase_width, width),
          link_ends_(w, "reader.link_ends", width, 2 * link_),
          link_between_(w, "reader.link_between", 5, link_),
          link_out_(w, "reader.link_out", link_, 4),
          mix_(w, "reader.mix", 2 * width + link_ + 3, width) {}

    Reading operator()(const Text& text) const {
        check(text);
        const int count = text.phrases.count;
        // Every text ends in padding, as it does in training.
        Matrix embedded{text.tokens.count + 1, embedding_.width + token_width};
        for (int t = 0; t < text.tokens.count; ++t)
            embedded.set(t, {embedding_[text.words[t]], text.tokens[t]});
        const Matrix states = second_(first_(embedded));

        Matrix ends{count, 4 * memory_ + phrase_width};
        for (int p = 0; p < count; ++p)
            ends.set(p, {states[text.spans[p].first], states[text.spans[p].second], text.phrases[p]});
        Reading reading{summarise(text, states), phrase_(ends), std::vector<Said>(count)};
        reading.phrases.relu();

        const Matrix link_ends = link_ends_(reading.phrases);
        const auto counted = count_marks(text);
        Matrix mixed{count, 2 * width + link_ + 3};
        for (int p = 0; p < count; ++p) {
            Matrix heard{1, link_};
            const Said said = reading.said[p] = follow_links(text, p, link_ends, counted, heard[0]);
            const float sureness[] = {std::min(soft_length(said.direction), 1.f), said.is_metres,
                                      said.is_blocks};
            mixed.set(p, {reading.phrases[p], reading.whole[0], heard[0], sureness});
            reading.said[p].direction /= std::max(soft_length(said.direction), 1.f);
        }
        Matrix change = mix_(mixed);
        change.relu();
        add(reading.phrases.all(), change.all());
        return reading;
    }

private:
    static constexpr int FARTHEST_GAP = 14;
    // The stops, commas and directions up to a phrase.
    using Marks = std::array<float, 3>;

    int memory_, link_;
    Matrix embedding_, gaps_;
    Lstm first_, second_;
    Linear phrase_, attend_, whole_, link_ends_, link_between_, link_out_, mix_;

    static float soft_length(Vec direction) { return std::sqrt(dot(direction, direction) + 1e-4f); }

    void check(const Text& text) const {
        bool fits = text.tokens.width == token_width && text.phrases.width == phrase_width &&
                    text.stated.width == 4 && text.tokens.count == int(text.words.size()) &&
                    text.phrases.count == int(text.spans.size()) && text.stated.count == text.phrases.count &&
                    text.phrases.count > 0;
        for (int word : text.words) fits &= word >= 0 && word < embedding_.count;
        for (auto [first, last] : text.spans) fits &= 0 <= first && first <= last && last < text.tokens.count;
        if (!fits) throw std::invalid_argument("the text's arrays do not fit the network");
    }

    Matrix summarise(const Text& text, const Matrix& states) const {
        const Matrix heed = attend_(states);
        std::vector<float> attention;
        for (int t = 0; t < text.tokens.count; ++t) attention.push_back(heed[t][0]);
        softmax(attention);
        Matrix summary{1, 2 * memory_ + phrase_width};
        for (int t = 0; t < text.tokens.count; ++t)
            add(summary[0].first(2 * memory_), states[t], attention[t]);
        for (int p = 0; p < text.phrases.count; ++p)
            add(summary[0].last(phrase_width), text.phrases[p], 0.25f);
        Matrix whole = whole_(summary);
        whole.relu();
        return whole;
    }

    static std::vector<Marks> count_marks(const Text& text) {
        std::vector<Marks> by_token, by_phrase;
        Marks sum{};
        for (int t = 0; t < text.tokens.count; ++t)
            by_token.push_back(
                sum = {sum[0] + text.tokens[t][AFTER_STOP], sum[1] + text.tokens[t][AFTER_COMMA]});
        for (int p = 0; p < text.phrases.count; ++p) {
            by_phrase.push_back(by_token[text.spans[p].first]);
            by_phrase[p][2] = sum[2] += text.phrases[p][IS_DIRECTION];
        }
        return by_phrase;
    }

    // What the other phrases say of phrase `p`. Their links, weighed by attention, are added to `heard`.
    Said follow_links(const Text& text, int p, const Matrix& link_ends, const std::vector<Marks>& counted,
                      Row heard) const {
        const int count = text.phrases.count;
        Matrix between{count, 5};
        std::vector<int> gaps;
        for (int other = 0; other < count; ++other) {
            const int after = text.spans[other].first - text.spans[p].second;
            const int before = text.spans[p].first - text.spans[other].second;
            gaps.push_back(std::clamp(std::max(after, 0) - std::max(before, 0), -FARTHEST_GAP, FARTHEST_GAP));
            const auto apart = [&](int mark) {
                return clamped(counted[other][mark] - counted[p][mark], -2, 2);
            };
            const float marks[] = {std::abs(apart(0)), std::abs(apart(1)), std::abs(apart(2)), apart(0),
                                   apart(2)};
            between.set(other, {marks});
        }
        Matrix links = link_between_(between);
        for (int other = 0; other < count; ++other)
            for (Values part :
                 {link_ends[p].first(link_), link_ends[other].last(link_), gaps_[gaps[other] + FARTHEST_GAP]})
                add(links[other], part);
        links.relu();

        const Matrix out = link_out_(links);
        std::vector<float> heed;
        Said said;
        float total = 1;
        for (int other = 0; other < count; ++other) {
            const Values link = out[other], stated = text.stated[other];
            const float sign = link[1], aim = link[2], measure = link[3],
                        nearness = 1 - 0.2f * std::abs(gaps[other]);
            heed.push_back(link[0]);
            said.direction += sigmoid(2 * aim + nearness) * squash(2 * sign) * Vec(stated[0], stated[1]);
            if (stated[2] <= 0 && stated[3] <= 0) continue;
            const float weight = std::exp(std::min(2 * measure + nearness, 20.f));
            total += weight;
            (stated[2] > 0 ? said.is_metres : said.is_blocks) += weight;
            said.log_metres += weight * stated[2];
            said.blocks += weight * stated[3];
        }
        softmax(heed);
        for (int other = 0; other < count; ++other) add(heard, links[other], heed[other]);
        if (text.phrases[p][IS_DIRECTION] > 0) said.direction = {text.stated[p][0], text.stated[p][1]};
        said.is_metres /= total;
        said.is_blocks /= total;
        said.log_metres /= total * (said.is_metres + 1e-4f);
        said.blocks /= total * (said.is_blocks + 1e-4f);
        return said;
    }
};
