/* Replacing every match of a plain pattern, or of a regular one that is one set of characters. */
#ifndef NOCK_COMPUTE_KERNELS_SEARCH_REPLACE_MARKS_H
#define NOCK_COMPUTE_KERNELS_SEARCH_REPLACE_MARKS_H

#include "compute/kernels/search/pattern.h"

bool replace_marks_suits(const pattern *sought, option_value replacement);

/* A kernel's `make`. It replaces in null rows too, so those can make it overflow. */
NOCK_MUST_CHECK nock_status replace_marks(const kernel_run *run, nock_array **out, nock_error *err);

#endif
