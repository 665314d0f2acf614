/* The element types that the suites cover, each with functions for Impel and their plain twins for the test's loop. */
#ifndef IMPEL_TESTS_ELEMENTS_H
#define IMPEL_TESTS_ELEMENTS_H

#include <impel/impel.h>

/* Every numeric type, and then structs of 12, 384 and 1024 bytes. */
enum { NUMBER_TYPES = 11, ELEMENT_TYPES = NUMBER_TYPES + 3 };

typedef struct element {
    impel_type type;
    void (*make)(void *x, uint64_t bits); /* floating values are small and whole, so that their sums are exact */
    void (*set)(void *x, size_t number);  /* NULL for a struct */

    impel_fn changed; /* x -> x */
    impel_fn change;  /* the same as an action */
    impel_fn holds;   /* true for about half of the elements */
    impel_fn equal;
    impel_fn op; /* a sum for numbers; for structs it does not commute */

    void (*plain_change)(void *x);
    bool (*plain_holds)(const void *x);
    void (*plain_op)(void *left, const void *right);
} element;

element element_type(int which);

/* `n` arbitrary elements in temporary host memory. */
void *some_elements(const element *e, size_t n, uint64_t seed);

static inline void *element_at(const element *e, void *elements, size_t i)
{
    return (char *)elements + i * e->type.size;
}

#endif
