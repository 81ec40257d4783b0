// The totals of a lattice and the force on an object, as in src/nematic/cpu/sites.rs.
#include "nematic/masks.cuh"
#include "nematic/sites.cuh"
#include "nematic/sums.cuh"

struct TotalsArguments {
    Lattice lattice;
    Tally tally;
};

// The energy by term, the number of liquid sites, and the sum of their Q.
KERNEL __launch_bounds__(THREADS) totals(const TotalsArguments a) {
    const Lattice& lattice = a.lattice;
    double sums[11] = {};
    FOR_EACH(index, lattice.grid.sites()) {
        if (lattice.links[index] == SOLID) continue;
        const Energies found = energies(lattice, lattice.grid.whole().local(index));
        const Q q = load(lattice.q, index);
        sums[5] += 1;
#pragma unroll
        for (int i = 0; i < 5; ++i) {
            sums[i] += found.term[i];
            sums[6 + i] += q.c[i];
        }
    }
    report_sums(a.tally, sums);
}

struct PushArguments {
    Lattice lattice;
    Tally tally;
    const Placed* objects;
    // For each site in the region of `objects[index]`.
    float* shares;
    u32 count, index;
};

KERNEL find_shares(const PushArguments a) {
    const Region region = a.objects[a.index].region;
    FOR_EACH(local, region.sites()) {
        const Site site = region.corner + region.local(local);
        a.shares[local] = share_of_displacement(a.lattice.grid, a.objects, a.count, a.index, site);
    }
}

DEVICE float share_at(const PushArguments& a, Region region, Site site) {
    u32 local;
    return a.lattice.grid.locate(region, site, local) ? a.shares[local] : 0.0f;
}

// The Ericksen stress, summed over the shell in which a virtual displacement fades.
KERNEL __launch_bounds__(THREADS) push(const PushArguments a) {
    const Lattice& lattice = a.lattice;
    const Region region = a.objects[a.index].region;
    double sums[3] = {};
    FOR_EACH(local, region.sites()) {
        const Site site = lattice.grid.wrap(region.corner + region.local(local));
        Vector slope;
#pragma unroll
        for (int axis = 0; axis < 3; ++axis) {
            slope[axis] = (share_at(a, region, site + unit(axis, 1)) - share_at(a, region, site - unit(axis, 1))) / 2;
        }
        const bool counts = lattice.maps[0] || lattice.maps[1] || slope[0] != 0 || slope[1] != 0 || slope[2] != 0;
        if (!counts || lattice.links_at(site) == SOLID) continue;
        const Stencil stencil = stencil_at(lattice, site);
        const Q q = stencil.at(HERE);
        const Gradient d = gradient(stencil);
        const Energies e = energies(lattice, site);
        const real pressure = e.term[0] - lattice.k.bulk_energy + e.term[1] + e.term[3] + e.term[4];
#pragma unroll
        for (int axis = 0; axis < 3; ++axis) {
            // Liquid that goes along also meets another field.
            real climb = 0;
#pragma unroll
            for (int which = 0; which < 2; ++which) {
                if (!lattice.maps[which]) continue;
                climb += real(0.5) * (field_energy(lattice, which, stencil.index(unit(axis, 1)), q) -
                                      field_energy(lattice, which, stencil.index(unit(axis, -1)), q));
            }
            sums[axis] += tension(lattice.k, q, d, slope, axis) - pressure * slope[axis] - a.shares[local] * climb;
        }
    }
    report_sums(a.tally, sums);
}
