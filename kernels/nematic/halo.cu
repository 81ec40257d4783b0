// Between some cuboids of a field and a buffer that holds their sites in order, COMPONENTS numbers each.
#include "nematic/grid.cuh"

// In the field, the first component of the buffer's site `number`.
DEVICE real* in_field(const Packing& a, u32 number) {
    Cuboid part = a.parts[0];
    // Unrolled, so that the parts stay in the constant bank.
#pragma unroll
    for (int next = 1; next < DIRECTIONS; ++next) {
        if (number < volume(part.size)) break;
        number -= volume(part.size);
        part = a.parts[next];
    }
    return a.field + first_component(index_in(a.grid.size, site_of(part, number)), COMPONENTS);
}

// All loads come before the first store, which might otherwise hold them up.
DEVICE void copy_site(const real* from, u32 from_stride, real* to, u32 to_stride) {
    real values[COMPONENTS];
#pragma unroll
    for (int c = 0; c < COMPONENTS; ++c) values[c] = from[c * from_stride];
#pragma unroll
    for (int c = 0; c < COMPONENTS; ++c) to[c * to_stride] = values[c];
}

KERNEL pack(const Packing a) {
    FOR_EACH(number, a.sites) copy_site(in_field(a, number), GROUP, a.buffer + COMPONENTS * u64(number), 1);
}

KERNEL unpack(const Packing a) {
    FOR_EACH(number, a.sites) copy_site(a.buffer + COMPONENTS * u64(number), 1, in_field(a, number), GROUP);
}
