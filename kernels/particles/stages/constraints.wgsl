// RATTLE, with one thread for each cluster of constraints.
#include "particles/stages/drift.wgsl"

// A cluster at the present positions. Its working space is in a buffer, so it can be any size.
struct Cluster {
    first_member: u32,
    first: u32,
    size: u32,
    count: u32,
    links: u32,    // each constraint's vector, from its second end to its first
    given: u32,    // one more vector for each constraint
    values: u32,   // the velocity, acceleration or move of each member
    weights: u32,  // x is each member's inverse mass
}

var<private> cluster: Cluster;

fn held(place: u32) -> WideVector {
    let x = args.turn.workspace[place];
    return WideVector(Wide(x[0], x[1]), Wide(x[2], x[3]), Wide(x[4], x[5]));
}

fn hold(place: u32, v: WideVector) { args.turn.workspace[place] = array(v.x.hi, v.x.lo, v.y.hi, v.y.lo, v.z.hi, v.z.lo); }
fn hold_number(place: u32, x: Wide) { hold(place, WideVector(x, Wide(), Wide())); }

fn slot_of(member: u32) -> u32 { return args.slots[args.constraints.members.items[cluster.first_member + member]]; }
fn ends_of(k: u32) -> array<u32, 2> { return args.constraints.distances.items[cluster.first + k].ends; }

// `copy` is the first slot of the positions.
fn link_in(copy: u32, k: u32) -> WideVector {
    return wide_separation(args.positions[copy + slot_of(ends_of(k)[0])], args.positions[copy + slot_of(ends_of(k)[1])]);
}

// Returns whether there is such a cluster.
fn take_cluster(index: u32) -> bool {
    enter_step();
    if index >= args.constraints.count { return false; }
    let first_member = args.constraints.members.starts[index];
    let first = args.constraints.distances.starts[index];
    let size = args.constraints.members.starts[index + 1] - first_member;
    let count = args.constraints.distances.starts[index + 1] - first;
    let links = 2 * (first_member + first);
    cluster = Cluster(first_member, first, size, count, links, links + count, links + 2 * count, links + 2 * count + size);
    for (var k = 0u; k < size; k++) { hold_number(cluster.weights + k, wide(args.velocities[c.now + slot_of(k)].w)); }
    for (var k = 0u; k < count; k++) { hold(links + k, link_in(c.now, k)); }
    return true;
}

// Corrects the values along each link in turn, until none needs it: moves, or else velocities or
// accelerations, whose goals are given. It adds to `force_sums` as if they were the latter.
fn sweep(are_moves: bool) -> bool {
    for (var sweeps = 0u; sweeps < MOST_SWEEPS; sweeps++) {
        var done = true;
        for (var k = 0u; k < cluster.count; k++) {
            let ends = ends_of(k);
            let first = held(cluster.values + ends[0]);
            let second = held(cluster.values + ends[1]);
            let weights = array(held(cluster.weights + ends[0]).x, held(cluster.weights + ends[1]).x);
            let rest_length = args.constraints.distances.items[cluster.first + k].length;
            let link = WideLink(held(cluster.links + k), rest_length, plus(weights[0], weights[1]), args.constraints.tolerance);
            var multiple: Wide;
            if are_moves {
                multiple = wide_shake(link, vector_plus(held(cluster.given + k), vector_minus(first, second)));
            } else {
                multiple = wide_projection(link, first, second, held(cluster.given + k).x);
            }
            if !is_finite(multiple.hi) { return false; }
            if multiple.hi == 0 { continue; }
            add_virial(narrowed_Vector(link.vector), narrowed_Vector(link.vector) * multiple.hi);
            hold(cluster.values + ends[0], vector_plus(first, vector_times(link.vector, times(multiple, weights[0]))));
            hold(cluster.values + ends[1], vector_minus(second, vector_times(link.vector, times(multiple, weights[1]))));
            done = false;
        }
        if done { return true; }
    }
    return false;
}

fn forces_squared_per_mass() -> f32 {
    var sum = 0.0;
    for (var k = 0u; k < cluster.size; k++) { sum += squared(narrowed_Vector(held(cluster.values + k))) / held(cluster.weights + k).x.hi; }
    return sum;
}

// Returns what the constraints' forces add to the sum of F²/m. A minimiser adds them to the stored ones if `net_forces`.
fn find_constraint_forces() -> f32 {
    for (var k = 0u; k < cluster.count && !MINIMISING; k++) {
        hold_number(cluster.given + k, wide_centripetal(held(cluster.values + ends_of(k)[0]), held(cluster.values + ends_of(k)[1])));
    }
    for (var k = 0u; k < cluster.size; k++) {
        hold(cluster.values + k, vector_times(widened_Vector(tamed(args.forces[slot_of(k)].xyz)), held(cluster.weights + k).x));
    }
    let unconstrained = forces_squared_per_mass();
    force_sums = ForceSums();
    sweep(false);
    for (var k = 0u; k < cluster.size && MINIMISING && args.launch.net_forces; k++) {
        args.forces[slot_of(k)].xyz = narrowed_Vector(held(cluster.values + k)) / held(cluster.weights + k).x.hi;
    }
    return forces_squared_per_mass() - unconstrained;
}

// Removes the whole velocities along the constraints. Where sums are wanted it finds their forces too.
@compute @workgroup_size(BLOCK) fn constrain_velocities(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if !is_stepping() { return; }
    var own_method = 0u;
    var added = 0.0;
    if take_cluster(item_of(group, thread)) {
        for (var k = 0u; k < cluster.count; k++) { hold_number(cluster.given + k, Wide()); }
        for (var k = 0u; k < cluster.size; k++) { hold(cluster.values + k, widened_Vector(args.velocities[c.next + slot_of(k)].xyz)); }
        sweep(false);
        for (var k = 0u; k < cluster.size; k++) { args.velocities[c.next + slot_of(k)].xyz = narrowed_Vector(held(cluster.values + k)); }
        own_method = method_of(args.constraints.members.items[cluster.first_member]);
        if VIRIAL || MINIMISING { added = find_constraint_forces(); }
    }
#if VIRIAL
    for (var method = 0u; method < METHODS; method++) {
        var sums = WideSums();
        if method == 0 { sums.forces.constraint_virial = widened_ForceSums(force_sums).virial; }
        if method == own_method { sums.motion.force_squared_per_mass = wide(added); }
        leave_sums(sums, args.turn.sums, method, item_of(group, 0) / BLOCK, thread);
    }
#endif
}

// Moves the drifted particles along the old links, until the new ones have their lengths back.
@compute @workgroup_size(BLOCK) fn constrain_positions(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if !is_stepping() || args.turn.votes[0].culprit != 0 || !take_cluster(item_of(group, thread)) { return; }
    for (var k = 0u; k < cluster.size; k++) { hold(cluster.values + k, WideVector()); }
    for (var k = 0u; k < cluster.count; k++) { hold(cluster.given + k, link_in(c.next, k)); }
    var is_sound = sweep(true);
    for (var k = 0u; k < cluster.size && is_sound; k++) {
        let slot = slot_of(k);
        let shift = narrowed_Vector(held(cluster.values + k));
        is_sound = !is_too_far(shift);
        args.velocities[c.next + slot].xyz = args.velocities[c.next + slot].xyz + shift / time_step();
        arrive(slot, moved(args.positions[c.next + slot], to_fractions(c.cell, shift)), narrow(args.report[0].globals[c.working].frame.stretch));
    }
    if !is_sound { atomicMax(&args.turn.votes[0].torn, ~args.constraints.members.items[cluster.first_member]); }
}
