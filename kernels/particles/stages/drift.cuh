// The stages that move a particle.
#pragma once
#include "particles/stages/bodies.cuh"
#include "particles/stages/flow.cuh"

// What the control has decided for each method.
__shared__ Scaling<double> scalings[METHODS];

DEVICE real time_step(const Context& c) { return MINIMISING ? real(scalings[0].dt) : c.a.dynamics.dt; }

DEVICE void blame(const Args& a, u32 index) {
    atomicMin(&a.report->culprit, index);
    vote(TROUBLE);
}

// Stores a particle's new position, and votes for new lists if it has strayed from its anchor.
// A routine's lists are those of the box that it began with, which now has this `stretch`.
DEVICE void arrive(const Context& c, u32 slot, const Position& p, real stretch) {
    const Search& search = c.a.search;
    c.next_positions()[slot] = p;
    const bool follows_box = BAROSTAT && (FAMILY == 1 || FAMILY == 3 || KEEP_ORDERS);
    real limit = follows_box ? real(half_skin(search.cutoff, search.skin, c.scale / globals.built_scale)) : search.half_skin;
    if (RESHAPES) limit = half_skin(real(search.cutoff), real(search.skin), stretch) / stretch;
    const Position anchor = c.a.anchors[slot];
    if (limit < 0 || squared(to_lengths(RESHAPES ? c.a.cell : c.cell(), since<real>(p, anchor))) > limit * limit) vote(STRAYED);
}

// Whether a particle that has come to `at` by `shift` has blown up, or is far beyond a wall.
DEVICE bool is_lost(const Args& a, Vec shift, const Position& at) {
    const auto escaped = [&](int axis) { return a.search.grid.walls[axis] && fabs(real(at.at[axis])) >= real(SPAN / 4); };
    return (WALLS && (escaped(0) || escaped(1) || escaped(2))) || !(squared(shift) <= a.dynamics.longest_step * a.dynamics.longest_step);
}

// In double: a factor within 1e-7 of 1 must not round to 1.
template <class S> DEVICE void scale_velocity(S& s, Particle& p) {
    const u32 method = s.c.method_of(index_of(p.position));
    const Wide flow = FLOWS && scalings[method].spare != 0 ? flow_of(s.c, method, p.position) : Wide{};
    p.velocity.xyz = applied(scalings[method], p.velocity.xyz.as<double>(), flow).as<real>();
}

// The share of `shift` that the particle at `index` may take without breaking a bond.
DEVICE double share_within_bonds(const Context& c, u32 index, Wide shift) {
    const Args& a = c.a;
    double share = 1;
    const auto heed_bonds = [&](u32 member, bool is_rigid) {
        FOR_LIST(entry, a.terms, member) {
            const Term& term = a.terms.items[entry];
            const double limit = law_of(a, term).longest;
            if (limit == 0) continue;
            const Wide link = c.wide_separation(c.position_at(member), c.position_at(term.members[1 - term.role]));
            share = fmin(share, is_rigid ? safe_rigid_share(link, limit, shift) : safe_share(link, limit, shift));
        }
    };
    const u32 cluster = CONSTRAINTS ? a.constraints.cluster_of[index] : ~0u;
    if (cluster == ~0u) heed_bonds(index, false);
    else FOR_LIST(entry, a.constraints.members, cluster) heed_bonds(a.constraints.members.items[entry], true);
    return share;
}

// In double: overlaps give huge forces.
template <class S> DEVICE void descend(S& s, Particle& p) {
    Wide velocity = fire_velocity(s.c.a.dynamics.fire, scalings[0], p.velocity.xyz.as<double>(), double(p.velocity.w), p.force.xyz.as<double>());
    if (MOLECULES) velocity = velocity * share_within_bonds(s.c, index_of(p.position), velocity * scalings[0].dt);
    p.velocity.xyz = velocity.as<real>();
}

// The first half kick, and the drift.
template <class S> DEVICE void drift(S& s, const Particle& p) {
    Context& c = s.c;
    const Args& a = c.a;
    const u32 index = index_of(p.position);
    const real dt = time_step(c), inverse_mass = p.velocity.w;
    const Vec velocity = MINIMISING ? p.velocity.xyz : kicked(p.velocity.xyz, inverse_mass, p.force.xyz, dt / 2);
    Vec change = {};
    if (THERMOSTATS >> LANGEVIN & 1) {
        const Array<real, 4> normal = random_normal<real>(a.dynamics.seed, LANGEVIN_STREAM, c.at.step, index);
        change = friction_change(a.methods[c.method_of(index)].friction, velocity, inverse_mass, {normal[0], normal[1], normal[2]});
    }
    Move<real> move = drifted(velocity, inverse_mass, dt, change, push_on(c, a.outside, c.cell(), p).drag);
    if (c.is_pinned(index)) move = {{}, carried(c, index)};
    if (FRICTION) c.friction_heat += llrint(move.heat * real(a.dynamics.per_heat));
    c.next_velocities()[p.slot] = {move.velocity, inverse_mass};
    const Position next = moved(p.position, to_fractions(c.cell(), move.shift));
    if (is_lost(a, move.shift, next)) blame(a, index);
    arrive(c, p.slot, next, 1);
}
