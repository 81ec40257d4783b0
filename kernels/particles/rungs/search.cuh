// The tuned kernel's lists, built from the cells nearby.
//
// Cells run fastest along x, so each row of cells near a particle is one run of slots (two across
// a periodic side). The run is cut to the chord of the sphere in that row. A small system cannot
// fill the GPU with a thread per particle, so there LANES threads share one.
#pragma once
#include "particles/sort.cuh"

// The lists of 32 particles are interleaved four entries at a time, so a warp reads or writes
// whole cache lines. Entry k is at list_of(slot)[list_place(k)].
DEVICE u32* list_of(const Args& a, u32 slot) { return a.search.neighbours + u64(slot / 32 * 32) * a.search.capacity + slot % 32 * 4; }
DEVICE u32 list_place(u32 k) { return k / 4 * 128 + k % 4; }

// Calls work(slot, leads) in LANES threads for each particle, of which one leads. Whole warps go
// round, so threads past the last particle repeat its work.
template <class Work> DEVICE void for_each_particle(const Args& a, Work work) {
    if (threadIdx.x >= a.search.busy_threads) return;
    const u32 first = slice_start(a) * LANES, end = slice_end(a, a.count) * LANES;
    for (u32 thread = first + blockIdx.x * a.search.busy_threads + threadIdx.x; thread / 32 * 32 < end; thread += gridDim.x * a.search.busy_threads) {
        work(min(thread / LANES, a.count - 1), thread % LANES == 0 && thread / LANES < a.count);
    }
}

// The cells along one axis within some reach of a place, all in units of cells.
struct Span {
    int first, last;  // these may lie beyond a periodic side, but never name a cell twice
    int cells;
    float place;
    bool whole;  // went all the way round, so the cells' numbers say nothing about distance

    // Covers the rounding of a place.
    DEVICE float margin() const { return 5e-7f * cells; }

    DEVICE Span(float place, float reach, int cells, bool walls) : cells(cells), place(place) {
        reach = fminf(reach, float(cells)) + margin();
        first = __float2int_rd(place - reach);
        last = __float2int_rd(place + reach);
        whole = !walls && last - first >= cells;
        if (walls) first = min(max(first, 0), cells - 1), last = min(last, cells - 1);
        if (whole) first = 0, last = cells - 1;
    }

    // The least distance from the place to anything in `cell`.
    DEVICE float gap(int cell) const { return whole ? 0 : fmaxf(fabsf(cell + 0.5f - place) - 0.5f - margin(), 0); }

    DEVICE int wrapped(int cell) const { return cell < 0 ? cell + cells : cell >= cells ? cell - cells : cell; }
};

// The rows of cells within reach of one particle.
struct Rows {
    const Args& a;
    Vector<float> width;
    float place_x;
    Span ys, zs;

    DEVICE float place(const Position& p, int axis) const {
        return float(along_side(a.search.grid, p, axis)) * (float(a.search.grid.cells[axis]) * (1 / 4294967296.f));
    }

    DEVICE Rows(const Context& c, const Position& own)
        : a(c.a), width(a.search.cell_width * (BAROSTAT ? float(c.scale) : 1)), place_x(place(own, 0)),
          ys(place(own, 1), float(a.search.reach) * reciprocal(width.y), a.search.grid.cells[1], a.search.grid.walls[1]),
          zs(place(own, 2), float(a.search.reach) * reciprocal(width.z), a.search.grid.cells[2], a.search.grid.walls[2]) {}

    DEVICE int across() const { return ys.last - ys.first + 1; }
    DEVICE int count() const { return across() * (zs.last - zs.first + 1); }

    // The first and the end slot of a row's two runs. Either may be empty.
    DEVICE uint4 runs(int row) const {
        const int layer = int((row + 0.5f) * reciprocal(float(across())));
        const int z = zs.first + layer, y = ys.first + row - layer * across(), nx = a.search.grid.cells[0];
        const float dz = zs.gap(z) * width.z, dy = ys.gap(y) * width.y;
        const float left = float(a.search.reach) * float(a.search.reach) - dz * dz - dy * dy;
        if (row >= count() || left < 1e-30f) return {};
        const u32* starts = a.search.cell_starts + (zs.wrapped(z) * ys.cells + ys.wrapped(y)) * nx;
        const Span chord(place_x, left * rsqrtf(left) * reciprocal(width.x), nx, a.search.grid.walls[0]);
        uint4 runs = {starts[max(chord.first, 0)], starts[min(chord.last + 1, nx)], 0, 0};
        if (chord.first < 0) runs.z = starts[chord.first + nx], runs.w = starts[nx];
        if (chord.last >= nx) runs.z = starts[0], runs.w = starts[chord.last + 1 - nx];
        return runs;
    }
};

// Tests packed positions (see sort.cuh) against one particle. It may accept one too many, never one too few.
struct Probe {
    const Args& a;
    Vector<u32> own;
    float limit;

    DEVICE Probe(const Context& c, const Position& p) : a(c.a), own(folded(c.a, p)) {
        const float reach = float(a.search.reach) * (BAROSTAT ? float(1 / c.scale) : 1) * a.search.packing.per_length + a.search.packing.error;
        limit = reach * reach;
    }

    // Negative within reach.
    DEVICE float excess(u32 word) const {
        const float x = int(own.x - word), y = int(own.y - (word << 11)), z = int(own.z - (word << 22));
        return fmaf(z * a.search.packing.weights[1], z, fmaf(y * a.search.packing.weights[0], y, fmaf(x, x, -limit)));
    }
};

