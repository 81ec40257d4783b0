// What can be measured at one site, as in src/nematic/seeing/measures.rs.
#pragma once
#include "nematic/sites.cuh"

DEVICE Q as_tensor(Q q) { return SPINS ? outer(q.vector(), q.vector()) * real(1.5) : q; }

// Not inlined, so that every cell round a site gets the same bits for it.
__device__ __noinline__ Vector director(Q q) {
    const real order = largest_eigenvalue(q);
    Vector x = q.column(0), y = q.column(1), z = q.column(2);
    x[0] -= order, y[1] -= order, z[2] -= order;
    Vector longest = cross(x, y);
    const Vector second = cross(y, z), third = cross(z, x);
    if (dot(second, second) > dot(longest, longest)) longest = second;
    if (dot(third, third) > dot(longest, longest)) longest = third;
    const real length = sqrt(dot(longest, longest));
    return length > 0 ? longest * (1 / length) : Vector{{0, 0, 1}};
}

DEVICE real order(Grid grid, const Stencil& stencil) {
    Q sum = stencil.at(HERE);
    if (!SPINS) return largest_eigenvalue(sum);
    real count = 1;
#pragma unroll
    for (int number = 0; number < 6; ++number) {
        if (grid.size[number / 2] == 1 || stencil.links(HERE) & 1 << number) continue;
        sum = sum + stencil.at(face_offset(number));
        count += 1;
    }
    return sqrt(dot(sum.vector(), sum.vector())) / count;
}

DEVICE bool eigenvalues_are_below(Q q, real bound) {
    const real half_norm2 = norm2(q) / 2;
    return half_norm2 < 3 * bound * bound && determinant(q) < bound * (bound * bound - half_norm2);
}

DEVICE real degeneracy(Q q) {
    const real size = norm2(q), product = determinant(q);
    return larger(size * size * size - 54 * product * product, real(0));
}

DEVICE real biaxiality(Q q) { return norm2(q) > real(1e-12) ? degeneracy(q * (1 / sqrt(norm2(q)))) : 0; }

struct Density {
    Vector columns[3];

    DEVICE real trace() const { return columns[0][0] + columns[1][1] + columns[2][2]; }

    DEVICE real norm() const {
        return sqrt(dot(columns[0], columns[0]) + dot(columns[1], columns[1]) + dot(columns[2], columns[2]));
    }
};

DEVICE Density disclination_density(const Stencil& stencil) {
    const Gradient d = gradient(stencil);
    Density density = {};
#pragma unroll
    for (int j = 0; j < 3; ++j) {
#pragma unroll
        for (int alpha = 0; alpha < (SPINS ? 1 : 3); ++alpha) {
            const Vector turn = cross(d[(j + 1) % 3].column(alpha), d[(j + 2) % 3].column(alpha));
            density.columns[j] = density.columns[j] + turn * real(2);
        }
    }
    return density;
}
