// Looking at a lattice: `Eyes` of src/nematic/seeing/eyes.rs. These kernels only read the sites.
#include "nematic/seeing_light.cuh"
#include "nematic/seeing_winding.cuh"

struct Searching {
    const Lattice* lattice;
    // The number of marks, then the first `room` of them in any order.
    u64* found;
    u64 room;
    double bound;
    Span span;
};
static_assert(sizeof(Searching) == 40);

DEVICE void mark(const Searching& a, u32 index, u32 what) {
    const u64 place = atomicAdd(a.found, u64(1));
    if (place < a.room) a.found[1 + place] = u64(index) << 3 | what;
}

KERNEL find_windings(const Searching a) {
    const Lattice& lattice = *a.lattice;
    FOR_SPAN(number, a.span) {
        const Stencil stencil = stencil_at(lattice, lattice.own_site(number));
        inspect(stencil, real(a.bound), [&](u32 what) { mark(a, stencil.index(HERE), what); });
    }
}

KERNEL find_cores(const Searching a) {
    const Lattice& lattice = *a.lattice;
    const real bound = a.bound;
    FOR_SPAN(number, a.span) {
        const Stencil stencil = stencil_at(lattice, lattice.own_site(number));
        const bool low = SPINS ? order(lattice.grid, stencil) < bound : eigenvalues_are_below(stencil.at(HERE), bound);
        if (low && stencil.links(HERE) != SOLID) mark(a, stencil.index(HERE), CORE);
    }
}

// `Measure` of src/scene/view.rs, and then the probes of several numbers.
enum class Probe : u32 { None, Order, Determinant, Degeneracy, Biaxiality, Energy, Disclination, Charge, Tensor, Density };

struct Probing {
    const Lattice* lattice;
    const u64* sites;
    float* values;
    Span span;
    u32 width;
    Probe probe;
};
static_assert(sizeof(Probing) == 40);

DEVICE real measure(const Lattice& lattice, Site site, const Stencil& stencil, Probe probe) {
    const Q tensor = as_tensor(stencil.at(HERE));
    switch (probe) {
        case Probe::Order: return order(lattice.grid, stencil);
        case Probe::Determinant: return determinant(tensor);
        case Probe::Degeneracy: return degeneracy(tensor);
        case Probe::Biaxiality: return biaxiality(tensor);
        case Probe::Energy: {
            const Energies e = energies(lattice, site);
            return e.term[0] + e.term[1] + e.term[2] + e.term[3] + e.term[4];
        }
        case Probe::Disclination: return disclination_density(stencil).norm();
        case Probe::Charge: return disclination_density(stencil).trace();
        default: return 0;
    }
}

KERNEL probe(const Probing a) {
    const Lattice& lattice = *a.lattice;
    FOR_SPAN(number, a.span) {
        const Site site = lattice.grid.whole().local(a.sites[number]);
        const Stencil stencil = stencil_at(lattice, site);
        float* values = a.values + u64(number) * a.width;
        if (stencil.links(HERE) == SOLID) {
            for (u32 i = 0; i < a.width; ++i) values[i] = __int_as_float(0x7fc00000);  // NaN
        } else if (a.probe == Probe::Tensor) {
            const Q q = stencil.at(HERE);
#pragma unroll
            for (int c = 0; c < 5; ++c) values[c] = q.c[c];
        } else if (a.probe == Probe::Density) {
            const Density density = disclination_density(stencil);
#pragma unroll
            for (int i = 0; i < 9; ++i) values[i] = density.columns[i % 3][i / 3];
        } else {
            values[0] = measure(lattice, site, stencil, a.probe);
        }
    }
}

struct Transmitting {
    const Lattice* lattice;
    Light* pixels;
    Rays rays;
    Span span;
};
static_assert(sizeof(Transmitting) == 384);

KERNEL transmit(const Transmitting a) {
    FOR_SPAN(pixel, a.span) a.pixels[pixel] = trace(*a.lattice, a.rays, pixel);
}
