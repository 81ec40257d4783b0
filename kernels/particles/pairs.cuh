// One pair's part in the sums of a particle.
#pragma once
#include "particles/potential.cuh"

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
    constexpr bool EAGER = LIKELY && CHEAP_PAIRS && !MOLECULES;
    if (apart && !EAGER) return;
    const real scale = relatives.scale(c.a, other.index());
    if (scale == 0) return;
    Interaction<real> pair = evaluate(c.a, law, r2);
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
