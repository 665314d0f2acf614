/* The loops that work in vectors give what a plain loop gives, and the same bits for each instruction set. */
#include "tests/support/child.h"
#include "tests/support/elements.h"
#include "tests/support/paths.h"
#include "tests/support/suite.h"

#include <math.h>

RECORD_PATHS;

enum { N = 333, LONG = 70001 };

static uint64_t scrambled(uint64_t i)
{
    const uint64_t x = (i + 1) * 0x9e3779b97f4a7c15;
    return (x ^ x >> 29) * 0xbf58476d1ce4e5b9 >> 7 ^ x << 31;
}

static impel_range any_numbers(int type, size_t n, uint64_t seed)
{
    const element e = element_type(type);
    char *x = ARRAY(char, n *e.type.size);
    for (size_t i = 0; i < n; i++)
        e.make_any(element_at(&e, x, i), scrambled(seed + i));
    return buffer(e.type, x, n, true);
}

#define expect_unbuffered(...) (forget_paths(), expect_ok(__VA_ARGS__), expect_path("copy, without an engine"))
#define COMPARED(T)                                                                            \
    {                                                                                          \
        TABULATE(T, x, N, i % 50);                                                             \
        TABULATE(bool, above, N, x[i] > 20);                                                   \
        TABULATE(bool, at_most, N, x[i] <= 20);                                                \
        TABULATE(T, differences, N, x[i] - (T)20);                                             \
        const impel_range in = input(x, N), flags = blank(bool, N), out = blank(T, N);         \
        expect_unbuffered(impel_transform(p, in, flags, impel_bind(impel_greater, (T)20)));    \
        expect_elements(flags, above);                                                         \
        expect_unbuffered(impel_transform(p, in, flags, impel_bind(impel_less_equal, (T)20))); \
        expect_elements(flags, at_most);                                                       \
        expect_unbuffered(impel_transform(p, in, out, impel_bind(impel_minus, (T)20)));        \
        expect_elements(out, differences);                                                     \
    }

TEST_CPU(a_bound_number_is_an_operand_that_needs_no_buffer)
{
    p = impel_with_threads(p, 1);
    COMPARED(int8_t);
    COMPARED(uint16_t);
    COMPARED(int32_t);
    COMPARED(uint64_t);
    COMPARED(float);
    COMPARED(double);
}

/* The terms are arbitrary, and then each of the type's two ends. */
#define WIDENED(T, Sum, least, most)                                                                   \
    for (int spread = 0; spread < 3; spread++) {                                                       \
        TABULATE(T, x, n, spread == 0 ? (T)(scrambled(i)) : spread == 1 ? (least) : (most));           \
        Sum sum = 0, expected = 5;                                                                     \
        for (size_t i = 0; i < n; i++)                                                                 \
            expected += (Sum)x[i];                                                                     \
        forget_paths();                                                                                \
        expect_ok(impel_reduce(p, impel_span(x, n), impel_into(&sum), impel_val((Sum)5), impel_plus)); \
        expect_path("reduce, widened terms");                                                          \
        expect(sum == expected);                                                                       \
    }

TEST_CPU(integers_are_summed_into_a_wider_type_without_loss)
{
    p = impel_with_threads(p, 1);
    FOR_LENGTHS (n, 1, N, LONG) {
        WIDENED(int8_t, int32_t, INT8_MIN, INT8_MAX);
        WIDENED(uint8_t, uint64_t, 0, UINT8_MAX);
        WIDENED(int16_t, int64_t, INT16_MIN, INT16_MAX);
        WIDENED(uint16_t, uint32_t, 0, UINT16_MAX);
        WIDENED(int32_t, int64_t, INT32_MIN, INT32_MAX);
        WIDENED(uint32_t, uint64_t, 0, UINT32_MAX);
    }
}

