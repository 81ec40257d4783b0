// Bonds, angles, dihedrals and impropers. Their laws and their geometry are printed from src/laws/bonded.
#pragma once
#include "particles/context.cuh"

// One particle's force from a term, and the whole term's energy.
struct Share {
    Vec force;
    real energy;
};

DEVICE const TermLaw<real>& law_of(const Args& a, const Term& term) {
    return a.term_laws.items[a.term_laws.starts[term.kind] + term.type_index];
}

#if TERM_TABLES
DEVICE Table<real> table_of(const TermLaw<real>& law) { return {law.constants[0], law.constants[1], law.constants[2], law.constants[3]}; }

// The segments of tables follow the laws.
DEVICE Array<real, 8> segment_at(const Args& a, const TermLaw<real>& law, real x) {
    const auto& c = a.term_laws.items[a.term_laws.starts[TERM_SEGMENTS] + u32(term_segment(table_of(law), x))].constants;
    return {{c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]}};
}
#endif

DEVICE Interaction<real> stretched(const Args& a, const TermLaw<real>& law, real r2) {
#if TERM_TABLES
    if (law.style == BOND_TABLE) return tabulated_bond(table_of(law), segment_at(a, law, sqrt(r2)), sqrt(r2));
#endif
    return bond_law(law, r2);
}

DEVICE Bend<real> bent(const Args& a, const TermLaw<real>& law, real theta) {
#if TERM_TABLES
    if (law.style == ANGLE_TABLE) return tabulated_angle(table_of(law), segment_at(a, law, theta), theta);
#endif
    return angle_law(law, theta);
}

// link(k) is the vector from member k to member k + 1. It is asked once for each link, in their order.
template <class Link> DEVICE Share share_of(const Args& a, const Term& term, Link link) {
    const TermLaw<real>& law = law_of(a, term);
    const Vec b1 = link(0);
    if (term.kind == BOND || ONLY_BONDS) {
        const Interaction<real> bond = stretched(a, law, squared(b1));
        return {(term.role == 0 ? -b1 : b1) * bond.force_over_r, bond.energy};
    }
    const Vec b2 = link(1);
    const auto share = [](Angle<real> angle, Bend<real> bend) { return Share{angle.gradient * bend.torque, bend.energy}; };
    if (term.kind == ANGLE) {
        const Angle<real> theta = angle_of(b1, b2, real(term.role));
        return share(theta, bent(a, law, theta.radians));
    }
    const Angle<real> phi = dihedral_of(b1, b2, Vec(link(2)), real(term.role));
    return share(phi, IMPROPERS && term.kind == IMPROPER ? improper_law(law, phi.radians) : dihedral_law(law, phi.radians));
}
