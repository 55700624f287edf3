// Lists of numbers, one for each key, in one array.
#pragma once

#include <numeric>
#include <span>
#include <vector>

class Lists {
public:
    Lists() = default;

    // `each(add)` calls `add(key, number)` for every entry. It is called twice.
    Lists(size_t keys, const auto& each) : firsts_(keys + 1) {
        each([&](int key, int) { ++firsts_.at(size_t(key) + 1); });
        std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
        numbers_.resize(firsts_.back());
        std::vector<int> next = firsts_;
        each([&](int key, int number) { numbers_[next.at(key)++] = number; });
    }

    std::span<const int> operator[](int key) const {
        return {numbers_.data() + firsts_[key], numbers_.data() + firsts_[key + 1]};
    }

private:
    std::vector<int> firsts_, numbers_;
};
