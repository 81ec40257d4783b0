// Each particle's coordination and local structure. src/particles/structure explains the search.
#include "particles/position.cuh"

enum Structure : u32 { DISORDERED, FCC, HCP, BCC, ICOSAHEDRAL, FIVEFOLD, SIXFOLD, SEVENFOLD, STRUCTURES };

constexpr int NEAREST = 14;
typedef Vector<float> Offset;

DEVICE Offset offset_to(const Classifying& a, const Position& own, const Position& other) {
    const auto along = [&](int axis) { return float(int(u32(coarse(other.at[axis])) - u32(coarse(own.at[axis])))); };
    return to_lengths(a.classifier.cell, by_axis(along));
}

KERNEL chain_cells(const __grid_constant__ Classifying a) {
    FOR_EACH(slot, a.slots[1]) {
        a.next_of_slot[slot] = atomicExch(&a.first_of_cell[cell_of(a.classifier.grid, a.positions[slot])], slot + 1);
    }
}

DEVICE Structure named(const u32* bonded, int shell) {
    u32 found = 0;  // a hexadecimal digit for each signature
    for (int member = 0; member < shell; member++) {
        const u32 common = bonded[member];
        int ends = 0, most = 0;
        for (u32 rest = common; rest != 0; rest &= rest - 1) {
            const int bonds = __popc(bonded[__ffs(rest) - 1] & common);
            ends += bonds, most = max(most, bonds);
        }
        switch (10000 * __popc(common) + 100 * (ends / 2) + most) {
        case 40201: found += 0x10000; break;
        case 40202: found += 0x01000; break;
        case 50502: found += 0x00100; break;
        case 40402: found += 0x00010; break;
        case 60602: found += 0x00001; break;
        default: return DISORDERED;
        }
    }
    return found == 0xc0000 ? FCC : found == 0x66000 ? HCP : found == 0x00c00 ? ICOSAHEDRAL : found == 0x00068 ? BCC : DISORDERED;
}

// Unrolled, so that the neighbours stay in registers.
template <int SHELL, class Visit> DEVICE void for_pairs(const Offset (&nearest)[NEAREST], Visit visit) {
#pragma unroll
    for (int a = 1; a < SHELL; a++) {
#pragma unroll
        for (int b = 0; b < a; b++) visit(a, b, squared(nearest[a] - nearest[b]));
    }
}

struct Reading {
    Structure structure;
    float gap;
};

template <int SHELL> DEVICE void try_shell(const Offset (&nearest)[NEAREST], int bonds, Reading& best) {
    if (best.gap > 1.41421356f) return;
    float low = 0, high = 4 * squared(nearest[SHELL - 1]), limit;
    int under = -1;
#pragma unroll 1
    for (int halving = 0; halving < 12 && under != bonds; halving++) {
        limit = 0.5f * (low + high), under = 0;
        for_pairs<SHELL>(nearest, [&](int, int, float square) { under += square < limit; });
        if (under < bonds) low = limit;
        else high = limit;
    }
    if (under != bonds) return;
    u32 bonded[SHELL] = {};
    float longest = 0, next = 3e38f;
    for_pairs<SHELL>(nearest, [&](int a, int b, float square) {
        const bool bond = square < limit;
        bonded[a] |= u32(bond) << b, bonded[b] |= u32(bond) << a;
        longest = bond ? fmaxf(longest, square) : longest, next = bond ? next : fminf(next, square);
    });
    const Structure structure = named(bonded, SHELL);
    if (structure != DISORDERED && next / longest > best.gap) best = {structure, next / longest};
}

DEVICE Structure in_space(const Offset (&nearest)[NEAREST], int found) {
    Reading best = {DISORDERED, 0};
#pragma unroll 1
    for (int bonds = 24; bonds <= 30 && found >= 12; bonds += 6) try_shell<12>(nearest, bonds, best);
    if (found >= 14) try_shell<14>(nearest, 36, best);
    return best.structure;
}