TEST_CPU(floats_summed_into_a_double_give_the_bits_of_the_converted_numbers)
{
    FOR_LENGTHS (n, 1, 15, 16, N, LONG) {
        TABULATE(float, x, n, ldexp((double)(scrambled(i) % 1000003), (int)(i % 61) - 50));
        TABULATE(double, wide, n, x[i]);
        double sum = 0, of_doubles = 0, plain = 0;
        for (size_t i = 0; i < n; i++)
            plain += x[i];
        forget_paths();
        expect_ok(impel_reduce(p, input(x, n), impel_into(&sum), impel_none, impel_plus));
        expect_path("reduce, widened terms");
        expect_ok(impel_reduce(p, input(wide, n), impel_into(&of_doubles), impel_none, impel_plus));
        expect(sum == of_doubles);
        ck_assert_double_eq_tol(sum / plain, 1, 1e-12);
    }
}

/* The first scan is inclusive, and the second is exclusive and in place. */
#define RUNNING(T, op, replaces, ...)                                  \
    {                                                                  \
        TABULATE(T, x, N, __VA_ARGS__);                                \
        TABULATE(T, best, N + 1, x[0]);                                \
        for (size_t i = 0; i < N; i++) {                               \
            const double a = (double)best[i], b = (double)x[i];        \
            best[i + 1] = (replaces) ? x[i] : best[i];                 \
        }                                                              \
        const impel_range r = in_out(x, N), out = blank(T, N);         \
        expect_ok(impel_inclusive_scan(p, r, out, op));                \
        expect_elements(out, best + 1);                                \
        expect_ok(impel_exclusive_scan(p, r, r, impel_val(x[0]), op)); \
        expect_elements(r, best);                                      \
    }
#define BOTH_WAYS(T, ...)                                                    \
    RUNNING(T, impel_maximum, b > a || (isnan(b) && !isnan(a)), __VA_ARGS__) \
    RUNNING(T, impel_minimum, b < a || (isnan(a) && !isnan(b)), __VA_ARGS__)

/* The numbers swing ever more widely, so that records keep coming. */
static int swing(size_t i)
{
    return (int)(scrambled(i) % (i * 2 / 3 + 1)) - (int)i / 3;
}

TEST_CPU(running_minima_and_maxima_keep_each_record)
{
    BOTH_WAYS(int8_t, swing(i));
    BOTH_WAYS(uint8_t, 128 + swing(i));
    BOTH_WAYS(int16_t, 100 * swing(i));
    BOTH_WAYS(uint16_t, 0x8000 + swing(i));
    BOTH_WAYS(int32_t, swing(i));
    BOTH_WAYS(uint32_t, 0x80000000L + swing(i));
    BOTH_WAYS(int64_t, swing(i) * 0x100000001);
    BOTH_WAYS(uint64_t, (uint64_t)(128 + swing(i)) << 56);
    BOTH_WAYS(float, i == 300 ? NAN : swing(i) + 0.5);
    BOTH_WAYS(double, i < 11 ? NAN : swing(i) + 0.5);
    BOTH_WAYS(float, i < 13 || i % 37 == 0 ? NAN : swing(i) + 0.5);
    BOTH_WAYS(double, i == 202 ? NAN : i < 9 ? -INFINITY : swing(i) + 0.5)
}

TEST_CPU(a_running_extreme_keeps_the_first_of_equal_zeros)
{
    if (strcmp(backend_name(), "serial") != 0)
        SKIP("a backend with threads may take either zero");
    BOTH_WAYS(float, i % 3 ? -0.0 : 0.0);
    BOTH_WAYS(double, i % 3 ? 0.0 : -0.0);
}

/* The scan is exclusive, from 3. A change of the terms comes now and then, so that no operator's result settles. */
#define ACCUMULATED(T, op, operator, ...)                                                    \
    {                                                                                        \
        TABULATE(T, x, N, __VA_ARGS__);                                                      \
        TABULATE(T, before, N, i ? (uint64_t)before[i - 1] operator(uint64_t) x[i - 1] : 3); \
        const impel_range out = blank(T, N);                                                 \
        expect_ok(impel_exclusive_scan(p, input(x, N), out, impel_val((T)3), op));           \
        expect_elements(out, before);                                                        \
    }
