// What the passes of a routine call. They are printed by src/particles/routine/print.rs.
#include "particles/stages/drift.wgsl"

// The particle is `p`, so these need nothing of it.
alias Any_own = u32;

fn value(own: u32, slot: u32) -> Wide { return args.routine.values[slot]; }
fn narrow_value(own: u32, slot: u32) -> f32 { return args.routine.narrow_values[slot]; }
fn pending_kick(own: u32) -> Wide { return args.report[0].globals[c.working].kick; }
fn force_sum(own: u32, k: u32) -> Wide { return args.report[0].sums[0][k]; }

fn keep(own: u32, slot: u32, number: Wide) {
    args.routine.values[slot] = number;
    args.routine.narrow_values[slot] = narrow(number);
}

// The first value counts the steps.
fn drawn(stream: u32, index: u32) -> vec4f {
    let tick = vec2u(args.routine.values[0][0], args.routine.values[0][1]);
    let w = random_words(args.routine.seed, ROUTINE_STREAM + stream, tick, vec2u(index, 0));
    return vec4f(uniform_of(w.x), uniform_of(w.y), uniform_of(w.z), uniform_of(w.w));
}

fn common_uniform(own: u32, stream: u32) -> array<Wide, 4> {
    let four = drawn(stream, 0);
    return array(wide(four.x), wide(four.y), wide(four.z), wide(four.w));
}

// The second value says which copy of the memories is the present one.
fn memory_at(number: u32, is_present: bool) -> u32 {
    return (u32((narrow_value(0, 1) != 0) == is_present) * MEMORIES + number) * args.count + index_of(p.position);
}

fn own_uniform(own: u32, stream: u32) -> vec4f { return drawn(stream, index_of(p.position)); }
fn own_place(own: u32) -> vec3f { return vec3f(coordinates(p.position)) * 0x1p-32f; }
fn own_image(own: u32) -> vec3f { return vec3f(args.images[index_of(p.position)] + crossings(p.position, args.anchors[p.slot])); }
fn own_velocity(own: u32) -> vec3f { return args.velocities[c.now + p.slot].xyz; }
fn own_constrained(own: u32) -> vec3f { return p.velocity.xyz; }
fn own_force(own: u32) -> vec3f { return p.force.xyz; }
fn own_inverse_mass(own: u32) -> f32 { return p.velocity.w; }
fn own_type(own: u32) -> f32 { return f32(type_of(p.position)); }
fn own_index(own: u32) -> f32 { return f32(index_of(p.position)); }
fn own_column(own: u32, number: u32) -> f32 { return args.routine.columns[number * args.count + index_of(p.position)]; }
fn own_memory(own: u32, number: u32) -> f32 { return args.routine.memories[memory_at(number, true)]; }
fn remember(number: u32, next: f32) { args.routine.memories[memory_at(number, false)] = next; }

// The numbers of the conclusion.
fn concluded_at(k: u32) -> f32 { return narrow_value(0, 2 * REGISTER_COUNT + k); }

fn halt_if_told() {
    if concluded_at(HALTS) != 0 { args.report[0].progress.status = u32(CONVERGED); }
}

// After a step that has succeeded. All threads of one workgroup call this.
fn renew_registers(thread: u32, threads: u32) {
    for (var k = thread; k < REGISTER_COUNT; k += threads) { keep(0, k, value(0, REGISTER_COUNT + k)); }
}

// Leaves the sum or the largest of the workgroup's shares in the first.
fn join_all_shares(is_sum: bool, own: Wide, thread: u32) {
    let kind = select(u32(MAX_FORCE), 0u, is_sum);
    shares[thread] = own;
    workgroupBarrier();
    if thread < PARTS { join_shares(kind, thread, PARTS, AT_ONCE); }
    workgroupBarrier();
    if thread == 0 { join_shares(kind, 0, 1, PARTS); }
}

fn neutral(is_sum: bool) -> f32 { return select(-1e30, 0.0, is_sum); }

fn leave_term(k: u32, is_sum: bool, counts: bool, term: f32, group: vec3u, thread: u32) {
    join_all_shares(is_sum, wide(select(neutral(is_sum), term, counts)), thread);
    if thread == 0 { args.routine.block_pairs[k * args.routine.rows + item_of(group, 0) / BLOCK] = array(shares[0].hi, shares[0].lo); }
    workgroupBarrier();
}

fn total_term(k: u32, is_sum: bool, first: u32, due: u32, thread: u32) {
    var sum = wide(neutral(is_sum));
    for (var row = thread; row < args.routine.rows; row += BLOCK) {
        let part = args.routine.block_pairs[k * args.routine.rows + row];
        sum = join(select(u32(MAX_FORCE), 0u, is_sum), sum, Wide(part[0], part[1]));
    }
    join_all_shares(is_sum, sum, thread);
    if thread == 0 && is_stepping() && narrow_value(0, due) != 0 { keep(0, first + k, shares[0]); }
}

// Gives the particle its velocity, and returns its new position.
fn carry_out(velocity: vec3f, way: vec3f) -> Position {
    let next = moved(p.position, way * 0x1p32f);
    p.velocity.xyz = velocity;
#if RESHAPES
    let turns = vec3f(crossings(next, p.position));
    for (var axis = 0u; axis < 3; axis++) {
        p.velocity.xyz -= turns[axis] * vec3f(concluded_at(3 * axis), concluded_at(3 * axis + 1), concluded_at(3 * axis + 2));
    }
#endif
    return next;
}

// Ends a look.
fn show(velocity: vec3f, way: vec3f, force: vec3f) {
    args.positions[c.next + p.slot] = carry_out(velocity, way);
    p.force.xyz = force;
}

// Ends a step.
fn go_on(velocity: vec3f, way: vec3f, work: f32, fails: f32) {
    let next = carry_out(velocity, way);
    args.velocities[c.next + p.slot] = p.velocity;
    own_heat = to_long(work * narrow(args.dynamics.per_heat));
    if fails != 0 || is_lost(to_lengths(c.cell, way * 0x1p32f), next) { blame(index_of(p.position)); }
    arrive(p.slot, next, concluded_at(HALTS - 1));
}

@compute @workgroup_size(1) fn reshape() {
    if !is_stepping() { return; }
    enter_step();
    for (var k = 0u; k < HALTS - FRAME; k++) { args.report[0].globals[c.working].frame[k] = value(0, 2 * REGISTER_COUNT + FRAME + k); }
}
