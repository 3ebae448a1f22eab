/* The C that OpenCL, NVRTC and the host's compilers share. A kernel file starts by including this.
 *
 * The build defines ULP_OPENCL, ULP_CUDA, ULP_VULKAN or none (the host); REAL_BITS as 16, 32 or 64;
 * and ULP_FORCE_FMA as 0 or 1. Each prelude then gives:
 *
 *   real, uint, ulong    the type under test, and 32- and 64-bit unsigned integers
 *   KERNEL(name, ...)    a kernel's head. Its arguments are GLOBAL pointers, uint and real.
 *   FUNCTION             goes before a helper function
 *   GLOBAL, LOCAL        device memory; an array that a group shares, declared in a kernel
 *   LOCAL_POINTER        goes before a helper's pointer to a LOCAL array
 *   GLOBAL_ID, GLOBAL_SIZE, LOCAL_ID, GROUP_ID, GROUP_SIZE, BARRIER()   in a kernel's own body only
 *   GLOBAL_INDEX, LOCAL_INDEX   two of those as size_t, from which CPU drivers make vector loads
 *   MATH(sqrt)           the library's function for `real`; with NO_LIBRARY, no exp, log or sin
 *   MUL_RN, ADD_RN       with UNFUSED_BLOCK as the first thing in their block: never fused
 *   ATOMIC_ADD(p, v)     for a GLOBAL real; only where HAS_ATOMIC_ADD is defined
 *   FLOAT_FROM_BITS, BITS_OF_FLOAT
 *   HOST_ENTRY(name, ...)   follows each kernel, with BUFFER_AT(0), UINT_AT(1), REAL_AT(2) for its
 *                        arguments; a kernel with barriers takes HOST_GROUP_ENTRY instead
 *
 * A kernel's name is unique across all files. It may include headers of the kernels folder, by
 * their path from there. Devices may lack f64, so an f32 kernel names no double, even as a literal.
 * No parameter is an array: NVIDIA's and AMD's OpenCL compilers refuse to pass a pointer to one.
 * For Vulkan it is translated to GLSL, so it keeps to the rules in src/worker/vulkan/translate.h.
 */
#pragma once

#if defined(ULP_OPENCL)
#include "prelude-opencl.h"
#elif defined(ULP_CUDA)
#include "prelude-cuda.h"
#elif defined(ULP_VULKAN)
#include "prelude-vulkan.h"
#else
#include "prelude-host.h"
#endif

#ifdef ULP_CUDA
#define RESTRICT __restrict__
#else
#define RESTRICT restrict
#endif

/* A literal, with a point or an exponent, of the type under test. */
#if REAL_BITS == 64
#define REAL(literal) (literal)
#elif defined(ULP_VULKAN)
#define REAL(literal) real(literal)
#else
#define REAL(literal) ((real)literal##f)
#endif

/* Write every product that feeds a sum as MAD, so that FMA "forced" reaches it. */
#if ULP_FORCE_FMA
#define MAD(a, b, c) MATH(fma)(a, b, c)
#else
#define MAD(a, b, c) ((a) * (b) + (c))
#endif