#define EVERY_WAY(T)                                                                  \
    ACCUMULATED(T, impel_multiplies, *, scrambled(i) | 1)                             \
    ACCUMULATED(T, impel_bit_xor, ^, scrambled(i))                                    \
    ACCUMULATED(T, impel_bit_or, |, i % 5 ? 0 : UINT64_C(1) << i * 8 * sizeof(T) / N) \
    ACCUMULATED(T, impel_bit_and, &, i == 77 ? ~1 : i == 206 ? ~2 : -1)

TEST_CPU(products_and_bits_are_scanned_at_each_width)
{
    EVERY_WAY(int8_t);
    EVERY_WAY(uint16_t);
    EVERY_WAY(int32_t);
    EVERY_WAY(uint64_t);
}

/* The runs are long in the first half and short in the second. An exclusive scan is in place. */
static void check_keyed_scan(impel_policy p, int which, impel_fn op, bool exclusive)
{
    const element e = element_type(which);
    TABULATE(int, keys, N, i ? keys[i - 1] + (scrambled(i) % (i < N / 2 ? 70 : 3) == 0) : 0);
    TABULATE(double, numbers, N,
             i % 41 == 7 && (which == F32 || which == F64) ? NAN : (double)(scrambled(i) % 50 * 2 + 1));
    const impel_range in = buffer(e.type, NULL, N, false), out = buffer(e.type, NULL, N, false),
                      expected = buffer(e.type, NULL, N, false);
    expect_ok(impel_copy(p, input(numbers, N), in));
    expect_ok(impel_copy(p, in, out));
    /* Each result is made from the one before it, by the operator's map loop. */
    for (size_t i = 0; i < N; i++) {
        const impel_range here = impel_slice(expected, i, 1);
        if (i && keys[i] == keys[i - 1])
            expect_ok(impel_transform(p, impel_zip(impel_slice(expected, i - 1, 1), impel_slice(in, i - exclusive, 1)),
                                      here, op));
        else
            expect_ok(exclusive ? impel_fill(p, here, impel_val((int8_t)51))
                                : impel_copy(p, impel_slice(in, i, 1), here));
    }
    expect_ok(exclusive
                  ? impel_exclusive_scan_by_key(p, input(keys, N), out, out, impel_val((int8_t)51), impel_equal_to, op)
                  : impel_inclusive_scan_by_key(p, input(keys, N), in, out, impel_equal_to, op));
    expect(!memcmp(contents(out), contents(expected), N * e.type.size));
}

TEST_CPU(keyed_scans_restart_within_a_vector)
{
    const impel_fn operators[] = {impel_minimum, impel_maximum, impel_plus,   impel_multiplies,
                                  impel_bit_and, impel_bit_or,  impel_bit_xor};
    for (int type = I8; type < NUMBER_TYPES; type++)
        for (size_t k = 0; k < (type == F32 || type == F64 ? 2 : LENGTH(operators)); k++) {
            describe_case("type %d, operator %zu", type, k);
            check_keyed_scan(impel_with_threads(p, 1), type, operators[k], false);
            check_keyed_scan(impel_with_threads(p, 1), type, operators[k], true);
        }
}

