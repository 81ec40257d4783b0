// All blocks of a cooperative launch as one team: a barrier that carries a vote, and sums.
#pragma once
#include "common/reduce.cuh"
#include "particles/state.cuh"

enum Vote : u32 { STRAYED = 1, TROUBLE = 2 };

struct Team {
    u64 seen[2];  // each barrier counter as it stood when its last barrier ended
    u32 turn, votes, verdict;
    double sums[SUMS];
    double of_warp[SUMS][BLOCK / 32];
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

// Reduces each sum named in the bit mask WHICH over the warp, into team.of_warp.
template <u32 WHICH> DEVICE void contribute(const double (&sums)[SUMS]) {
#pragma unroll
    for (int k = 0; k < SUMS; ++k) {
        if (!(WHICH >> k & 1)) continue;
        const double total = k == MAX_FORCE ? warp_reduce(sums[k], Largest()) : warp_reduce(sums[k]);
        if (threadIdx.x % 32 == 0) team.of_warp[k][threadIdx.x / 32] = total;
    }
}

// Totals what was contributed into team.sums. Every block adds the same numbers in the same order,
// so all reach the same decisions without another barrier. The other sums become 0, unless KEEP.
template <u32 WHICH, bool KEEP = false> DEVICE void total(const Args& a) {
    const auto join = [](u32 k, double x, double y) { return k == MAX_FORCE ? Largest()(x, y) : x + y; };
    __syncthreads();
    if (threadIdx.x < SUMS && (WHICH >> threadIdx.x & 1)) {
        double sum = 0;
        for (u32 warp = 0; warp < BLOCK / 32; ++warp) sum = join(threadIdx.x, sum, team.of_warp[threadIdx.x][warp]);
        a.block_sums[threadIdx.x * gridDim.x + blockIdx.x] = sum;
    }
    barrier(a);
    for (u32 k = threadIdx.x / 32; k < SUMS; k += BLOCK / 32) {
        double sum = 0;
        if (WHICH >> k & 1) {
            for (u32 block = threadIdx.x % 32; block < gridDim.x; block += 32) sum = join(k, sum, a.block_sums[k * gridDim.x + block]);
            sum = k == MAX_FORCE ? warp_reduce(sum, Largest()) : warp_reduce(sum);
        }
        if (threadIdx.x % 32 == 0 && (!KEEP || (WHICH >> k & 1))) team.sums[k] = sum;
    }
    __syncthreads();
}
