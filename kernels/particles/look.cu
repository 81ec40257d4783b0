// What is made of a measured step: beads to draw, histograms, and whole velocities to go on from.
#include "particles/hands.cuh"
#include "particles/measured.cuh"

struct Bead {
    float x, y, z, radius, value;
};

enum Colouring { BY_TYPE, BY_SPEED, BY_ENERGY, BY_MOLECULE, BY_FORCE, BY_DISPLACEMENT, BY_COORDINATION, BY_STRUCTURE };

struct Slices {
    u32 axis, start;
    u64 width;
};

struct Look : Measured {
    Bead* beads;
    u64* counts;
    Wide centre, shift;
    double range;
    Slices slices;
    float radii[1 << TYPE_BITS];
    u32 colouring, stride, centres[2];
};
static_assert(sizeof(Look) == LOOK_BYTES, "the Rust twin differs");

struct Portrait {
    Look look;
    Bead* sample;
    const u32* labels;
    const Position* anchors;
    const Vector<int>* images;
    const Wide* origins;
    const u32* pinned;
    Wide size;
    u32 by_id, hidden;
};
static_assert(sizeof(Portrait) == PORTRAIT_BYTES, "the Rust twin differs");

DEVICE float value_of(const Portrait& portrait, u32 slot, const Position& p, u32 label) {
    const Look& a = portrait.look;
    if (is_pinned(portrait.pinned, p.index())) return -1e30f;  // Bead::PINNED
    switch (a.colouring) {
    case BY_SPEED: return sqrt(squared(a.whole_velocities[slot].xyz));
    case BY_ENERGY: return a.forces[slot].w;
    case BY_FORCE: return sqrt(squared(a.forces[slot].xyz));
    case BY_DISPLACEMENT: {
        if (!portrait.origins) return 0;
        const Wide image = (portrait.images[p.index()] + crossings(p, portrait.anchors[slot])).as<double>();
        const Wide place = (p.fractions<double>() + image * SPAN) * a.unit;
        return sqrt(squared((place - portrait.origins[p.index()] * portrait.size - a.shift).as<float>()));
    }
    case BY_COORDINATION: return label >> 8;
    case BY_STRUCTURE: return (label & 255) + 1;
    default: return p.type() + 1;
    }
}

KERNEL beads(const __grid_constant__ Portrait portrait) {
    const Look& a = portrait.look;
    FOR_EACH(slot, a.count) {
        const Position p = a.positions[slot];
        const Vector<float> at = (a.centre + a.at(p)).as<float>();
        const u32 label = portrait.labels ? portrait.labels[slot] : 0;
        const float radius = (label & 255) == portrait.hidden ? -a.radii[p.type()] : a.radii[p.type()];
        const Bead bead = {at.x, at.y, at.z, radius, value_of(portrait, slot, p, label)};
        a.beads[portrait.by_id ? p.index() : slot] = bead;
        if (p.index() % a.stride == 0) portrait.sample[p.index() / a.stride] = bead;
    }
}

KERNEL settle(const __grid_constant__ Look a) {
    FOR_EACH(slot, a.count) a.velocities[slot].xyz = (a.whole_velocities[slot].xyz.as<double>() + a.shift).as<real>();
}

// Counts the bins that `produce` hands to its argument: per block first, then in all.
template <class Produce> DEVICE void histogram(const Look& a, Produce produce) {
    __shared__ u32 counts[BINS];
    for (u32 bin = threadIdx.x; bin < BINS; bin += blockDim.x) counts[bin] = 0;
    __syncthreads();
    produce([&](u32 bin) { atomicAdd(&counts[bin], 1u); });
    __syncthreads();
    for (u32 bin = threadIdx.x; bin < BINS; bin += blockDim.x) atomicAdd(&a.counts[bin], u64(counts[bin]));
}

// The same for the lengths below `range`, of which `produce` hands over the squares.
template <class Produce> DEVICE void histogram_of_lengths(const Look& a, Produce produce) {
    const real limit = a.range * a.range, per_length = BINS / a.range;
    histogram(a, [&](auto count) {
        produce([&](real square) {
            if (square < limit) count(min(u32(sqrt(square) * per_length), u32(BINS - 1)));
        });
    });
}

KERNEL count_slices(const __grid_constant__ Look a) {
    histogram(a, [&](auto count) {
        FOR_EACH(slot, a.count) {
            const Position p = a.positions[slot];
            const u64 depth = u32(coarse(a.slices.axis == 0 ? p.x : a.slices.axis == 1 ? p.y : p.z)) - a.slices.start;
            if (depth < a.slices.width) count(u32(depth * BINS / a.slices.width));
        }
    });
}

KERNEL count_speeds(const __grid_constant__ Look a) {
    histogram_of_lengths(a, [&](auto count) { FOR_EACH(slot, a.count) count(squared(a.whole_velocities[slot].xyz)); });
}

// Lays the positions of every stride-th particle side by side, where the beads would go.
KERNEL pick_centres(const __grid_constant__ Look a) {
    FOR_EACH(slot, a.count) {
        const Position p = a.positions[slot];
        if (p.index() % a.stride == 0) reinterpret_cast<Position*>(a.beads)[p.index() / a.stride] = p;
    }
}

// The grid's second dimension shares out the centres, so that a small system fills the GPU too.
KERNEL count_distances(const __grid_constant__ Look a) {
    const Position* centres = reinterpret_cast<const Position*>(a.beads);
    const Vec unit = a.unit.as<real>();
    histogram_of_lengths(a, [&](auto count) {
        FOR_EACH(slot, a.count) {
            const Position own = a.positions[slot];
            for (u32 k = a.centres[0] + blockIdx.y; k < a.centres[1]; k += gridDim.y) {
                const Position centre = centres[k];
                if (centre.tag() != own.tag()) count(squared(since<real>(own, centre) * unit));
            }
        }
    });
}
