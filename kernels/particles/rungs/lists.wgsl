// Verlet lists: each particle remembers who is within the cutoff plus a skin. The list holds until some
// particle has moved half the skin.
//
// The lists of 32 particles are interleaved four entries at a time, so neighbouring threads read whole
// cache lines. A list ends with the particle's own slot.
#include "particles/pairs.wgsl"

fn list_start() -> u32 { return p.slot / 32 * 8 * args.search.capacity + p.slot % 32; }

fn entries_at(place: u32) -> vec4u {
    let slots = args.turn.lists[place].slots;
    return vec4u(slots[0], slots[1], slots[2], slots[3]);
}

const ENDED = 0xffffffffu;

// The next entries are on their way while these are worked on.
fn sum_pairs() {
    let relatives = own_relatives();
    var place = list_start();
    var next = entries_at(place);
    // Mesa 22's software adapter spoils the sums of a loop that is left at its end.
    while place != ENDED {
        let slots = c.now + next;
        let is_last = next.w == p.slot;
        let others = array(args.positions[slots.x], args.positions[slots.y], args.positions[slots.z], args.positions[slots.w]);
        place = select(place + 32, ENDED, is_last);
        if !is_last { next = entries_at(place); }
        add_pair(relatives, others[0], true);
        add_pair(relatives, others[1], true);
        add_pair(relatives, others[2], true);
        add_pair(relatives, others[3], true);
    }
}

var<private> found: u32;
var<private> latest: vec4u;

fn append(slot: u32) {
    latest = vec4u(latest.yzw, slot);
    found++;
    if found % 4 == 0 && found <= args.search.capacity {
        args.turn.lists[list_start() + 8 * (found - 4)] = ListEntries(array(latest.x, latest.y, latest.z, latest.w));
    }
}

// Lists those of the slots up to `end` that are within reach. `copy` is the first slot of their positions.
fn search_run(copy: u32, first: u32, end: u32) {
    for (var other = first; other < end; other++) {
#if IMAGES
        // In a tilted box, the image that is nearest in fractions may be out of reach while another is not.
        let r2 = squared(vec3f(since(p.position, args.positions[copy + other])) * c.cell.unit);
#else
        let r2 = squared(separation(p.position, args.positions[copy + other]));
#endif
        if (r2 < args.search.reach * args.search.reach) & (other != p.slot) { append(other); }
    }
}

// Asks the host for more room if the list has run out of it.
fn end_list() {
    if found >= args.search.capacity { atomicMax(&args.turn.votes[0].needed, found + 1); }
    for (var left = 4 - found % 4; left > 0; left--) { append(p.slot); }
}
