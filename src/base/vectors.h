/* The state in which ISA-L leaves the processor's vector registers. */
#ifndef BASE_VECTORS_H
#define BASE_VECTORS_H

/* To be called after each call of ISA-L. Some of its functions leave the upper halves of the AVX
 * registers in use. Until those are cleared, the program's own arithmetic, if it was compiled
 * without AVX, runs several times slower. The compiler must know that the registers change, in case
 * it uses AVX itself. */
static inline void vectors_clear(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx"))
        __asm__ volatile("vzeroupper" ::
                             : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                               "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
                               "memory");
#endif
}

#endif
