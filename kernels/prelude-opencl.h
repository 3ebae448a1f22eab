/* See prelude.h. */
#pragma once

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if REAL_BITS == 16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half real;
#elif REAL_BITS == 32
typedef float real;
#else
typedef double real;
#endif

#define KERNEL(name, ...) __kernel void name(__VA_ARGS__)
#define FUNCTION
#define GLOBAL __global
#define LOCAL __local
#define LOCAL_POINTER __local
#define GLOBAL_ID ((uint)get_global_id(0))
#define GLOBAL_SIZE ((uint)get_global_size(0))
#define LOCAL_ID ((uint)get_local_id(0))
#define GLOBAL_INDEX get_global_id(0)
#define LOCAL_INDEX get_local_id(0)
#define GROUP_ID ((uint)get_group_id(0))
#define GROUP_SIZE ((uint)get_local_size(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define MATH(name) name
#define UNFUSED_BLOCK _Pragma("OPENCL FP_CONTRACT OFF")
#define MUL_RN(a, b) ((a) * (b))
#define ADD_RN(a, b) ((a) + (b))
#define FLOAT_FROM_BITS(bits) as_float(bits)
#define BITS_OF_FLOAT(value) as_uint(value)
#define HOST_ENTRY(...)
#define HOST_GROUP_ENTRY(...)

/* OpenCL 1.2 has no floating-point atomics: swap until no other item got in between. */
#define ADD_BY_SWAPPING(word, as_word, as_real, swap, target, value)                               \
    for (word seen = 0, was = 1; seen != was;) {                                                   \
        was = *(volatile __global word *)(target);                                                 \
        seen = swap((volatile __global word *)(target), was, as_word(as_real(was) + (value)));     \
    }

#if REAL_BITS == 32
#define HAS_ATOMIC_ADD
#define ATOMIC_ADD(target, value)                                                                  \
    ADD_BY_SWAPPING(uint, as_uint, as_float, atomic_cmpxchg, target, value)
#elif REAL_BITS == 64 && defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define HAS_ATOMIC_ADD
#define ATOMIC_ADD(target, value)                                                                  \
    ADD_BY_SWAPPING(ulong, as_ulong, as_double, atom_cmpxchg, target, value)
#endif
