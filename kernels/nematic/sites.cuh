// The energy and force of single sites, wherever they lie.
#pragma once
#include "nematic/energy.cuh"

// Three successive coordinates along one axis, each times the axis's stride.
struct Triple {
    u32 behind, here, ahead;

    DEVICE u32 operator[](int offset) const { return offset < 0 ? +behind : offset > 0 ? +ahead : +here; }
};

DEVICE Triple triple(int at, int side, u32 stride) {
    return {((at == 0 ? side : at) - 1) * stride, at * stride, (at + 1 == side ? 0 : at + 1) * stride};
}

// The 27 sites round one, by their offset from it.
struct Stencil {
    static constexpr bool NEAR_OBJECTS = true;

    const stored* q;
    const u8* site_links;
    Triple x, y, z;

    DEVICE u32 index(Site offset) const { return x[offset.x] + y[offset.y] + z[offset.z]; }
    DEVICE Q at(Site offset) const { return load(q, index(offset)); }
    DEVICE u8 links(Site offset) const { return site_links[index(offset)]; }
};

DEVICE Stencil stencil_at(const Lattice& lattice, Site site) {
    const Site size = lattice.grid.size, s = lattice.grid.wrap(site);
    return {lattice.q, lattice.links, triple(s.x, size.x, 1), triple(s.y, size.y, size.x),
            triple(s.z, size.z, size.x * size.y)};
}

// The sum over the faces that a liquid site shares with objects.
DEVICE Anchoring anchored_faces(const Lattice& lattice, const Stencil& stencil, u32 links, Q q) {
    Anchoring sum = {};
    for (u32 left = links & FACES; left; left &= left - 1) {
        const u32 solid = stencil.index(face_offset(__ffs(left) - 1));
        const Q data = load(lattice.q, solid);
        const Cell cell = lattice.cells[solid];
        const real area = real(cell.area * (1.0 / 65535.0));
        const Anchoring one = anchoring(lattice.surfaces[cell.surface - 1], area, data, q);
        sum = {sum.energy + one.energy, sum.force + one.force, sum.stiffness + one.stiffness};
    }
    return sum;
}

DEVICE FieldTerms field_at(const Lattice& lattice, int which, u32 index) {
    Vector mapped = {};
    if (lattice.maps[which]) {
        const stored* site = lattice.maps[which] + 3 * u64(index);
        mapped = {{site[0], site[1], site[2]}};
    }
    return field_terms(lattice.k.fields[which], mapped);
}

DEVICE real field_energy(const Lattice& lattice, int which, u32 index, Q q) {
    const Vector uniform = lattice.k.fields[which].uniform;
    if (!lattice.maps[which] && dot(uniform, uniform) == 0) return 0;
    const FieldTerms field = field_at(lattice, which, index);
    return field.offset - real(0.5) * dot(field.force, q);
}

// Phase, distortion, anchoring, electric and magnetic.
struct Energies {
    real term[5];
};

// Of a liquid site.
DEVICE Energies energies(const Lattice& lattice, Site site) {
    const Stencil stencil = stencil_at(lattice, site);
    const Q q = stencil.at(HERE);
    const u32 index = stencil.index(HERE);
    return {{phase_energy(lattice.k, q), distortion_energy(lattice.k, stencil),
             anchored_faces(lattice, stencil, stencil.links(HERE), q).energy, field_energy(lattice, 0, index, q),
             field_energy(lattice, 1, index, q)}};
}
