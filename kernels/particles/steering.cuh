// Global thermostats, the barostat, drift removal and FIRE, in one thread of each block.
// src/particles/steering.rs has the same formulas, and their sources.
#pragma once
#include "common/random.cuh"
#include "particles/context.cuh"

enum Stream { LANGEVIN_STREAM = 1, RESCALE_STREAM, BAROSTAT_STREAM };

// Every velocity becomes keep v + shift + mix F, and then takes a step of dt.
struct Steering {
    double keep, mix, dt;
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

DEVICE double rescale(const Method& m, double kinetic, u64 step) {
    if (kinetic < 1.5e-154) return 1;
    const double share = (1 - m.retained) * 0.5 * m.temperature / kinetic;
    const double along = sqrt(m.retained) + normal_number(m, RESCALE_STREAM, step, 0) * sqrt(share);
    return sqrt(along * along + share * chi_squared(m, m.freedoms - 1, step));
}

DEVICE double nose_hoover(const Method& m, double kinetic, double* chain) {
    const double rate = 1 / (m.damping * m.damping);
    const auto advance = [&](int link, double kinetic) {
        const double drive = link == 0   ? rate * (2 * kinetic / (m.freedoms * m.temperature) - 1)
                             : link == 1 ? m.freedoms * chain[0] * chain[0] - rate
                                         : chain[1] * chain[1] - rate;
        const double drag = link < 2 ? exp(-0.25 * m.dt * chain[link + 1]) : 1;
        chain[link] = (chain[link] * drag + 0.5 * m.dt * drive) * drag;
    };
    for (int link = 2; link >= 0; --link) advance(link, kinetic);
    const double keep = exp(-m.dt * chain[0]);
    for (int link = 0; link < 3; ++link) advance(link, kinetic * keep * keep);
    return keep;
}

DEVICE double stretch(const Method& m, const double* sums, u64 step, double scale) {
    constexpr double LARGEST_STRAIN = 0.003;
    const double volume = m.volume * scale * scale * (m.dimension == 3 ? scale : 1);
    const double virial = sums[VIRIAL] + sums[CONSTRAINT_VIRIAL] + m.tail_virial / volume;
    const double pressure = (2 * sums[KINETIC] + virial) / (m.dimension * volume);
    const double spread = sqrt(2 * m.temperature * m.piston / volume) / m.dimension;
    const double noise = spread * normal_number(m, BAROSTAT_STREAM, step, 0), limit = LARGEST_STRAIN + 5 * spread;
    return exp(fmin(fmax(m.piston * (pressure - m.pressure) / m.dimension + noise, -limit), limit));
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
    const Wide drift = Wide{sums[MOMENTUM], sums[MOMENTUM + 1], sums[MOMENTUM + 2]} * (1 / m.mass);
    const Wide spared = drift * m.conserved;
    const double thermal = fmax(sums[KINETIC] - 0.5 * m.mass * squared(spared), 0.0);
    double keep = 1;
    if (INTEGRATOR == RESCALE && m.freedoms >= 1) keep = rescale(m, thermal, step);
    if (INTEGRATOR == NOSE_HOOVER && m.freedoms >= 1) keep = nose_hoover(m, thermal, g.chain);
    const Wide shift = removes_drift(m, step) ? drift * -keep : spared * (1 - keep);
    g.heat += (keep * keep - 1) * sums[KINETIC] + m.mass * dot(shift, drift * keep + shift * 0.5);
    const double stretched = BAROSTAT ? stretch(m, sums, step, g.scale) : 1;
    g.scale *= stretched;
    return {keep / stretched, 0, m.dt, shift * (1 / stretched), DONE};
}
