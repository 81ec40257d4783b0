// One pair's part in the sums of a particle.
#pragma once
#include "particles/potential.cuh"

// The partners of one particle whose pair potential is scaled, by rising index.
struct Relatives {
    u32 first, end, lowest, highest;

    DEVICE Relatives(const Args& a, const Position& own) : first(0), end(0), lowest(1), highest(0) {
        if (!MOLECULES) return;
        first = a.relatives.starts[index_of(own)];
        end = a.relatives.starts[index_of(own) + 1];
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

// In words of 16 bytes, or the compiler would load each number that it needs by itself. The read-only
// cache gains 4% in double precision, and loses as much in single.
DEVICE Law fetch_law(const Args& a, u32 number) {
    union {
        Array<uint4, sizeof(Law) / sizeof(uint4)> words;
        Law law;
    } fetched;
    const uint4* words = reinterpret_cast<const uint4*>(a.laws + number);
#pragma unroll
    for (u32 k = 0; k < sizeof(Law) / sizeof(uint4); ++k) fetched.words[k] = DOUBLE ? __ldg(words + k) : words[k];
    return fetched.law;
}

DEVICE bool is_excluded(const Args& a, const Position& own, const Position& other) {
    if (!EXCLUSIONS) return false;
    const Standing first = a.standings[index_of(own)], second = a.standings[index_of(other)];
    const bool within = first.molecule == second.molecule;
    return ((within ? first.within : first.between) & second.other) | ((within ? second.within : second.between) & first.other);
}

// `Sum` is a PairSum in registers, or a volatile one in memory.
template <Detail DETAIL, class Sum> DEVICE void add_interaction(Vec d, real r2, real scale, Interaction<real> pair, Sum& sum) {
    const real force_over_r = scale * pair.force_over_r;
    sum.x = sum.x + force_over_r * d.x;
    sum.y = sum.y + force_over_r * d.y;
    sum.z = sum.z + force_over_r * d.z;
    if (DETAIL != FORCES) sum.energy = sum.energy + scale * pair.energy;
    const Array<real, 6> virial = outer(d, d * force_over_r);
    if (DETAIL == PRESSURE) sum.virial[0] = sum.virial[0] + force_over_r * r2;
#pragma unroll
    for (int k = 0; k < (DETAIL == TENSOR ? 6 : 0); ++k) sum.virial[k] = sum.virial[k] + virial[k];
}

// Goes through all layers of the potential, and in a short box through IMAGES_X, _Y and _Z more images each way.
// The nearest counts `scale` times.
template <Detail DETAIL, class Sum> DEVICE void add_images(const Context& c, const Position& own, const Position& other, real scale, Sum& sum) {
    constexpr int X = 2 * IMAGES_X + 1, Y = 2 * IMAGES_Y + 1, ALL = X * Y * (2 * IMAGES_Z + 1);
#pragma unroll 1
    for (int image = 0; image < ALL; ++image) {
        const Vector<int> turns = {image % X - IMAGES_X, image / X % Y - IMAGES_Y, image / (X * Y) - IMAGES_Z};
        const Vec d = to_lengths(c.cell(), since<real>(own, other) + turns.as<real>() * real(SPAN));
        const real r2 = squared(d), weight = image == ALL / 2 ? scale : 1;
#pragma unroll 1
        for (u32 layer = 0; layer < LAYERS && weight != 0; ++layer) {
            const Law law = fetch_law(c.a, (layer * c.a.types + type_of(own)) * c.a.types + type_of(other));
            if (!(r2 >= law.cutoff_squared)) add_interaction<DETAIL>(d, r2, weight, evaluate(c.a, law, r2), sum);
        }
    }
}

// Adds what `other` does to `own`.
//
// A list's pairs are LIKELY to interact, and without a cutoff all do. For a cheap law it then pays to
// compute before looking.
template <Detail DETAIL, bool LIKELY = false, class Sum>
DEVICE void add_pair(const Context& c, const Position& own, const Relatives& relatives, const Position& other, Sum& sum) {
    if constexpr (LAYERED) {
        if (tag_of(other) == tag_of(own) || is_excluded(c.a, own, other)) return;
        return add_images<DETAIL>(c, own, other, relatives.scale(c.a, index_of(other)), sum);
    }
    const Vec d = c.separation(own, other);
    const real r2 = squared(d);
    const Law law = ONE_TYPE ? c.a.only_law : fetch_law(c.a, type_of(own) * c.a.types + type_of(other));
    const bool apart = (tag_of(other) == tag_of(own)) | (CUTOFF && r2 >= law.cutoff_squared);
    constexpr bool EAGER = (LIKELY || !CUTOFF) && CHEAP_PAIRS && !MOLECULES && !EXCLUSIONS;
    if (apart && !EAGER) return;
    const real scale = relatives.scale(c.a, index_of(other));
    if (scale == 0 || is_excluded(c.a, own, other)) return;
    Interaction<real> pair = evaluate(c.a, law, r2);
    if (EAGER && apart) pair = {};
    add_interaction<DETAIL>(d, r2, scale, pair, sum);
}

// In a short box a particle feels its own images.
template <Detail DETAIL> DEVICE PairSum<DETAIL> with_own_images(const Context& c, const Position& own, PairSum<DETAIL> sum) {
    if (IMAGES && !is_excluded(c.a, own, own)) add_images<DETAIL>(c, own, own, real(0), sum);
    return sum;
}
