// Arithmetic on whole arrays of tensors, for L-BFGS, seeding and a change of precision.
#include "nematic/energy.cuh"
#include "nematic/sums.cuh"

// MOST_TERMS of src/nematic/backend.rs.
constexpr int MOST_TERMS = 12;

struct Terms {
    Tally tally;
    real* vector;
    const real* others[MOST_TERMS];
    double factors[MOST_TERMS];
    u32 count, sites;
};

KERNEL combine(const Terms a) {
    FOR_EACH(index, a.sites) {
        Q sum = {};
#pragma unroll
        for (int i = 0; i < MOST_TERMS; ++i) {
            if (i < a.count) sum = sum + load(a.others[i], index) * real(a.factors[i]);
        }
        store(a.vector, index, sum);
    }
}

// `dot` with every product in double precision, where the small steps near a minimum cannot underflow.
DEVICE double wide_dot(Q a, Q b) {
    double sum = 0;
#pragma unroll
    for (int c = 0; c < 5; ++c) sum += double(a.c[c]) * b.c[c];
    return 2 * sum + double(a.c[0]) * b.c[3] + double(a.c[3]) * b.c[0];
}

KERNEL __launch_bounds__(THREADS) dots(const Terms a) {
    double sums[MOST_TERMS] = {};
    FOR_EACH(index, a.sites) {
        const Q own = load(a.vector, index);
#pragma unroll
        for (int i = 0; i < MOST_TERMS; ++i) {
            if (i < a.count) sums[i] += wide_dot(own, load(a.others[i], index));
        }
    }
    report_sums(a.tally, sums);
}

struct Displacement {
    Lattice lattice;
    Tally tally;
    real* by;
    double limit;
};

// Writes the next Q over the previous one, and counts the sites that were clamped.
KERNEL __launch_bounds__(THREADS) displace(const Displacement a) {
    real clamps = 0;
    FOR_EACH(number, a.lattice.own.sites()) {
        const u32 index = a.lattice.grid.whole().index(a.lattice.own_site(number));
        if (a.lattice.links[index] == SOLID) continue;
        const Q q = load(a.lattice.q, index), wanted = load(a.by, index);
        const Q next = confined(q + wanted * fmin(real(a.limit) / sqrt(norm2(wanted)), real(1)), clamps);
        store(a.lattice.previous, index, next);
        store(a.by, index, next - q);
    }
    const double sums[1] = {clamps};
    report_sums(a.tally, sums);
}

// The lattice, and `Seeding` of src/nematic/seeding.rs.
struct Nucleation {
    Lattice lattice;
    double center[3], radius, below, amplitude, offset[5], least_size;
    Site grain;
    u32 unused;
    u64 seed, step;
    Span span;
};

KERNEL nucleate(const Nucleation a) {
    FOR_SPAN(number, a.span) {
        const Site local = a.lattice.own_site(number), site = local + a.lattice.origin;
        const u32 index = a.lattice.grid.whole().index(local);
        const Q q = load(a.lattice.q, index);
        if (a.lattice.links[index] == SOLID || norm2(q) >= a.below * a.below) continue;
        double distance_squared = 0;
#pragma unroll
        for (int axis = 0; axis < 3; ++axis) {
            const double side = a.lattice.whole.size[axis], offset = site[axis] - a.center[axis];
            const double nearest = offset - side * floor(offset / side + 0.5);
            distance_squared += nearest * nearest;
        }
        if (sqrt(distance_squared) > a.radius) continue;
        const Site corner = local - Site{site.x % a.grain.x, site.y % a.grain.y, site.z % a.grain.z};
        Q value = noise(a.seed, a.step, a.lattice.number(corner)) * real(a.amplitude);
        if (a.least_size > 0) {
#pragma unroll
            for (int c = 0; c < 5; ++c) value.c[c] += real(a.offset[c]);
            value = q + value * larger(sqrt(norm2(q)), real(a.least_size));
        }
        if (PLANE_SPINS) value.c[2] = 0;
        real clamps = 0;
        value = confined(value, clamps);
        store(a.lattice.q, index, value);
        store(a.lattice.previous, index, value);
    }
}

struct Conversion {
    const real* from;
#if DOUBLE
    float* to;
#else
    double* to;
#endif
    u64 count;
};

KERNEL convert(const Conversion a) {
    for (u64 i = thread_index(); i < a.count; i += gridDim.x * blockDim.x) a.to[i] = a.from[i];
}
