// The tuned kernel: particles sorted by cell, and Verlet lists built from the cells nearby.
//
// Sorting puts neighbours in space close together in memory, so the positions that a warp gathers
// are mostly in the cache already. A small system cannot fill the GPU with a thread per particle,
// so LANES threads share one, each with its own part of the list. Lists are stored four entries
// at a time, column by column: a warp reads 512 bytes in one piece, and has four gathers in flight.
#pragma once
#include "particles/potential.cuh"
#include "particles/sort.cuh"

DEVICE uint4* list_of(const Args& a, u32 column) { return reinterpret_cast<uint4*>(a.neighbours) + column; }

// The cells along one axis within some reach of a place, all in units of cells.
struct Span {
    static constexpr float MARGIN = 0.02f;  // covers the rounding of places in up to 65,536 cells
    int first, last;  // these may lie beyond a periodic side, but never name a cell twice
    int cells;
    float place;
    bool whole;  // went all the way round, so the cells' numbers say nothing about distance

    DEVICE Span(float place, float reach, int cells, bool walls) : cells(cells), place(place) {
        reach = fminf(reach, float(cells)) + MARGIN;
        first = __float2int_rd(place - reach);
        last = __float2int_rd(place + reach);
        whole = !walls && last - first >= cells;
        if (walls) first = min(max(first, 0), cells - 1), last = min(last, cells - 1);
        if (whole) first = 0, last = cells - 1;
    }

    // The least distance from the place to anything in `cell`.
    DEVICE float gap(int cell) const { return whole ? 0 : fmaxf(fabsf(cell + 0.5f - place) - 0.5f - MARGIN, 0); }

    DEVICE int wrapped(int cell) const { return cell < 0 ? cell + cells : cell >= cells ? cell - cells : cell; }
};

// Cells run fastest along x, so each row of cells near a particle is one run of slots (two across
// a periodic side). The run is cut to the chord of the sphere in that row.
DEVICE void build_list(const Context& c, u32 column) {
    const Args& a = c.a;
    const u32 slot = column / LANES, lane = column % LANES, pitch = a.pitch * LANES;
    const Position* positions = c.positions();
    const Position own = positions[slot];
    const float reach = a.reach;
    const real reach_squared = a.reach * a.reach;
    const Vector<float> width = (a.size * c.scale).as<float>() * Vector<float>{1.f / a.cells[0], 1.f / a.cells[1], 1.f / a.cells[2]};
    const auto place = [&](fraction coordinate, int axis) {
        return float(along_side(coordinate, a.walls[axis])) * (float(a.cells[axis]) * (1 / 4294967296.f));
    };
    const Span layers(place(own.z, 2), reach / width.z, a.cells[2], a.walls[2]);
    const Span rows(place(own.y, 1), reach / width.y, a.cells[1], a.walls[1]);
    const float place_x = place(own.x, 0), per_length_x = 1 / width.x;
    const int nx = a.cells[0];

    // Entries collect in registers. Until there are four, the particle itself fills the rest.
    uint4 entries = make_uint4(slot, slot, slot, slot);
    uint4* target = list_of(a, column);
    u32 found = 0;
    const auto search = [&](u32 begin, u32 end) {
#pragma unroll 4
        for (u32 other = begin + (lane - begin) % LANES; other < end; other += LANES) {
            if (squared(c.separation(own, positions[other])) >= reach_squared || other == slot) continue;
            entries = make_uint4(entries.y, entries.z, entries.w, other);
            if (++found % 4 == 0 && found <= a.capacity) __stcs(target, entries), target += pitch;
        }
    };
    for (int z = layers.first; z <= layers.last; ++z) {
        for (int y = rows.first; y <= rows.last; ++y) {
            const float dz = layers.gap(z) * width.z, dy = rows.gap(y) * width.y;
            const float left = reach * reach - dz * dz - dy * dy;
            if (left <= 0) continue;
            const u32* row = a.cell_starts + (layers.wrapped(z) * rows.cells + rows.wrapped(y)) * nx;
            const Span chord(place_x, sqrtf(left) * per_length_x, nx, a.walls[0]);
            search(row[max(chord.first, 0)], row[min(chord.last + 1, nx)]);
            if (chord.first < 0 || chord.last >= nx) {
                search(row[chord.first < 0 ? chord.first + nx : 0], row[chord.first < 0 ? nx : chord.last + 1 - nx]);
            }
        }
    }
    if (found > a.capacity) return overflow(a, found);
    if (found % 4 != 0) {
        __stcs(target, make_uint4(entries.w, found % 4 > 1 ? entries.z : slot, found % 4 > 2 ? entries.y : slot, slot));
    }
    a.neighbour_counts[column] = (found + 3) / 4;
}

DEVICE void find_neighbours(Context& c) {
    sort_by_cell(c);
    FOR_EACH(column, c.a.count * LANES) build_list(c, column);
}

template <bool ENERGY, class Finish> DEVICE void sum_pairs(const Context& c, Finish finish) {
    const Args& a = c.a;
    const Position* positions = c.positions();
    const u32 pitch = a.pitch * LANES;
    // Whole warps go round, because the lanes of a particle add up their parts at the end.
    FOR_EACH(column, (a.count * LANES + 31) / 32 * 32) {
        const bool real_particle = column / LANES < a.count;
        const u32 slot = min(column / LANES, a.count - 1);
        const uint4* list = list_of(a, column);
        uint4 next = __ldcs(list);
        const u32 groups = real_particle ? a.neighbour_counts[column] : 0;
        const Position own = positions[slot];
        const Relatives relatives(a, own);
        Tally sum = {};
        for (u32 group = 0; group < groups; ++group) {
            const Position others[4] = {positions[next.x], positions[next.y], positions[next.z], positions[next.w]};
            list += pitch;
            if (group + 1 < groups) next = __ldcs(list);
#pragma unroll
            for (int k = 0; k < 4; ++k) add_pair<ENERGY>(c, own, relatives, others[k], sum);
        }
#pragma unroll
        for (int offset = LANES / 2; offset > 0; offset /= 2) {
            const auto gather = [&](real& part) { part += __shfl_xor_sync(ALL_LANES, part, offset); };
            gather(sum.x), gather(sum.y), gather(sum.z);
            if (ENERGY) gather(sum.energy), gather(sum.virial);
        }
        if (real_particle && column % LANES == 0) finish(slot, own, sum);
    }
}
