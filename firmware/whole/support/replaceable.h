/* Comes ahead of each C and C++ source of a user's implementation.
 *
 * A weak randombytes gives way to ours, and is not inlined into its callers. Several test programs in one
 * folder may each have a weak main. */
#pragma GCC system_header
#pragma weak randombytes
#pragma weak PQCLEAN_randombytes
#pragma weak main
