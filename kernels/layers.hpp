// The layers that the scorer is made of, with PyTorch's names and conventions for their weights.
#pragma once

#include <bit>
#include <cstdint>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "geometry.hpp"

using Row = std::span<float>;
using Values = std::span<const float>;

// Rows of numbers that are held elsewhere. Only the first `width` of each are meant.
struct Rows {
    const float* data;
    int count, width, stride = width;

    Values operator[](int row) const { return {data + size_t(row) * stride, size_t(width)}; }
};

// Its rows are padded to whole panels, which a product fills without a remainder, and begin on cache lines.
struct Matrix {
    static constexpr int PANEL = 32;

    struct alignas(64) Panel {
        float values[PANEL];
    };

    int count, width, stride = (width + PANEL - 1) / PANEL * PANEL;
    std::vector<Panel> panels = std::vector<Panel>(size_t(count) * stride / PANEL);

    Row all() { return {reinterpret_cast<float*>(panels.data()), panels.size() * PANEL}; }
    operator Rows() const { return {reinterpret_cast<const float*>(panels.data()), count, width, stride}; }
    Row operator[](int row) { return all().subspan(size_t(row) * stride, width); }
    Values operator[](int row) const { return Rows(*this)[row]; }

    void set(int row, std::initializer_list<Values> parts) {
        for (float* next = (*this)[row].data(); Values part : parts) next = std::ranges::copy(part, next).out;
    }

    void relu() {
        for (float& value : all()) value = std::max(value, 0.f);
    }
};

inline void add(Row sum, Values row, float weight = 1) {
    for (size_t i = 0; i < sum.size(); ++i) sum[i] += weight * row[i];
}

inline float dot(Values a, Values b) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
}

inline void softmax(Row row) {
    float sum = 0;
    for (const float top = std::ranges::max(row); float& value : row)
        sum += value = std::exp(std::max(value - top, -40.f));
    for (float& value : row) value /= sum;
}

// A network's arrays by name. One that is missing, or of another shape than is asked for, is an error.
struct Weights {
    std::map<std::string, Rows> arrays;

    Rows get(const std::string& name, int count, int width) const {
        const Rows rows = get(name);
        if (rows.count != count || rows.width != width)
            throw std::invalid_argument(name + " has the wrong shape");
        return rows;
    }

    Rows get(const std::string& name) const {
        if (!arrays.contains(name)) throw std::invalid_argument(name + " is missing");
        return arrays.at(name);
    }

    Matrix table(const std::string& name, int count, int width) const {
        const Rows rows = get(name, count, width);
        Matrix table{count, width};
        for (int row = 0; row < count; ++row) table.set(row, {rows[row]});
        return table;
    }
};

class Linear {
public:
    // `suffix` is for the parts of an LSTM.
    Linear(const Weights& weights, const std::string& name, int inputs, int outputs,
           const std::string& suffix = "")
        : inputs_(inputs), bias_{1, outputs}, lines_(size_t(bias_.stride / PANEL) * inputs) {
        const Rows rows = weights.get(name + ".weight" + suffix, outputs, inputs);
        for (int output = 0; output < outputs; ++output)
            for (int input = 0; input < inputs; ++input)
                lines_[size_t(output / PANEL) * inputs + input].set(output % PANEL, rows[output][input]);
        if (weights.arrays.contains(name + ".bias" + suffix))
            bias_ = weights.table(name + ".bias" + suffix, 1, outputs);
    }

    int outputs() const { return bias_.width; }
    const Matrix& bias() const { return bias_; }

    Matrix operator()(Rows in) const {
        Matrix out{in.count, outputs()};
        multiply(in, bias_, out);
        return out;
    }

    // The product, added to `base` and not to the bias. `base` may be `out`, or one row that serves for all.
    VECTORISED void multiply(Rows in, const Matrix& base, Matrix& out, float least = -INFINITY) const {
        const int panels = out.stride / PANEL;
        int panel = 0;
        // One row of one panel has too few sums to keep the processor busy.
        if (in.count == 1) {
            for (; WIDE_REGISTERS && panel + 5 <= panels; panel += 5)
                tile<1, 5>(in, 0, panel, base, out, least);
            for (; panel + 2 <= panels; panel += 2) tile<1, 2>(in, 0, panel, base, out, least);
        }
        for (; panel < panels; ++panel) tiles<8>(in, 0, panel, base, out, least);
    }

private:
    static constexpr int PANEL = Matrix::PANEL, HALF = PANEL / 2;

    // One input's weights for one panel, as bfloat16: fetching weights takes longer than multiplying by them.
    struct alignas(64) Line {
        uint32_t pairs[HALF];

