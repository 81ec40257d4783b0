// Looking sites up in the masks of objects, as src/nematic/surfaces/bricks.rs stores them.
#pragma once
#include "nematic/lattice.cuh"

// For a local site, `-1 - n` for stamp n or else the distance in sixteenths.
DEVICE int entry_at(const PlacedMask& object, const Block& block, Site site) {
    Site s;
    if (!locate(block.lattice, object.bounds, site + block.origin, s)) return OUTSIDE;
    const Site bits = object.bits, sides = {1 << bits.x, 1 << bits.y, 1 << bits.z};
    const Site brick = {s.x >> bits.x, s.y >> bits.y, s.z >> bits.z};
    return object.entries[u64(object.table[index_in(object.bricks, brick)]) * volume(sides) + index_in(sides, s - brick * sides)];
}

DEVICE float distance_from(const PlacedMask& object, const Block& block, Site site) {
    return max(entry_at(object, block, site), 0) / 16.0f;
}
