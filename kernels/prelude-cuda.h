/* See prelude.h. NVRTC has no header files, so this relies on none. */
#pragma once

#define uint unsigned int
#define ulong unsigned long long
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#endif

#if REAL_BITS == 16
#include "half-cuda.h"
#elif REAL_BITS == 32
typedef float real;
#define MATH(name) name##f
#define MUL_RN(a, b) __fmul_rn(a, b)
#define ADD_RN(a, b) __fadd_rn(a, b)
#else
typedef double real;
#define MATH(name) name
#define MUL_RN(a, b) __dmul_rn(a, b)
#define ADD_RN(a, b) __dadd_rn(a, b)
#endif

#define KERNEL(name, ...) extern "C" __global__ void name(__VA_ARGS__)
#define FUNCTION static __device__ inline
#define GLOBAL
#define LOCAL __shared__
#define LOCAL_POINTER
#define GLOBAL_ID (blockIdx.x * blockDim.x + threadIdx.x)
#define GLOBAL_SIZE (gridDim.x * blockDim.x)
#define LOCAL_ID threadIdx.x
#define GLOBAL_INDEX ((size_t)GLOBAL_ID)
#define LOCAL_INDEX ((size_t)LOCAL_ID)
#define GROUP_ID blockIdx.x
#define GROUP_SIZE blockDim.x
#define BARRIER() __syncthreads()
#define UNFUSED_BLOCK
#define FLOAT_FROM_BITS(bits) __uint_as_float(bits)
#define BITS_OF_FLOAT(value) __float_as_uint(value)
#define HOST_ENTRY(...)
#define HOST_GROUP_ENTRY(...)

#if REAL_BITS == 32 || (REAL_BITS == 64 && __CUDA_ARCH__ >= 600)
#define HAS_ATOMIC_ADD
#define ATOMIC_ADD(target, value) atomicAdd(target, value)
#endif
