// RATTLE, one thread per cluster. src/particles/constraints.rs has the same sweeps.
#pragma once
#include "particles/context.cuh"

// A cluster at the present positions. Its working space is in global memory, so it can be any size.
struct Cluster {
    const Context& c;
    const u32* members;
    const Rod* rods;
    u32 size, rod_count;
    Wide* links;    // each rod's vector, from its second end to its first
    Wide* given;    // one more vector for each rod
    Wide* values;   // the velocity, acceleration or move of each member
    Wide* weights;  // x is each member's inverse mass

    DEVICE Cluster(const Context& c, u32 index) : c(c) {
        const u32 first_member = c.a.members.starts[index], first_rod = c.a.rods.starts[index];
        members = c.a.members.items + first_member;
        rods = c.a.rods.items + first_rod;
        size = c.a.members.starts[index + 1] - first_member;
        rod_count = c.a.rods.starts[index + 1] - first_rod;
        links = c.a.rattle_space + 2 * (u64(first_member) + first_rod);
        given = links + rod_count;
        values = given + rod_count;
        weights = values + size;
        for (u32 k = 0; k < size; ++k) weights[k].x = c.velocities()[slot(k)].w;
        for (u32 k = 0; k < rod_count; ++k) links[k] = rod_in(c.positions(), k);
    }

    DEVICE u32 slot(u32 member) const { return c.a.slots[members[member]]; }

    DEVICE Wide rod_in(const Position* positions, u32 k) const {
        return since<double>(positions[slot(rods[k].ends[0])], positions[slot(rods[k].ends[1])]) * c.wide_unit();
    }

    DEVICE Wide across(const Rod& rod) const { return values[rod.ends[0]] - values[rod.ends[1]]; }

    DEVICE double inverse_mass(const Rod& rod) const { return weights[rod.ends[0]].x + weights[rod.ends[1]].x; }

    DEVICE void push(const Rod& rod, Wide impulse) {
        values[rod.ends[0]] = values[rod.ends[0]] + impulse * weights[rod.ends[0]].x;
        values[rod.ends[1]] = values[rod.ends[1]] - impulse * weights[rod.ends[1]].x;
    }

    // Corrects the values along the rods until link . across is given[k].x. Returns the virial.
    DEVICE double project() {
        const auto magnitude = [](Wide v) { return fabs(v.x) + fabs(v.y) + fabs(v.z); };
        double virial = 0;
        bool done = false;
        for (u32 sweep = 0; sweep < c.a.most_sweeps && !done; ++sweep) {
            done = true;
            for (u32 k = 0; k < rod_count; ++k) {
                const Rod rod = rods[k];
                const double shortfall = given[k].x - dot(links[k], across(rod));
                const double size = magnitude(values[rod.ends[0]]) + magnitude(values[rod.ends[1]]);
                if (!(fabs(shortfall) > c.a.constraint_tolerance * rod.length * (1 + size))) continue;
                const double strength = shortfall / inverse_mass(rod);
                push(rod, links[k] * (strength / squared(links[k])));
                virial += strength;
                done = false;
            }
        }
        return virial;
    }

    // Finds the moves along the old rods that give the new ones their lengths back.
    DEVICE bool shake() {
        for (u32 k = 0; k < size; ++k) values[k] = {};
        for (u32 k = 0; k < rod_count; ++k) given[k] = rod_in(c.next_positions(), k);
        for (u32 sweep = 0; sweep < c.a.most_sweeps; ++sweep) {
            bool done = true;
            for (u32 k = 0; k < rod_count; ++k) {
                const Rod rod = rods[k];
                const Wide now = given[k] + across(rod);
                const double shortfall = rod.length * rod.length - squared(now);
                if (!isfinite(shortfall)) return false;
                if (fabs(shortfall) <= 2 * c.a.constraint_tolerance * rod.length * rod.length) continue;
                push(rod, links[k] * (shortfall / (2 * dot(now, links[k]) * inverse_mass(rod))));
                done = false;
            }
            if (done) return true;
        }
        return false;
    }
};

// Removes the whole velocities along the rods, and sums what the constraints' forces add if
// VIRIAL. Under FIRE, net_forces also adds their forces to the stored ones.
template <bool VIRIAL> DEVICE void constrain_velocities(const Context& c, double (&sums)[SUMS]) {
    constexpr bool MINIMISING = INTEGRATOR == FIRE;
    FOR_EACH(index, c.a.clusters) {
        Cluster cluster(c, index);
        for (u32 k = 0; k < cluster.size; ++k) cluster.values[k] = c.next_velocities()[cluster.slot(k)].xyz.as<double>();
        for (u32 k = 0; k < cluster.rod_count; ++k) cluster.given[k].x = 0;
        cluster.project();
        for (u32 k = 0; k < cluster.size; ++k) c.next_velocities()[cluster.slot(k)].xyz = cluster.values[k].as<real>();
        if (!VIRIAL && !MINIMISING) continue;

        for (u32 k = 0; k < cluster.rod_count && !MINIMISING; ++k) cluster.given[k].x = -squared(cluster.across(cluster.rods[k]));
        for (u32 k = 0; k < cluster.size; ++k) cluster.values[k] = c.a.forces[cluster.slot(k)].xyz.as<double>() * cluster.weights[k].x;
        const auto forces_squared = [&] {
            double sum = 0;
            for (u32 k = 0; k < cluster.size; ++k) sum += squared(cluster.values[k]) / cluster.weights[k].x;
            return sum;
        };
        const double unconstrained = forces_squared();
        sums[CONSTRAINT_VIRIAL] += cluster.project();
        sums[FORCE_SQUARED_PER_MASS] += forces_squared() - unconstrained;
        for (u32 k = 0; k < cluster.size && MINIMISING && c.a.net_forces; ++k) {
            c.a.forces[cluster.slot(k)].xyz = (cluster.values[k] * (1 / cluster.weights[k].x)).as<real>();
        }
    }
}
