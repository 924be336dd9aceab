/* The two macros that PQClean's schemes take from a header of this name. */
#ifndef NTTBENCH_COMPAT_H
#define NTTBENCH_COMPAT_H

#define PQCLEAN_VLA(type, name, length) type name[length]

/* Hides a value from the compiler, which might otherwise branch on it. */
#define PQCLEAN_PREVENT_BRANCH_HACK(value) __asm__("" : "+r"(value));

#endif
