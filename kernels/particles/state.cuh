// What the particle kernels are given. src/particles/gpu/arguments.rs has the same structs.
#pragma once
#include "printed.cuh"

// A coordinate is a signed fraction of the axis's period: see src/particles/space.rs.
#if DOUBLE
typedef i64 fraction;
typedef u64 wrapping;
constexpr double SPAN = 18446744073709551616.0;
DEVICE fraction nearest_fraction(real x) { return __double2ll_rn(x); }
DEVICE int coarse(fraction f) { return int(f >> 32); }
#else
typedef int fraction;
typedef u32 wrapping;
constexpr double SPAN = 4294967296.0;
DEVICE fraction nearest_fraction(real x) { return __float2int_rn(x); }
DEVICE int coarse(fraction f) { return f; }
#endif

// Hides how an address was worked out, or the compiler works it out again for every element.
template <class T> DEVICE T* settled(T* address) {
    asm("" : "+l"(address));
    __builtin_assume(__isGlobal(address));
    return address;
}

typedef Vector<real> Vec;
typedef Vector<double> Wide;

// `periodic` is 1 for each periodic axis, else 0.
DEVICE Wide nearest_image(Wide separation, Wide size, Wide periodic) {
    const Wide turns = {round(separation.x / size.x), round(separation.y / size.y), round(separation.z / size.z)};
    return separation - turns * size * periodic;
}

constexpr u32 TYPE_BITS = 5;

struct __align__(16) Position {
    fraction x, y, z;
    fraction word;  // the index in order of id, above the type
    DEVICE u32 tag() const { return u32(word); }
    DEVICE u32 index() const { return tag() >> TYPE_BITS; }
    DEVICE u32 type() const { return tag() % (1 << TYPE_BITS); }
    template <class T> DEVICE Vector<T> fractions() const { return {T(x), T(y), T(z)}; }
};

// The subtraction wraps, and so finds the nearest image.
DEVICE fraction difference(fraction a, fraction b) { return fraction(wrapping(a) - wrapping(b)); }

// From the nearest image of `b` to `a`, in fractions.
template <class T> DEVICE Vector<T> since(const Position& a, const Position& b) {
    return {T(difference(a.x, b.x)), T(difference(a.y, b.y)), T(difference(a.z, b.z))};
}

DEVICE Position moved(const Position& p, Vec fractions) {
    const auto add = [](fraction f, real step) { return fraction(wrapping(f) + wrapping(nearest_fraction(step))); };
    return {add(p.x, fractions.x), add(p.y, fractions.y), add(p.z, fractions.z), p.word};
}

// The periodic images that a particle has passed through since it was at `anchor`.
DEVICE Vector<int> crossings(const Position& p, const Position& anchor) {
    const auto along = [](fraction now, fraction then) {
        return int(difference(now, then) > 0 && now < then) - int(difference(now, then) < 0 && now > then);
    };
    return {along(p.x, anchor.x), along(p.y, anchor.y), along(p.z, anchor.z)};
}

// How far along a side a coordinate lies, as a fraction of 2^32. Beyond a wall is at the wall.
DEVICE u32 along_side(fraction coordinate, bool walls) {
    const int centred = walls ? min(max(coarse(coordinate), -(1 << 29)), (1 << 29) - 1) * 4 : coarse(coordinate);
    return u32(centred) ^ 0x80000000u;
}

// A velocity and the inverse mass, or a force and the energy.
struct __align__(16) Quad {
    Vec xyz;
    real w;
};

// The fields of the structs below are explained on their Rust twins.

struct Rod {
    u32 ends[2];
    double length;
};

// `bits` has one for each index, or is null.
DEVICE bool is_pinned(const u32* bits, u32 index) { return bits && (bits[index / 32] >> index % 32 & 1); }

struct Tether {
    Wide place;
    double stiffness, longest, retained;
    u64 index;
};

template <class T> struct Lists {
    const u32* starts;
    const T* items;
};

enum Summed {
    KINETIC, MOMENTUM, VIRIAL = MOMENTUM + 3, CONSTRAINT_VIRIAL, POWER, SPEED_SQUARED, FORCE_SQUARED,
    FORCE_SQUARED_PER_MASS, FLOW, PAIR = FLOW + 4, BONDED, EXTERNAL = BONDED + 3, DISPLACEMENT_SQUARED,
    DISPLACEMENT, MASS_DISPLACEMENT = DISPLACEMENT + 3, MAX_FORCE = MASS_DISPLACEMENT + 3, SUMS
};

