// Molecular dynamics as one persistent kernel.
//
// All blocks stay resident and meet at barriers, so a launch takes many steps and decides by itself
// when to find neighbours again: no launch and no word with the host in between. A rung of the
// ladder is a policy of two functions:
//
//   find_neighbours(context)     renews what the rung keeps between steps, after a sort by cell if SORTED
//   sum_pairs(context, finish)   calls finish(slot, position, tally) once for every particle
//
// With SLICED one step would take too long. The kernel `slice` then runs both, a part in each launch.
#include "particles/constraints.cuh"
#include "particles/descent.cuh"
#include "particles/holds.cuh"
#include "common/random.cuh"
#include "particles/molecules.cuh"
#include "particles/steering.cuh"

#if FAMILY == 0
#include "particles/rungs/all_pairs.cuh"
#elif FAMILY == 1
#include "particles/rungs/verlet.cuh"
#elif FAMILY == 2
#include "particles/rungs/cell_pairs.cuh"
#else
#include "particles/rungs/tuned.cuh"
#endif

constexpr u32 FORCE_SUMS = 1 << VIRIAL | 1 << PAIR | 7 << BONDED | 1 << EXTERNAL;
constexpr u32 THERMAL_SUMS = 1 << KINETIC | 7 << MOMENTUM;
constexpr u32 FIRE_SUMS = 1 << POWER | 1 << SPEED_SQUARED | 1 << FORCE_SQUARED | 1 << MAX_FORCE;

DEVICE Context enter(const Args& a) {
    if (threadIdx.x == 0) {
        team.seen[0] = a.barrier[0], team.seen[1] = a.barrier[1];
        team.turn = a.barrier_turn, team.votes = 0;
        globals = a.globals;
    }
    stage_tables(a);
    __syncthreads();
    return {a, a.progress, real(a.globals.kick), a.globals.scale};
}

// Hands out what slices have summed, to the threads that would have summed it.
template <bool ENERGY, class Finish> DEVICE void take_pairs(const Context& c, Finish finish) {
#if !SLICED
    sum_pairs<ENERGY>(c, finish);
#elif FAMILY == 3
    for_each_particle(c.a, [&](u32 slot, bool leads) {
        if (leads) finish(slot, Position(c.positions()[slot]), Tally(c.a.tallies[slot]));
    });
#else
    FOR_EACH(slot, c.a.count) finish(slot, Position(c.positions()[slot]), Tally(c.a.tallies[slot]));
#endif
}

// Calls finish(slot, position, whole velocity, force) for every particle.
template <bool ENERGY, class Finish> DEVICE void sum_forces(const Context& c, double (&sums)[SUMS], Finish finish) {
    const Args& a = c.a;
    take_pairs<ENERGY>(c, [&](u32 slot, const Position& own, const Tally& pairs) {
        Quad force = {{pairs.x, pairs.y, pairs.z}, pairs.energy / 2};
        sums[PAIR] += force.w, sums[VIRIAL] += pairs.virial / 2;
        if (MOLECULES) {
            for (u32 k = a.terms.starts[own.index()]; k < a.terms.starts[own.index() + 1]; ++k) {
                const Term term = a.terms.items[k];
                const auto member = [&](int k) { return c.positions()[a.slots[term.members[k]]]; };
                Position from = member(0);
                Vec link;
                const Share share = share_of(a, term, [&](int k) {
                    const Position to = member(k + 1);
                    link = c.separation(to, from);
                    from = to;
                    return link;
                });
                const real energy = share.energy / term.size;
                force = {force.xyz + share.force, force.w + energy};
                // Angles do not change with scale.
                if (term.kind == BOND && term.role == 1) sums[VIRIAL] += dot(share.force, link);
#pragma unroll
                for (u32 kind = BOND; kind <= DIHEDRAL; ++kind) sums[BONDED + kind] += term.kind == kind ? energy : 0;
            }
        }
        Quad velocity = c.velocities()[slot];
        if (a.external) {
            const auto past_wall = [&](fraction at, int axis) {
                constexpr fraction WALL = fraction(SPAN / 8);
                return real(a.walls[axis] ? at - min(max(at, -WALL), WALL) : 0);
            };
            const Vec beyond = Vec{past_wall(own.x, 0), past_wall(own.y, 1), past_wall(own.z, 2)} * c.unit();
            const real energy = a.wall_stiffness / 2 * squared(beyond);
            force = {force.xyz + a.gravity * (1 / velocity.w) - beyond * a.wall_stiffness, force.w + energy};
            sums[EXTERNAL] += energy;
        }
        if (HOLDS && own.index() == a.tether.index) {
            const Quad pull = pull_on(c, own);
            force = {force.xyz + pull.xyz, force.w + pull.w};
            sums[EXTERNAL] += pull.w;
        }
        if (HOLDS && is_pinned(a.pinned, own.index())) force.xyz = velocity.xyz = {};
        // No kick times a force that is not a number must leave the velocity alone.
        if (c.kick > 0) velocity.xyz = velocity.xyz + force.xyz * (c.kick * velocity.w);
        finish(slot, own, velocity, force);
    });
}

