// A lattice in device memory. Programs define KIND as `Kind` of src/nematic/material.rs.
#pragma once
#include "nematic/grid.cuh"
#include "nematic/tensor.cuh"

constexpr bool GENERAL = KIND == 1, PLANE_SPINS = KIND == 2, SPINS = KIND >= 2;

// What the arrays hold. A program that defines WIDENS reads single precision, and works in double.
#ifdef WIDENS
typedef float stored;
#else
typedef real stored;
#endif

// An array of tensors holds groups of 32 sites, each one component after the other. A warp then
// reads whole cache lines, and the five components of a site share one address computation.
constexpr u32 GROUP = 32;

DEVICE u64 first_component(u32 index) { return index + u64(index / GROUP) * (4 * GROUP); }

DEVICE Q load(const stored* array, u32 index) {
    const stored* site = array + first_component(index);
    return {{site[0], site[GROUP], site[2 * GROUP], SPINS ? 0 : site[3 * GROUP], SPINS ? 0 : site[4 * GROUP]}};
}

DEVICE void store(stored* array, u32 index, Q q) {
    stored* site = array + first_component(index);
#pragma unroll
    for (int c = 0; c < (SPINS ? 3 : 5); ++c) site[c * GROUP] = q.c[c];
}

// These three are described in src/nematic/constants.rs.
struct FieldConstants {
    Vector uniform;
    real anisotropy, isotropic;
};

struct Constants {
    real a, b, c, l1, l2, l3, l4, l6;
    FieldConstants fields[2];
    Q pull;
    real bulk_energy, usual_norm2, per_norm2, softening, kick;
};

struct Surface {
    double strength, order;
    u64 planar;
};

struct Lattice {
    // Inside an object, both hold its anchoring data.
    stored* q;
    stored* previous;
    u8* links;
    Cell* cells;
    const Surface* surfaces;
    // What the electric and the magnetic field add at each site, three numbers each, or null.
    const stored* maps[2];
    // These four are `Block` of src/nematic/block.rs: the local sites, those of them that are this
    // rank's own, and where they lie in the whole lattice.
    Grid grid;
    Region own;
    Site origin;
    Grid whole;
    u32 unused;
    Constants k;

    DEVICE Q at(Site site) const { return load(q, grid.index(site)); }
    DEVICE u8 links_at(Site site) const { return links[grid.index(site)]; }
    DEVICE Site own_site(u32 number) const { return own.corner + own.local(number); }

    // The index in the whole lattice of an own site, which keys its random numbers.
    DEVICE u64 number(Site site) const {
        const Site s = site + origin;
        return s.x + whole.size.x * (s.y + u64(whole.size.y) * s.z);
    }
};

// A unit spin, or a Q in the physical range; `clamps` counts how often that took clamping.
DEVICE Q confined(Q value, real& clamps) {
    if (SPINS) return unit_spin(value);
    if (is_physical(value)) return value;
    clamps += 1;
    return clamped(value);
}
