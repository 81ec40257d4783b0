// Global thermostats, the barostat, drift removal and FIRE, in one thread of each block.
// src/particles/steering.rs has the same formulas, and their sources.
#pragma once
#include "common/random.cuh"
#include "particles/barostat.cuh"
#include "particles/flow.cuh"

enum Stream { LANGEVIN_STREAM = 1, RESCALE_STREAM, BAROSTAT_STREAM };

// Every velocity becomes keep v + shift + mix F + spare u with the flow u, and then takes a step of dt.
struct Steering {
    double keep, mix, spare, dt;
    Wide shift;
    Status status;
};

DEVICE bool removes_drift(const Method& m, u64 step) { return m.remove_drift_every > 0 && step % m.remove_drift_every == 0; }

DEVICE double normal_number(const Method& m, Stream stream, u64 step, u64 draw) {
    double numbers[4];
    random_normal(m.seed, stream, step, draw, numbers);
    return numbers[0];
}

DEVICE double chi_squared(const Method& m, double n, u64 step) {
    const double d = 0.5 * n - 1.0 / 3;
    for (u64 draw = 1;; ++draw) {
        const double x = normal_number(m, RESCALE_STREAM, step, draw);
        if (n < 2) return n * x * x;
        const double u = uniform_of<double>(random_words(m.seed, RESCALE_STREAM, step, draw).w);
        const double root = 1 + x / sqrt(9 * d), v = root * root * root;
        if (v > 0 && log(u) < 0.5 * x * x + d * (1 - v + log(v))) return 2 * d * v;
    }
}

DEVICE double rescale(const Method& m, double kinetic, double freedoms, u64 step) {
    if (kinetic < 1.5e-154) return 1;
    const double retained = freedoms == m.freedoms ? m.retained : pow(m.retained, m.freedoms / freedoms);
    const double share = (1 - retained) * 0.5 * m.temperature / kinetic;
    const double along = sqrt(retained) + normal_number(m, RESCALE_STREAM, step, 0) * sqrt(share);
    return sqrt(along * along + share * chi_squared(m, freedoms - 1, step));
}

DEVICE double nose_hoover(const Method& m, double kinetic, double freedoms, double* chain) {
    const double rate = 1 / (m.damping * m.damping);
    const auto advance = [&](int link, double kinetic) {
        const double drive = link == 0   ? rate * (2 * kinetic / (freedoms * m.temperature) - 1)
                             : link == 1 ? freedoms * chain[0] * chain[0] - rate
                                         : chain[1] * chain[1] - rate;
        const double drag = link < 2 ? exp(-0.25 * m.dt * chain[link + 1]) : 1;
        chain[link] = (chain[link] * drag + 0.5 * m.dt * drive) * drag;
    };
    for (int link = 2; link >= 0; --link) advance(link, kinetic);
    const double keep = exp(-m.dt * chain[0]);
    for (int link = 0; link < 3; ++link) advance(link, kinetic * keep * keep);
    return keep;
}

DEVICE double pressure_of(const Method& m, const double* sums, Thermal thermal, const Globals& g, double volume) {
    double energy = thermal.motion.kinetic * (thermal.flowing ? m.freedoms / thermal.motion.freedoms : 1);
    const double kick = g.kick > 0 ? g.kick : g.settled_kick;
    if (INTEGRATOR == LANGEVIN && kick > 0) energy += 0.5 * kick * kick * sums[FORCE_SQUARED_PER_MASS];
    return (2 * energy + sums[VIRIAL] + sums[CONSTRAINT_VIRIAL] + m.tail_virial / volume) / (m.dimension * volume);
}

DEVICE Steering fire(const Method& m, const double* sums, Globals& g) {
    constexpr u32 PATIENCE = 5000;
    Steering s = {};
    if (sums[MAX_FORCE] <= m.max_force && isfinite(sums[FORCE_SQUARED])) s.status = CONVERGED;
    else if (g.steps_since_lowest == PATIENCE) s.status = STALLED, g.steps_since_lowest = 0;
    if (s.status != DONE) return s;
    g.steps_since_lowest = sums[MAX_FORCE] < g.lowest_force ? 0 : g.steps_since_lowest + 1;
    g.lowest_force = fmin(g.lowest_force, sums[MAX_FORCE]);
    if (sums[POWER] > 0) {
        s.keep = 1 - g.fire_mixing;
        s.mix = g.fire_mixing * sqrt(sums[SPEED_SQUARED] / sums[FORCE_SQUARED]);
        if (++g.steps_downhill > 5) g.fire_stride = fmin(1.1 * g.fire_stride, 10.0), g.fire_mixing *= 0.99;
    } else if (sums[SPEED_SQUARED] > 0) {
        g.fire_stride = fmax(0.5 * g.fire_stride, 0.02), g.fire_mixing = 0.25, g.steps_downhill = 0;
    }
    s.dt = g.fire_stride * m.dt;
    return s;
}

DEVICE Steering steer(const Method& m, const double* sums, u64 step, Globals& g) {
    if (INTEGRATOR == FIRE) return fire(m, sums, g);
    const Thermal thermal = thermal_of(m, sums, g.flowing);
    double keep = 1;
    if (INTEGRATOR == RESCALE && m.freedoms >= 1) keep = rescale(m, thermal.motion.kinetic, thermal.motion.freedoms, step);
    if (INTEGRATOR == NOSE_HOOVER && m.freedoms >= 1) keep = nose_hoover(m, thermal.motion.kinetic, thermal.motion.freedoms, g.chain);
    g.flowing = thermal.flowing;
    const Wide drift = Wide{sums[MOMENTUM], sums[MOMENTUM + 1], sums[MOMENTUM + 2]} * (1 / m.mass);
    const double spare = thermal.flowing ? 1 - keep : 0;
    Wide shift = drift * m.spared * (1 - keep - spare);
    g.heat += (keep * keep - 1) * thermal.motion.kinetic;
    if (removes_drift(m, step)) {
        const Wide left = drift * (keep + spare) + shift;
        shift = shift - left;
        g.heat -= 0.5 * m.mass * squared(left);
    }
    double stretched = 1;
    if (BAROSTAT) {
        const double volume = m.volume * g.scale * g.scale * (m.dimension == 3 ? g.scale : 1);
        const double pressure = pressure_of(m, sums, thermal, g, volume);
        stretched = stretch(g.barostat, m, pressure, volume, normal_number(m, BAROSTAT_STREAM, step, 0));
    }
    g.scale *= stretched;
    return {keep / stretched, 0, spare / stretched, m.dt, shift * (1 / stretched), DONE};
}