DEVICE void store_motion(const Context& c, u32 slot, const Quad& velocity, const Quad& force) {
    c.next_velocities()[slot] = velocity;
    c.a.forces[slot] = force;
}

// Once velocities and forces are stored: holds the constraints, and contributes the sums WHICH.
template <u32 WHICH> DEVICE void sum_motion(const Context& c) {
    double sums[SUMS] = {};
    barrier(c.a);
    if (CONSTRAINTS) {
        constrain_velocities<(WHICH >> CONSTRAINT_VIRIAL & 1) != 0>(c, sums);
        barrier(c.a);
    }
    FOR_EACH(slot, c.a.count) {
        const Quad stored = c.next_velocities()[slot];
        const Wide v = stored.xyz.as<double>(), f = c.a.forces[slot].xyz.as<double>();
        const double mass = reciprocal(double(stored.w));
        sums[KINETIC] += 0.5 * mass * squared(v);
        sums[MOMENTUM] += mass * v.x, sums[MOMENTUM + 1] += mass * v.y, sums[MOMENTUM + 2] += mass * v.z;
        sums[POWER] += dot(f, v), sums[SPEED_SQUARED] += squared(v), sums[FORCE_SQUARED] += squared(f);
        sums[FORCE_SQUARED_PER_MASS] += squared(f) * stored.w;
        sums[MAX_FORCE] = fmax(fmax(sums[MAX_FORCE], fabs(f.x)), fmax(fabs(f.y), fabs(f.z)));
    }
    contribute<WHICH>(sums);
}

DEVICE void blame(const Args& a, u32 index) {
    atomicMin(&a.report->culprit, index);
    vote(TROUBLE);
}

// Stores a particle's new position, and votes for new lists if it has strayed from its anchor.
DEVICE void arrive(const Context& c, u32 slot, const Position& p) {
    const Args& a = c.a;
    c.next_positions()[slot] = p;
    const bool follows_box = BAROSTAT && (FAMILY == 1 || FAMILY == 3 || KEEP_ORDERS);
    const real leash = follows_box ? real(0.5 * ((a.cutoff + a.skin) * c.scale / globals.built_scale - a.cutoff)) : a.leash;
    const Position anchor = a.anchors[slot];
    if (leash < 0 || squared(c.separation(p, anchor)) > leash * leash) vote(STRAYED);
}