        void set(int output, float weight) {
            const uint32_t rounded = (std::bit_cast<uint32_t>(weight) + 0x8000) >> 16;
            pairs[output % HALF] |= rounded << (output < HALF ? 0 : 16);
        }
        float low(size_t i) const { return std::bit_cast<float>(pairs[i] << 16); }
        float high(size_t i) const { return std::bit_cast<float>(pairs[i] & 0xffff0000); }
    };

    int inputs_;
    Matrix bias_;
    std::vector<Line> lines_;  // by panel, then input

    // One panel from a row on, in the highest tiles that fit.
    template <size_t HEIGHT>
    void tiles(Rows in, int row, int panel, const Matrix& base, Matrix& out, float least) const {
        for (; (HEIGHT <= 3 || WIDE_REGISTERS) && row + int(HEIGHT) <= in.count; row += HEIGHT)
            tile<HEIGHT>(in, row, panel, base, out, least);
        if constexpr (HEIGHT > 1) tiles<HEIGHT - 1>(in, row, panel, base, out, least);
    }

    // A tile's sums stay in registers. It is HEIGHT rows of one panel, or one row of WIDTH panels.
    template <size_t HEIGHT, size_t WIDTH = 1>
    void tile(Rows in, size_t first, size_t panel, const Matrix& base, Matrix& out, float least) const {
        constexpr size_t PARTS = HEIGHT * WIDTH;
        const size_t across = out.stride / PANEL, step = base.count > 1 ? across : 0, stride = in.stride;
        const size_t inputs = inputs_;
        float sums[PARTS][PANEL];
#pragma GCC unroll 8
        for (size_t part = 0; part < PARTS; ++part)
#pragma omp simd
            for (size_t i = 0; i < PANEL; ++i)
                sums[part][i] = base.panels[(first + part / WIDTH) * step + panel + part % WIDTH].values[i];
        const float* input = in.data + first * stride;
        const size_t ahead = (panel + 1) * inputs < lines_.size() ? inputs : 0;
        for (const Line& line : std::span(lines_).subspan(panel * inputs, inputs)) {
            if (HEIGHT > 1) prefetch((&line)[ahead]);
#pragma GCC unroll 8
            for (size_t part = 0; part < PARTS; ++part) {
                const Line& weights = (&line)[part % WIDTH * inputs];
                const float value = input[part / WIDTH * stride];
#pragma omp simd
                for (size_t i = 0; i < HALF; ++i) {
                    sums[part][i] += value * weights.low(i);
                    sums[part][HALF + i] += value * weights.high(i);
                }
            }
            ++input;
        }
        Matrix::Panel* results = &out.panels[first * across + panel];
#pragma GCC unroll 8
        for (size_t part = 0; part < PARTS; ++part)
#pragma omp simd
            for (size_t i = 0; i < PANEL; ++i)
                results[part / WIDTH * across + part % WIDTH].values[i] = std::max(sums[part][i], least);
    }
};

// One layer of a bidirectional LSTM.
class Lstm {
public:
    Lstm(const Weights& weights, const std::string& name, int layer, int inputs, int memory)
        : memory_(memory) {
        for (const std::string& suffix :
             {"_l" + std::to_string(layer), "_l" + std::to_string(layer) + "_reverse"})
            passes_.push_back({Linear(weights, name, inputs, 4 * memory, "_ih" + suffix),
                               Linear(weights, name, memory, 4 * memory, "_hh" + suffix)});
    }

    Matrix operator()(Rows in) const {
        Matrix out{in.count, 2 * memory_};
        for (int pass : {0, 1}) {
            const Matrix driven = passes_[pass].from_input(in);
            const Linear& from_state = passes_[pass].from_state;
            Matrix state{1, memory_}, cell{1, memory_}, gates{1, from_state.outputs()};
            for (int step = 0; step < in.count; ++step) {
                const int token = pass ? in.count - 1 - step : step;
                from_state.multiply(state, from_state.bias(), gates);
                advance(gates[0], driven[token], cell[0].data(), state[0].data());
                std::ranges::copy(state[0], out[token].begin() + pass * memory_);
            }
        }
        return out;
    }

private:
    struct Pass {
        Linear from_input, from_state;
    };

    int memory_;
    std::vector<Pass> passes_;

    VECTORISED void advance(Row gates, Values driven, float* __restrict cell, float* __restrict state) const {
        add(gates, driven);
        const float *input = gates.data(), *forget = input + memory_, *fresh = forget + memory_,
                    *output = fresh + memory_;
        for (int i = 0; i < memory_; ++i) {
            cell[i] = sigmoid(forget[i]) * cell[i] + sigmoid(input[i]) * squash(fresh[i]);
            state[i] = sigmoid(output[i]) * squash(cell[i]);
        }
    }
};
