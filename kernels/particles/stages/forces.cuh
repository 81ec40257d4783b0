// The stages that find each particle's force, and the passes that stages are fused into. It comes after a rung.
#pragma once
#include "particles/molecules.cuh"

template <class S> DEVICE void wait(S& s) { s.votes |= barrier(s.c.a); }

// Sums the pairs of every particle, and goes on with it through the stages of `rest`.
template <class S, class Rest> DEVICE void pairs(S& s, Rest rest) {
    const Context& c = s.c;
    typedef PairSum<S::DETAIL> Sum;
    const auto finish = [&](u32 slot, const Position& own, const Sum& listed) {
        const Sum sum = with_own_images(c, own, listed);
        Particle p = {slot, own, c.velocities()[slot], {{sum.x, sum.y, sum.z}, sum.energy / 2}};
        s.sums.pair += p.force.w;
#pragma unroll
        for (int k = 0; k < Sum::VIRIALS; ++k) s.sums.virial[k] += sum.virial[k] / 2;
        rest(p);
    };
#if !SLICED
    sum_pairs<S::DETAIL>(c, finish);
#else
    // Hands out what slices have summed, to the threads that would have summed it.
    const auto take = [&](u32 slot) { finish(slot, Position(c.positions()[slot]), Sum(static_cast<Sum*>(c.a.launch.pair_sums)[slot])); };
#if FAMILY == 3
    for_each_particle(c.a, [&](u32 slot, bool leads) { leads ? take(slot) : void(); });
#else
    FOR_EACH(slot, c.a.count) take(slot);
#endif
#endif
}

// Ends a pass, whose particles `each_particle` takes up again.
template <class S> DEVICE void store(S& s, const Particle& p) {
    s.c.next_velocities()[p.slot] = p.velocity;
    s.c.a.forces[p.slot] = p.force;
}

template <class S, class Stages> DEVICE void each_particle(S& s, Stages stages) {
    FOR_EACH(slot, s.c.a.count) {
        Particle p = {slot, s.c.positions()[slot], s.c.next_velocities()[slot], s.c.a.forces[slot]};
        stages(p);
    }
}

template <class T> DEVICE void add_virial(Array<double, 6>& sum, Vector<T> place, Vector<T> force) {
    const Array<T, 6> virial = outer(place, force);
#pragma unroll
    for (int k = 0; k < 6; ++k) sum[k] += virial[k];
}

template <class S> DEVICE void bonded_terms(S& s, Particle& p) {
    const Context& c = s.c;
    FOR_LIST(entry, c.a.terms, index_of(p.position)) {
        const Term term = c.a.terms.items[entry];
        Vec arm = {};  // from the first member to this one
        Position last = c.position_at(term.members[0]);
        const Share share = share_of(c.a, term, [&](u32 k) {
            const Position next = c.position_at(term.members[k + 1]);
            const Vec link = c.separation(next, last);
            last = next;
            if (k < term.role) arm = arm + link;
            return link;
        });
        const real energy = share.energy / term.size;
        p.force = {p.force.xyz + share.force, p.force.w + energy};
        add_virial(s.sums.virial, arm, share.force);
#pragma unroll
        for (u32 kind = 0; kind < 3 + IMPROPERS; ++kind) s.sums.bonded[kind] += term.kind == kind ? energy : 0;
    }
}

template <class T> DEVICE Push<T> push_on(const Context& c, const Outside<T>& forces, const Geometry<T>& cell, const Particle& p) {
    const Args& a = c.a;
    const Vector<T> beyond = by_axis([&](int axis) {
        constexpr fraction WALL = fraction(SPAN / 8);
        const fraction at = p.position.at[axis];
        return T(a.search.grid.walls[axis] ? at - min(max(at, -WALL), WALL) : 0);
    });
    const Vector<T> far = unwrapped(a, p.slot, p.position).template as<T>();
    const Row<T> row = row_of<T>(a.columns, index_of(p.position));
    return outside_push(forces, {cell, fractions<T>(p.position), beyond, far, T(p.velocity.w), row});
}

template <class S> DEVICE void outside_forces(S& s, Particle& p) {
    const Push<real> push = push_on(s.c, s.c.a.outside, s.c.cell(), p);
    p.force = {p.force.xyz + push.force, p.force.w + push.energy};
    s.sums.outside += push.energy;
    if (S::DETAIL == TENSOR) s.sums.outside += push_on(s.c, s.c.a.wide_outside, s.c.wide_cell(), p).path_energy;
}

// The second half kick of the last step, which waited for the new force.
template <class S> DEVICE void kick(S& s, Particle& p) {
    if (s.c.is_pinned(index_of(p.position))) p.force.xyz = p.velocity.xyz = {};
    // No kick times a force that is not a number must leave the velocity alone.
    if (s.c.kick > 0) p.velocity.xyz = kicked(p.velocity.xyz, p.velocity.w, p.force.xyz, s.c.kick);
}