// The first half kick of velocity Verlet and the drift. The second half kick waits for the next
// step, which has the new force; so the plain step is one pass over the particles.
DEVICE void drift(const Context& c, u32 slot, const Position& own, Quad v, Vec force, real dt) {
    const Args& a = c.a;
    if (HOLDS && is_pinned(a.pinned, own.index())) {
        c.next_velocities()[slot] = {{}, v.w};
        arrive(c, slot, own);
        return;
    }
    v.xyz = v.xyz + force * (dt / 2 * v.w);
    Vec shift = v.xyz * dt;
    if (INTEGRATOR == LANGEVIN) {
        real random[4];
        random_normal(a.method.seed, LANGEVIN_STREAM, c.at.step, own.index(), random);
        const Vec before = v.xyz;
        v.xyz = v.xyz * a.retained + Vec{random[0], random[1], random[2]} * a.noise * sqrt(v.w);
        c.langevin_heat += llrint(dot(v.xyz - before, v.xyz + before) * reciprocal(v.w) * real(0.5 * a.per_heat));
        shift = (shift + v.xyz * dt) * real(0.5);
    }
    if (HOLDS && INTEGRATOR != FIRE && own.index() == a.tether.index) {
        const Vec lost = v.xyz * real(1 - a.tether.retained);
        c.langevin_heat -= llrint(dot(lost, v.xyz - lost * real(0.5)) / v.w * a.per_heat);
        v.xyz = v.xyz - lost, shift = shift - lost * (dt / 2);
    }
    c.next_velocities()[slot] = v;
    const Position p = moved(own, shift * c.per_length());
    const auto escaped = [&](fraction at, int axis) { return a.walls[axis] && fabs(real(at)) >= real(SPAN / 4); };
    const bool lost = a.external && (escaped(p.x, 0) || escaped(p.y, 1) || escaped(p.z, 2));
    if (lost || !(squared(shift) <= a.longest_step * a.longest_step)) blame(a, own.index());
    arrive(c, slot, p);
}

DEVICE void constrain_positions(const Context& c, real dt) {
    FOR_EACH(index, c.a.clusters) {
        Cluster cluster(c, index);
        bool sound = cluster.shake();
        for (u32 k = 0; k < cluster.size && sound; ++k) {
            const u32 slot = cluster.slot(k);
            const Vec shift = cluster.values[k].as<real>();
            sound = squared(shift) <= c.a.longest_step * c.a.longest_step;
            c.next_velocities()[slot].xyz = c.next_velocities()[slot].xyz + shift * (1 / dt);
            arrive(c, slot, moved(c.next_positions()[slot], shift * c.per_length()));
        }
        if (!sound) blame(c.a, cluster.members[0]);
    }
}

// The rest of a step that needs sums over all particles, or constraints, between forces and drift.
DEVICE Status steer_and_drift(Context& c, double (&sums)[SUMS], u32& votes) {
    constexpr bool NEEDS_TEMPERATURE = INTEGRATOR == RESCALE || INTEGRATOR == NOSE_HOOVER || BAROSTAT;
    constexpr u32 PRESSURE_SUMS = BAROSTAT ? 1 << VIRIAL | 1 << CONSTRAINT_VIRIAL | (INTEGRATOR == LANGEVIN) << FORCE_SQUARED_PER_MASS : 0;
    constexpr u32 WHICH = INTEGRATOR == FIRE ? FIRE_SUMS : THERMAL_SUMS | PRESSURE_SUMS;
    __shared__ Steering steering;
    const Args& a = c.a;
    const bool fits_flow = NEEDS_TEMPERATURE && a.flow && watches_flow(c);
    contribute<WHICH & FORCE_SUMS>(sums);
    sum_motion<WHICH & ~FORCE_SUMS>(c);
    total<WHICH>(a);
    if (fits_flow) fit_flow(c);
    if (threadIdx.x == 0) steering = steer(a.method, team.sums, c.at.step, globals);
    __syncthreads();
    if (steering.status != DONE) return steering.status;
    if (BAROSTAT) c.scale = globals.scale;
    const real dt = steering.dt;
    FOR_EACH(slot, a.count) {
        const Position own = c.positions()[slot];
        Quad v = c.next_velocities()[slot];
        const Vec force = a.forces[slot].xyz;
        // In double: a factor within 1e-7 of 1 must not round to 1, and overlaps give huge forces.
        Wide steered = v.xyz.as<double>() * steering.keep + steering.shift;
        if (fits_flow && steering.spare != 0) steered = steered + flow_at(c, own) * steering.spare;
        if (INTEGRATOR == FIRE) {
            steered = steered + force.as<double>() * (steering.mix + steering.dt * v.w);
            steered = steered * fmin(1.0, a.method.longest_descent / steering.dt * rsqrt(squared(steered)));
            if (MOLECULES) steered = steered * safe_share(c, own.index(), steered * steering.dt);
        }
        v.xyz = steered.as<real>();
        drift(c, slot, own, v, INTEGRATOR == FIRE ? Vec{} : force, dt);
    }
    if (CONSTRAINTS) {
        votes = barrier(a);
        if (!(votes & TROUBLE)) constrain_positions(c, dt);
    }
    return DONE;
}

