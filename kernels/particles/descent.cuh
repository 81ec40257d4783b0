// Keeps a minimiser's moves from breaking FENE bonds. src/particles/cpu/descent.rs has the reasons.
#pragma once
#include "particles/molecules.cuh"

// Calls visit(vector from the partner, limit of its length) for each FENE bond of a particle.
template <class Visit> DEVICE void for_each_fene_bond(const Context& c, u32 index, Visit visit) {
    const Args& a = c.a;
    for (u32 k = a.terms.starts[index]; k < a.terms.starts[index + 1]; ++k) {
        const Term& term = a.terms.items[k];
        const double longest = law_of(a, term).longest;
        if (longest == 0) continue;
        const auto end = [&](u32 role) { return c.positions()[a.slots[term.members[role]]]; };
        visit(since<double>(end(term.role), end(1 - term.role)) * c.wide_unit(), longest);
    }
}

// The share of `shift` that the particle at `index` may take.
DEVICE double safe_share(const Context& c, u32 index, Wide shift) {
    constexpr double CEILING = 1 - 1e-5;
    const Args& a = c.a;
    double share = 1;
    if (CONSTRAINTS && a.cluster_of[index] != ~0u) {
        for (u32 k = a.members.starts[a.cluster_of[index]]; k < a.members.starts[a.cluster_of[index] + 1]; ++k) {
            for_each_fene_bond(c, a.members.items[k], [&](Wide link, double limit) {
                share = fmin(share, (limit - sqrt(squared(link))) / (8 * sqrt(squared(shift))));
            });
        }
        return share;
    }
    for_each_fene_bond(c, index, [&](Wide link, double limit) {
        const double length = sqrt(squared(link)), outward = 0.5 * dot(link, shift);
        const double growth = 0.5 * fmax(CEILING * limit - length, 0.0), room = 0.25 * growth * (2 * length + growth);
        share = fmin(share, (sqrt(outward * outward + squared(shift) * room) - outward) / squared(shift));
    });
    return share;
}