/* The input is long enough for pieces that end on the output's cache lines, or else short enough for one thread. */
#define SAME_AT_EACH_OFFSET(T, op, term)                                                                           \
    FOR_LENGTHS (n, 5003, (8 << 20) / sizeof(T) + 3) {                                                             \
        TABULATE(T, x, n, term);                                                                                   \
        T *first = ARRAY(T, n), *moved = ARRAY(T, n + 3);                                                          \
        expect_ok(impel_inclusive_scan(p, impel_span(x, n), impel_span(first, n), op));                            \
        expect_ok(impel_inclusive_scan(impel_with_threads(p, 1), impel_span(x, n), impel_span(moved + 3, n), op)); \
        expect(!memcmp((void *)first, (void *)(moved + 3), n * sizeof(T)));                                        \
        expect_ok(impel_inclusive_scan(p, impel_mapped(impel_span(x, n), impel_bind(impel_multiplies, (T)1)),      \
                                       impel_reversed(impel_span(moved, n)), op));                                 \
        expect(first[n - 1] == moved[0] && first[n / 2] == moved[n - 1 - n / 2]);                                  \
        buffers_finish();                                                                                          \
    }

TEST_CPU(the_bits_of_a_floating_scan_depend_neither_on_alignment_nor_on_tiles)
{
    SAME_AT_EACH_OFFSET(double, impel_plus, (double)scrambled(i) / 3 - 0x1p63 / 3);
    SAME_AT_EACH_OFFSET(float, impel_multiplies, 1 + ((double)(scrambled(i) % 1001) - 500) / 1e6);
}

TEST_CPU(a_short_floating_scan_reads_its_terms_once)
{
    TABULATE(float, x, N, i);
    TABULATE(float, sums, N, i *(i + 1) / 2);
    const impel_range out = blank(float, N);
    forget_paths();
    expect_ok(impel_inclusive_scan(p, input(x, N), out, impel_plus));
    expect_path("scan, sequential");
    expect_elements(out, sums);
}

/* A tree is a lazy range, with the values that it has if each of its nodes is a call of its own. */
typedef struct tree {
    impel_range lazy, stored;
} tree;

typedef struct forest {
    impel_policy p;
    int type;
    size_t n;
    uint64_t draws;
} forest;

static size_t draw(forest *f, size_t limit)
{
    return scrambled(f->draws++) % limit;
}

static tree applied(const forest *f, tree args, impel_fn fn)
{
    impel_range *kept = ARRAY(impel_range, 1);
    *kept = impel_mapped(args.lazy, fn);
    const impel_range stored = buffer(element_type(f->type).type, NULL, f->n, false);
    expect_ok(impel_transform(f->p, args.stored, stored, fn));
    return (tree){impel_borrow(kept), stored};
}

static tree random_tree(forest *f, size_t nodes)
{
    const impel_range leaf = nodes ? impel_discard(0) : any_numbers(f->type, f->n, f->draws++);
    if (nodes == 0)
        return draw(f, 4) ? (tree){leaf, leaf} : (tree){impel_reversed(leaf), impel_reversed(leaf)};
    const bool floats = f->type == F32 || f->type == F64;
    const impel_fn unary[] = {impel_negate, impel_square, floats ? impel_negate : impel_bit_not};
    const impel_fn binary[] = {impel_plus,
                               impel_minus,
                               impel_multiplies,
                               impel_minimum,
                               impel_maximum,
                               floats ? impel_divides : impel_bit_xor,
                               floats ? impel_minus : impel_bit_or,
                               floats ? impel_plus : impel_bit_and};
    const impel_fn fn = binary[draw(f, LENGTH(binary))];
    const size_t form = draw(f, 8), first = draw(f, nodes);
    if (form < 2)
        return applied(f, random_tree(f, nodes - 1), form ? impel_bind(fn, (int8_t)3) : unary[draw(f, LENGTH(unary))]);
    const tree left = random_tree(f, first), right = random_tree(f, nodes - 1 - first);
    return applied(f, (tree){impel_zip(left.lazy, right.lazy), impel_zip(left.stored, right.stored)}, fn);
}

