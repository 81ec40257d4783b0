// RATTLE, with one thread for each cluster of constraints.
#pragma once
#include "particles/stages/drift.cuh"

// A cluster at the present positions. Its working space is in global memory, so it can be any size.
struct Cluster {
    const Context& c;
    const u32* members;
    const Constraint* constraints;
    u32 size, count;
    Wide* links;    // each constraint's vector, from its second end to its first
    Wide* given;    // one more vector for each constraint
    Wide* values;   // the velocity, acceleration or move of each member
    Wide* weights;  // x is each member's inverse mass

    DEVICE Cluster(const Context& c, u32 index) : c(c) {
        const Clusters& all = c.a.constraints;
        const u32 first_member = all.members.starts[index], first = all.distances.starts[index];
        members = all.members.items + first_member;
        constraints = all.distances.items + first;
        size = all.members.starts[index + 1] - first_member;
        count = all.distances.starts[index + 1] - first;
        links = all.workspace + 2 * (u64(first_member) + first);
        given = links + count;
        values = given + count;
        weights = values + size;
        for (u32 k = 0; k < size; ++k) weights[k].x = c.velocities()[slot(k)].w;
        for (u32 k = 0; k < count; ++k) links[k] = link_in(c.positions(), k);
    }

    DEVICE u32 slot(u32 member) const { return c.a.slots[members[member]]; }

    DEVICE Wide link_in(const Position* positions, u32 k) const {
        return c.wide_separation(positions[slot(constraints[k].ends[0])], positions[slot(constraints[k].ends[1])]);
    }

    // Corrects the values by multiple(k, link, first, second) times each link in turn, until all are 0.
    template <class Multiple> DEVICE bool sweep(Multiple multiple) {
        for (u32 sweep = 0; sweep < MOST_SWEEPS; ++sweep) {
            bool done = true;
            for (u32 k = 0; k < count; ++k) {
                const Constraint constraint = constraints[k];
                Wide &first = values[constraint.ends[0]], &second = values[constraint.ends[1]];
                const double first_weight = weights[constraint.ends[0]].x, second_weight = weights[constraint.ends[1]].x;
                const Link<double> link = {links[k], constraint.length, first_weight + second_weight, c.a.constraints.tolerance};
                const double times = multiple(k, link, first, second);
                if (times == 0) continue;
                if (!isfinite(times)) return false;
                first = first + link.vector * (times * first_weight);
                second = second - link.vector * (times * second_weight);
                done = false;
            }
            if (done) return true;
        }
        return false;
    }

    DEVICE double forces_squared_per_mass() const {
        double sum = 0;
        for (u32 k = 0; k < size; ++k) sum += squared(values[k]) / weights[k].x;
        return sum;
    }
};

// Removes the whole velocities along the constraints. Where sums are wanted it finds their forces too,
// and a minimiser adds those to the stored ones if `net_forces`.
template <class S> DEVICE void constrain_velocities(S& s) {
    const Context& c = s.c;
    FOR_EACH(index, c.a.constraints.count) {
        Cluster cluster(c, index);
        for (u32 k = 0; k < cluster.size; ++k) cluster.values[k] = c.next_velocities()[cluster.slot(k)].xyz.as<double>();
        cluster.sweep([](u32, const Link<double>& link, Wide first, Wide second) { return projection(link, first, second, 0.0); });
        for (u32 k = 0; k < cluster.size; ++k) c.next_velocities()[cluster.slot(k)].xyz = cluster.values[k].as<real>();
        if (S::DETAIL == FORCES && !MINIMISING) continue;

        for (u32 k = 0; k < cluster.count; ++k) {
            const Array<u32, 2> ends = cluster.constraints[k].ends;
            cluster.given[k].x = MINIMISING ? 0 : centripetal(cluster.values[ends[0]], cluster.values[ends[1]]);
        }
        for (u32 k = 0; k < cluster.size; ++k) cluster.values[k] = c.a.forces[cluster.slot(k)].xyz.as<double>() * cluster.weights[k].x;
        const double unconstrained = cluster.forces_squared_per_mass();
        cluster.sweep([&](u32 k, const Link<double>& link, Wide first, Wide second) {
            const double times = projection(link, first, second, cluster.given[k].x);
            add_virial(s.sums.constraint_virial, link.vector, link.vector * times);
            return times;
        });
        const double added = cluster.forces_squared_per_mass() - unconstrained;
#pragma unroll
        for (u32 method = 0; method < METHODS; ++method) s.constraint_forces[method] += c.method_of(cluster.members[0]) == method ? added : 0;
        for (u32 k = 0; k < cluster.size && MINIMISING && c.a.launch.net_forces; ++k) {
            c.a.forces[cluster.slot(k)].xyz = (cluster.values[k] * (1 / cluster.weights[k].x)).as<real>();
        }
    }
}

// Moves the drifted particles along the old links, until the new ones have their lengths back.
template <class S> DEVICE void constrain_positions(S& s) {
    const Context& c = s.c;
    const real longest = c.a.dynamics.longest_step;
    FOR_EACH(index, s.votes & TROUBLE ? 0 : c.a.constraints.count) {
        Cluster cluster(c, index);
        for (u32 k = 0; k < cluster.size; ++k) cluster.values[k] = {};
        for (u32 k = 0; k < cluster.count; ++k) cluster.given[k] = cluster.link_in(c.next_positions(), k);
        bool sound = cluster.sweep([&](u32 k, const Link<double>& link, Wide first, Wide second) {
            return shake(link, cluster.given[k] + (first - second));
        });
        for (u32 k = 0; k < cluster.size && sound; ++k) {
            const u32 slot = cluster.slot(k);
            const Vec shift = cluster.values[k].as<real>();
            sound = squared(shift) <= longest * longest;
            c.next_velocities()[slot].xyz = c.next_velocities()[slot].xyz + shift * (1 / time_step(c));
            arrive(c, slot, moved(c.next_positions()[slot], to_fractions(c.cell(), shift)), c.scale);
        }
        if (!sound) blame(c.a, cluster.members[0]);
    }
}
