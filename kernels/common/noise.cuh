// Counter-based random numbers: Philox4x32-10, with the counters of src/base/random.rs.
#pragma once
#include "printed.cuh"  // with `laws::noise::print`

DEVICE uint4 random_words(u64 seed, u32 stream, u64 step, u64 index) {
    uint4 c = make_uint4(u32(index), u32(index >> 32) | stream << 16, u32(step), u32(step >> 32));
    u32 key0 = u32(seed), key1 = u32(seed >> 32);
#pragma unroll
    for (int round = 0; round < 10; ++round) {
        const u64 a = 0xD2511F53ull * c.x, b = 0xCD9E8D57ull * c.z;
        c = make_uint4(u32(b >> 32) ^ c.y ^ key0, u32(b), u32(a >> 32) ^ c.w ^ key1, u32(a));
        key0 += 0x9E3779B9u;
        key1 += 0xBB67AE85u;
    }
    return c;
}

// Uniform in (0, 1); in single precision the largest words round to 1.
template <class T> DEVICE T uniform_of(u32 word) { return (T(word) + T(0.5)) * T(1.0 / 4294967296.0); }

// Four standard normal numbers.
template <class T> DEVICE Array<T, 4> random_normal(u64 seed, u32 stream, u64 step, u64 index) {
    const uint4 w = random_words(seed, stream, step, index);
    const Array<T, 2> first = box_muller(uniform_of<T>(w.x), uniform_of<T>(w.y));
    const Array<T, 2> second = box_muller(uniform_of<T>(w.z), uniform_of<T>(w.w));
    return {{first[0], first[1], second[0], second[1]}};
}
