// The tuned kernel: particles sorted by cell, and Verlet lists built from the cells nearby.
//
// Sorting puts neighbours in space close together in memory, so the positions that a warp gathers
// are mostly in the cache already. The lists stream past the cache, one load ahead of their use. In
// a small system LANES threads share a particle's list. search.cuh builds the lists.
#pragma once
#include "particles/pairs.cuh"
#include "particles/rungs/search.cuh"

// A lane has DEPTH gathers in flight, and loads WIDTH entries at once.
constexpr u32 DEPTH = 4, WIDTH = LANES < 4 ? 4 / LANES : 1;

struct __align__(16) Entries {
    u32 slots[DEPTH];

    // Where the lane's entry k lies in the list, after its first.
    static DEVICE u32 offset(u32 k) { return k / WIDTH * WIDTH * LANES + k % WIDTH; }

    DEVICE Entries(const u32* list) {
#pragma unroll
        for (u32 k = 0; k < DEPTH; k += WIDTH) {
            const u32* from = list + list_place(offset(k));
            if (WIDTH == 4) *reinterpret_cast<uint4*>(slots + k) = __ldcs(reinterpret_cast<const uint4*>(from));
            if (WIDTH == 2) *reinterpret_cast<uint2*>(slots + k) = __ldcs(reinterpret_cast<const uint2*>(from));
            if (WIDTH == 1) slots[k] = __ldcs(from);
        }
    }
};

// This lane's part of the force on a particle.
template <Detail DETAIL> DEVICE PairSum<DETAIL> sum_list(const Context& c, const Position* positions, u32 slot) {
    const u32 first = threadIdx.x % LANES * WIDTH;
    const u32* list = list_of(c.a, slot) + list_place(first);
    Entries next(list);
    int left = c.a.search.neighbour_counts[slot] - first;
    const Position own = positions[slot];
    const Relatives relatives(c.a, own);
    PairSum<DETAIL> sum = {};
    do {
        Position others[DEPTH];
#pragma unroll
        for (u32 k = 0; k < DEPTH; ++k) others[k] = positions[int(Entries::offset(k)) < left ? next.slots[k] : slot];
        list += list_place(DEPTH * LANES);
        left -= DEPTH * LANES;
        if (left > 0) next = Entries(list);
        if (LANES == 1 && left > 2 * DEPTH) asm volatile("prefetch.global.L2 [%0];" ::"l"(list + list_place(2 * DEPTH)));
#pragma unroll
        for (u32 k = 0; k < DEPTH; ++k) add_pair<DETAIL, true>(c, own, relatives, others[k], sum);
    } while (left > 0);
    return sum;
}

template <Detail DETAIL, class Finish> DEVICE void sum_pairs(const Context& c, Finish finish) {
    const Position* positions = settled(c.positions());
    for_each_particle(c.a, [&](u32 slot, bool leads) {
        PairSum<DETAIL> sum = sum_list<DETAIL>(c, positions, slot);
#pragma unroll
        for (int offset = LANES / 2; offset > 0; offset /= 2) {
            const auto join = [&](real& part) { part += __shfl_xor_sync(ALL_LANES, part, offset); };
            join(sum.x), join(sum.y), join(sum.z);
            if (DETAIL == FORCES) continue;
            join(sum.energy);
#pragma unroll
            for (real& component : sum.virial) join(component);
        }
        if (leads) finish(slot, positions[slot], sum);
    });
}
