// Symmetric traceless tensors, as in src/nematic/tensor.rs.
#pragma once
#include "common/real.cuh"

struct Vector {
    real c[3];

    DEVICE real& operator[](int i) { return c[i]; }
    DEVICE real operator[](int i) const { return c[i]; }
};

DEVICE Vector operator+(Vector u, Vector v) { return {{u[0] + v[0], u[1] + v[1], u[2] + v[2]}}; }
DEVICE Vector operator-(Vector u, Vector v) { return {{u[0] - v[0], u[1] - v[1], u[2] - v[2]}}; }
DEVICE Vector operator*(Vector v, real factor) { return {{v[0] * factor, v[1] * factor, v[2] * factor}}; }
DEVICE real dot(Vector u, Vector v) { return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]; }

DEVICE Vector cross(Vector u, Vector v) {
    return {{u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]}};
}

// Qxx, Qxy, Qxz, Qyy, Qyz. A spin fills the first three and leaves the others zero.
struct Q {
    real c[5];

    DEVICE Vector column(int axis) const {
        if (axis == 0) return {{c[0], c[1], c[2]}};
        if (axis == 1) return {{c[1], c[3], c[4]}};
        return {{c[2], c[4], -c[0] - c[3]}};
    }

    DEVICE Vector vector() const { return column(0); }
};

DEVICE Q operator+(Q a, Q b) {
    return {{a.c[0] + b.c[0], a.c[1] + b.c[1], a.c[2] + b.c[2], a.c[3] + b.c[3], a.c[4] + b.c[4]}};
}

DEVICE Q operator-(Q a, Q b) {
    return {{a.c[0] - b.c[0], a.c[1] - b.c[1], a.c[2] - b.c[2], a.c[3] - b.c[3], a.c[4] - b.c[4]}};
}

DEVICE Q operator*(Q q, real factor) {
    return {{q.c[0] * factor, q.c[1] * factor, q.c[2] * factor, q.c[3] * factor, q.c[4] * factor}};
}

DEVICE Vector operator*(Q q, Vector v) { return {{dot(q.column(0), v), dot(q.column(1), v), dot(q.column(2), v)}}; }

// By value, since a choice between two references would keep both out of the registers.
DEVICE Q either(bool first, Q a, Q b) {
#pragma unroll
    for (int c = 0; c < 5; ++c) a.c[c] = first ? a.c[c] : b.c[c];
    return a;
}

DEVICE Q of_vector(Vector v) { return {{v[0], v[1], v[2], 0, 0}}; }

// The traceless part of the symmetric matrix with these entries.
DEVICE Q traceless(real xx, real xy, real xz, real yy, real yz, real zz) {
    const real third = (xx + yy + zz) * real(1.0 / 3.0);
    return {{xx - third, xy, xz, yy - third, yz}};
}

// The symmetric traceless part of the matrix with these columns.
DEVICE Q of_columns(Vector x, Vector y, Vector z) {
    const real half = 0.5;
    return traceless(x[0], (x[1] + y[0]) * half, (x[2] + z[0]) * half, y[1], (y[2] + z[1]) * half, z[2]);
}

DEVICE Q outer(Vector u, Vector v) { return of_columns(u * v[0], u * v[1], u * v[2]); }

// tr(a b); for spins, twice their scalar product.
DEVICE real dot(Q a, Q b) {
    const real off_diagonal = a.c[1] * b.c[1] + a.c[2] * b.c[2] + a.c[4] * b.c[4];
    return 2 * off_diagonal + a.c[0] * b.c[0] + a.c[3] * b.c[3] + (a.c[0] + a.c[3]) * (b.c[0] + b.c[3]);
}

DEVICE real norm2(Q q) { return dot(q, q); }

// The traceless part of Q².
DEVICE Q squared(Q q) {
    const Vector x = q.column(0), y = q.column(1), z = q.column(2);
    return traceless(dot(x, x), dot(x, y), dot(x, z), dot(y, y), dot(y, z), dot(z, z));
}

DEVICE real determinant(Q q) {
    const real xx = q.c[0], xy = q.c[1], xz = q.c[2], yy = q.c[3], yz = q.c[4], zz = -xx - yy;
    return xx * (yy * zz - yz * yz) - xy * (xy * zz - yz * xz) + xz * (xy * yz - yy * xz);
}

DEVICE float larger(float a, float b) { return fmaxf(a, b); }
// Shorter than fmax, which has no instruction of its own in double precision.
DEVICE double larger(double a, double b) { return a > b ? a : b; }

DEVICE real largest_component(Q q) {
    return larger(larger(larger(fabs(q.c[0]), fabs(q.c[1])), larger(fabs(q.c[2]), fabs(q.c[3]))), fabs(q.c[4]));
}

// Whether no eigenvalue is below -1/2, and so none above 1.
DEVICE bool is_physical(Q q) {
    const real size = norm2(q);
    return (size <= real(1.5)) & (determinant(q) >= size * real(0.25) - real(0.125));
}

// The order parameter S.
DEVICE real largest_eigenvalue(Q q) {
    const real order = sqrt(norm2(q) * real(2.0 / 3.0));
    if (order <= real(DOUBLE ? 1.5e-154 : 1.1e-19)) return 0;
    const real cosine = 4 * determinant(q * (1 / order));
    return order * cospi(acos(fmin(fmax(cosine, real(-1)), real(1))) * real(0.10610329539459689));  // 1/3π
}

// Scaled to the edge of the physical range.
DEVICE Q clamped(Q q) { return q * (real(0.5) / largest_eigenvalue(q * real(-1))); }

// As a spin, scaled to length 1. One without a direction points along x.
DEVICE Q unit_spin(Q q) {
    const real length = sqrt(dot(q.vector(), q.vector()));
    return either(length > real(1e-12), of_vector(q.vector() * (1 / length)), Q{{1, 0, 0, 0, 0}});
}
