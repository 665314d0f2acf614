/* A range is memory, or a lazy view that an algorithm evaluates in its own pass. */
#ifndef IMPEL_RANGE_H
#define IMPEL_RANGE_H

#include "function.h"
#include "policy.h"

IMPEL_BEGIN_

enum {
    IMPEL_MAX_COLUMNS = 16, /* A zip has at most this many, with nested zips flattened. */
    IMPEL_MAX_RANK = 4      /* A grid or a layout has at most this many axes. */
};

/* A range is a sequence of elements. It is safe to copy, store and return, with nothing to free; it does not own the
 * memory it names. A constructor cannot fail: the range carries the error, and the algorithm that receives it reports
 * it. A range has room for at least 16 nodes with a bound number each; impel_borrow goes further. */
typedef struct impel_range {
    uint64_t private_[125];
} impel_range;

/* Memory */

/* Returns the `n` elements at `data`, which is host memory or, under a GPU policy, that device's. Nothing is written
 * unless `writable` is true. */
IMPEL_API impel_range impel_span_typed(impel_type type, void *data, size_t n, bool writable);

/* Returns `n` elements in memory that p's system owns, tagged with p. */
IMPEL_API impel_range impel_span_on_typed(impel_policy p, impel_type type, void *data, size_t n, bool writable);

/* These do the same for the macros below, which also know that at most `room` bytes of the object follow `data`. */
IMPEL_API impel_range impel_span_within_(impel_type type, void *data, size_t n, bool writable, size_t room);
IMPEL_API impel_range impel_span_on_within_(impel_policy p, impel_type type, void *data, size_t n, bool writable,
                                            size_t room);

/* These do the same with a typed pointer. A pointer to const gives a read-only range. The range is IMPEL_E_RANGE if the
 * compiler knows the size of the object that it points into, and `n` elements do not fit. */
#define impel_span(pointer, n)                                                                               \
    impel_span_within_(IMPEL_ELEMENT_TYPE_(pointer), IMPEL_ADDRESS_(pointer), (n), IMPEL_WRITABLE_(pointer), \
                       IMPEL_ROOM_(pointer))
#define impel_span_on(p, pointer, n)                                                                                 \
    impel_span_on_within_((p), IMPEL_ELEMENT_TYPE_(pointer), IMPEL_ADDRESS_(pointer), (n), IMPEL_WRITABLE_(pointer), \
                          IMPEL_ROOM_(pointer))

/* Returns the one element at `pointer`, for a result. */
#define impel_into(pointer) impel_span(pointer, 1)

/* Generated ranges */

/* Returns 0, 1, ..., n - 1 as size_t. */
IMPEL_API impel_range impel_indices(size_t n);

/* Returns start, start + 1, ... in the type of `start`. It is IMPEL_E_RANGE if the last does not fit an integer
 * type. */
IMPEL_API impel_range impel_counting(impel_value start, size_t n);

/* Returns `value`, n times. */
IMPEL_API impel_range impel_constant(impel_value value, size_t n);

/* Returns pseudo-random numbers of type T, which is not complex. They are uniform over all the values of an integer
 * type, or over [0, 1) for a floating one. Element i depends on the seed and i alone, and so is the same on every
 * backend. They are not for cryptography. */
IMPEL_API impel_range impel_random_typed(uint64_t seed, size_t n, impel_type type);
#define impel_random(seed, n, T) impel_random_typed((seed), (n), impel_type_of(T))

/* Returns an output of n elements that accepts anything and keeps nothing. */
IMPEL_API impel_range impel_discard(size_t n);

/* All the views below except impel_mapped and impel_cast can be outputs when what they view can. */

/* Returns the range whose element i is fn(r[i]). */
IMPEL_API impel_range impel_mapped(impel_range r, impel_fn fn);

/* Returns an output that stores fn(x) in r[i] when it is given x. It cannot be read. Within a zip it takes one column
 * for each of a user function's unbound parameters, or one for a built-in. */
IMPEL_API impel_range impel_mapped_output(impel_range r, impel_fn fn);

/* Converts each number as by a C cast. A floating value outside an integer type saturates, and NaN gives 0. */
IMPEL_API impel_range impel_cast_typed(impel_range r, impel_type type);
#define impel_cast(r, T) impel_cast_typed((r), impel_type_of(T))

/* Puts ranges of one length side by side. A function takes one parameter for each column. */
IMPEL_API impel_range impel_zip_array(const impel_range *ranges, size_t count);
#ifdef __cplusplus
extern "C++" template <class... Ranges>
impel_range impel_zip(const Ranges &...ranges)
{
    const impel_range all[] = {ranges...};
    return impel_zip_array(all, sizeof...(ranges));
}
#else
#define impel_zip(...)                                  \
    impel_zip_array((const impel_range[]){__VA_ARGS__}, \
                    sizeof((const impel_range[]){__VA_ARGS__}) / sizeof(impel_range))
#endif

/* Presents a zip's columns as the members of a struct, in order. It is IMPEL_E_TYPE unless each column has its member's
 * width and is an integer or floating as that is; impel_cast converts one that differs. */
IMPEL_API impel_range impel_as_typed(impel_range zip, impel_type type);
#define impel_as(zip, T) impel_as_typed((zip), IMPEL_TYPE_OF_(T, IMPEL_FULL_REACH_))

/* Returns the range whose element i is r[indices[i]]. The indices are integers, and one outside r makes the algorithm
 * return IMPEL_E_RANGE. */
IMPEL_API impel_range impel_permuted(impel_range r, impel_range indices);

/* Returns r in the order that impel_shuffle_copy gives it. A slice of it is a sample without replacement, and costs
 * only its own length. */
