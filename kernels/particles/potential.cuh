// The force between two particles. The laws are printed from src/laws/pair; this file fetches their tables.
#pragma once
#include "particles/context.cuh"

// With TABLES_SHARED each block keeps its own copy of the polynomials; else they come through the
// texture cache, which is made for such scattered reads.
DEVICE void stage_tables(const Args& a) {
    if (!TABLES_SHARED) return;
    for (u32 word = threadIdx.x; word < a.table_words; word += BLOCK) dynamic_shared[word] = reinterpret_cast<const uint4*>(a.tables)[word];
}

DEVICE Array<real, 8> fetch_segment(const Args& a, u32 segment) {
    constexpr int WORDS = 8 * sizeof(real) / sizeof(uint4);
    union {
        uint4 words[WORDS];
        Array<real, 8> coefficients;
    } fetched;
#pragma unroll
    for (int k = 0; k < WORDS; ++k) {
        const u32 word = segment * WORDS + k;
        fetched.words[k] = TABLES_SHARED ? dynamic_shared[word] : tex1Dfetch<uint4>(a.table_texture, word);
    }
    return fetched.coefficients;
}

DEVICE Interaction<real> unshifted(const Args& a, const Law& law, real r2) {
#if TABLES
    if (ONLY_TABLES || law.style == TABLE_STYLE) {
        const Table<real> own = {law.constants[0], law.constants[1], law.constants[2], law.constants[3]};
        return table(own, fetch_segment(a, u32(table_segment(own, r2))), r2);
    }
#endif
#if RESAMPLED
    if (ONLY_RESAMPLED || law.style == RESAMPLED_STYLE) {
        const Table<real> own = {law.constants[0], law.constants[1], law.constants[2], law.constants[3]};
        return resampled(own, fetch_segment(a, u32(resampled_segment(own, r2))), r2);
    }
#endif
    return pair_law(law, r2);
}

// Whatever the cutoff.
DEVICE Interaction<real> evaluate(const Args& a, const Law& law, real r2) {
    return shifted(unshifted(a, law, r2), law.energy_shift, law.force_shift, r2);
}
