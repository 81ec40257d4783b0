// All blocks of a cooperative launch as one team: a barrier that carries a vote, and sums.
#pragma once
#include "common/reduce.cuh"
#include "particles/position.cuh"

enum Vote : u32 { STRAYED = 1, TROUBLE = 2 };

struct Team {
    u64 seen[2];  // each barrier counter as it stood when its last barrier ended
    u32 turn, votes, verdict;
};
__shared__ Team team;

DEVICE void vote(Vote what) { atomicOr(&team.votes, what); }

// Waits for every thread of the launch, and returns the votes that any cast since the last barrier.
//
// A counter has three fields: arrivals, and blocks with each vote. Two counters take turns, so a
// fast block cannot change the one that a slow block has yet to read.
DEVICE u32 barrier(const Args& a) {
    __syncthreads();
    if (threadIdx.x == 0) {
        const u32 turn = team.turn;
        u64* counter = &a.report->barrier[turn];
        const u64 arrival = 1 | u64(team.votes & STRAYED) << 20 | u64(team.votes & TROUBLE) << 39;
        asm volatile("red.release.gpu.global.add.u64 [%0], %1;" ::"l"(counter), "l"(arrival) : "memory");
        u64 now, gathered;
        do {
            asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(now) : "l"(counter) : "memory");
            gathered = now - team.seen[turn];
        } while (gathered % (1 << 20) != gridDim.x);
        team.seen[turn] = now;
        team.turn = 1 - turn;
        team.votes = 0;
        team.verdict = ((gathered >> 20) % (1 << 20) ? STRAYED : 0) | (gathered >> 40 ? TROUBLE : 0);
    }
    __syncthreads();
    return team.verdict;
}

// A record as the numbers that it is made of.
template <class Record> DEVICE auto& numbers_of(Record& record) {
    return reinterpret_cast<Array<double, sizeof(Record) / sizeof(double)>&>(record);
}

constexpr u32 SUMS = sizeof(Sums<double>) / sizeof(double);

// Each method's totals. The first has those of the forces too.
__shared__ Sums<double> totals[METHODS];
__shared__ double of_warp[SUMS][BLOCK / 32];

// Totals the numbers of `own` that the bit mask WHICH names, over all threads. Every block adds the same
// numbers in the same order, so all reach the same decisions without another barrier.
template <u64 WHICH> DEVICE void total(const Args& a, u32 method, Sums<double> own) {
    const auto join = [](u32 k, double x, double y) { return k == MAX_FORCE ? Largest()(x, y) : x + y; };
    const auto join_warp = [](u32 k, double x) { return k == MAX_FORCE ? warp_reduce(x, Largest()) : warp_reduce(x); };
    double* of_block = a.block_sums + method * SUMS * gridDim.x;
#pragma unroll
    for (u32 k = 0; k < SUMS; ++k) {
        if (!(WHICH >> k & 1)) continue;
        const double sum = join_warp(k, numbers_of(own)[k]);
        if (threadIdx.x % 32 == 0) of_warp[k][threadIdx.x / 32] = sum;
    }
    __syncthreads();
    for (u32 k = threadIdx.x; k < SUMS; k += BLOCK) {
        if (!(WHICH >> k & 1)) continue;
        double sum = 0;
        for (u32 warp = 0; warp < BLOCK / 32; ++warp) sum = join(k, sum, of_warp[k][warp]);
        of_block[k * gridDim.x + blockIdx.x] = sum;
    }
    barrier(a);
    // The warps share out the numbers.
    u32 turn = 0;
    for (u64 left = WHICH; left != 0; left &= left - 1) {
        if (turn++ % (BLOCK / 32) != threadIdx.x / 32) continue;
        const u32 k = __ffsll(left) - 1;
        double sum = 0;
        for (u32 block = threadIdx.x % 32; block < gridDim.x; block += 32) sum = join(k, sum, of_block[k * gridDim.x + block]);
        sum = join_warp(k, sum);
        if (threadIdx.x % 32 == 0) numbers_of(totals[method])[k] = sum;
    }
    __syncthreads();
}
