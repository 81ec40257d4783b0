// Telling flow from heat. src/particles/flow.rs has the same formulas, and the reasons.
#pragma once
#include "particles/context.cuh"

constexpr u32 FLOW_SUMS = 15 << FLOW;

struct Motion {
    double kinetic, freedoms;
};

struct Thermal {
    Motion motion;
    bool flowing;
};

DEVICE bool watches_flow(const Context& c) {
    constexpr u64 WATCH_EVERY = 100;
    return c.a.method.driven || globals.flowing || c.kick == 0 || c.at.step % WATCH_EVERY == 0;
}

DEVICE Thermal thermal_of(const Method& m, const double* sums, bool was_flowing) {
    const Wide momentum = {sums[MOMENTUM], sums[MOMENTUM + 1], sums[MOMENTUM + 2]};
    const double half_per_mass = 0.5 / m.mass, spared = squared(momentum * m.spared) * half_per_mass;
    const Motion all = {fmax(sums[KINETIC] - spared, 0.0), m.freedoms};
    const Motion means = {sums[FLOW], sums[FLOW + 1]}, fit = {sums[FLOW + 2], sums[FLOW + 3]};
    if (fit.freedoms == 0) return {all, false};
    const double x = was_flowing ? 1 : 12;
    const auto stands_out = [&](Motion part) {
        const double n = part.freedoms - m.removed;
        return n > 0 && (part.kinetic - spared) * all.freedoms > all.kinetic * (n + 2 * sqrt(n * x) + 2 * x);
    };
    const Motion drift = {squared(momentum) * half_per_mass, m.dimension};
    if (!(m.driven || stands_out(drift) || stands_out(means) || stands_out(fit))) return {all, false};
    return {{fmax(sums[KINETIC] - fit.kinetic, 0.0), m.freedoms + m.removed - fit.freedoms}, true};
}

// A particle's cell, and the values of the functions that are fitted.
DEVICE FlowCell& locate(const Context& c, Position p, double (&basis)[4]) {
    const Args& a = c.a;
    if (CONSTRAINTS && a.cluster_of[p.index()] != ~0u) {
        p = c.positions()[a.slots[a.members.items[a.members.starts[a.cluster_of[p.index()]]]]];
    }
    u32 cell = 0;
    basis[0] = 1;
#pragma unroll
    for (int axis = 2; axis >= 0; --axis) {
        const u32 along = along_side(axis == 0 ? p.x : axis == 1 ? p.y : p.z, a.walls[axis]);
        cell = cell * a.flow_cells[axis] + __umulhi(along, a.flow_cells[axis]);
        basis[axis + 1] = (along * a.flow_cells[axis]) / 4294967296.0 - 0.5;
    }
    return a.flow[cell];
}

DEVICE Wide flow_at(const Context& c, const Position& p) {
    double basis[4];
    const Wide* fit = locate(c, p, basis).coefficients;
    return fit[0] + fit[1] * basis[1] + fit[2] * basis[2] + fit[3] * basis[3];
}

// Turns a cell's equations into its coefficients, and leaves them zero for the next fit.
DEVICE void solve(FlowCell& cell, double mass_unit, double momentum_unit, double dimension, double (&sums)[SUMS]) {
    const auto take = [](u64& sum) {
        const double value = i64(sum);
        sum = 0;
        return value;
    };
    double mass[4][4], inverse[4];
    Wide momentum[4];
#pragma unroll
    for (int row = 0, entry = 0; row < 4; ++row) {
#pragma unroll
        for (int column = row; column < 4; ++column) mass[row][column] = take(cell.mass[entry++]) * mass_unit;
        u64* sum = cell.momentum + 3 * row;
        momentum[row] = Wide{take(sum[0]), take(sum[1]), take(sum[2])} * momentum_unit;
    }
#pragma unroll
    for (int k = 0; k < 4; ++k) {
        const bool fixed = mass[k][k] > 1e-7 * mass[0][0];
        inverse[k] = fixed ? 1 / mass[k][k] : 0;
#pragma unroll
        for (int part = k == 0 ? 0 : 1; part < 2; ++part) {
            sums[FLOW + 2 * part] += 0.5 * squared(momentum[k]) * inverse[k];
            sums[FLOW + 2 * part + 1] += fixed ? dimension : 0;
        }
#pragma unroll
        for (int row = k + 1; row < 4; ++row) {
            const double factor = mass[k][row] * inverse[k];
#pragma unroll
            for (int column = row; column < 4; ++column) mass[row][column] -= factor * mass[k][column];
            momentum[row] = momentum[row] - momentum[k] * factor;
        }
    }
#pragma unroll
    for (int k = 3; k >= 0; --k) {
#pragma unroll
        for (int column = k + 1; column < 4; ++column) momentum[k] = momentum[k] - momentum[column] * mass[k][column];
        cell.coefficients[k] = momentum[k] = momentum[k] * inverse[k];
    }
}

// Fits the flow to the whole velocities, once their kinetic energy is in team.sums, and adds its sums
// there. The equations are summed as integers, in units in which no sum can pass 2^62.
DEVICE void fit_flow(const Context& c) {
    const Args& a = c.a;
    constexpr double RANGE = double(1ull << 62);
    const double mass_unit = a.method.mass / RANGE;
    const double momentum_unit = fmax(sqrt(2 * team.sums[KINETIC] * a.method.mass), 1e-100) / RANGE;
    const double per_mass = 1 / mass_unit, per_momentum = 1 / momentum_unit;
    const auto deposit = [](u64& sum, double value) { atomicAdd(&sum, u64(__double2ll_rn(value))); };
    FOR_EACH(slot, a.count) {
        const Position own = c.positions()[slot];
        if (HOLDS && is_pinned(a.pinned, own.index())) continue;
        const Quad whole = c.next_velocities()[slot];
        const double mass = reciprocal(double(whole.w));
        const Wide momentum = whole.xyz.as<double>() * (mass * per_momentum);
        double basis[4];
        FlowCell& cell = locate(c, own, basis);
#pragma unroll
        for (int row = 0, entry = 0; row < 4; ++row) {
#pragma unroll
            for (int column = row; column < 4; ++column) deposit(cell.mass[entry++], mass * per_mass * basis[row] * basis[column]);
            const Wide part = momentum * basis[row];
            u64* sum = cell.momentum + 3 * row;
            deposit(sum[0], part.x), deposit(sum[1], part.y), deposit(sum[2], part.z);
        }
    }
    barrier(a);
    double sums[SUMS] = {};
    FOR_EACH(cell, a.flow_cells[0] * a.flow_cells[1] * a.flow_cells[2]) {
        solve(a.flow[cell], mass_unit, momentum_unit, a.method.dimension, sums);
    }
    contribute<FLOW_SUMS>(sums);
    total<FLOW_SUMS, true>(a);
}
