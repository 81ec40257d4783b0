// The fused pass: it reads Q and the previous Q, and writes the next Q over the latter. The force
// and the velocity never reach memory, and the last block to finish plans the next pass.
//
// A block takes a tile of the xy plane and marches along z, so a thread holds its neighbours along z
// in registers and finds those in the plane in the first-level cache.
#include "nematic/control.cuh"
#include "nematic/sites.cuh"
#include "nematic/sums.cuh"

// What a pass does, as `Work` of src/nematic/gpu/pass.rs.
constexpr bool PLAIN = WORK == 0, SURVEY = WORK == 2;

struct Tiling {
    Region region;
    u32 lead, width_bits, across, up, depth;
};

struct Arguments {
    // As it is while `control->current` is 0.
    Lattice lattice;
    Tally tally;
    // Null for a pass that reports its sums, and goes by the three values below.
    Control* control;
    double momentum, reach;
    u64 step;
    // Nesterov's last plain step; or where a survey stores the force; or null.
    real* vector;
    u64 seed;
    Tiling tiling;
    u32 method;
};

// A stencil that holds its own site and the two next to it along z.
template <bool NEAR> struct Column {
    static constexpr bool NEAR_OBJECTS = NEAR;

    Stencil rest;
    Q behind, here, ahead;
    u32 own_links;

    DEVICE Q at(Site offset) const {
        if (offset.x != 0 || offset.y != 0) return rest.at(offset);
        return either(offset.z == 0, here, either(offset.z < 0, behind, ahead));
    }

    DEVICE u32 links(Site offset) const {
        return offset.x == 0 && offset.y == 0 && offset.z == 0 ? own_links : rest.links(offset);
    }
};

struct Pace {
    real momentum, reach;
    u64 step;
};

// In the order of `Sums`.
enum { POWER, FORCE2, MOVE2, CLAMPED, MAX_FORCE, MAX_MOVE, SUM_COUNT };

DEVICE void visit(const Arguments& a, const Lattice& lattice, Pace pace, const Column<true>& column, Q previous,
                  Site site, real (&sums)[SUM_COUNT]) {
    const Constants& k = lattice.k;
    const u32 index = column.rest.index(HERE);
    if (column.own_links == SOLID) {
        if (SURVEY && a.vector) store(a.vector, index, Q{});
        return;
    }
    const Q q = column.here;
    Q force;
    if (GENERAL && column.own_links == 0) {
        force = bulk_force(k, Column<false>{column.rest, column.behind, q, column.ahead});
    } else {
        force = bulk_force(k, column);
    }
    real stiffness = excess_stiffness(k, q);
    if (column.own_links & FACES) {
        const Anchoring faces = anchored_faces(lattice, column.rest, column.own_links, q);
        force = force + faces.force;
        stiffness += faces.stiffness;
    }
#pragma unroll
    for (int which = 0; which < 2; ++which) {
        if (!PLAIN && lattice.maps[which]) force = force + field_at(lattice, which, index).force;
    }
    if (SPINS) force = tangent(force, q);

    const Q moved = q - previous;
    sums[POWER] += dot(force, moved);
    sums[FORCE2] += norm2(force);
    sums[MOVE2] += norm2(moved);
    sums[MAX_FORCE] = larger(largest_component(force), sums[MAX_FORCE]);
    sums[MAX_MOVE] = larger(largest_component(moved), sums[MAX_MOVE]);
    if (SURVEY) {
        if (a.vector) store(a.vector, index, force);
        return;
    }

    const real mobility = 1 / (1 + k.softening * stiffness);
    const bool nesterov = !PLAIN && a.method == NESTEROV;
    Q next = q + (moved * (nesterov ? 0 : pace.momentum) + force * (pace.reach * mobility));
    if (nesterov) {
        const Q before = load(a.vector, index);
        store(a.vector, index, next);
        next = next + (next - before) * pace.momentum;
    }
    if (!PLAIN && k.kick > 0) next = jostled(next, k.kick * sqrt(mobility), a.seed, pace.step, lattice.number(site));
    store(lattice.previous, index, confined(next, sums[CLAMPED]));
}

KERNEL __launch_bounds__(THREADS, BLOCKS) pass(const Arguments a) {
    Lattice lattice = a.lattice;
    Pace pace = {real(a.momentum), real(a.reach), a.step};
    if (!SURVEY && a.control) {
        const Control& control = *a.control;
        const u32 halt = control.halt, current = control.current;
        pace = {real(control.momentum), real(control.reach), control.step};
        if (halt != RUNNING) return;
        if (current) {
            lattice.q = a.lattice.previous;
            lattice.previous = a.lattice.q;
        }
    }
    const Tiling& t = a.tiling;
    const u32 block = blockIdx.x;
    const Site size = lattice.grid.size, span = t.region.size;
    const Site first = {int((block % t.across << t.width_bits) + (threadIdx.x & ((1 << t.width_bits) - 1)) - t.lead),
                        int(block / t.across % t.up * (THREADS >> t.width_bits) + (threadIdx.x >> t.width_bits)),
                        int(block / t.across / t.up * t.depth)};
    real sums[SUM_COUNT] = {};
    if (u32(first.x) < u32(span.x) && first.y < span.y) {
        Site site = t.region.corner + first;
        Column<true> column = {stencil_at(lattice, site)};
        Stencil& stencil = column.rest;
        const u32 layer = size.x * size.y, sites = layer * size.z;
        column.behind = stencil.at({0, 0, -1});
        column.here = stencil.at(HERE);
        column.own_links = stencil.links(HERE);
#pragma unroll 1
        for (int left = min(int(t.depth), span.z - first.z); left > 0; --left, ++site.z) {
            // All that comes from memory is asked for before anything waits.
            const u32 links_ahead = stencil.links({0, 0, 1});
            column.ahead = stencil.at({0, 0, 1});
            visit(a, lattice, pace, column, load(lattice.previous, stencil.index(HERE)), site, sums);
            column.behind = column.here;
            column.here = column.ahead;
            column.own_links = links_ahead;
            const u32 beyond = stencil.z.ahead + layer;
            stencil.z = {stencil.z.here, stencil.z.ahead, beyond == sites ? 0 : beyond};
        }
    }

    double total[SUM_COUNT];
    if (!join_launch<MAX_FORCE>(a.tally, sums, total)) return;
    const Sums all = {total[POWER], total[FORCE2], total[MOVE2], total[CLAMPED], total[MAX_FORCE], total[MAX_MOVE]};
    if (SURVEY || !a.control) {
        *reinterpret_cast<Sums*>(a.tally.result) = all;
    } else {
        Control control = *a.control;
        control.conclude(a.method, all);
        *a.control = control;
    }
}
