// Verlet lists: each particle remembers who is within the cutoff plus a skin. The list holds until
// some particle has moved half the skin, so the N squared search is paid only every few steps.
//
// Entry k of particle i is at k * pitch + i. Column-major order lets a warp read its 32 entries in
// one piece, and the pitch, a multiple of 32, keeps every such piece aligned. The rungs differ
// only in where the search keeps the particles: see layouts.cuh.
#pragma once
#include "particles/pairs.cuh"
#include "particles/rungs/layouts.cuh"
#include "particles/sort.cuh"

constexpr bool SORTED = false;

DEVICE void find_neighbours(const Context& c) {
    const Args& a = c.a;
    FOR_EACH_BLOCK(first, a) {
        const u32 slot = first + threadIdx.x;
        const u32 found = visit_all(c, first, a.search.neighbour_counts + slot, [&](const Position& own, const Position& other, u32 entry, auto& found) {
            if (entry == slot || squared(c.separation(own, other)) >= a.search.reach * a.search.reach) return;
            const u32 k = found;
            if (k < a.search.capacity) a.search.neighbours[u64(k) * a.pitch + slot] = entry;
            found = k + 1;
        });
        if (slot < a.count) a.search.neighbour_counts[slot] = found;
        if (found > a.search.capacity) overflow(a, found);
    }
}

template <Detail DETAIL, class Finish> DEVICE void sum_pairs(const Context& c, Finish finish) {
    const Args& a = c.a;
    FOR_SLICE(slot, a, a.count) {
        const Position own = c.positions()[slot];
        const Relatives relatives(a, own);
        const u32 found = a.search.neighbour_counts[slot];
        PairSum<DETAIL> sum = {};
#pragma unroll 4
        for (u32 k = 0; k < found; ++k) {
            const Position other = c.positions()[a.search.neighbours[u64(k) * a.pitch + slot]];
            add_pair<DETAIL>(c, own, relatives, other, sum);
        }
        finish(slot, own, sum);
    }
}
