// A VECTORISED function is compiled for several instruction sets, and the processor's best is used.
// Call it inside `vectorised`. It must not throw.
#pragma once

#if defined(__x86_64__) && defined(__clang__)

// Clang clones no templates, and Zig's runtime cannot choose among clones, so the choice is made here.
#include <cpuid.h>

#define VECTORISED __attribute__((always_inline))

enum class Instructions { BASELINE, FMA, AVX512 };

inline const Instructions BEST_INSTRUCTIONS = [] {
    constexpr unsigned NEEDED = bit_OSXSAVE | bit_AVX | bit_FMA, AVX_STATE = 0x06, AVX512_STATE = 0xe6;
    unsigned a, b, c, d, saved;
    if (!__get_cpuid(1, &a, &b, &c, &d) || (c & NEEDED) != NEEDED) return Instructions::BASELINE;
    // The system must also save the wide registers.
    __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if ((saved & AVX_STATE) != AVX_STATE) return Instructions::BASELINE;
    const bool is_wide = __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX512F);
    return is_wide && (saved & AVX512_STATE) == AVX512_STATE ? Instructions::AVX512 : Instructions::FMA;
}();

__attribute__((target("avx512f"), flatten)) auto with_avx512(const auto& call) { return call(); }
__attribute__((target("fma"), flatten)) auto with_fma(const auto& call) { return call(); }

auto vectorised(const auto& call) {
    if (BEST_INSTRUCTIONS == Instructions::AVX512) return with_avx512(call);
    return BEST_INSTRUCTIONS == Instructions::FMA ? with_fma(call) : call();
}

#else

#if defined(__x86_64__) && defined(__GLIBC__)
#define VECTORISED __attribute__((target_clones("avx512f", "fma", "default"), flatten))
#else
#define VECTORISED
#endif

auto vectorised(const auto& call) { return call(); }

#endif
