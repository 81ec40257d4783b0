// What every thread knows about the step that it is in.
#pragma once
#include "particles/team.cuh"

enum Integrator { NVE, LANGEVIN, RESCALE, NOSE_HOOVER, FIRE };

// The state beside the particles. Thread 0 of each block advances its own copy.
__shared__ Globals globals;

extern __shared__ uint4 dynamic_shared[];

struct Context {
    const Args& a;
    Progress at;
    real kick;
    double scale;  // only the barostat changes it
    mutable i64 langevin_heat;  // of this thread's particles, in this launch

    DEVICE Position* positions() const { return a.positions_of(at.now); }
    DEVICE Quad* velocities() const { return a.velocities_of(at.now); }
    DEVICE Position* next_positions() const { return a.positions_of(free_copy(at)); }
    DEVICE Quad* next_velocities() const { return a.velocities_of(free_copy(at)); }

    DEVICE Vec unit() const { return BAROSTAT ? a.unit * real(scale) : a.unit; }
    DEVICE Vec per_length() const { return BAROSTAT ? a.per_length * real(1 / scale) : a.per_length; }
    DEVICE Wide wide_unit() const { return a.period * (scale / SPAN); }
    DEVICE Vec separation(const Position& p, const Position& q) const { return since<real>(p, q) * unit(); }
};

// With SLICED a launch takes only some items of a long loop: see src/particles/gpu/slices.rs.
DEVICE u32 slice_start(const Args& a) { return SLICED ? a.slice[0] : 0; }
DEVICE u32 slice_end(const Args& a, u32 items) { return SLICED ? min(a.slice[1], items) : items; }

#define FOR_SLICE(index, a, items) \
    for (u32 index = slice_start(a) + thread_index(); index < slice_end(a, items); index += gridDim.x * blockDim.x)
