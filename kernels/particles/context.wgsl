// What every thread knows about the step that it is in. All of it is in the report, which only the
// dispatches of one workgroup change.
#include "particles/position.wgsl"

// Dispatches are queued before anybody knows whether they are needed, so each asks first.
fn is_stepping() -> bool {
    let progress = args.report[0].progress;
    return progress.status == DONE && progress.stale == 0 && any(progress.step != args.launch.until);
}

fn is_searching() -> bool { return args.report[0].progress.status == DONE && args.report[0].progress.stale != 0; }

fn free_copy(progress: Progress) -> u32 {
    return select(3 - progress.now - progress.before, (progress.now + 1) % 3, progress.before == NO_COPY);
}

struct Context {
    step: vec2u,
    // The first slots of the present and of the free copy.
    now: u32,
    next: u32,
    // A step works on the globals of the free copy, which start out as the present ones.
    working: u32,
    cell: Geometry,
}

var<private> c: Context;

fn enter_step() {
    let progress = args.report[0].progress;
    let free = free_copy(progress);
    c = Context(progress.step, progress.now * args.pitch, free * args.pitch, free, args.cell);
#if BAROSTAT
    c.cell = scaled(c.cell, narrow(box_scale()), 1 / narrow(box_scale()));
#endif
#if RESHAPES
    // A search is made in the box that the run began with.
    if progress.stale == 0 { c.cell = reshaped(c.cell, narrowed_Strained(args.report[0].globals[free].frame)); }
#endif
}

// The item of a thread, where a dispatch takes only a slice of them.
fn item_of(group: vec3u, thread: u32) -> u32 { return args.launch.slice[0] + group.x * BLOCK + thread; }

fn box_scale() -> Wide { return args.report[0].globals[c.working].scale; }
fn last_half_step() -> f32 { return narrow(args.report[0].globals[c.working].kick); }

fn wide_cell() -> WideGeometry {
#if BAROSTAT
    return wide_scaled(args.wide_cell, box_scale(), wide_reciprocal(box_scale()));
#else
#if RESHAPES
    return wide_reshaped(args.wide_cell, args.report[0].globals[c.working].frame);
#else
    return args.wide_cell;
#endif
#endif
}

fn position_at(index: u32) -> Position { return args.positions[c.now + args.slots[index]]; }
fn separation(a: Position, b: Position) -> vec3f { return to_lengths(c.cell, vec3f(since(a, b))); }
fn wide_separation(a: Position, b: Position) -> WideVector { return wide_to_lengths(wide_cell(), exactly(since(a, b))); }

fn is_pinned(index: u32) -> bool {
#if PINS
    return row_of(index).pinned.hi != 0;
#else
    return false;
#endif
}

fn method_of(index: u32) -> u32 {
#if GROUPS
    return u32(row_of(index).method.hi);
#else
    return 0u;
#endif
}

// What the stages that are fused into one pass hand on to each other.
struct Particle {
    slot: u32,
    position: Position,
    velocity: Quad,
    force: Quad,
}

var<private> p: Particle;

// Returns whether the thread has a particle.
fn take(slot: u32) -> bool {
    enter_step();
    p.slot = min(slot, args.count - 1);
    p.position = args.positions[c.now + p.slot];
    return slot < args.count;
}

// Ends a pass, whose particles `take_up` gets again.
fn store() {
    args.velocities[c.next + p.slot] = p.velocity;
    args.forces[p.slot] = p.force;
}

fn take_up() {
    p.velocity = args.velocities[c.next + p.slot];
    p.force = args.forces[p.slot];
}

fn is_multiple(number: vec2u, factor: vec2u) -> bool {
    if number.y == 0 && factor.y == 0 { return number.x % max(factor.x, 1) == 0; }
    var rest = vec2u(0);
    for (var bit = 63; bit >= 0; bit--) {
        rest = long_sum(long_sum(rest, rest), vec2u((number[bit / 32] >> u32(bit % 32)) & 1, 0));
        if !long_below(rest, factor) { rest = long_sum(rest, long_negative(factor)); }
    }
    return all(rest == vec2u(0));
}
