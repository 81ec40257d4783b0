// Each particle's coordination and local structure. src/particles/structure/ is its twin, and
// explains the method.
#include "particles/state.cuh"

enum Structure : u32 { DISORDERED, FCC, HCP, BCC, ICOSAHEDRAL, FIVEFOLD, SIXFOLD, SEVENFOLD, STRUCTURES };

constexpr int NEAREST = 14;
typedef Vector<float> Offset;

struct Survey {
    const Position* positions;
    // Each cell is a chain of slots, counted from 1 and ended by 0.
    u32 *first_of_cell, *next_of_slot;
    u32* labels;
    u64* counts;
    float ranges[1 << TYPE_BITS];
    Offset unit;
    float reach;
    u32 cells[3], walls[3], slots[2];
};
static_assert(sizeof(Survey) == SURVEY_BYTES, "the Rust twin differs");

// As `Grid::cell_of`.
DEVICE u32 cell_along(const Survey& a, int axis, fraction f) { return __umulhi(along_side(f, a.walls[axis]), a.cells[axis]); }

DEVICE Offset offset_to(const Survey& a, const Position& own, const Position& other) {
    const auto along = [](fraction to, fraction from) { return float(int(u32(coarse(to)) - u32(coarse(from)))); };
    return Offset{along(other.x, own.x), along(other.y, own.y), along(other.z, own.z)} * a.unit;
}

KERNEL chain_cells(const __grid_constant__ Survey a) {
    FOR_EACH(slot, a.slots[1]) {
        const Position p = a.positions[slot];
        const u32 cell = (cell_along(a, 2, p.z) * a.cells[1] + cell_along(a, 1, p.y)) * a.cells[0] + cell_along(a, 0, p.x);
        a.next_of_slot[slot] = atomicExch(&a.first_of_cell[cell], slot + 1);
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
        const Offset own = nearest[index];
        float from = -1e6f, to = 1e6f;
#pragma unroll
        for (int k = 0; k < NEAREST; k++) {
            if (k == index || k >= found) continue;
            const Offset other = nearest[k];
            const float slope = own.x * other.y - own.y * other.x;
            const float end = 0.5f * dot(other, other - own) * reciprocal(fmaxf(fabsf(slope), 1e-20f));
            if (slope >= 0) to = fminf(to, end);
            else from = fmaxf(from, -end);
        }
        if (index < found && to - from > 1e-3f) {
            open |= squared(own) * (1 + 4 * fmaxf(from * from, to * to)) > reach * reach;
            sides++;
        }
    }
    return open || sides < 5 || sides > 7 ? DISORDERED : Structure(FIVEFOLD + sides - 5);
}

DEVICE u32 label_of(const Survey& a, const Position& own) {
    // The square of the distance above the slot, so that the order of the chains decides nothing.
    constexpr u64 NOBODY = ~0ull;
    u64 ranking[NEAREST];
#pragma unroll
    for (int rank = 0; rank < NEAREST; rank++) ranking[rank] = NOBODY;
    u32 coordination = 0;
    const u32 home[3] = {cell_along(a, 0, own.x), cell_along(a, 1, own.y), cell_along(a, 2, own.z)};
    const auto beside = [&](int axis, u32 step) { return (home[axis] + a.cells[axis] - 1 + step) % a.cells[axis]; };
    for (u32 z = 0; z < min(a.cells[2], 3u); z++) {
        for (u32 y = 0; y < min(a.cells[1], 3u); y++) {
            const u32 row = (beside(2, z) * a.cells[1] + beside(1, y)) * a.cells[0];
            for (u32 x = 0; x < min(a.cells[0], 3u); x++) {
                for (u32 link = a.first_of_cell[row + beside(0, x)]; link != 0; link = a.next_of_slot[link - 1]) {
                    const Position other = a.positions[link - 1];
                    const float square = squared(offset_to(a, own, other));
                    const float range = a.ranges[own.type()] + a.ranges[other.type()];
                    coordination += square > 0 && square < range * range;
                    if (square == 0 || square >= a.reach * a.reach) continue;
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
    return (FLAT ? in_plane(nearest, found, a.reach) : in_space(nearest, found)) | coordination << 8;
}

KERNEL __launch_bounds__(128) label(const __grid_constant__ Survey a) {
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