TEST_CPU(a_fused_tree_gives_what_its_nodes_give_one_by_one)
{
    const int types[] = {I32, U32, I64, U64, F32, F64};
    for (size_t round = 0; round < 20 * LENGTH(types); round++) {
        forest f = {impel_with_threads(p, 1), types[round % LENGTH(types)], round % 7 ? 128 + round : 5003,
                    round << 32};
        const tree all = random_tree(&f, 3 + round / 4);
        const impel_type type = element_type(f.type).type;
        const impel_range out = buffer(type, NULL, f.n, false);
        describe_case("round %zu", round);
        forget_paths();
        expect_ok(impel_copy(f.p, all.lazy, out));
        expect_path("map, fused");
        const char *found = contents(out), *wanted = contents(all.stored);
        for (size_t at = 0; at < f.n * type.size; at += type.size)
            expect(!memcmp(found + at, wanted + at, type.size) ||
                   (isnan(number_at(type, found + at)) && isnan(number_at(type, wanted + at))));
        buffers_finish();
    }
}

/* Prints a hash of some results. Any NaN stands for all, since an addition may hand on either operand's. */
static void print_hash(impel_range r, impel_type type)
{
    const unsigned char *bytes = contents(r);
    uint64_t hash = 0;
    for (size_t i = 0; i < impel_length(r); i++) {
        union {
            uint64_t bits;
            float narrow;
            double wide;
        } x = {0};
        memcpy(&x, bytes + i * type.size, type.size);
        const bool is_nan = (type.kind == IMPEL_F32 && isnan(x.narrow)) || (type.kind == IMPEL_F64 && isnan(x.wide));
        hash = scrambled(hash ^ (is_nan ? 1 : x.bits));
    }
    printf("%llx\n", (unsigned long long)hash);
}

static void print_results(impel_policy p, int which)
{
    const impel_fn operations[] = {impel_plus,    impel_minus, impel_multiplies,    impel_minimum,
                                   impel_maximum, impel_less,  impel_greater_equal, impel_equal_to};
    const impel_type type = element_type(which).type;
    const impel_range x = any_numbers(which, N, 0), y = any_numbers(which, N, N), out = buffer(type, NULL, N, false);
    for (size_t k = 0; k < LENGTH(operations); k++) {
        expect_ok(impel_transform(p, impel_zip(x, y), out, operations[k]));
        print_hash(out, type);
    }
    const impel_range casts[] = {impel_cast(x, int8_t),   impel_cast(x, uint16_t), impel_cast(x, int32_t),
                                 impel_cast(x, uint32_t), impel_cast(x, int64_t),  impel_cast(x, uint64_t),
                                 impel_cast(x, float),    impel_cast(x, double)};
    for (size_t k = 0; k < LENGTH(casts); k++) {
        const impel_range wide = blank(double, N);
        expect_ok(impel_copy(p, casts[k], wide));
        print_hash(wide, impel_type_of(double));
    }
    size_t count = 0;
    expect_ok(impel_copy_if_stencil(p, x, impel_mapped(impel_zip(x, y), impel_less), out, impel_identity, &count));
    print_hash(impel_slice(out, 0, count), type);
    expect_ok(impel_inclusive_scan(p, x, out, impel_minimum));
    print_hash(out, type);
}

IMPEL_SHARED(typedef struct phasor { float re, im; } phasor;);
IMPEL_FUNCTION(phasor, turned, (phasor a, phasor b), {
    const phasor product = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    return product;
});
IMPEL_FUNCTION(float, nearer, (float x, float y, float limit), { return x < limit ? x * y + limit : y - x * x; });

/* Compilers are quick to fuse the arithmetic of these functions where the processor can. */
static void print_results_of_functions(impel_policy p)
{
    const impel_range x = impel_random(2, N, float), y = impel_random(3, N, float);
    const impel_range re = blank(float, N), im = blank(float, N);
    expect_ok(impel_transform(p, impel_zip(x, y), re, impel_bind(nearer, 0.5F)));
    print_hash(re, impel_type_of(float));
    const impel_range a = impel_as(impel_zip(x, y), phasor), b = impel_as(impel_zip(y, x), phasor);
    expect_ok(impel_transform(p, impel_zip(a, b), impel_as(impel_zip(re, im), phasor), turned));
    print_hash(re, impel_type_of(float));
    print_hash(im, impel_type_of(float));
}

