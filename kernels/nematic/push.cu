// The elastic force on an object, as in src/nematic/cpu/push.rs, which explains it.
#include "nematic/masks.cuh"
#include "nematic/sites.cuh"
#include "nematic/sums.cuh"

struct Arguments {
    Lattice lattice;
    Tally tally;
    const Placed* objects;
    // For each site of `region`.
    float* shares;
    u32 count, index;
    // The local sites among which the mask of `objects[index]` lies.
    Region region;
    Span span;
};

KERNEL find_shares(const Arguments a) {
    const Region region = a.region;
    FOR_SPAN(local, a.span) {
        const Site site = region.corner + region.local(local);
        a.shares[local] = share_of_displacement(a.lattice.whole, a.objects, a.count, a.index, site + a.lattice.origin);
    }
}

constexpr int CENTRE = 6;

#define OVER_STAR(at) _Pragma("unroll") for (int at = 0; at <= CENTRE; ++at)

DEVICE Site star_offset(int at) { return face_offset(at) * (at != CENTRE); }

// Values on the six face neighbours of a site, and on the site itself.
struct Star {
    static constexpr bool NEAR_OBJECTS = true;

    Q values[CENTRE + 1];
    u8 own_links;

    DEVICE Q at(Site o) const {
        return values[o.x ? int(o.x > 0) : o.y ? 2 + (o.y > 0) : o.z ? 4 + (o.z > 0) : CENTRE];
    }

    DEVICE u8 links(Site) const { return own_links; }
};

DEVICE real bulk_energy(const Constants& k, const Star& star) {
    return phase_energy(k, star.values[CENTRE]) - k.bulk_energy + distortion_energy(k, star);
}

DEVICE real fields_energy(const Lattice& lattice, Site site, Q q) {
    const u32 index = lattice.grid.index(site);
    return field_energy(lattice, 0, index, q) + field_energy(lattice, 1, index, q);
}

DEVICE Q beyond(const Lattice& lattice, Site site, int axis, int sign) {
    return lattice.at(site + unit(axis, sign) * !(lattice.links_at(site) & face(axis, sign)));
}

DEVICE real push_of_site(const Lattice& lattice, Site site, const real (&shares)[CENTRE + 1], int axis) {
    const Constants& k = lattice.k;
    const real half = 0.5;
    Star own, shear;
    own.own_links = lattice.links_at(site);
    OVER_STAR(at) {
        const Site there = site + star_offset(at);
        own.values[at] = lattice.at(there);
        shear.values[at] =
            (beyond(lattice, there, axis, 1) - beyond(lattice, there, axis, -1)) * (shares[at] - shares[CENTRE]);
    }
    const Q q = own.values[CENTRE];
    const real unshifted = fields_energy(lattice, site, q) - bulk_energy(k, own);
    real sum = 0;
#pragma unroll 1
    for (int sign = -1; sign <= 1; sign += 2) {
        Star sheared = own, midway = own;
        real rise = 0;
        OVER_STAR(at) {
            sheared.values[at] = own.values[at] + shear.values[at] * (half * sign);
            const Q mean = (own.values[at] + beyond(lattice, site + star_offset(at), axis, sign)) * half;
            midway.values[at] = SPINS ? unit_spin(mean) : mean;
            if (at == 2 * axis + (sign > 0)) rise = shares[at] - shares[CENTRE];
        }
        const real pressure = 2 * bulk_energy(k, midway) + unshifted;
        const real field = fields_energy(lattice, site + unit(axis, sign), q);
        sum += half * sign * (distortion_energy(k, sheared) - rise * pressure - shares[CENTRE] * field);
    }
    return sum;
}

KERNEL __launch_bounds__(THREADS) push(const Arguments a) {
    const Lattice& lattice = a.lattice;
    const Region region = a.region;
    double sums[3] = {};
    FOR_SPAN(local, a.span) {
        const Site site = region.corner + region.local(local);
        real shares[CENTRE + 1];
        bool counts = (lattice.maps[0] || lattice.maps[1]) && a.shares[local] > 0;
        OVER_STAR(at) {
            u32 index;
            shares[at] = lattice.grid.locate(region, site + star_offset(at), index) ? a.shares[index] : 0.0f;
            counts |= shares[at] != shares[0];
        }
        if (!counts || !lattice.own.holds(lattice.grid.wrap(site)) || lattice.links_at(site) == SOLID) continue;
#pragma unroll 1
        for (int axis = 0; axis < 3; ++axis) {
            const real force = push_of_site(lattice, site, shares, axis);
#pragma unroll
            for (int i = 0; i < 3; ++i) sums[i] += i == axis ? force : 0;
        }
    }
    report_sums(a.tally, sums);
}
