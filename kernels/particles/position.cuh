// Arithmetic on positions. A coordinate is a signed fraction of the axis's period: see src/particles/position.rs.
#pragma once
#include "printed.cuh"

typedef Vector<real> Vec;
typedef Vector<double> Wide;

#if DOUBLE
typedef i64 fraction;
typedef u64 wrapping;
constexpr double SPAN = 18446744073709551616.0;
DEVICE fraction nearest_fraction(real x) { return __double2ll_rn(x); }
DEVICE int coarse(fraction f) { return int(f >> 32); }
#else
typedef int fraction;
typedef u32 wrapping;
constexpr double SPAN = 4294967296.0;
DEVICE fraction nearest_fraction(real x) { return __float2int_rn(x); }
DEVICE int coarse(fraction f) { return f; }
#endif

DEVICE u32 tag_of(const Position& p) { return u32(p.tag); }
DEVICE u32 index_of(const Position& p) { return tag_of(p) >> TYPE_BITS; }
DEVICE u32 type_of(const Position& p) { return tag_of(p) % (1 << TYPE_BITS); }

template <class Along> DEVICE auto by_axis(Along along) { return Vector<decltype(along(0))>{along(0), along(1), along(2)}; }

// From the centre of the box.
template <class T> DEVICE Vector<T> fractions(const Position& p) {
    return by_axis([&](int axis) { return T(p.at[axis]); });
}

// The subtraction wraps, and so finds the nearest image.
DEVICE fraction difference(fraction a, fraction b) { return fraction(wrapping(a) - wrapping(b)); }

// From the nearest image of `b` to `a`, in fractions.
template <class T> DEVICE Vector<T> since(const Position& a, const Position& b) {
    return by_axis([&](int axis) { return T(difference(a.at[axis], b.at[axis])); });
}

DEVICE Position moved(const Position& p, Vec fractions) {
    const auto along = [&](int axis) { return fraction(wrapping(p.at[axis]) + wrapping(nearest_fraction(fractions[axis]))); };
    return {{{along(0), along(1), along(2)}}, p.tag};
}

// The periodic images that a particle has passed through since it was at `anchor`.
DEVICE Vector<int> crossings(const Position& p, const Position& anchor) {
    return by_axis([&](int axis) {
        const fraction now = p.at[axis], then = anchor.at[axis];
        return int(difference(now, then) > 0 && now < then) - int(difference(now, then) < 0 && now > then);
    });
}

// From the centre of the box, in fractions. `a` has the anchors and their images.
template <class A> DEVICE Wide unwrapped(const A& a, u32 slot, const Position& p) {
    const Vector<int> image = a.images[index_of(p)] + crossings(p, a.anchors[slot]);
    return fractions<double>(p) + image.as<double>() * SPAN;
}

// How far along a side a position lies, as a fraction of 2^32. Beyond a wall is at the wall.
DEVICE u32 along_side(const Grid& grid, const Position& p, int axis) {
    const int at = coarse(p.at[axis]);
    return u32(grid.walls[axis] ? min(max(at, -(1 << 29)), (1 << 29) - 1) * 4 : at) ^ 0x80000000u;
}

DEVICE u32 cell_along(const Grid& grid, const Position& p, int axis) { return __umulhi(along_side(grid, p, axis), grid.cells[axis]); }

DEVICE u32 cell_of(const Grid& grid, const Position& p) {
    return cell_along(grid, p, 0) + grid.cells[0] * (cell_along(grid, p, 1) + grid.cells[1] * cell_along(grid, p, 2));
}

DEVICE u32 cell_count(const Grid& grid) { return grid.cells[0] * grid.cells[1] * grid.cells[2]; }

#define FOR_EACH(index, count) for (u32 index = thread_index(); index < (count); index += gridDim.x * blockDim.x)
