// Positions in local metres, as complex numbers: the real part is east, the imaginary part north.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>

#include "vectorised.hpp"

// Begin to fetch something that will soon be read.
inline void prefetch([[maybe_unused]] const auto& thing) {
#ifdef __GNUC__
    const char* bytes = reinterpret_cast<const char*>(&thing);
    for (size_t at = 0; at < sizeof thing; at += 64) __builtin_prefetch(bytes + at, 0, 2);
#endif
}

using Vec = std::complex<float>;

inline float square(float x) { return x * x; }
inline float clamped(float x, float least, float most) { return std::min(std::max(x, least), most); }
inline float dot(Vec a, Vec b) { return a.real() * b.real() + a.imag() * b.imag(); }
inline float length(Vec a) { return std::sqrt(dot(a, a)); }
inline Vec unit(Vec a) { return a * (1 / std::max(length(a), 1e-6f)); }

// `a` in the frame whose first axis is `axis`: along it, and to its left.
inline Vec in_frame(Vec a, Vec axis) {
    return {dot(a, axis), a.imag() * axis.real() - a.real() * axis.imag()};
}

// The same in double precision, for points that are answers themselves.
using Position = std::complex<double>;

inline double dot(Position a, Position b) { return a.real() * b.real() + a.imag() * b.imag(); }
inline double length(Position a) { return std::sqrt(dot(a, a)); }
inline Position unit(Position a) { return a / std::max(length(a), 1e-6); }

inline Position in_frame(Position a, Position axis) {
    return {dot(a, axis), a.imag() * axis.real() - a.real() * axis.imag()};
}

// tanh to within 1e-4, from its continued fraction. Unlike std::tanh it is inlined and vectorised.
inline float squash(float x) {
    x = clamped(x, -4.97f, 4.97f);
    const float s = x * x;
    return x * (135135 + s * (17325 + s * (378 + s))) / (135135 + s * (62370 + s * (3150 + s * 28)));
}

inline float sigmoid(float x) { return 0.5f + 0.5f * squash(0.5f * x); }

// One at no distance, and a half at `scale_m`.
inline float within(float distance_m, float scale_m) {
    return square(scale_m) / (square(scale_m) + square(distance_m));
}
