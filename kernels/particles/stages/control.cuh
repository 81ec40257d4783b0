// The sums over all particles, and what one thread of each block decides from them.
#pragma once
#include "particles/stages/drift.cuh"

DEVICE bool removes_drift(const Context& c) { return REMOVES_DRIFT && c.at.step % c.a.dynamics.remove_drift_every == 0; }

template <class S> DEVICE void reduce(S& s) {
    constexpr bool MEASURING = S::DETAIL == TENSOR;
    const Context& c = s.c;
    const Args& a = c.a;
#pragma unroll
    for (u32 method = 0; method < METHODS; ++method) {
        Sums<double> sums = {method == 0 ? s.sums : ForceSums<double>{}};
        sums.motion.force_squared_per_mass = s.constraint_forces[method];
        each_particle(s, [&](const Particle& p) {
            const u32 index = index_of(p.position);
            const double inverse_mass = p.velocity.w;
            if (c.method_of(index) != method) return;
            sums.motion = with_motion(sums.motion, p.velocity.xyz.as<double>(), inverse_mass, p.force.xyz.as<double>());
            if (!MEASURING || !a.columns[ORIGINS] || c.is_pinned(index)) return;
            const Wide moved = displacement(c.wide_cell(), unwrapped(a, p.slot, p.position), row_of<double>(a.columns, index).origins);
            sums.displacement = with_displacement(sums.displacement, moved, inverse_mass);
        });
        total<MEASURING ? ~FLOW_SUMS & ((1ull << SUMS) - 1) : STEP_SUMS>(a, method, sums);
    }
}

DEVICE bool uses(const Method& method, u32 thermostat) {
    return (THERMOSTATS >> thermostat & 1) && (THERMOSTATS == 1 << thermostat || method.thermostat == thermostat);
}

// The factor on the thermal velocities of one method.
DEVICE double thermostat(const Context& c, u32 number, Motion<double> motion) {
    const Method& method = c.a.methods[number];
    if (uses(method, NOSE_HOOVER)) {
        const ChainStep<double> step = nose_hoover(method.bath, motion, globals.baths[number].chain);
        globals.baths[number].chain = step.chain;
        return step.keep;
    }
    if (!uses(method, RESCALE)) return 1;
    const u64 seed = c.a.dynamics.seed, first = u64(number) << 32;
    const auto normal = [&](u64 draw) { return random_normal<double>(seed, RESCALE_STREAM, c.at.step, draw)[0]; };
    double chi_squared = -1;
    for (u64 draw = first + 1; chi_squared < 0; ++draw) {
        const double uniform = uniform_of<double>(random_words(seed, RESCALE_STREAM, c.at.step, draw).w);
        chi_squared = try_chi_squared(motion.freedoms - 1, normal(draw), uniform);
    }
    return rescale(method.bath, motion, normal(first), chi_squared);
}

DEVICE void decide(const Context& c) {
    const Dynamics& dynamics = c.a.dynamics;
    Totals<double> all = {};
#pragma unroll 1
    for (u32 number = 0; number < METHODS; ++number) {
        const Bath<double>& bath = c.a.methods[number].bath;
        const Thermal<double> thermal = thermal_motion(bath, totals[number], globals.baths[number].flowing);
        globals.baths[number].flowing = thermal.flowing;
        scalings[number] = scaling_of(bath, totals[number].motion.momentum, thermal, thermostat(c, number, thermal.motion));
        all = with_method(all, bath, totals[number], thermal, scalings[number], last_kick(globals));
    }
    const Wide drift = removes_drift(c) ? drift_of(all) : Wide{};
    globals.heat += all_heat(all, drift);
    double stretch = 1;
    if (BAROSTAT) {
        const double pressure = pressure_of(dynamics.barostat, totals[0].forces, all.thermal_energy, globals.scale);
        const double normal = random_normal<double>(dynamics.seed, BAROSTAT_STREAM, c.at.step, 0)[0];
        globals.barostat = strained(dynamics.barostat, globals.barostat, pressure, globals.scale, normal);
        stretch = stretch_of(dynamics.barostat, globals.barostat);
        globals.scale *= stretch;
    }
    for (u32 number = 0; number < METHODS; ++number) scalings[number] = concluded(scalings[number], drift, stretch);
}

template <class S> DEVICE void control(S& s) {
    if (threadIdx.x == 0) decide(s.c);
    __syncthreads();
    if (BAROSTAT) s.c.scale = globals.scale;
}

template <class S> DEVICE void fire(S& s) {
    __shared__ u32 status;
    if (threadIdx.x == 0) {
        const FireStep<double> step = fire_step(s.c.a.dynamics.fire, globals.fire, totals[0].motion);
        globals.fire = step.state;
        scalings[0] = step.scaling;
        status = step.converged != 0 ? CONVERGED : step.stalled != 0 ? STALLED : DONE;
    }
    __syncthreads();
    s.status = status;
}
