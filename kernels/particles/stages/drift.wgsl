// The stages that move a particle.
#include "particles/stages/bodies.wgsl"
#include "particles/stages/flow.wgsl"

fn time_step() -> f32 {
#if MINIMISING
    return narrow(args.turn.scalings[0].dt);
#else
    return args.dynamics.dt;
#endif
}

// The lowest index counts, and 0 is nobody.
fn blame(index: u32) { atomicMax(&args.turn.votes[0].culprit, ~index); }

fn is_too_far(shift: vec3f) -> bool {
    return !is_finite(squared(shift)) || squared(shift) > args.dynamics.longest_step * args.dynamics.longest_step;
}

// Whether a particle that has come to `at` by `shift` has blown up, or is far beyond a wall.
fn is_lost(shift: vec3f, at: Position) -> bool {
    return (WALLS && any(walls_of(args.search.grid) & (abs(vec3f(coordinates(at))) >= vec3f(0x1p30f)))) || is_too_far(shift);
}

// Stores a particle's new position, and votes for new lists if it has strayed from its anchor.
// A routine's lists are those of the box that it began with, which now has this `stretch`.
fn arrive(slot: u32, at: Position, stretch: f32) {
    args.positions[c.next + slot] = at;
    var limit = args.search.half_skin;
    if BAROSTAT && LISTS {
        let scale = narrow(box_scale()) / narrow(args.report[0].globals[c.working].built_scale);
        limit = half_skin(narrow(args.search.cutoff), narrow(args.search.skin), scale);
    }
    var way = separation(at, args.anchors[slot]);
#if RESHAPES
    limit = half_skin(narrow(args.search.cutoff), narrow(args.search.skin), stretch) / max(stretch, 1e-6);
    way = to_lengths(args.cell, vec3f(since(at, args.anchors[slot])));
#endif
    if limit < 0 || squared(way) > limit * limit { atomicStore(&args.turn.votes[0].strayed, 1u); }
}

// In pairs of floats: a factor within 1e-7 of 1 must not round to 1.
fn scale_velocity() {
    let method = method_of(index_of(p.position));
    let scaling = args.turn.scalings[method];
    var flow = WideVector();
#if FLOWS
    if scaling.spare.hi != 0 { flow = flow_of(method); }
#endif
    p.velocity.xyz = narrowed_Vector(wide_applied(scaling, widened_Vector(p.velocity.xyz), flow));
}

// The share of `shift` that a member may take without breaking one of its bonds.
fn share_within_bonds(member: u32, is_rigid: bool, shift: WideVector) -> f32 {
    var share = wide(1.0);
    for (var entry = args.terms.starts[member]; entry < args.terms.starts[member + 1]; entry++) {
        let term = args.terms.items[entry];
        let limit = wide(law_of(term).longest);
        if limit.hi == 0 { continue; }
        let link = wide_separation(position_at(member), position_at(select(term.members[0], term.members[1], term.role == 0)));
        if is_rigid {
            share = wide_min(share, wide_safe_rigid_share(link, limit, shift));
        } else {
            share = wide_min(share, wide_safe_share(link, limit, shift));
        }
    }
    return narrow(share);
}

fn descend() {
    let scaling = narrowed_Scaling(args.turn.scalings[0]);
    p.velocity.xyz = fire_velocity(narrowed_Fire(args.dynamics.fire), scaling, p.velocity.xyz, p.velocity.w, tamed(p.force.xyz));
#if MOLECULES
    let shift = widened_Vector(p.velocity.xyz * scaling.dt);
    let cluster = cluster_of(index_of(p.position));
    var share = 1.0;
    if cluster == NO_CLUSTER {
        share = share_within_bonds(index_of(p.position), false, shift);
    } else {
        for (var entry = args.constraints.members.starts[cluster]; entry < args.constraints.members.starts[cluster + 1]; entry++) {
            share = min(share, share_within_bonds(args.constraints.members.items[entry], true, shift));
        }
    }
    p.velocity.xyz *= share;
#endif
}

// What friction has added to this thread's particle, in fixed point.
var<private> own_heat: vec2u;

// The first half kick, and the drift.
fn drift() {
    let index = index_of(p.position);
    let dt = time_step();
    let inverse_mass = p.velocity.w;
    let velocity = select(kicked(p.velocity.xyz, inverse_mass, p.force.xyz, dt / 2), p.velocity.xyz, MINIMISING);
    var change = vec3f(0);
    var drag = 0.0;
#if FRICTION
    if ((THERMOSTATS >> LANGEVIN) & 1) != 0 {
        let normal = random_normal(args.dynamics.seed, LANGEVIN_STREAM, c.step, vec2u(index, 0));
        change = friction_change(args.methods[method_of(index)].friction, velocity, inverse_mass, normal.xyz);
    }
#if DRAGS
    drag = own_push().drag;
#endif
#endif
    var move = drifted(velocity, inverse_mass, dt, change, drag);
    if is_pinned(index) { move = Move(vec3f(0), carried(index), 0); }
#if FRICTION
    own_heat = to_long(move.heat * narrow(args.dynamics.per_heat));
#endif
    args.velocities[c.next + p.slot] = Quad(move.velocity, inverse_mass);
    let next = moved(p.position, to_fractions(c.cell, move.shift));
    if is_lost(move.shift, next) { blame(index); }
    arrive(p.slot, next, 1.0);
}

var<workgroup> heat_words: array<atomic<u32>, 2>;

// Ends the pass that had `drift`. Integers give the same sum in any order.
fn leave_heat(thread: u32) {
#if FRICTION
    if thread < 2 { atomicStore(&heat_words[thread], 0u); }
    workgroupBarrier();
    atomicAdd(&heat_words[1], high_after(atomicAdd(&heat_words[0], own_heat.x), own_heat));
    workgroupBarrier();
    if thread == 0 {
        let sum = vec2u(atomicLoad(&heat_words[0]), atomicLoad(&heat_words[1]));
        atomicAdd(&args.turn.votes[0].heat[1], high_after(atomicAdd(&args.turn.votes[0].heat[0], sum.x), sum));
    }
#endif
}