// The first warp copies a word a thread.
DEVICE void record_globals(const Context& c) {
    constexpr u32 WORDS = sizeof(Globals) / sizeof(u64);
    static_assert(WORDS <= 32, "too many for one warp");
    if (thread_index() >= 32) return;
    __syncwarp();
    if (threadIdx.x < WORDS) reinterpret_cast<u64*>(&c.a.report->globals[c.at.now])[threadIdx.x] = reinterpret_cast<const u64*>(&globals)[threadIdx.x];
    __syncwarp();
}

DEVICE Status take_step(Context& c) {
    const Args& a = c.a;
    constexpr bool ALWAYS_STEERED = (INTEGRATOR != NVE && INTEGRATOR != LANGEVIN) || BAROSTAT || CONSTRAINTS;
    const bool steered = ALWAYS_STEERED || removes_drift(a.method, c.at.step);
    double sums[SUMS] = {};
    sum_forces<BAROSTAT>(c, sums, [&](u32 slot, const Position& own, const Quad& velocity, const Quad& force) {
        if (steered) store_motion(c, slot, velocity, force);
        else drift(c, slot, own, velocity, force.xyz, a.dt);
    });
    u32 votes = 0;
    const Status status = steered ? steer_and_drift(c, sums, votes) : DONE;
    if (status != DONE) {
        record_globals(c);
        return status;
    }
    votes |= barrier(a);
    if (votes & TROUBLE) return FAULT;

    const double kick = INTEGRATOR == FIRE ? 0 : a.method.dt / 2;
    c.kick = kick;
    const u64 step = c.at.step + 1, every = a.method.rebuild_every;
    c.at = {step, free_copy(c.at), c.at.now, every > 0 ? step % every == 0 : votes & STRAYED, DONE};
    if (threadIdx.x == 0) globals.kick = kick;
    record_globals(c);
    return BAROSTAT && (c.scale < a.smallest_scale || c.scale > a.largest_scale) ? RESIZED : DONE;
}

// Votes for trouble if the host must make room first.
DEVICE void renew_neighbours(Context& c) {
    if (!SORTED) {
        drop_anchors(c);
    } else if (bin_by_cell(c)) {
        rank_in_cells(c);
        c.at.now = free_copy(c.at);
        barrier(c.a);
    } else {
        if (threadIdx.x == 0) vote(TROUBLE);
        return;
    }
    find_neighbours(c);
}

// Takes steps up to `until`, and leaves lists that are valid for the last positions.
KERNEL __launch_bounds__(BLOCK, 1) advance(const __grid_constant__ Args a) {
    Context c = enter(a);
    record_globals(c);
    Status status = DONE;
    while (status == DONE) {
        if (c.at.stale) {
            if (SLICED) break;
            if (threadIdx.x == 0) globals.built_scale = globals.scale;
            renew_neighbours(c);
            record_globals(c);
            if (barrier(a) & TROUBLE) {
                status = OVERFLOW;
                break;
            }
            c.at.stale = false;
        }
        if (c.at.step == a.until) break;
        status = take_step(c);
    }
    if (INTEGRATOR == LANGEVIN || HOLDS) {
        const i64 heat = warp_reduce(c.langevin_heat);
        if (threadIdx.x % 32 == 0) atomicAdd(&a.report->langevin_heat, u64(heat));
    }
    if (thread_index() == 0) {
        c.at.status = status;
        a.report->progress = c.at;
        a.report->barrier_turn = team.turn;
    }
}

