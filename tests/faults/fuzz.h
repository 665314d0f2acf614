/* Properties that hold for any bytes. A broken one aborts. libFuzzer drives them in `make fuzz`, and a seeded generator
 * in test_cache.c. */
#ifndef IMPEL_TESTS_FUZZ_H
#define IMPEL_TESTS_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* The first byte chooses the property. IMPEL_CACHE_DIR must name a private folder. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
