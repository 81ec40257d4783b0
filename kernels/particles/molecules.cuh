// Bonds, angles and dihedrals. Their laws and their geometry are printed from src/laws/bonded.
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

// link(k) is the vector from member k to member k + 1. It is asked once for each link, in their order.
template <class Link> DEVICE Share share_of(const Args& a, const Term& term, Link link) {
    const TermLaw<real>& law = law_of(a, term);
    const Vec b1 = link(0);
    if (term.kind == BOND || ONLY_BONDS) {
        const Interaction<real> bond = bond_law(law, squared(b1));
        return {(term.role == 0 ? -b1 : b1) * bond.force_over_r, bond.energy};
    }
    const Vec b2 = link(1);
    const auto share = [](Angle<real> angle, Bend<real> bend) { return Share{angle.gradient * bend.torque, bend.energy}; };
    if (term.kind == ANGLE) {
        const Angle<real> theta = angle_of(b1, b2, real(term.role));
        return share(theta, angle_law(law, theta.radians));
    }
    const Angle<real> phi = dihedral_of(b1, b2, Vec(link(2)), real(term.role));
    return share(phi, dihedral_law(law, phi.radians));
}
