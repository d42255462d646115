/* A program may trap floating-point exceptions, and reporting compares with NAN. fenv.h would need
 * libm. */
#ifndef PERFD_CORE_FLOAT_TRAPS_H
#define PERFD_CORE_FLOAT_TRAPS_H

#include <stdint.h>

/* Gives the calling thread the default modes, with no traps, and returns those that it had. */
static inline uint64_t float_traps_hold(void);
static inline void float_traps_restore(uint64_t modes);

#if defined(__x86_64__)
#define MXCSR_DEFAULT 0x1f80

static inline void float_traps_restore(uint64_t modes)
{
    const uint32_t word = (uint32_t)modes;
    __asm__ volatile("ldmxcsr %0" : : "m"(word) : "memory");
}

static inline uint64_t float_traps_hold(void)
{
    uint32_t word;
    __asm__ volatile("stmxcsr %0" : "=m"(word));
    float_traps_restore(MXCSR_DEFAULT);
    return word;
}
#else
static inline void float_traps_restore(uint64_t modes)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(modes) : "memory");
}

static inline uint64_t float_traps_hold(void)
{
    uint64_t modes;
    __asm__ volatile("mrs %0, fpcr" : "=r"(modes));
    float_traps_restore(0);
    return modes;
}
#endif

#endif
