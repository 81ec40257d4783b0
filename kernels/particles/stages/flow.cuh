// Fitting each method's flow: see src/laws/dynamics/flow.rs.
#pragma once
#include "particles/stages/forces.cuh"

// A particle's cell, and its offset from the cell's centre.
DEVICE FlowCell& locate(const Context& c, const Method& method, Position p, Wide& offset) {
    const Clusters& clusters = c.a.constraints;
    const u32 cluster = CONSTRAINTS ? clusters.cluster_of[index_of(p)] : ~0u;
    if (cluster != ~0u) p = c.position_at(clusters.members.items[clusters.members.starts[cluster]]);
    const Grid& grid = method.flow_grid;
    offset = by_axis([&](int axis) { return (along_side(grid, p, axis) * grid.cells[axis]) / 4294967296.0 - 0.5; });
    return method.flow[cell_of(grid, p)];
}

DEVICE Wide flow_of(const Context& c, u32 method, const Position& p) {
    Wide offset;
    const FlowCell& cell = locate(c, c.a.methods[method], p, offset);
    return flow_at(cell.coefficients, offset);
}

// The equations are summed as integers, in units in which no sum can pass 2^62.
template <class S> DEVICE void fit_method(S& s, u32 number) {
    constexpr double RANGE = double(1ull << 62);
    constexpr u32 TERMS = sizeof(FlowEquations<double>) / sizeof(double), MASSES = sizeof(FlowEquations<double>::mass) / sizeof(double);
    const Context& c = s.c;
    const Method& method = c.a.methods[number];
    const double mass_unit = method.bath.mass / RANGE;
    const double momentum_unit = fmax(sqrt(2 * totals[number].motion.kinetic * method.bath.mass), 1e-100) / RANGE;
    const double per_mass = 1 / mass_unit, per_momentum = 1 / momentum_unit;
    each_particle(s, [&](const Particle& p) {
        if (c.is_pinned(index_of(p.position)) || c.method_of(index_of(p.position)) != number) return;
        const double mass = reciprocal(double(p.velocity.w));
        Wide offset;
        FlowCell& cell = locate(c, method, p.position, offset);
        FlowEquations<double> terms = flow_terms(offset, mass * per_mass, p.velocity.xyz.as<double>() * (mass * per_momentum));
#pragma unroll
        for (u32 k = 0; k < TERMS; ++k) atomicAdd(&cell.equations[k], u64(__double2ll_rn(numbers_of(terms)[k])));
    });
    barrier(c.a);
    Sums<double> sums = {};
    FOR_EACH(index, cell_count(method.flow_grid)) {
        FlowCell& cell = method.flow[index];
        FlowEquations<double> equations;
#pragma unroll
        for (u32 k = 0; k < TERMS; ++k) numbers_of(equations)[k] = i64(cell.equations[k]) * (k < MASSES ? mass_unit : momentum_unit);
        FlowFit<double> fit = solve_flow(equations, method.bath.dimension);
        cell = {{}, fit.coefficients};
#pragma unroll
        for (u32 k = 0; k < 4; ++k) numbers_of(sums.flow)[k] += numbers_of(fit.parts)[k];
    }
    total<FLOW_SUMS>(c.a, number, sums);
}

template <class S> DEVICE void fit_flow(S& s) {
    const Context& c = s.c;
#pragma unroll 1
    for (u32 number = 0; number < METHODS; ++number) {
        const Method& method = c.a.methods[number];
        const bool is_due = method.bath.driven != 0 || globals.baths[number].flowing != 0 || c.kick == 0 || c.at.step % WATCH_EVERY == 0;
        __syncthreads();  // before thread 0 goes on to change the globals
        if (method.flow && (S::DETAIL == TENSOR || (method.watches_flow && is_due))) fit_method(s, number);
        else if (threadIdx.x == 0) totals[number].flow = {};
    }
}
