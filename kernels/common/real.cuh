// The working precision, and short names for the integer types.
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

#if DOUBLE
typedef double real;
#else
typedef float real;
#endif

#define DEVICE __device__ __forceinline__
#define KERNEL extern "C" __global__ void

constexpr u32 ALL_LANES = 0xffffffffu;

DEVICE u32 thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
