// The totals of a lattice. It is compiled in double precision, whatever the sites are stored in.
#include "nematic/reduction.cuh"
#include "nematic/sites.cuh"

// The energy by term, the number of liquid sites, and the sum of their Q.
KERNEL __launch_bounds__(THREADS) totals(const Totalling a) {
    double sums[11] = {};
    FOR_SPAN(number, a.span) {
        const Stencil stencil = stencil_at(a.lattice, site_of(a.lattice.block.own, number));
        if (stencil.links(HERE) == SOLID) continue;
        const Array<double, 5> e = energies(a.lattice, a.exact, stencil);
        const Value q = stencil.at(HERE);
        const double values[11] = {e[0], e[1], e[2], e[3], e[4], 1, q.xx, q.xy, q.xz, q.yy, q.yz};
#pragma unroll
        for (int i = 0; i < 11; ++i) sums[i] += values[i];
    }
    report_sums(a.reduction, sums);
}