static void print_reproducible_sums(impel_policy p, impel_range terms)
{
    const impel_range sums = blank(double, LONG);
    expect_ok(impel_inclusive_scan(p, terms, sums, impel_reproducible_plus));
    expect_ok(impel_reduce(p, terms, impel_slice(sums, 0, 1), impel_none, impel_reproducible_plus));
    print_hash(sums, impel_type_of(double));
}

SCENARIO(print_all_results)
{
    double sum = 0;
    const impel_range terms = impel_mapped(impel_random(1, LONG, float), impel_bind(impel_power, 9.0F));
    if (impel_reduce(p, terms, impel_into(&sum), impel_none, impel_plus)) {
        puts(impel_last_error());
        return;
    }
    printf("%a\n", sum);
    const impel_range sums = blank(float, LONG);
    expect_ok(impel_inclusive_scan(p, terms, sums, impel_plus));
    print_hash(sums, impel_type_of(float));
    expect_ok(impel_exclusive_scan(p, terms, sums, impel_val(-0.0F), impel_plus));
    print_hash(sums, impel_type_of(float));
    print_reproducible_sums(p, terms);
    print_reproducible_sums(p, impel_mapped(impel_random(4, LONG, double), impel_bind(impel_power, 9.0)));
    for (int which = I8; which < NUMBER_TYPES; which++)
        print_results(p, which);
    print_results_of_functions(p);
}

static void expect_generic_bits(const char *setting)
{
    const char *results = run_child(&print_all_results, setting);
    if (strstr(results, "this processor's loops are"))
        SKIP("this processor cannot run %s", setting);
    expect(!strcmp(results, run_child(&print_all_results, "IMPEL_CPU_LOOPS=generic")));
    expect_equal(occurrences(results, "\n"), 8 + 18 * (NUMBER_TYPES - I8));
}

TEST_CPU(the_loops_for_avx2_give_the_generic_bits)
{
    expect_generic_bits("IMPEL_CPU_LOOPS=avx2");
}

TEST_CPU(the_loops_for_avx512_give_the_generic_bits)
{
    expect_generic_bits("IMPEL_CPU_LOOPS=avx512");
}

#define STORES_VARIANT(variant)                                                               \
    static void store_##variant(size_t n, void *out, const void *const *in, unsigned uniform) \
    {                                                                                         \
        (void)in, (void)uniform;                                                              \
        for (size_t i = 0; i < n; i++)                                                        \
            ((int *)out)[i] = variant;                                                        \
    }
STORES_VARIANT(0)
STORES_VARIANT(1)
STORES_VARIANT(2)
IMPEL_FUNCTION(int, unchanged, (int x), { return x; });

TEST_CPU(a_function_takes_its_widest_loop_except_in_short_rows)
{
    enum { WIDTH = 400, COUNT = 50 * WIDTH };
    static uint64_t identity;
    impel_definition definition = *unchanged.definition_;
    memcpy(definition.map, (impel_map_loop *[]){store_0, store_1, store_2}, sizeof definition.map);
    definition.identity = &identity;
    impel_fn variant = unchanged;
    variant.definition_ = &definition;
    const int widest = (int)vector_bytes() / 32;
    const size_t lengths[] = {WIDTH, 300, 40};
    for (const size_t *length = lengths; length < lengths + LENGTH(lengths); length++) {
        const size_t n = COUNT / WIDTH * *length;
        const impel_range in = any_numbers(I32, COUNT, 0), out = blank(int, n);
        TABULATE(int, expected, n, *length == 40 && widest == 2 ? 1 : widest);
        describe_case("rows of %zu", *length);
        expect_ok(impel_transform(p, impel_block(in, WIDTH, 0, 0, COUNT / WIDTH, *length), out, variant));
        expect_elements(out, expected);
    }
}
