// What every thread knows about the step that it is in.
#pragma once
#include "particles/team.cuh"

// Hides how an address was worked out, or the compiler works it out again for every element.
template <class T> DEVICE T* settled(T* address) {
    asm("" : "+l"(address));
    __builtin_assume(__isGlobal(address));
    return address;
}

DEVICE u32 free_copy(const Progress& p) { return p.before == NO_COPY ? (p.now + 1) % 3 : 3 - p.now - p.before; }

// The state beside the particles. Thread 0 of each block advances its own copy.
__shared__ Globals<double> globals;
__shared__ Geometry<double> wide_frame;

extern __shared__ uint4 dynamic_shared[];

struct Context {
    const Args& a;
    Progress at;
    real kick;
    double scale;       // only the barostat changes it
    i64 friction_heat;  // of this thread's particles, in this launch
    Geometry<real> frame;  // only with RESHAPES, where `scale` is its stretch

    DEVICE Position* positions() const { return a.positions + u64(at.now) * a.pitch; }
    DEVICE Quad* velocities() const { return a.velocities + u64(at.now) * a.pitch; }
    DEVICE Position* next_positions() const { return a.positions + u64(free_copy(at)) * a.pitch; }
    DEVICE Quad* next_velocities() const { return a.velocities + u64(free_copy(at)) * a.pitch; }
    DEVICE Position position_at(u32 index) const { return positions()[a.slots[index]]; }

    DEVICE Geometry<real> cell() const { return RESHAPES ? frame : BAROSTAT ? scaled(a.cell, real(scale), real(1 / scale)) : a.cell; }
    DEVICE Geometry<double> wide_cell() const {
        return RESHAPES ? wide_frame : BAROSTAT ? scaled(a.wide_cell, scale, 1 / scale) : a.wide_cell;
    }

    // All threads call this.
    DEVICE void take_on_frame() {
        if (threadIdx.x == 0) wide_frame = reshaped(a.wide_cell, globals.frame);
        __syncthreads();
        frame = {wide_frame.size.as<real>(), a.cell.periodic, wide_frame.slopes.as<real>(), wide_frame.unit.as<real>(), wide_frame.per_length.as<real>()};
        scale = globals.frame.stretch;
    }

    DEVICE Vec separation(const Position& p, const Position& q) const { return to_lengths(cell(), since<real>(p, q)); }
    DEVICE Wide wide_separation(const Position& p, const Position& q) const { return to_lengths(wide_cell(), since<double>(p, q)); }

    DEVICE bool is_pinned(u32 index) const { return PINS && row_of<double>(a.columns, index).pinned != 0; }
    DEVICE u32 method_of(u32 index) const { return METHODS > 1 ? u32(row_of<double>(a.columns, index).method) : 0; }
};

// What a pass over the forces finds beside them: nothing, energies and the virial's trace, or all its components.
enum Detail { FORCES, PRESSURE, TENSOR };

// A particle's force, with the whole energy and virial of its pairs.
template <Detail DETAIL> struct PairSum {
    static constexpr int VIRIALS = DETAIL == TENSOR ? 6 : 1;
    real x, y, z, energy, virial[VIRIALS];
};

// One thread's way through the stages of a step or of a measurement.
template <Detail D> struct Step {
    static constexpr Detail DETAIL = D;
    Context& c;
    ForceSums<double> sums;
    Array<double, METHODS> constraint_forces;  // what they add to each method's sum of F²/m
    u32 votes, status;
};

// What the stages that are fused into one pass hand on to each other.
struct Particle {
    u32 slot;
    Position position;
    Quad velocity, force;
};

// With SLICED a launch takes only some items of a long loop: see src/particles/gpu/slices.rs.
DEVICE u32 slice_start(const Args& a) { return SLICED ? a.launch.slice[0] : 0; }
DEVICE u32 slice_end(const Args& a, u32 items) { return SLICED ? min(a.launch.slice[1], items) : items; }

#define FOR_SLICE(index, a, items) \
    for (u32 index = slice_start(a) + thread_index(); index < slice_end(a, items); index += gridDim.x * blockDim.x)

// The entries of one owner in some lists.
#define FOR_LIST(entry, lists, owner) for (u32 entry = (lists).starts[owner]; entry < (lists).starts[(owner) + 1]; ++entry)