// Neighbours that are found but not yet listed, as masks of up to 32 slots each. The threads of a
// warp find theirs in different rows; listed together at the end, they stay in step and write
// whole cache lines.
struct Backlog {
    static constexpr u32 ROOM = 32;
    uint2* masks;  // a ring of pairs: the slot of bit 0, and the bits; higher bits are lower slots
    uint2 current = {};
    u32 kept = 0, taken = 0, found = 0, listed = 0;

    DEVICE void keep(u32 last_slot, u32 mask) {
        if (mask != 0) masks[kept++ % ROOM] = {last_slot, mask};
        found += __popc(mask);
    }

    DEVICE u32 take() {
        if (current.y == 0) current = masks[taken++ % ROOM];
        const u32 bit = 31 - __clz(current.y);
        current.y ^= 1u << bit;
        return current.x - bit;
    }

    DEVICE void list_fours(u32* list, u32 capacity) {
        for (; listed + 4 <= found; listed += 4) {
            const uint4 entries = {take(), take(), take(), take()};
            if (listed < capacity) __stcs(reinterpret_cast<uint4*>(list + listed * 32), entries);
        }
    }
};

// Both searches list the particle itself too, and return the length of its list.
DEVICE u32 search_alone(const Context& c, u32 slot) {
    const Position own = c.positions()[slot];
    const Rows rows(c, own);
    const Probe probe(c, own);
    u32* list = settled(list_of(c.a, slot));
    uint2 ring[Backlog::ROOM];
    Backlog backlog = {ring};
    uint4 following = rows.runs(0);
    for (int row = 0; row < rows.count(); ++row) {
        uint4 runs = following;
        following = rows.runs(row + 1);
        while (runs.x < runs.y || runs.z < runs.w) {
            if (runs.x >= runs.y) runs = {runs.z, runs.w, 0, 0};
            // Packed positions come in aligned fours. The mask drops those before and after the run.
            const u32 first = runs.x / 4 * 4, length = min(runs.y - first, 32u);
            const uint4* fours = reinterpret_cast<const uint4*>(c.a.search.packed_positions + first);
            u32 near = 0, tested = 0;
            const auto test = [&](u32 word) { near = __funnelshift_l(__float_as_uint(probe.excess(word)), near, 1); };
#pragma unroll
            for (u32 k = 0; k < 8; ++k) {
                const uint4 four = fours[k];
                test(four.x), test(four.y), test(four.z), test(four.w);
                tested = 4 * (k + 1);
                if (tested >= length) break;
            }
            backlog.keep(first + length - 1, near >> (tested - length) & ALL_LANES >> (32 - length + runs.x % 4));
            runs.x = first + 32;
            if (__any_sync(__activemask(), backlog.kept - backlog.taken == Backlog::ROOM - 1)) backlog.list_fours(list, c.a.search.capacity);
        }
    }
    const u32 found = backlog.found;
    backlog.keep(0, 7);  // fills the last four up; nobody reads past the length
    backlog.list_fours(list, c.a.search.capacity);
    return found;
}

// Each lane works out the runs of one row, and then all go through them together.
DEVICE u32 search_together(const Context& c, u32 slot) {
    constexpr u32 UNROLL = 3;
    const u32 lane = threadIdx.x % LANES, first_lane = threadIdx.x % 32 - lane;
    const u32 lanes = ALL_LANES >> (32 - LANES) << first_lane, earlier = lanes & ((1u << threadIdx.x % 32) - 1);
    const Position own = c.positions()[slot];
    const Rows rows(c, own);
    const Probe probe(c, own);
    u32* list = settled(list_of(c.a, slot));
    u32 found = 0;
    const auto search = [&](u32 begin, u32 end) {
        for (u32 other = begin + lane; __any_sync(ALL_LANES, other < end); other += UNROLL * LANES) {
            u32 words[UNROLL];
#pragma unroll
            for (u32 k = 0; k < UNROLL; ++k) words[k] = (c.a.search.packed_positions + min(other, end))[k * LANES];
#pragma unroll
            for (u32 k = 0; k < UNROLL; ++k) {
                const bool near = (probe.excess(words[k]) < 0) & (other + k * LANES < end);
                const u32 all_near = __ballot_sync(ALL_LANES, near), entry = found + __popc(all_near & earlier);
                if (near & (entry < c.a.search.capacity)) list[list_place(entry)] = other + k * LANES;
                found += __popc(all_near & lanes);
            }
        }
    };
    for (int first = 0; __any_sync(ALL_LANES, first < rows.count()); first += LANES) {
        const uint4 runs = rows.runs(first + lane);
        for (int k = 0; k < 2 * LANES && __any_sync(ALL_LANES, first + k / 2 < rows.count()); ++k) {
            const auto from_lane = [&](u32 value) { return __shfl_sync(ALL_LANES, value, k / 2, LANES); };
            search(from_lane(k % 2 ? runs.z : runs.x), from_lane(k % 2 ? runs.w : runs.y));
        }
    }
    return found;
}

constexpr bool SORTED = true;

DEVICE void find_neighbours(const Context& c) {
    const Args& a = c.a;
    for_each_particle(a, [&](u32 slot, bool) {
        const u32 found = LANES == 1 ? search_alone(c, slot) : search_together(c, slot);
        a.search.neighbour_counts[slot] = found;
        if (found > a.search.capacity) overflow(a, found);
    });
}
