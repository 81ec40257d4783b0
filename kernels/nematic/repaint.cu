// Making the sites of a region follow the objects, as in src/nematic/cpu/repaint.rs. The new values
// go over the previous Q first, so that all are made from the old state.
#include "nematic/masks.cuh"

// Of src/nematic/block.rs.
constexpr int HALO = 2;

struct Arguments {
    Lattice lattice;
    const Placed* objects;
    u32 count;
    // In the whole lattice, and the local sites among which it lies.
    Region region, covering;
    // The object that takes the field along, its move, and how far its hold reaches; or -1.
    int carrier;
    Site shift;
    float carry_distance;
    Span span;
};

DEVICE Q liquid_value(const Arguments& a, Site site) {
    const Lattice& lattice = a.lattice;
    const bool carried =
        a.carrier >= 0 && a.objects[a.carrier].distance(lattice.whole, site + lattice.origin) <= a.carry_distance;
    if (carried && lattice.links_at(site - a.shift) != SOLID) return lattice.at(site - a.shift);
    if (lattice.links_at(site) != SOLID) return lattice.at(site);
    Q mean = {};
    for (int distance = 1, found = 0; !found && distance <= HALO; ++distance) {
        for (int number = 0; number < 6; ++number) {
            const Site other = site + face_offset(number) * distance;
            if (lattice.links_at(other) == SOLID) continue;
            mean = mean + lattice.at(other);
            ++found;
        }
        if (found) mean = mean * real(1.0 / found);
    }
    return SPINS ? unit_spin(mean) : mean;
}

DEVICE bool is_inside(const Arguments& a, Site site) {
    u32 index;
    return a.lattice.whole.locate(a.region, site + a.lattice.origin, index);
}

KERNEL paint(const Arguments a) {
    const Grid grid = a.lattice.grid;
    FOR_SPAN(local, a.span) {
        const Site site = a.covering.corner + a.covering.local(local);
        if (!is_inside(a, site)) continue;
        Q value = {};
        Cell cell = {};
        for (int object = int(a.count) - 1; object >= 0 && !cell.surface; --object) {
            const Placed& placed = a.objects[object];
            const int entry = placed.entry(a.lattice.whole, site + a.lattice.origin);
            if (entry >= 0) continue;
            const Stamp& stamp = placed.stamps[-1 - entry];
#pragma unroll
            for (int c = 0; c < 5; ++c) value.c[c] = real(stamp.data[c]);
            cell = {u16(stamp.cell.surface + placed.first_surface), stamp.cell.area};
        }
        if (!cell.surface) value = liquid_value(a, site);
        store(a.lattice.previous, grid.index(site), value);
        a.lattice.cells[grid.index(site)] = cell;
    }
}

DEVICE bool is_solid(const Lattice& lattice, Site site) { return lattice.cells[lattice.grid.index(site)].surface; }

DEVICE u8 find_links(const Lattice& lattice, Site site) {
    if (is_solid(lattice, site)) return SOLID;
    u8 found = 0;
    for (int number = 0; number < 6; ++number) {
        const Site ahead = site + face_offset(number), aside = unit((number / 2 + 1) % 3, 1);
        if (is_solid(lattice, ahead)) found |= 1 << number;
        if (is_solid(lattice, ahead + aside) || is_solid(lattice, ahead - aside)) found |= EDGE;
    }
    return found;
}

KERNEL settle(const Arguments a) {
    const Lattice& lattice = a.lattice;
    FOR_SPAN(local, a.span) {
        const Site site = a.covering.corner + a.covering.local(local);
        if (!is_inside(a, site)) continue;
        const u32 index = lattice.grid.index(site);
        store(lattice.q, index, load(lattice.previous, index));
        lattice.links[index] = find_links(lattice, site);
    }
}