// From the centre of the box.
DEVICE Wide unwrapped(const Context& c, u32 slot, const Position& own) {
    const Wide image = (c.a.images[own.index()] + crossings(own, c.a.anchors[slot])).as<double>();
    return (own.fractions<double>() + image * SPAN) * c.wide_unit();
}

constexpr u32 DISPLACEMENT_SUMS = 1 << DISPLACEMENT_SQUARED | 7 << DISPLACEMENT | 7 << MASS_DISPLACEMENT;

DEVICE void sum_displacements(const Context& c) {
    const Args& a = c.a;
    double sums[SUMS] = {};
    FOR_EACH(slot, a.origins ? a.count : 0) {
        const Position own = c.positions()[slot];
        if (HOLDS && is_pinned(a.pinned, own.index())) continue;
        const Wide moved = unwrapped(c, slot, own) - a.origins[own.index()] * (a.size * c.scale);
        const Wide weighted = moved * reciprocal(double(c.velocities()[slot].w));
        sums[DISPLACEMENT_SQUARED] += squared(moved);
        sums[DISPLACEMENT] += moved.x, sums[DISPLACEMENT + 1] += moved.y, sums[DISPLACEMENT + 2] += moved.z;
        sums[MASS_DISPLACEMENT] += weighted.x, sums[MASS_DISPLACEMENT + 1] += weighted.y, sums[MASS_DISPLACEMENT + 2] += weighted.z;
    }
    contribute<DISPLACEMENT_SUMS>(sums);
}

// Forces, energies and all sums of the present step. Whole velocities go to the free copy.
KERNEL __launch_bounds__(BLOCK, 1) measure(const __grid_constant__ Args a) {
    constexpr u32 WHICH = ((1 << SUMS) - 1) & ~FLOW_SUMS;
    const Context c = enter(a);
    double sums[SUMS] = {};
    sum_forces<true>(c, sums, [&](u32 slot, const Position& own, const Quad& velocity, const Quad& force) {
        store_motion(c, slot, velocity, force);
        if (a.external) sums[EXTERNAL] -= dot(a.gravity.as<double>(), unwrapped(c, slot, own) + a.size * (0.5 * c.scale)) / velocity.w;
    });
    contribute<FORCE_SUMS>(sums);
    sum_displacements(c);
    sum_motion<WHICH & ~FORCE_SUMS & ~DISPLACEMENT_SUMS>(c);
    total<WHICH>(a);
    if (a.flow) fit_flow(c);
    if (thread_index() < SUMS) a.report->sums[threadIdx.x] = team.sums[threadIdx.x];
    if (thread_index() == 0) a.report->barrier_turn = team.turn;
}

#if SLICED
enum Stage { BIN, RANK, LIST, FORCES, ENERGIES };

KERNEL __launch_bounds__(BLOCK, 1) slice(const __grid_constant__ Args a) {
    const Context c = enter(a);
    const auto keep = [&](u32 slot, const Position&, const Tally& pairs) { a.tallies[slot] = pairs; };
    if (a.stage == BIN && SORTED) bin_by_cell(c);
    if (a.stage == BIN && !SORTED) drop_anchors(c);
    if (a.stage == RANK && SORTED) rank_in_cells(c);
    if (a.stage == LIST) find_neighbours(c);
    if (a.stage == FORCES) sum_pairs<false>(c, keep);
    if (a.stage == ENERGIES) sum_pairs<true>(c, keep);
    if (thread_index() == 0) a.report->barrier_turn = team.turn;
}
#endif
