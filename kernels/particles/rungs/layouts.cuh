// One loop over all pairs, in six memory layouts. Each thread has one particle of its own.
//
//   layout            own particle and its result   partners
//   GLOBAL            global memory                 global memory
//   REGISTERS         registers                     global memory
//   SHARED            shared memory                 global memory
//   SHARED_BLOCK      shared memory                 the own block's from there, the rest global
//   REGISTERS_TILES   registers                     tiles staged in shared memory
//   SHARED_TILES      shared memory                 tiles staged in shared memory
//
// What is meant to stay in memory is volatile, or the compiler would move it to registers.
#pragma once
#include "particles/context.cuh"

enum Layout { GLOBAL, REGISTERS, SHARED, SHARED_BLOCK, REGISTERS_TILES, SHARED_TILES };

template <class T> DEVICE T reread(const T* address) {
    T value;
#pragma unroll
    for (u32 k = 0; k < sizeof(T) / 4; ++k) reinterpret_cast<u32*>(&value)[k] = reinterpret_cast<const volatile u32*>(address)[k];
    return value;
}

// Calls visit(own, other, other's slot, result) for every particle. The whole block calls this;
// `first` is the slot of its thread 0. `home` is where the GLOBAL layout keeps the result.
template <class Result, class Visit> DEVICE Result visit_all(const Context& c, u32 first, Result* home, Visit visit) {
    constexpr bool OWN_SHARED = LAYOUT == SHARED || LAYOUT == SHARED_BLOCK || LAYOUT == SHARED_TILES;
    constexpr bool TILES = LAYOUT == REGISTERS_TILES || LAYOUT == SHARED_TILES;
    __shared__ Position block_particles[OWN_SHARED ? BLOCK : 1], tile[TILES ? BLOCK : 1];
    __shared__ Result block_results[OWN_SHARED ? BLOCK : 1];

    const Position* positions = c.positions();
    const u32 count = c.a.count, slot = first + threadIdx.x;
    const bool active = slot < count;
    const Position own = positions[min(slot, count - 1)];
    Result result = {};
    if (OWN_SHARED) {
        __syncthreads();
        block_particles[threadIdx.x] = own;
        home = &block_results[threadIdx.x];
        __syncthreads();
    }
    constexpr bool IN_MEMORY = OWN_SHARED || LAYOUT == GLOBAL;
    if (IN_MEMORY && active) *home = result;

    const auto visit_range = [&](const Position* partners, u32 begin, u32 length) {
        if (!active) return;
#pragma unroll 4
        for (u32 k = 0; k < length; ++k) {
            const Position other = partners[k];
            if constexpr (IN_MEMORY) {
                const Position* at = OWN_SHARED ? &block_particles[threadIdx.x] : &positions[slot];
                visit(reread(at), other, begin + k, *const_cast<volatile Result*>(home));
            } else {
                visit(own, other, begin + k, result);
            }
        }
    };
    for (u32 begin = 0; begin < count; begin += BLOCK) {
        const u32 length = min(u32(BLOCK), count - begin);
        if (TILES) {
            __syncthreads();
            if (threadIdx.x < length) tile[threadIdx.x] = positions[begin + threadIdx.x];
            __syncthreads();
            visit_range(tile, begin, length);
        } else if (LAYOUT == SHARED_BLOCK && begin == first) {
            visit_range(block_particles, begin, length);
        } else {
            visit_range(positions + begin, begin, length);
        }
    }
    return IN_MEMORY && active ? reread(home) : result;
}

#define FOR_EACH_BLOCK(first, a) \
    for (u32 first = slice_start(a) + blockIdx.x * BLOCK; first < slice_end(a, a.count); first += gridDim.x * BLOCK)
