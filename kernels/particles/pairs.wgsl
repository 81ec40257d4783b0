// One pair's part in the sums of a particle. The laws are printed from src/laws/pair.
#include "particles/context.wgsl"

alias Any_pair_law = Law;

// What a thread has found beside its particle's force. A step without a barostat reads none of it.
var<private> force_sums: ForceSums;

fn add_virial(place: vec3f, force: vec3f) {
    let sum = force_sums.virial;
    let own = outer(place, force);
    force_sums.virial = array(sum[0] + own[0], sum[1] + own[1], sum[2] + own[2], sum[3] + own[3], sum[4] + own[4], sum[5] + own[5]);
}

// Whatever the cutoff.
fn unshifted(law: Law, r2: f32) -> Interaction {
#if TABLES
    if ONLY_TABLES || law.style == TABLE_STYLE {
        let own = Table(law.constants[0], law.constants[1], law.constants[2], law.constants[3]);
        return table(own, args.tables[u32(table_segment(own, r2))], r2);
    }
#endif
#if RESAMPLED
    if ONLY_RESAMPLED || law.style == RESAMPLED_STYLE {
        let own = Table(law.constants[0], law.constants[1], law.constants[2], law.constants[3]);
        return resampled(own, args.tables[u32(resampled_segment(own, r2))], r2);
    }
#endif
    return pair_law(law, r2);
}

// The partners of the particle whose pair potential is scaled, by rising index.
struct Relatives {
    first: u32,
    end: u32,
    lowest: u32,
    highest: u32,
}

fn own_relatives() -> Relatives {
    let first = args.relatives.starts[index_of(p.position)];
    let end = args.relatives.starts[index_of(p.position) + 1];
    if first == end { return Relatives(0, 0, 1, 0); }
    return Relatives(first, end, args.relatives.items[first].index, args.relatives.items[end - 1].index);
}

fn scale_of(relatives: Relatives, index: u32) -> f32 {
    if !MOLECULES || index < relatives.lowest || index > relatives.highest { return 1.0; }
    for (var k = relatives.first; k < relatives.end; k++) {
        if args.relatives.items[k].index == index { return args.pair_scale[args.relatives.items[k].level]; }
    }
    return 1.0;
}

fn is_excluded(other: Position) -> bool {
#if EXCLUSIONS
    let first = args.standings[index_of(p.position)];
    let second = args.standings[index_of(other)];
    let rules = select(vec2u(first.between, second.between), vec2u(first.within, second.within), first.molecule == second.molecule);
    return ((rules.x & second.other) | (rules.y & first.other)) != 0;
#else
    return false;
#endif
}

// Adds nothing if the two are `apart`.
fn add_interaction(law: Law, d: vec3f, r2: f32, scale: f32, apart: bool) {
    let pair = shifted(unshifted(law, r2), law.energy_shift, law.force_shift, r2);
    let force_over_r = select(scale * pair.force_over_r, 0.0, apart);
    p.force.xyz += force_over_r * d;
#if TENSOR
    p.force.w += select(0.5 * scale * pair.energy, 0.0, apart);
    add_virial(0.5 * d, d * force_over_r);
#else
    force_sums.virial[0] += 0.5 * force_over_r * r2;
#endif
}

// Goes through all layers of the potential, and in a short box through IMAGES_X, _Y and _Z more images each way.
// The nearest counts `scale` times.
fn add_images(other: Position, scale: f32) {
    let most = vec3i(IMAGES_X, IMAGES_Y, IMAGES_Z);
    let counts = 2 * most + 1;
    let images = counts.x * counts.y * counts.z;
    for (var turn = 0; turn < images * LAYERS; turn++) {
        let image = turn % images;
        let turns = vec3i(image, image / counts.x, image / (counts.x * counts.y)) % counts - most;
        let d = to_lengths(c.cell, vec3f(since(p.position, other)) + vec3f(turns) * 0x1p32f);
        let weight = select(1.0, scale, image == images / 2);
        let law = args.laws[(u32(turn / images) * args.types + type_of(p.position)) * args.types + type_of(other)];
        if weight != 0 && squared(d) < law.cutoff_squared { add_interaction(law, d, squared(d), weight, false); }
    }
}

// Adds what `other` does to the particle. A list's pairs are `likely` to interact, so for a cheap law it
// pays to compute before looking.
fn add_pair(relatives: Relatives, other: Position, likely: bool) {
#if LAYERED
    if other.tag != p.position.tag && !is_excluded(other) { add_images(other, scale_of(relatives, index_of(other))); }
#else
    let d = separation(p.position, other);
    let r2 = squared(d);
#if ONE_TYPE
    let law = args.only_law;
#else
    let law = args.laws[type_of(p.position) * args.types + type_of(other)];
#endif
    let apart = (other.tag == p.position.tag) | (CUTOFF & (r2 >= law.cutoff_squared));
    if apart && !(likely && CHEAP_PAIRS && !MOLECULES && !EXCLUSIONS) { return; }
    let scale = scale_of(relatives, index_of(other));
    if scale == 0 || is_excluded(other) { return; }
    add_interaction(law, d, r2, scale, apart);
#endif
}
