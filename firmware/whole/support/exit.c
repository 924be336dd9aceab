/* The ways in which a program gives up. There is no system to return to, so each ends the run. */
#include "support.h"

DEFINE_STOP(exit)
DEFINE_STOP(abort)
DEFINE_STOP(assert)

void exit(int status) {
    (void)status;
    nttbench_stop_exit();
}

void abort(void) {
    nttbench_stop_abort();
}

/* What `assert` calls in picolibc and newlib. */
void __assert_func(const char *file, int line, const char *function, const char *condition) {
    (void)file, (void)line, (void)function, (void)condition;
    nttbench_stop_assert();
}
