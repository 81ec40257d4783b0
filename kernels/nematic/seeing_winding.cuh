// The topology of one lattice cell, as in src/nematic/seeing/winding.rs.
#pragma once
#include "nematic/seeing_measures.cuh"

// The numbers of `Mark`; 0 to 2 are the normals of pierced faces.
constexpr u32 HEDGEHOG = 3, ANTI_HEDGEHOG = 4, CORE = 5;

DEVICE Site corner_offset(int corner) { return {corner & 1, corner >> 1 & 1, corner >> 2}; }

// Bit n of `solid` says that corner n is in an object.
DEVICE bool is_calm(const Stencil& stencil, u32 solid) {
    const Q first = stencil.at(HERE);
    const real size = norm2(first), product = determinant(first);
    bool calm = SPINS || (product > 0 && 216 * product * product > size * size * size);
#pragma unroll
    for (int corner = 1; corner < 8; ++corner) {
        const Q q = stencil.at(corner_offset(corner));
        const bool near = SPINS ? dot(q.vector(), first.vector()) > real(0.1) : norm2(q - first) < size / 4;
        calm &= near || solid >> corner & 1;
    }
    return calm;
}

// With its rounding spelled out, since the four faces round a link must agree on it.
DEVICE bool is_flipped(Vector from, Vector to) {
    if (SPINS) return (from[1] < 0) != (to[1] < 0) && (from[1] * to[0] < from[0] * to[1]) == (to[1] < 0);
    return fma(from[0], to[0], fma(from[1], to[1], from[2] * to[2])) < 0;
}

// Half the solid angle of a triangle. Not inlined, since two cells must agree on it.
__device__ __noinline__ real half_angle(Vector u, Vector v, Vector w) {
    return atan2(dot(u, cross(v, w)), 1 + dot(u, v) + dot(v, w) + dot(w, u));
}

DEVICE real half_angle_of_face(const Vector (&spins)[8], int normal, int low) {
    const int a = 1 << (normal + 1) % 3, b = 1 << (normal + 2) % 3;
    return half_angle(spins[low], spins[low | a], spins[low | a | b]) +
           half_angle(spins[low], spins[low | a | b], spins[low | b]);
}

// Calls `mark` with what the stencil's site owns, if tr Q² reaches `least_norm2` at some corner of its cell.
template <class Marker> DEVICE void inspect(const Stencil& stencil, real least_norm2, Marker mark) {
    u32 solid = 0;
#pragma unroll
    for (int corner = 0; corner < 8; ++corner) solid |= (stencil.links(corner_offset(corner)) == SOLID) << corner;
    if (solid & 1 || is_calm(stencil, solid)) return;

    bool ordered = false;
#pragma unroll
    for (int corner = 0; corner < 8; ++corner) {
        ordered |= !(solid >> corner & 1) && norm2(stencil.at(corner_offset(corner))) >= least_norm2;
    }
    if (!ordered) return;

    Vector n[8];
#pragma unroll
    for (int corner = 0; corner < 8; ++corner) {
        const Q q = stencil.at(corner_offset(corner));
        n[corner] = SPINS ? q.vector() : director(q);
    }
    if (SPINS && !PLANE_SPINS) {
        real sum = 0;
#pragma unroll
        for (int normal = 0; normal < 3; ++normal) {
            sum += half_angle_of_face(n, normal, 1 << normal) - half_angle_of_face(n, normal, 0);
        }
        const int count = solid ? 0 : int(fabs(sum) * real(0.15915494309189535) + real(0.5));  // 1/2π
        for (int one = 0; one < count; ++one) mark(sum > 0 ? HEDGEHOG : ANTI_HEDGEHOG);
        return;
    }
#pragma unroll
    for (int normal = 0; normal < 3; ++normal) {
        const int a = 1 << (normal + 1) % 3, b = 1 << (normal + 2) % 3;
        const bool odd = is_flipped(n[0], n[a]) ^ is_flipped(n[0], n[b]) ^ is_flipped(n[a], n[a | b]) ^
                         is_flipped(n[b], n[a | b]);
        if (odd && !(solid & (1 << a | 1 << b | 1 << (a | b)))) mark(normal);
    }
}
