// Sites, their neighbours, and what the site map says of each, as in src/nematic/grid.rs.
#pragma once
#include "common/real.cuh"

struct Site {
    int x, y, z;

    DEVICE int operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

#define HERE (Site{0, 0, 0})

DEVICE Site operator+(Site a, Site b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
DEVICE Site operator-(Site a, Site b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
DEVICE Site operator*(Site a, int factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
DEVICE Site unit(int axis, int sign) { return {axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0}; }

// The bits of a site's links: the six face neighbours that are part of an object, whether one of
// the twelve edge neighbours is, and whether the site itself is.
constexpr u8 FACES = 63, EDGE = 64, SOLID = 128;

DEVICE u8 face(int axis, int sign) { return 1 << (2 * axis + (sign > 0)); }

// The offset of the face neighbour whose bit is `1 << number`.
DEVICE Site face_offset(int number) { return unit(number / 2, number % 2 ? 1 : -1); }

// Who owns a site.
struct alignas(4) Cell {
    u16 surface, area;
};

// A box of sites, no larger than the lattice. It may reach across the periodic sides.
struct Region {
    Site corner, size;

    DEVICE u32 sites() const { return u32(size.x) * size.y * size.z; }
    DEVICE u32 index(Site local) const { return local.x + size.x * (local.y + u32(size.y) * local.z); }

    // Whether `site` itself, and not some image of it, lies inside.
    DEVICE bool holds(Site site) const {
        const Site s = site - corner;
        return u32(s.x) < u32(size.x) && u32(s.y) < u32(size.y) && u32(s.z) < u32(size.z);
    }

    DEVICE Site local(u32 index) const {
        const u32 row = index / size.x;
        return {int(index % size.x), int(row % size.y), int(row / size.y)};
    }
};

DEVICE int wrapped(int x, int side) {
    if (u32(x) < u32(side)) return x;
    x %= side;
    return x < 0 ? x + side : x;
}

// The periodic lattice.
struct Grid {
    Site size;

    DEVICE Region whole() const { return {HERE, size}; }
    DEVICE u32 sites() const { return whole().sites(); }
    DEVICE Site wrap(Site s) const { return {wrapped(s.x, size.x), wrapped(s.y, size.y), wrapped(s.z, size.z)}; }

    // Of any image of a site, with x changing fastest.
    DEVICE u32 index(Site site) const { return whole().index(wrap(site)); }

    // Whether some image of `site` lies in `region`, and at which index of it.
    DEVICE bool locate(Region region, Site site, u32& index) const {
        const Site local = wrap(site - region.corner);
        index = region.index(local);
        return local.x < region.size.x && local.y < region.size.y && local.z < region.size.z;
    }
};

// The numbers that one of several launches takes: `Span` of src/nematic/kernels.rs.
struct Span {
    u32 first, end;
};

// These share numbers out over the threads of a launch: those of a span, or all below `count`.
#define FOR_SPAN(index, span) \
    for (u32 index = (span).first + thread_index(), index##_end = (span).end; index < index##_end; \
         index += gridDim.x * blockDim.x)
#define FOR_EACH(index, count) FOR_SPAN(index, (Span{0, u32(count)}))