struct Fit {
    double product, strain_squared;
};

struct Barostat {
    double guess, steps, pressure, strain, modulus;
    Fit instant;
    double pressure_squared, high[2], band[2];
    Fit relaxed;
    double calm;
};

struct Globals {
    double kick, scale, built_scale, heat, chain[3], fire_stride, fire_mixing, lowest_force;
    u32 steps_downhill, steps_since_lowest;
    double settled_kick;
    u64 flowing;
    Barostat barostat;
};

struct Method {
    double dt, temperature, damping, retained, freedoms, removed, mass;
    Wide spared;
    double pressure, piston, compressibility, volume, tail_virial, dimension, max_force, longest_descent;
    u64 driven, seed, remove_drift_every, rebuild_every;
};

enum Status : u32 { DONE, CONVERGED, STALLED, RESIZED, FAULT, OVERFLOW };

// There are three copies of the positions and velocities: the present one, the one before, and one
// to write to. So a step reads what no thread changes, and a step that fails spoils nothing.
constexpr u32 NO_COPY = 3;

struct Progress {
    u64 step;
    u32 now, before;
    u32 stale;  // neighbours must be found before the next step
    u32 status;
};

struct Report {
    Globals globals[3];  // of each copy
    double sums[SUMS];
    u64 barrier[2];
    u64 langevin_heat;
    Progress progress;
    u32 barrier_turn;
    u32 culprit;  // the lowest index that blew up
    u32 needed;   // the room that an overflowing list or cell needs
    u32 queue;
    u32 crowd, unused;
};

struct FlowCell {
    u64 mass[10], momentum[12];
    Wide coefficients[4];
};

// A particle's force, with the whole energy and virial of its pairs.
struct Tally {
    real x, y, z, energy, virial;
};

struct Args {
    Law only_law;
    Position *positions, *anchors;
    Quad *velocities, *forces;
    Vector<int>* images;
    u32* slots;
    const Wide* origins;
    Report* report;
    double* block_sums;

    const Law* laws;
    const uint4* tables;
    u64 table_texture;
    Lists<Term> terms;
    Lists<Relative> relatives;
    Lists<TermLaw<real>> term_laws;
    Lists<u32> members;
    Lists<Rod> rods;
    Wide* rattle_space;
    const u32* cluster_of;
    FlowCell* flow;
    Tally* tallies;

    u32 *cell_counts, *cell_starts, *block_counts;
    uint2* homes;  // by slot: the cell, and a place in it
    u32* tenants;  // the tags in each cell
    u32* sketches;
    u32 *neighbours, *neighbour_counts;
    void* desks;
    Quad* partial_forces;
    real* partial_virials;

    Globals globals;
    Method method;
    Progress progress;
    u64 until, barrier[2];
    Wide size, period;
    double per_heat, cutoff, skin, smallest_scale, largest_scale, constraint_tolerance;
    Vec unit, per_length, gravity, noise;
    real pair_scale[3], wall_stiffness, leash, longest_step, reach, dt, retained, unused;
    u32 count, pitch, types, table_words, clusters, capacity, barrier_turn, external, net_forces, most_sweeps;
    u32 cells[3], walls[3], busy_threads;
    Vector<float> cell_width;
    u32 folds[3];
    float sketch_per_length, sketch_weights[2], sketch_error;
    u32 flow_cells[3], crowd, stage, slice[2];
    const u32* pinned;
    Tether tether;

    DEVICE Position* positions_of(u32 copy) const { return positions + u64(copy) * pitch; }
    DEVICE Quad* velocities_of(u32 copy) const { return velocities + u64(copy) * pitch; }
};
static_assert(sizeof(Args) == ARGS_BYTES && sizeof(Report) == REPORT_BYTES, "the Rust twins differ");

DEVICE u32 free_copy(const Progress& p) { return p.before == NO_COPY ? (p.now + 1) % 3 : 3 - p.now - p.before; }

#define FOR_EACH(index, count) for (u32 index = thread_index(); index < (count); index += gridDim.x * blockDim.x)
