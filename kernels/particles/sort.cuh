// Sorting the particles by cell, and within a cell by index, so that the order depends on the
// positions alone and not on which thread came first.
#pragma once
#include "particles/context.cuh"

// Each coordinate as a fraction of a short period, of which the box holds a whole number.
DEVICE Vector<u32> folded(const Args& a, const Position& p) {
    return by_axis([&](int axis) { return u32(wrapping(p.at[axis]) * a.search.packing.folds[axis] >> (8 * sizeof(fraction) - 32)); });
}

// A position in one word: 11, 11 and 10 bits of its folded coordinates. Folding can only bring two
// particles closer, so a search may read these instead. src/particles/gpu/packing.rs has the error.
DEVICE u32 packed(const Args& a, const Position& p) {
    const Vector<u32> at = folded(a, p);
    // A search reads each field with the later ones below it, so each is rounded knowing those.
    const u32 z = (at.z + (1 << 21)) >> 22;
    const u32 yz = (at.y - (z << 11) + (1 << 20)) >> 21 << 10 | z;
    return (at.x - yz + (1 << 20)) >> 21 << 21 | yz;
}

// Images are counted only when anchors move, which keeps them out of the step. Counting twice is harmless.
DEVICE void count_crossings(const Args& a, const Position& p, u32 slot) {
    const Vector<int> crossed = crossings(p, a.anchors[slot]);
    if (!(crossed.x | crossed.y | crossed.z)) return;
    a.images[index_of(p)] = a.images[index_of(p)] + crossed;
    a.anchors[slot] = p;
}

// For the rungs that leave the order alone.
DEVICE void drop_anchors(const Context& c) {
    FOR_EACH(slot, c.a.count) {
        const Position p = c.positions()[slot];
        count_crossings(c.a, p, slot);
        c.a.anchors[slot] = p;
    }
}

// The sum of `value` over the block's earlier threads; `total` gets that over all.
DEVICE u32 block_scan(u32 value, u32& total) {
    __shared__ u32 of_warp[BLOCK / 32];
    const u32 lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    u32 running = value;
#pragma unroll
    for (u32 offset = 1; offset < 32; offset *= 2) {
        const u32 earlier = __shfl_up_sync(ALL_LANES, running, offset);
        if (lane >= offset) running += earlier;
    }
    __syncthreads();
    if (lane == 31) of_warp[warp] = running;
    __syncthreads();
    const u32 of_lane = lane < BLOCK / 32 ? of_warp[lane] : 0;
    total = warp_reduce(of_lane);
    return running - value + warp_reduce(lane < warp ? of_lane : 0);
}

// Both numbers move in one access.
DEVICE uint2* places_of(const Args& a) { return reinterpret_cast<uint2*>(a.search.cell_places); }

// Fills cell_starts, and lists each cell's particles in any order. Both kinds of count are zero before
// and after. Ends with a barrier. Fails if a cell is so full that the rest would take too long.
DEVICE bool bin_by_cell(const Context& c) {
    const Args& a = c.a;
    const u32 cells = cell_count(a.search.grid), cells_per_block = (cells + gridDim.x - 1) / gridDim.x;

    // Each particle takes a place in its cell. Whole warps go round, to count per block together.
    FOR_EACH(slot, (a.count + 31) / 32 * 32) {
        u32 block = ~0u;
        if (slot < a.count) {
            const Position p = c.positions()[slot];
            const u32 cell = cell_of(a.search.grid, p);
            places_of(a)[slot] = make_uint2(cell, atomicAdd(&a.search.cell_counts[cell], 1u));
            count_crossings(a, p, slot);
            block = cell / cells_per_block;
        }
        const u32 alike = __match_any_sync(ALL_LANES, block);
        if (slot < a.count && __ffs(alike) - 1 == slot % 32) atomicAdd(&a.search.block_counts[block], u32(__popc(alike)));
    }
    barrier(a);

    // Each block scans its own range of cells.
    u32 earlier = 0;
    for (u32 block = threadIdx.x; block < blockIdx.x; block += BLOCK) earlier += a.search.block_counts[block];
    earlier = block_reduce(earlier);
    const u32 first = blockIdx.x * cells_per_block, end = min(first + cells_per_block, cells);
    for (u32 base = first; base < end; base += BLOCK) {
        const u32 cell = base + threadIdx.x;
        u32 total;
        const u32 size = cell < end ? a.search.cell_counts[cell] : 0, start = earlier + block_scan(size, total);
        if (size > a.search.fullest_cell) atomicMax(&a.report->fullest_cell, size), vote(TROUBLE);
        if (cell < end) a.search.cell_starts[cell] = start, a.search.cell_counts[cell] = 0;
        earlier += total;
    }
    if (thread_index() == 0) a.search.cell_starts[cells] = a.count;
    const bool crowded = barrier(a) & TROUBLE;

    if (threadIdx.x == 0) a.search.block_counts[blockIdx.x] = 0;
    if (crowded) return false;
    FOR_EACH(slot, a.count) {
        const uint2 place = places_of(a)[slot];
        a.search.cell_members[a.search.cell_starts[place.x] + place.y] = tag_of(c.positions()[slot]);
    }
    barrier(a);
    return true;
}

// Copies the binned particles to the free copy, in order.
DEVICE void rank_in_cells(const Context& c) {
    const Args& a = c.a;
    FOR_SLICE(slot, a, a.count) {
        const Position p = c.positions()[slot];
        const u32 cell = places_of(a)[slot].x, start = a.search.cell_starts[cell], stop = a.search.cell_starts[cell + 1];
        u32 target = start;
        for (u32 k = start; k < stop; ++k) target += a.search.cell_members[k] < tag_of(p);
        c.next_positions()[target] = a.anchors[target] = p;
        c.next_velocities()[target] = c.velocities()[slot];
        if (FAMILY == 3) a.search.packed_positions[target] = packed(a, p);
        if (MOLECULES) a.slots[index_of(p)] = target;
    }
}

// Asks the host for more room. It will grow the lists or cells and have neighbours found again.
DEVICE void overflow(const Args& a, u32 needed) {
    atomicMax(&a.report->needed, needed);
    vote(TROUBLE);
}
