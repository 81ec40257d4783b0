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

// A particle's force, with the whole energy and virial of its pairs.
struct Tally {
    real x, y, z, energy, virial;
};
