// The stages that find each particle's force. It comes after a rung.
#include "particles/sums.wgsl"

alias Any_bond_law = TermLaw;
alias Any_angle_law = TermLaw;
alias Any_dihedral_law = TermLaw;
alias Any_improper_law = TermLaw;

fn pairs() {
    sum_pairs();
#if IMAGES
    if !is_excluded(p.position) { add_images(p.position, 0.0); }
#endif
    force_sums.pair = p.force.w;
    p.velocity = args.velocities[c.now + p.slot];
}

// Ends the pass that began with `pairs`.
fn leave_force_sums(group: vec3u, thread: u32) {
#if VIRIAL
    var sums = WideSums();
    sums.forces = widened_ForceSums(force_sums);
    leave_sums(sums, args.turn.sums, 0, item_of(group, 0) / BLOCK, thread);
#endif
}

fn law_of(term: Term) -> TermLaw { return args.term_laws.items[args.term_laws.starts[term.kind] + term.type_index]; }

#if TERM_TABLES
fn table_of(law: TermLaw) -> Table { return Table(law.constants[0], law.constants[1], law.constants[2], law.constants[3]); }

// The segments of tables follow the laws.
fn segment_at(law: TermLaw, x: f32) -> array<f32, 8> {
    let all = args.term_laws.items[args.term_laws.starts[TERM_SEGMENTS] + u32(term_segment(table_of(law), x))].constants;
    return array(all[0], all[1], all[2], all[3], all[4], all[5], all[6], all[7]);
}
#endif

fn stretched(law: TermLaw, r2: f32) -> Interaction {
#if TERM_TABLES
    if law.style == BOND_TABLE { return tabulated_bond(table_of(law), segment_at(law, sqrt(r2)), sqrt(r2)); }
#endif
    return bond_law(law, r2);
}

fn bent(law: TermLaw, theta: f32) -> Bend {
#if TERM_TABLES
    if law.style == ANGLE_TABLE { return tabulated_angle(table_of(law), segment_at(law, theta), theta); }
#endif
    return angle_law(law, theta);
}

// The laws and the geometry are printed from src/laws/bonded.
fn bonded_terms() {
    let index = index_of(p.position);
    for (var entry = args.terms.starts[index]; entry < args.terms.starts[index + 1]; entry++) {
        let term = args.terms.items[entry];
        let law = law_of(term);
        let second = position_at(term.members[1]);
        let b1 = separation(second, position_at(term.members[0]));
        // From the first member to this one.
        var arm = select(vec3f(0), b1, term.role > 0);
        var share: Quad;
        if term.kind == BOND || ONLY_BONDS {
            let bond = stretched(law, squared(b1));
            share = Quad(select(b1, -b1, term.role == 0) * bond.force_over_r, bond.energy / 2);
            force_sums.bonded[0] += share.w;
        } else {
            let third = position_at(term.members[2]);
            let b2 = separation(third, second);
            arm += select(vec3f(0), b2, term.role > 1);
            if term.kind == ANGLE {
                let theta = angle_of(b1, b2, f32(term.role));
                let bend = bent(law, theta.radians);
                share = Quad(theta.gradient * bend.torque, bend.energy / 3);
                force_sums.bonded[1] += share.w;
            } else {
                let b3 = separation(position_at(term.members[3]), third);
                arm += select(vec3f(0), b3, term.role > 2);
                let phi = dihedral_of(b1, b2, b3, f32(term.role));
                let is_improper = IMPROPERS && term.kind == IMPROPER;
                var bend: Bend;
                if is_improper { bend = improper_law(law, phi.radians); } else { bend = dihedral_law(law, phi.radians); }
                share = Quad(phi.gradient * bend.torque, bend.energy / 4);
                if is_improper { force_sums.bonded[3] += share.w; } else { force_sums.bonded[2] += share.w; }
            }
        }
        p.force = Quad(p.force.xyz + share.xyz, p.force.w + share.w);
        add_virial(arm, share.xyz);
    }
}

fn own_unwrapped() -> WideVector { return unwrapped(p.position, args.anchors[p.slot], args.images[index_of(p.position)]); }

fn subject() -> WideSubject {
    let at = coordinates(p.position);
    let beyond = select(vec3i(0), at - clamp(at, vec3i(-0x20000000), vec3i(0x20000000)), walls_of(args.search.grid));
    return WideSubject(wide_cell(), exactly(at), exactly(beyond), own_unwrapped(), wide(p.velocity.w), row_of(index_of(p.position)));
}

fn own_push() -> Push {
    var on = narrowed_Subject(subject());
    on.cell = c.cell;
    return outside_push(args.outside, on);
}

fn outside_forces() {
    let push = own_push();
    p.force = Quad(p.force.xyz + push.force, p.force.w + push.energy);
}

// The second half kick of the last step, which waited for the new force.
fn kick() {
    if is_pinned(index_of(p.position)) {
        p.force.xyz = vec3f(0);
        p.velocity.xyz = vec3f(0);
    }
    // No kick times a force that is not a number must leave the velocity alone.
    let time = last_half_step();
    if time > 0 { p.velocity.xyz = kicked(p.velocity.xyz, p.velocity.w, p.force.xyz, time); }
}

// Overlaps give forces whose squares no float holds. A minimiser's move is limited anyway, so it needs only
// their direction.
fn tamed(force: vec3f) -> vec3f {
    let largest = max(abs(force.x), max(abs(force.y), abs(force.z)));
    return select(force, force * 0x1p-64f * (1e14 / (largest * 0x1p-64f)), MINIMISING && largest > 1e14);
}
