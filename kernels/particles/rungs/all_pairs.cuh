// All pairs: every particle looks at every other, so a step costs N squared.
//
// With CUTOFF, add_pair leaves after the distance for most pairs; without, it sums them all. The
// rungs differ only in where the particles are kept: see layouts.cuh.
#pragma once
#include "particles/pairs.cuh"
#include "particles/rungs/layouts.cuh"
#include "particles/sort.cuh"

constexpr bool SORTED = false;

DEVICE void find_neighbours(const Context&) {}

template <Detail DETAIL, class Finish> DEVICE void sum_pairs(const Context& c, Finish finish) {
    FOR_EACH_BLOCK(first, c.a) {
        const u32 slot = min(first + threadIdx.x, c.a.count - 1);
        const Relatives relatives(c.a, c.positions()[slot]);
        PairSum<DETAIL>* home = reinterpret_cast<PairSum<DETAIL>*>(c.a.search.partial_virials) + slot;
        const PairSum<DETAIL> sum = visit_all(c, first, home, [&](const Position& own, const Position& other, u32, auto& sum) {
            add_pair<DETAIL>(c, own, relatives, other, sum);
        });
        if (first + threadIdx.x < c.a.count) finish(slot, c.positions()[slot], sum);
    }
}