DEVICE Structure in_plane(const Offset (&nearest)[NEAREST], int found, float reach) {
    int sides = 0;
    bool open = false;
#pragma unroll
    for (int index = 0; index < NEAREST; index++) {
        VoronoiSide<float> side = uncut_side<float>();
#pragma unroll
        for (int k = 0; k < NEAREST; k++) {
            if (k != index && k < found) side = cut_side(side, nearest[index], nearest[k]);
        }
        const float side_reach = index < found ? reach_squared(side, nearest[index]) : 0;
        open |= side_reach > reach * reach;
        sides += side_reach > 0;
    }
    return open || sides < 5 || sides > 7 ? DISORDERED : Structure(FIVEFOLD + sides - 5);
}

DEVICE u32 label_of(const Classifying& a, const Position& own) {
    // The square of the distance above the slot, so that the order of the chains decides nothing.
    constexpr u64 NOBODY = ~0ull;
    u64 ranking[NEAREST];
#pragma unroll
    for (int rank = 0; rank < NEAREST; rank++) ranking[rank] = NOBODY;
    u32 coordination = 0;
    const Grid& grid = a.classifier.grid;
    const u32 home[3] = {cell_along(grid, own, 0), cell_along(grid, own, 1), cell_along(grid, own, 2)};
    const auto beside = [&](int axis, u32 step) { return (home[axis] + grid.cells[axis] - 1 + step) % grid.cells[axis]; };
    for (u32 z = 0; z < min(grid.cells[2], 3u); z++) {
        for (u32 y = 0; y < min(grid.cells[1], 3u); y++) {
            const u32 row = (beside(2, z) * grid.cells[1] + beside(1, y)) * grid.cells[0];
            for (u32 x = 0; x < min(grid.cells[0], 3u); x++) {
                for (u32 link = a.first_of_cell[row + beside(0, x)]; link != 0; link = a.next_of_slot[link - 1]) {
                    const Position other = a.positions[link - 1];
                    const float square = squared(offset_to(a, own, other));
                    const float range = 0.5f * a.classifier.range * (a.diameters[type_of(own)] + a.diameters[type_of(other)]);
                    coordination += square > 0 && square < range * range;
                    if (square == 0 || square >= a.classifier.reach * a.classifier.reach) continue;
                    u64 entry = u64(__float_as_uint(square)) << 32 | (link - 1);
#pragma unroll
                    for (int rank = 0; rank < NEAREST; rank++) {
                        const u64 held = ranking[rank];
                        ranking[rank] = entry < held ? entry : held, entry = entry < held ? held : entry;
                    }
                }
            }
        }
    }
    Offset nearest[NEAREST];
    int found = 0;
#pragma unroll
    for (int rank = 0; rank < NEAREST; rank++) {
        const bool somebody = ranking[rank] != NOBODY;
        nearest[rank] = somebody ? offset_to(a, own, a.positions[u32(ranking[rank])]) : Offset{0, 0, 0};
        found += somebody;
    }
    return (FLAT ? in_plane(nearest, found, a.classifier.reach) : in_space(nearest, found)) | coordination << 8;
}

KERNEL __launch_bounds__(128) label(const __grid_constant__ Classifying a) {
    __shared__ u32 counts[STRUCTURES];
    if (threadIdx.x < STRUCTURES) counts[threadIdx.x] = 0;
    __syncthreads();
    FOR_EACH(within, a.slots[1] - a.slots[0]) {
        const u32 slot = a.slots[0] + within, label = label_of(a, a.positions[slot]);
        a.labels[slot] = label;
        atomicAdd(&counts[label & 255], 1u);
    }
    __syncthreads();
    if (threadIdx.x < STRUCTURES && counts[threadIdx.x] != 0) atomicAdd(&a.counts[threadIdx.x], u64(counts[threadIdx.x]));
}
