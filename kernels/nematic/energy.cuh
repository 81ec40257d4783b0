// The discrete energy and its exact gradient, as in src/nematic/energy.rs, which derives them.
//
// A stencil has `at(offset)`, `links(offset)`, and NEAR_OBJECTS, which says whether it may meet one.
// Every offset is a constant once the loops are unrolled.
#pragma once
#include "common/random.cuh"
#include "nematic/lattice.cuh"

template <class S> DEVICE bool is_open(const S& stencil, Site from, int axis, int sign) {
    return !S::NEAR_OBJECTS || !(stencil.links(from) & face(axis, sign));
}

// The neighbour of `from`; behind a closed link, `from` itself.
template <class S> DEVICE Q across(const S& stencil, Site from, int axis, int sign) {
    return either(is_open(stencil, from, axis, sign), stencil.at(from + unit(axis, sign)), stencil.at(from));
}

template <class S> DEVICE Q central(const S& stencil, Site at, int axis) {
    return (across(stencil, at, axis, 1) - across(stencil, at, axis, -1)) * real(0.5);
}

struct Gradient {
    Q along[3];

    DEVICE Q operator[](int axis) const { return along[axis]; }
};

template <class S> DEVICE Gradient gradient(const S& stencil) {
    return {{central(stencil, HERE, 0), central(stencil, HERE, 1), central(stencil, HERE, 2)}};
}

DEVICE real phase_energy(const Constants& k, Q q) {
    const real size = norm2(q);
    return size * (k.a * real(0.5) + k.c * real(0.25) * size) + k.b * determinant(q);
}

// The terms of the elastic density beyond L1, for derivatives `d`.
DEVICE real anisotropic_density(const Constants& k, Q q, const Gradient& d) {
    real sum = 0;
#pragma unroll
    for (int i = 0; i < 3; ++i) {
#pragma unroll
        for (int j = 0; j < 3; ++j) {
            sum += k.l2 * dot(d[i].column(i), d[j].column(j)) + k.l3 * dot(d[i].column(j), d[j].column(i)) +
                   k.l6 * q.column(i)[j] * dot(d[i], d[j]);
        }
        const int next = (i + 1) % 3, last = (i + 2) % 3;
        sum += k.l4 * (dot(q.column(next), d[i].column(last)) - dot(q.column(last), d[i].column(next)));
    }
    return sum * real(0.5);
}

template <class S> DEVICE real distortion_energy(const Constants& k, const S& stencil) {
    const Q q = stencil.at(HERE);
    real sum = 0;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
        const Q ahead = across(stencil, HERE, axis, 1) - q, behind = across(stencil, HERE, axis, -1) - q;
        sum += k.l1 * real(0.25) * (norm2(ahead) + norm2(behind));
        if (GENERAL) {
            const Q bend = ahead + behind;
            const Vector along = bend.column(axis);
            sum += real(0.125) * ((k.l2 + k.l3) * dot(along, along) + k.l6 * q.column(axis)[axis] * norm2(bend));
        }
    }
    return GENERAL ? sum + anisotropic_density(k, q, gradient(stencil)) : sum;
}

// A field has the energy `offset - force·Q/2`.
struct FieldTerms {
    Q force;
    real offset;
};

DEVICE FieldTerms field_terms(const FieldConstants& field, Vector mapped) {
    const Vector h = field.uniform + mapped;
    if (SPINS) return {of_vector(h), 0};
    return {outer(h, h) * field.anisotropy, real(-0.5) * field.isotropic * dot(h, h)};
}

// What faces that are shared with an object add to a site.
struct Anchoring {
    real energy;
    Q force;
    real stiffness;
};

// `data` is what the object's site holds, and `area` the weight of the face.
DEVICE Anchoring anchoring(const Surface& surface, real area, Q data, Q q) {
    real w = real(surface.strength) * area;
    if (!surface.planar) {
        if (SPINS) w *= real(0.5);
        return {w * norm2(q - data), (data - q) * (4 * w), 4 * w};
    }
    const Vector normal = data.vector();
    if (SPINS) {
        const real out = dot(q.vector(), normal);
        return {w * out * out, data * (-2 * w * out), 4 * w};
    }
    const real half = 0.5, order = real(surface.order);
    const Vector turned = q * normal + normal * (half * order);
    const Vector u = turned - normal * (half * dot(normal, turned));
    const Vector d_normal = normal * dot(normal, u) + u * dot(normal, normal);
    const real usual = real(1.5) * order * order, excess = norm2(q) - usual;
    return {w * (2 * dot(u, d_normal) + excess * excess),
            (outer(normal, d_normal - normal * (half * dot(normal, d_normal))) + q * excess) * (-8 * w),
            w * (4 + 16 * usual + 24 * larger(excess, real(0)))};
}

// -[∂E/∂Q] while it is added up: a tensor, and a matrix of which the symmetric traceless part counts.
struct Molecular {
    Q tensor;
    Vector columns[3];

    DEVICE void add(Q q, real factor) { tensor = tensor + q * factor; }
    DEVICE void add(int column, Vector v, real factor) { columns[column] = columns[column] + v * factor; }
};

