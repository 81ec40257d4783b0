// Bonds, angles and dihedrals. src/particles/molecules.rs has the same formulas, and the reasons.
#pragma once
#include "common/random.cuh"
#include "particles/potential.cuh"

// One particle's force from a term, and the whole term's energy and virial.
struct Share {
    Vec force;
    real energy, virial;
};

DEVICE Share bond(const Spring& spring, Vec from_partner) {
    const real r2 = squared(from_partner), k = spring.k, rest = spring.rest;
    Interaction bond;
    if (spring.n == 0) {
        const real r = sqrt(r2);
        bond = {k * (r - rest) * (r - rest), r > 0 ? -2 * k * (r - rest) / r : 0};
    } else {
        real slack = 1 - r2 / (rest * rest);
        if (slack <= 0) slack = __int_as_float(0x7fffffff);  // not a number, which stops the run
        bond = {real(-0.5) * k * rest * rest * log(slack), -k / slack};
        if (r2 < real(spring.core[0])) {
            const Interaction core = lennard_jones(spring.core[1], spring.core[2], r2);
            bond = {bond.energy + core.energy - real(spring.core[3]), bond.force_over_r + core.force_over_r};
        }
    }
    return {from_partner * bond.force_over_r, bond.energy, bond.force_over_r * r2};
}

DEVICE Share angle(const Spring& spring, Vec a, Vec b, u32 role) {
    Vec normal = cross(a, b);
    const real length = sqrt(squared(normal)), k = spring.k;
    const real excess = atan2(length, dot(a, b)) - real(spring.rest);
    normal = normal * (length > 0 ? 1 / length : 0);
    const Vec first = cross(a, normal) * (1 / squared(a)), last = cross(normal, b) * (1 / squared(b));
    const Vec gradient = role == 0 ? first : role == 2 ? last : -first - last;
    return {gradient * (-2 * k * excess), k * excess * excess, 0};
}

DEVICE Share dihedral(const Spring& spring, Vec b1, Vec b2, Vec b3, u32 role) {
    const Vec m = cross(b1, b2), n = cross(b2, b3);
    const real axis = sqrt(squared(b2)), k = spring.k, multiplicity = spring.n;
    real sine, cosine;
    turn((multiplicity * atan2(axis * dot(b1, n), dot(m, n)) - real(spring.rest)) * real(0.318309886183790672), sine, cosine);
    Vec gradient = {};
    if (squared(m) > 0 && squared(n) > 0) {
        const Vec first = m * (-axis / squared(m)), last = n * (axis / squared(n));
        const Vec lever = (last * dot(b3, b2) - first * dot(b1, b2)) * (1 / squared(b2));
        gradient = role == 0 ? first : role == 1 ? lever - first : role == 2 ? -lever - last : last;
    }
    return {gradient * (k * multiplicity * sine), k * (1 + cosine), 0};
}

DEVICE Share share_of(const Context& c, const Term& term) {
    const Spring& spring = c.a.springs.items[c.a.springs.starts[term.size - 2] + term.type];
    const auto member = [&](int k) { return c.positions()[c.a.slots[term.members[k]]]; };
    const Position p0 = member(0), p1 = member(1);
    const Vec b1 = c.separation(p1, p0);
    if (term.size == 2 || !ANGLES) return bond(spring, term.role == 0 ? -b1 : b1);
    const Position p2 = member(2);
    const Vec b2 = c.separation(p2, p1);
    if (term.size == 3) return angle(spring, -b1, b2, term.role);
    return dihedral(spring, b1, b2, c.separation(member(3), p2), term.role);
}
