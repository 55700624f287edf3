// The layers that the scorer is made of, with PyTorch's names and conventions for their weights.
#pragma once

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
        : inputs_(inputs), bias_{1, outputs}, panels_{bias_.stride / PANEL * inputs, PANEL} {
        const Rows rows = weights.get(name + ".weight" + suffix, outputs, inputs);
        for (int output = 0; output < outputs; ++output)
            for (int input = 0; input < inputs; ++input)
                panels_[output / PANEL * inputs + input][output % PANEL] = rows[output][input];
        if (weights.arrays.contains(name + ".bias" + suffix))
            bias_ = weights.table(name + ".bias" + suffix, 1, outputs);
    }

    int outputs() const { return bias_.width; }

    Matrix operator()(Rows in) const {
        Matrix out{in.count, outputs()};
        multiply(in, bias_, out);
        return out;
    }

    // The product, added to `base` and not to the bias. `base` may be `out`, or one row that serves for all.
    VECTORISED void multiply(Rows in, const Matrix& base, Matrix& out, float least = -INFINITY) const {
        for (int panel = 0; panel < out.stride / PANEL; ++panel) {
            int row = 0;
            for (; WIDE_REGISTERS && row + 8 <= in.count; row += 8) tile<8>(in, row, panel, base, out, least);
            for (; row + 3 <= in.count; row += 3) tile<3>(in, row, panel, base, out, least);
            for (; row < in.count; ++row) tile<1>(in, row, panel, base, out, least);
        }
    }

private:
    static constexpr int PANEL = Matrix::PANEL;
    int inputs_;
    Matrix bias_, panels_;

    // A tile's sums stay in registers.
    template <size_t HEIGHT>
    void tile(Rows in, size_t first, size_t panel, const Matrix& base, Matrix& out, float least) const {
        const size_t across = out.stride / PANEL, step = base.count > 1 ? across : 0, stride = in.stride;
        float sums[HEIGHT][PANEL];
#pragma GCC unroll 8
        for (size_t row = 0; row < HEIGHT; ++row)
#pragma omp simd
            for (size_t i = 0; i < PANEL; ++i)
                sums[row][i] = base.panels[(first + row) * step + panel].values[i];
        const float* input = in.data + first * stride;
        for (const Matrix::Panel& weights : std::span(panels_.panels).subspan(panel * inputs_, inputs_)) {
#pragma GCC unroll 8
            for (size_t row = 0; row < HEIGHT; ++row)
#pragma omp simd
                for (size_t i = 0; i < PANEL; ++i) sums[row][i] += input[row * stride] * weights.values[i];
            ++input;
        }
        Matrix::Panel* results = &out.panels[first * across + panel];
#pragma GCC unroll 8
        for (size_t row = 0; row < HEIGHT; ++row)
#pragma omp simd
            for (size_t i = 0; i < PANEL; ++i)
                results[row * across].values[i] = std::max(sums[row][i], least);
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
            Matrix state{1, memory_}, cell{1, memory_};
            for (int step = 0; step < in.count; ++step) {
                const int token = pass ? in.count - 1 - step : step;
                Matrix gates = passes_[pass].from_state(state);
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