// `weight` times how the products of derivatives along `axis` and `other` at `site` change with
// the one along `axis`.
template <class S>
DEVICE void add_mixed(const Constants& k, const S& stencil, Site site, int axis, int other, real weight, Molecular& h) {
    const Q twice = across(stencil, site, other, 1) - across(stencil, site, other, -1);
    weight *= real(0.5);
    h.add(axis, twice.column(other), weight * k.l2);
    h.add(other, twice.column(axis), weight * k.l3);
    h.add(twice, weight * k.l6 * stencil.at(site).column(axis)[other]);
}

// What L2 to L6 add through one link.
template <class S> DEVICE void add_link(const Constants& k, const S& stencil, int axis, int sign, Molecular& h) {
    if (!is_open(stencil, HERE, axis, sign)) return;
    const int next = (axis + 1) % 3, last = (axis + 2) % 3;
    const Site there = unit(axis, sign);
    const real half = real(0.5) * sign;
    const Q q = stencil.at(HERE), neighbour = stencil.at(there), step = neighbour - q;
    h.add(axis, step.column(axis), k.l2 + k.l3);
    h.columns[axis][axis] -= real(0.25) * k.l6 * norm2(step);
    h.add(next, neighbour.column(last), -half * k.l4);
    h.add(last, neighbour.column(next), half * k.l4);
    h.add(step, real(0.5) * k.l6 * (q.column(axis)[axis] + neighbour.column(axis)[axis]));
    add_mixed(k, stencil, there, axis, next, half, h);
    add_mixed(k, stencil, there, axis, last, half, h);
    // This site's own mixed terms cancel between its two links, unless the other one is closed.
    if (!is_open(stencil, HERE, axis, -sign)) {
        add_mixed(k, stencil, HERE, axis, next, half, h);
        add_mixed(k, stencil, HERE, axis, last, half, h);
    }
}

// A sum of differences, which rounds less than the neighbours' sum would.
template <class S> DEVICE Q bend(const S& stencil, Q q, int axis) {
    return (across(stencil, HERE, axis, 1) - q) + (across(stencil, HERE, axis, -1) - q);
}

// The force of the phase, of the elasticity and of the uniform fields.
template <class S> DEVICE Q bulk_force(const Constants& k, const S& stencil) {
    const Q q = stencil.at(HERE);
    Molecular h = {(bend(stencil, q, 0) + bend(stencil, q, 1) + bend(stencil, q, 2)) * k.l1};
    if (!SPINS) h.tensor = h.tensor - q * (k.a + k.c * norm2(q)) - squared(q) * k.b;
    if (GENERAL) {
        const Gradient d = gradient(stencil);
#pragma unroll
        for (int axis = 0; axis < 3; ++axis) h.columns[axis][(axis + 1) % 3] = -k.l6 * dot(d[axis], d[(axis + 1) % 3]);
#pragma unroll
        for (int axis = 0; axis < 3; ++axis) {
            add_link(k, stencil, axis, 1, h);
            add_link(k, stencil, axis, -1, h);
        }
        h.tensor = h.tensor + of_columns(h.columns[0], h.columns[1], h.columns[2]);
    }
    return h.tensor * real(2) + k.pull;
}

// By how much the phase energy makes a site stiffer than the bulk.
DEVICE real excess_stiffness(const Constants& k, Q q) { return k.per_norm2 * larger(norm2(q) - k.usual_norm2, real(0)); }

// The part of `force` that turns `spin`.
DEVICE Q tangent(Q force, Q spin) {
    Q turning = force - spin * dot(force.vector(), spin.vector());
    if (PLANE_SPINS) turning.c[2] = 0;
    return turning;
}

constexpr u32 NOISE_STREAM = 0x4e10;

// A standard normal number along each of five orthonormal tensors, or three for spins.
DEVICE Q noise(u64 seed, u64 step, u64 site) {
    real n[4], m[4];
    random_normal(seed, NOISE_STREAM, step, site, n);
    const real root_half = 0.70710678118654752;
    if (SPINS) return of_vector(Vector{{n[0], n[1], n[2]}} * root_half);
    random_normal(seed, NOISE_STREAM + 1, step, site, m);
    const real d = n[3] * root_half, e = m[0] * real(0.40824829046386302);  // 1/√6
    return {{e + d, n[0] * root_half, n[1] * root_half, e - d, n[2] * root_half}};
}

// `value` after the thermal noise of one step, whose size is `kick`.
DEVICE Q jostled(Q value, real kick, u64 seed, u64 step, u64 site) {
    const Q push = (noise(seed, step, site) + noise(seed, step + 1, site)) * (real(0.5) * kick);
    if (!SPINS) return value + push;
    const Vector turn = PLANE_SPINS ? Vector{{0, 0, push.c[2]}} : push.vector(), spin = value.vector();
    const real angle = sqrt(dot(turn, turn));
    if (angle == 0) return value;
    const Vector axis = turn * (1 / angle), aside = cross(axis, spin);
    real sine, cosine;
    sincospi(angle * real(0.31830988618379067), &sine, &cosine);  // 1/π
    return of_vector(spin + aside * sine + cross(axis, aside) * (1 - cosine));
}
