// What is made of a measured step: beads to draw, histograms, and whole velocities to go on from.
#include "common/noise.cuh"
#include "particles/position.cuh"

// From the centre of the box.
DEVICE Wide offset_of(const Measured& a, const Position& p) { return to_lengths(a.cell, fractions<double>(p)); }

DEVICE float value_of(const Portrait& portrait, u32 slot, const Position& p, u32 label) {
    const Measured& a = portrait.measured;
    const Row<double> row = row_of<double>(a.columns, index_of(p));
    if (row.pinned != 0) return portrait.pinned_value;
    switch (portrait.colouring) {
    case BY_SPEED: return sqrt(squared(a.whole_velocities[slot].xyz));
    case BY_ENERGY: return a.forces[slot].w;
    case BY_FORCE: return sqrt(squared(a.forces[slot].xyz));
    case BY_DISPLACEMENT: {
        if (!a.columns[ORIGINS]) return 0;
        return sqrt(squared((displacement(a.cell, unwrapped(a, slot, p), row.origins) - portrait.common_displacement).as<float>()));
    }
    case BY_COORDINATION: return label >> 8;
    case BY_STRUCTURE: return (label & 255) + 1;
    default: return type_of(p) + 1;
    }
}

KERNEL beads(const __grid_constant__ Portrait a) {
    FOR_EACH(slot, a.measured.count) {
        const Position p = a.measured.positions[slot];
        const Vector<float> at = (a.centre + offset_of(a.measured, p)).as<float>();
        const u32 label = a.labels ? a.labels[slot] : 0;
        const float radius = a.diameters[type_of(p)] * ((label & 255) == a.hidden ? -0.5f : 0.5f);
        const Array<float, 5> bead = {{at.x, at.y, at.z, radius, value_of(a, slot, p, label)}};
        a.beads[a.by_id ? index_of(p) : slot] = bead;
        if (index_of(p) % a.stride == 0) a.sample[index_of(p) / a.stride] = bead;
    }
}

// Replaces the stored velocities by whole ones, changed within the brush's ball.
KERNEL brush(const __grid_constant__ Brushing a) {
    FOR_EACH(slot, a.measured.count) {
        const Position p = a.measured.positions[slot];
        Quad v = a.measured.whole_velocities[slot];
        if (depth_in(a.brush.ball, a.measured.cell, fractions<double>(p)) >= 0) {
            const Array<double, 4> normal = random_normal<double>(a.seed, BRUSH_STREAM, a.stroke, index_of(p));
            v.xyz = brushed(a.brush, v.xyz.as<double>(), double(v.w), {normal[0], normal[1], normal[2]}).as<real>();
        }
        a.measured.velocities[slot] = v;
    }
}

// Counts the particles in the ball and the wanted one, and lists those that there is room for in any order.
KERNEL find_particles(const __grid_constant__ Finding a) {
    const Measured& all = a.measured;
    FOR_EACH(slot, all.count) {
        const Position p = all.positions[slot];
        if (index_of(p) != a.wanted && !(depth_in(a.ball, all.cell, fractions<double>(p)) >= 0)) continue;
        const u32 entry = atomicAdd(a.count, 1u);
        if (entry >= a.room) continue;
        const Quad force = all.forces[slot];
        a.found[entry] = {index_of(p), offset_of(all, p), all.whole_velocities[slot].xyz.as<double>(), force.xyz.as<double>(), force.w};
    }
}

// Counts the bins that `produce` hands to its argument: per block first, then in all.
template <class Produce> DEVICE void histogram(const Counting& a, Produce produce) {
    __shared__ u32 counts[BINS];
    for (u32 bin = threadIdx.x; bin < BINS; bin += blockDim.x) counts[bin] = 0;
    __syncthreads();
    produce([&](u32 bin) { atomicAdd(&counts[bin], 1u); });
    __syncthreads();
    for (u32 bin = threadIdx.x; bin < BINS; bin += blockDim.x) atomicAdd(&a.counts[bin], u64(counts[bin]));
}

// The same for the lengths below `range`, of which `produce` hands over the squares.
template <class Produce> DEVICE void histogram_of_lengths(const Counting& a, Produce produce) {
    const real limit = a.range * a.range, per_length = BINS / a.range;
    histogram(a, [&](auto count) {
        produce([&](real square) {
            if (square < limit) count(min(u32(sqrt(square) * per_length), u32(BINS - 1)));
        });
    });
}

KERNEL count_slices(const __grid_constant__ Counting a) {
    histogram(a, [&](auto count) {
        FOR_EACH(slot, a.measured.count) {
            const u64 depth = u32(coarse(a.measured.positions[slot].at[a.slices.axis])) - u32(a.slices.start);
            if (depth < a.slices.width) count(u32(depth * BINS / a.slices.width));
        }
    });
}

KERNEL count_speeds(const __grid_constant__ Counting a) {
    histogram_of_lengths(a, [&](auto count) { FOR_EACH(slot, a.measured.count) count(squared(a.measured.whole_velocities[slot].xyz)); });
}

// Lays the positions of every stride-th particle side by side.
KERNEL pick_centres(const __grid_constant__ Counting a) {
    FOR_EACH(slot, a.measured.count) {
        const Position p = a.measured.positions[slot];
        if (index_of(p) % a.stride == 0) a.centres[index_of(p) / a.stride] = p;
    }
}

// The grid's second dimension shares out the centres, so that a small system fills the GPU too.
KERNEL count_distances(const __grid_constant__ Counting a) {
    histogram_of_lengths(a, [&](auto count) {
        FOR_EACH(slot, a.measured.count) {
            const Position own = a.measured.positions[slot];
            for (u32 k = a.some_centres[0] + blockIdx.y; k < a.some_centres[1]; k += gridDim.y) {
                const Position centre = a.centres[k];
                if (tag_of(centre) != tag_of(own)) count(squared(to_lengths(a.cell, since<real>(own, centre))));
            }
        }
    });
}
