// Several sums and maxima over a whole launch at once, in a fixed order.
#pragma once
#include "common/reduce.cuh"
#include "printed.cuh"

DEVICE float larger(float a, float b) { return fmaxf(a, b); }
// Shorter than fmax, which has no instruction of its own in double precision.
DEVICE double larger(double a, double b) { return a > b ? a : b; }

template <class T> DEVICE T joined(bool is_sum, T a, T b) { return is_sum ? a + b : larger(a, b); }

// Leaves the block's values in `total` of thread 0.
template <int SUMS, class T, int N> DEVICE void join_block(const T (&values)[N], double (&total)[N]) {
    __shared__ double of_warp[N][THREADS / 32];
#pragma unroll
    for (int i = 0; i < N; ++i) {
        const T value = i < SUMS ? warp_reduce(values[i]) : warp_reduce(values[i], Largest());
        if (threadIdx.x % 32 == 0) of_warp[i][threadIdx.x / 32] = value;
    }
    __syncthreads();
    if (threadIdx.x != 0) return;
#pragma unroll
    for (int i = 0; i < N; ++i) {
        double value = of_warp[i][0];
#pragma unroll
        for (int warp = 1; warp < THREADS / 32; ++warp) value = joined(i < SUMS, value, of_warp[i][warp]);
        total[i] = value;
    }
}

// Joins the values of all threads: the first SUMS are added, and of the others the largest is kept.
// Returns true in the one thread that gets the `total`.
template <int SUMS, class T, int N>
DEVICE bool join_launch(const Reduction& room, const T (&values)[N], double (&total)[N]) {
    __shared__ bool last;
    const u32 blocks = gridDim.x;
    join_block<SUMS>(values, total);
    if (threadIdx.x == 0) {
#pragma unroll
        for (int i = 0; i < N; ++i) room.partial[i * blocks + blockIdx.x] = total[i];
        // Only this thread pays for a fence: the stores of the others need no order.
        __threadfence();
        last = atomicInc(room.arrivals, blocks - 1) == blocks - 1;
        if (last) __threadfence();
    }
    __syncthreads();
    if (!last) return false;
    double own[N] = {};
#pragma unroll 2
    for (u32 block = threadIdx.x; block < blocks; block += THREADS) {
#pragma unroll
        for (int i = 0; i < N; ++i) own[i] = joined(i < SUMS, own[i], __ldcg(room.partial + i * blocks + block));
    }
    join_block<SUMS>(own, total);
    return threadIdx.x == 0;
}

// Leaves the sums of all threads' values in `room.result`.
template <int N> DEVICE void report_sums(const Reduction& room, const double (&values)[N]) {
    double total[N];
    if (!join_launch<N>(room, values, total)) return;
#pragma unroll
    for (int i = 0; i < N; ++i) room.result[i] = total[i];
}
