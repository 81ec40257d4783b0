// The force between two particles. src/particles/potential/law.rs has the same formulas.
#pragma once
#include "particles/context.cuh"

enum Form { LENNARD_JONES, MORSE, YUKAWA, TABULATED };

// FORMS has a bit for each form that the scene uses; the others are compiled out.
DEVICE bool has_form(const Law& law, Form form) { return (FORMS >> form & 1) && (FORMS == 1 << form || law.form == form); }

struct Interaction {
    real energy, force_over_r;
};

DEVICE Interaction lennard_jones(real a, real b, real r2) {
    const real inverse2 = reciprocal(r2), inverse6 = inverse2 * inverse2 * inverse2;
    return {inverse6 * (a * real(1.0 / 12) * inverse6 - b * real(1.0 / 6)), inverse6 * inverse2 * (a * inverse6 - b)};
}

// With TABLES_SHARED each block keeps its own copy of the polynomials; else they come through the
// texture cache, which is made for such scattered reads.
DEVICE void stage_tables(const Args& a) {
    if (!TABLES_SHARED) return;
    for (u32 word = threadIdx.x; word < a.table_words; word += BLOCK) dynamic_shared[word] = a.tables[word];
}

// The energy, and the force times the width of a segment.
DEVICE void evaluate_segment(const Args& a, u32 segment, real t, real& energy, real& slope) {
    constexpr int WORDS = 8 * sizeof(real) / sizeof(uint4);
    union {
        uint4 words[WORDS];
        real coefficients[8];
    } fetched;
#pragma unroll
    for (int k = 0; k < WORDS; ++k) {
        const u32 word = segment * WORDS + k;
        fetched.words[k] = TABLES_SHARED ? dynamic_shared[word] : tex1Dfetch<uint4>(a.table_texture, word);
    }
    energy = slope = 0;
#pragma unroll
    for (int k = 7; k >= 0; --k) {
        slope = slope * t + energy;
        energy = energy * t + fetched.coefficients[k];
    }
}

DEVICE Interaction evaluate(const Args& a, const Law& law, real r2) {
    Interaction pair;
    const real r = sqrt(r2), inverse = reciprocal(r);
    if (has_form(law, LENNARD_JONES)) {
        pair = lennard_jones(law.a, law.b, r2);
    } else if (has_form(law, MORSE)) {
        const real decay = exp(law.b * (law.c - r));
        pair = {law.a * decay * (decay - 2), 2 * law.a * law.b * decay * (decay - 1) * inverse};
    } else if (has_form(law, YUKAWA)) {
        const real energy = law.a * exp(-law.b * r) * inverse;
        pair = {energy, energy * (law.b + inverse) * inverse};
    } else if (FORMS >> TABULATED & 1) {
        const real place = (r - law.a) * law.b, within = fmax(place, real(0));
        const u32 segment = min(u32(within), law.segments - 1);
        real energy, slope;
        evaluate_segment(a, law.first_segment + segment, within - real(segment), energy, slope);
        pair = {energy + slope * (place - within), -slope * law.b * inverse};
    }
    pair.energy -= law.energy_shift;
    if (FORCE_SHIFT) pair = {pair.energy + law.force_shift * r, pair.force_over_r - law.force_shift * inverse};
    return pair;
}

// The partners of one particle whose pair potential is scaled, by rising index.
struct Relatives {
    u32 first, end, lowest, highest;

    DEVICE Relatives(const Args& a, const Position& own) : first(0), end(0), lowest(1), highest(0) {
        if (!MOLECULES) return;
        first = a.relatives.starts[own.index()];
        end = a.relatives.starts[own.index() + 1];
        if (first == end) return;
        lowest = a.relatives.items[first].index;
        highest = a.relatives.items[end - 1].index;
    }

    DEVICE real scale(const Args& a, u32 index) const {
        if (!MOLECULES || index < lowest || index > highest) return 1;
        for (u32 k = first; k < end; ++k) {
            if (a.relatives.items[k].index == index) return a.pair_scale[a.relatives.items[k].level];
        }
        return 1;
    }
};

// Adds what `other` does to `own`. `Sum` is a Tally in registers, or a volatile one in memory.
//
// A list's pairs are LIKELY to interact, so for a cheap law it pays to compute before looking.
template <bool ENERGY, bool LIKELY = false, class Sum>
DEVICE void add_pair(const Context& c, const Position& own, const Relatives& relatives, const Position& other, Sum& sum) {
    const Vec d = c.separation(own, other);
    const real r2 = squared(d);
    const Law& law = ONE_TYPE ? c.a.only_law : c.a.laws[own.type() * c.a.types + other.type()];
    const bool apart = (other.tag() == own.tag()) | (CUTOFF && r2 >= law.cutoff_squared);
    constexpr bool EAGER = LIKELY && FORMS == 1 << LENNARD_JONES && !MOLECULES;
    if (apart && !EAGER) return;
    const real scale = relatives.scale(c.a, other.index());
    if (scale == 0) return;
    Interaction pair = evaluate(c.a, law, r2);
    if (apart) pair = {};
    const real force_over_r = scale * pair.force_over_r;
    sum.x = sum.x + force_over_r * d.x;
    sum.y = sum.y + force_over_r * d.y;
    sum.z = sum.z + force_over_r * d.z;
    if (ENERGY) {
        sum.energy = sum.energy + scale * pair.energy;
        sum.virial = sum.virial + force_over_r * r2;
    }
}
