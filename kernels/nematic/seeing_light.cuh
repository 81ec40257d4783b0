// The polarising microscope, as in src/nematic/seeing/microscope.rs, which explains the fields.
#pragma once
#include "nematic/seeing_measures.cuh"

constexpr int WAVES = 16;

struct Pair {
    float x, y;
};

struct Light {
    float part[4];
};

struct Rays {
    Site first, across, up, along;
    int counts[2], depth, plane[2];
    float path, wavenumbers[2];
    Pair polariser, analyser, plate;
    Light weights[WAVES];
};

struct Beam {
    float xr[WAVES], xi[WAVES], yr[WAVES], yi[WAVES];

    DEVICE void retard(Pair retarder, const Rays& rays) {
        const float length = sqrtf(retarder.x * retarder.x + retarder.y * retarder.y);
        if (length == 0) return;
        const Pair axis = {retarder.x / length, retarder.y / length};
        Pair phase, advance;
        sincosf(0.5f * rays.wavenumbers[0] * length, &phase.y, &phase.x);
        sincosf(0.5f * rays.wavenumbers[1] * length, &advance.y, &advance.x);
#pragma unroll
        for (int wave = 0; wave < WAVES; ++wave) {
            const float c = phase.y * axis.x, s = phase.y * axis.y;
            const Pair x = {xr[wave], xi[wave]}, y = {yr[wave], yi[wave]};
            xr[wave] = phase.x * x.x - c * x.y - s * y.y;
            xi[wave] = phase.x * x.y + c * x.x + s * y.x;
            yr[wave] = phase.x * y.x - s * x.y + c * y.y;
            yi[wave] = phase.x * y.y + s * x.x - c * y.x;
            phase = {phase.x * advance.x - phase.y * advance.y, phase.y * advance.x + phase.x * advance.y};
        }
    }
};

DEVICE Light trace(const Lattice& lattice, const Rays& rays, int pixel) {
    const Site entry = rays.first + rays.across * (pixel % rays.counts[0]) + rays.up * (pixel / rays.counts[0]);
    const int a = rays.plane[0], b = rays.plane[1];
    Beam beam = {};
#pragma unroll
    for (int wave = 0; wave < WAVES; ++wave) beam.xr[wave] = rays.polariser.x, beam.yr[wave] = rays.polariser.y;
    for (int step = 0; step < rays.depth; ++step) {
        const Site site = entry + rays.along * step;
        if (lattice.links_at(site) == SOLID) continue;
        const Q q = as_tensor(lattice.at(site));
        const Vector right = q.column(a), up = q.column(b);
        beam.retard({float(right[a] - up[b]) * rays.path, float(2 * right[b]) * rays.path}, rays);
    }
    beam.retard(rays.plate, rays);
    Light light = {};
#pragma unroll
    for (int wave = 0; wave < WAVES; ++wave) {
        const Pair passed = {rays.analyser.x * beam.xr[wave] + rays.analyser.y * beam.yr[wave],
                             rays.analyser.x * beam.xi[wave] + rays.analyser.y * beam.yi[wave]};
#pragma unroll
        for (int part = 0; part < 4; ++part) {
            light.part[part] += rays.weights[wave].part[part] * (passed.x * passed.x + passed.y * passed.y);
        }
    }
    return light;
}
