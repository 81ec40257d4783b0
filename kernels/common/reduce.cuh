// Reductions in a fixed order, so that a sum has the same bits on every run.
#pragma once
#include "common/real.cuh"

struct Sum {
    template <class T> DEVICE T operator()(T a, T b) const { return a + b; }
};

struct Largest {
    template <class T> DEVICE T operator()(T a, T b) const { return a > b ? a : b; }
};

// Every lane of the warp calls this, and every lane gets the result.
template <class T, class Op = Sum> DEVICE T warp_reduce(T value, Op op = Op()) {
#pragma unroll
    for (int offset = 16; offset > 0; offset /= 2) value = op(value, __shfl_xor_sync(ALL_LANES, value, offset));
    return value;
}

// Every thread of a one-dimensional block of whole warps calls this, and every thread gets the
// result. Zero must be neutral under `op`.
template <class T, class Op = Sum> DEVICE T block_reduce(T value, Op op = Op()) {
    __shared__ T of_warp[32];
    const u32 lane = threadIdx.x % 32;
    value = warp_reduce(value, op);
    __syncthreads();  // an earlier call may still be reading
    if (lane == 0) of_warp[threadIdx.x / 32] = value;
    __syncthreads();
    return warp_reduce(lane < blockDim.x / 32 ? of_warp[lane] : T(0), op);
}

// True in the block that gets here last, which may then read (with __ldcg) what all blocks wrote
// before. `arrivals` starts at zero and is left at zero.
DEVICE bool is_last_block(u32* arrivals) {
    __shared__ bool last;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
        const u32 blocks = gridDim.x * gridDim.y * gridDim.z;
        last = atomicInc(arrivals, blocks - 1) == blocks - 1;
        __threadfence();
    }
    __syncthreads();
    return last;
}