IMPEL_API impel_range impel_shuffled(impel_range r, uint64_t seed);

/* Returns r from last to first. */
IMPEL_API impel_range impel_reversed(impel_range r);

/* Returns the `n` elements of r that start at `offset`. */
IMPEL_API impel_range impel_slice(impel_range r, size_t offset, size_t n);

/* Returns the first *count elements of r. The count is read once, when a call runs, so an earlier queued call may store
 * it and the call itself may change it. It may lie in a device's memory. A count above r's length, which is the bound
 * and is what impel_length gives, makes the call IMPEL_E_RANGE.
 *
 * Every algorithm takes a prefix as it would that slice. A zip, a field, a cast or a mapping of a prefix is a prefix,
 * as is a range permuted by one. Any other view of one is IMPEL_E_ARGUMENT. docs/async.md lists the calls that a GPU
 * queues without waiting for the count. */
IMPEL_API impel_range impel_prefix(impel_range r, const size_t *count);

/* Returns r[0], r[step], r[2 * step], and so on. */
IMPEL_API impel_range impel_strided(impel_range r, size_t step);

/* Returns one member of each struct in r. */
IMPEL_API impel_range impel_field_typed(impel_range r, impel_type whole, size_t offset, impel_type member);
#define impel_field(r, T, member) \
    impel_field_typed((r), impel_type_of(T), offsetof(T, member), impel_type_of(__typeof__(((T *)0)->member)))

/* Returns r with p's system and state as its tag, for impel_auto(). Who owns the memory does not change. Retagging with
 * impel_auto() removes the tag. */
IMPEL_API impel_range impel_retag(impel_range r, impel_policy p);

/* Returns *r as a single node. *r must stay as it is until the calls that use the result are complete. */
IMPEL_API impel_range impel_borrow(const impel_range *r);

/* Grids
 *
 * Data is in C order: the last axis varies fastest. These views copy their arrays, and check their bounds as they are
 * made. One that leaves its source, or whose extents multiply to 2^63 or more, is IMPEL_E_RANGE. */

/* Returns the coordinates of an array with these extents, as a zip of one size_t for each axis. */
IMPEL_API impel_range impel_grid_array(const size_t *extents, size_t rank);
#ifdef __cplusplus
extern "C++" template <class... Extents>
impel_range impel_grid(Extents... extents)
{
    const size_t all[] = {static_cast<size_t>(extents)...};
    return impel_grid_array(all, sizeof...(extents));
}
#else
#define impel_grid(...) \
    impel_grid_array((const size_t[]){__VA_ARGS__}, sizeof((const size_t[]){__VA_ARGS__}) / sizeof(size_t))
#endif

/* Returns an array with these extents, whose element at some coordinates is r[sum of coordinate * stride]. A stride of
 * 0 repeats elements. As an output, a layout that reaches an element twice is IMPEL_E_ARGUMENT. */
IMPEL_API impel_range impel_layout(impel_range r, size_t rank, const size_t *extents, const size_t *strides);

/* Takes r as an array with these extents, and returns the box of counts[k] elements from origin[k] on along each axis
 * k. */
IMPEL_API impel_range impel_box(impel_range r, size_t rank, const size_t *extents, const size_t *origin,
                                const size_t *counts);

/* Takes r as a matrix whose rows are `width` long, and returns the `rows` x `columns` rectangle that starts in row
 * `top` and column `left`. */
IMPEL_API impel_range impel_block(impel_range r, size_t width, size_t top, size_t left, size_t rows, size_t columns);

/* Takes r as a `rows` x `columns` matrix, and returns its `columns` x `rows` transpose. */
IMPEL_API impel_range impel_transposed(impel_range r, size_t rows, size_t columns);

/* Binding */

/* These plain functions bind one value or one range as the macro below does, for code that learns its arguments at run
 * time. */
IMPEL_API impel_fn impel_bind(impel_fn fn, impel_value value);
IMPEL_API impel_fn impel_bind_range(impel_fn fn, impel_range memory);

/* impel_bind(fn, a, b, ...) fixes the last parameters of fn that are still free, in the order of their declaration.
 * Each argument is copied, and is a number, a pointer, a struct, an impel_value or an impel_range.
 *
 * A number is converted to the parameter's type; one that an integer parameter cannot hold is IMPEL_E_TYPE. A range
 * must be contiguous memory, and becomes a pointer. It is staged like any other argument, and copied back unless the
 * parameter points to const. A plain pointer is not staged. The function's own indexing is not checked.
 *
 * A function has room for IMPEL_MAX_BOUND numbers, pointers or ranges, or for four of the largest values. */
#ifndef __cplusplus
#define impel_bind(fn, ...) IMPEL_BIND_(fn, (__VA_ARGS__))
#endif

/* Accessors */

/* Returns the number of elements, or 0 if the range carries an error. */
IMPEL_API size_t impel_length(impel_range r);

/* Returns IMPEL_OK, or the error for which every algorithm would refuse the range, with the reason in
 * impel_last_error(). */
IMPEL_API impel_status impel_range_status(impel_range r);

/* Returns the element type. Its kind is IMPEL_VOID for several columns, a discard range or an error. */
IMPEL_API impel_type impel_range_type(impel_range r);

/* Returns the number of columns, with nested zips flattened, or 0 for an error. It stores their types unless `types` is
 * NULL. */
IMPEL_API size_t impel_range_columns(impel_range r, impel_type types[IMPEL_MAX_COLUMNS]);

/* Returns the address of the first element if the range is contiguous memory, else NULL. Write through it only if the
 * range is writable. */
IMPEL_API void *impel_range_data(impel_range r);

IMPEL_END_

#include "detail/bind.h"

#endif
