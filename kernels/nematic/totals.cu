// The totals of a lattice, as in src/nematic/cpu/sites.rs. It is always compiled in double precision.
#include "nematic/sites.cuh"
#include "nematic/sums.cuh"

struct Arguments {
    Lattice lattice;
    Tally tally;
    Span span;
};

// The energy by term, the number of liquid sites, and the sum of their Q.
KERNEL __launch_bounds__(THREADS) totals(const Arguments a) {
    const Lattice& lattice = a.lattice;
    double sums[11] = {};
    FOR_SPAN(number, a.span) {
        const Site site = lattice.own_site(number);
        const u32 index = lattice.grid.whole().index(site);
        if (lattice.links[index] == SOLID) continue;
        const Energies found = energies(lattice, site);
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
