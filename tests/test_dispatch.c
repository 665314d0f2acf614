/* Custom systems: their slots, by policy and by tag, stacked and wrapped. */
#include "support/calls.h"
#include "support/suite.h"

#include <stdio.h>

enum { MARK = 42 };

/* Slots write what they see into a journal, which is their state. */
typedef struct journal {
    char text[512];
} journal;

static void note(journal *j, const char *word)
{
    const size_t used = strlen(j->text);
    snprintf(j->text + used, sizeof j->text - used, "%s%s", used ? " " : "", word);
}

/* Also empties it. */
#define expect_journal(j, expected)                                                \
    do {                                                                           \
        if (strcmp((j).text, expected) != 0)                                       \
            fail_here("the journal reads \"%s\", not \"%s\"", (j).text, expected); \
        (j).text[0] = '\0';                                                        \
    } while (0)

static impel_policy system_over(impel_policy parent, impel_vtable slots, void *state)
{
    impel_policy made;
    slots.size = sizeof slots;
    expect_ok(impel_register_system(NULL, parent, &slots, state, &made));
    return made;
}

/* A slot for each algorithm, which notes its name, runs the parent's, and then marks the result as its own. */

static impel_status mark_out(impel_policy p, impel_range out)
{
    return impel_fill(impel_parent(p), out, impel_val(MARK));
}

static impel_status mark_count(impel_policy p, size_t *count)
{
    (void)p;
    *count = MARK;
    return IMPEL_OK;
}

#define OPEN(...) __VA_ARGS__
#define SLOT(name, result, parameters, values)                                  \
    static impel_status own_##name(impel_policy p, OPEN parameters)             \
    {                                                                           \
        note(impel_state(p), #name);                                            \
        const impel_status status = impel_##name(impel_parent(p), OPEN values); \
        return status ? status : mark_##result(p, result);                      \
    }
typedef impel_range R;
typedef impel_value V;
typedef impel_fn F;
SLOT(copy, out, (R in, R out), (in, out))
SLOT(fill, out, (R out, V v), (out, v))
SLOT(sequence, out, (R out, V start, V step), (out, start, step))
SLOT(for_each, out, (R out, F f), (out, f))
SLOT(transform, out, (R in, R out, F f), (in, out, f))
SLOT(transform_if, out, (R in, R out, F f, F g), (in, out, f, g))
SLOT(transform_if_stencil, out, (R in, R s, R out, F f, F g), (in, s, out, f, g))
SLOT(reduce, out, (R in, R out, V v, F f), (in, out, v, f))
SLOT(transform_reduce, out, (R in, R out, V v, F f, F g), (in, out, v, f, g))
SLOT(count, count, (R in, V v, size_t *count), (in, v, count))
SLOT(count_if, count, (R in, F f, size_t *count), (in, f, count))
SLOT(find, count, (R in, V v, size_t *count), (in, v, count))
SLOT(find_if, count, (R in, F f, size_t *count), (in, f, count))
SLOT(find_if_not, count, (R in, F f, size_t *count), (in, f, count))
SLOT(inclusive_scan, out, (R in, R out, F f), (in, out, f))
SLOT(exclusive_scan, out, (R in, R out, V v, F f), (in, out, v, f))
SLOT(inclusive_scan_by_key, out, (R keys, R in, R out, F f, F g), (keys, in, out, f, g))
SLOT(exclusive_scan_by_key, out, (R keys, R in, R out, V v, F f, F g), (keys, in, out, v, f, g))
SLOT(scatter, out, (R in, R map, R out), (in, map, out))
SLOT(scatter_if, out, (R in, R map, R s, R out, F f), (in, map, s, out, f))
SLOT(gather, out, (R map, R in, R out), (map, in, out))
SLOT(gather_if, out, (R map, R s, R in, R out, F f), (map, s, in, out, f))
SLOT(copy_if, out, (R in, R out, F f, size_t *count), (in, out, f, count))
SLOT(copy_if_stencil, out, (R in, R s, R out, F f, size_t *count), (in, s, out, f, count))

#define OWN(name) .name = own_##name,
static const impel_vtable every_slot = {IMPEL_VTABLE_INIT, IMPEL_ALGORITHMS(OWN)};

static void expect_marked(int algorithm, const arguments *a)
{
    if (gives_output(algorithm))
        expect_list(a->out, int, MARK, MARK, MARK, MARK);
    else
        expect_equal(a->count, MARK);
}

TEST(an_explicit_policy_reaches_each_slot)
{
    journal j = {""};
    const impel_policy mine = system_over(p, every_slot, &j);
    EACH_ALGORITHM (k) {
        arguments *a = usual_arguments();
        expect_ok(call_algorithm(k, mine, a));
        expect_journal(j, algorithm_name(k));
        expect_marked(k, a);
        expect_ok(call_algorithm(k, mine, empty_arguments(k)));
        expect_journal(j, algorithm_name(k));
    }
}

TEST(a_retagged_input_or_output_reaches_each_slot)
{
    journal j = {""};
    const impel_policy mine = system_over(p, every_slot, &j);
    EACH_ALGORITHM (k) {
        for (int side = 0; side < 2; side++) {
            const bool has_input = k != CALL_fill && k != CALL_sequence && k != CALL_for_each;
            arguments *a = usual_arguments();
            impel_range *tagged = (side ? has_input : !gives_output(k)) ? &a->in : &a->out;
            *tagged = impel_retag(*tagged, mine);
            expect_ok(call_algorithm(k, impel_auto(), a));
            expect_journal(j, algorithm_name(k));
            expect_marked(k, a);
        }
    }
}

TEST(an_explicit_policy_outranks_tags_and_empty_slots_are_inherited)
{
    journal j = {""};
    const impel_policy mine = system_over(p, every_slot, &j);
    const impel_policy plain = system_over(p, (impel_vtable){0}, NULL);
    EACH_ALGORITHM (k) {
        arguments *a = usual_arguments();
        a->in = impel_retag(a->in, mine);
        a->out = impel_retag(a->out, mine);
        expect_ok(call_algorithm(k, plain, a));
        expect_usual_results(k, a);
    }
    expect_journal(j, "");
}

static impel_status note_call(impel_policy p, const char *algorithm, const impel_call *call)
{
    note(impel_state(p), algorithm);
    return impel_proceed(p, call);
}

TEST_ONCE(around_sees_each_call_and_the_edges_between_algorithms)
{
    const char *const edges[ALGORITHMS] = {[CALL_transform_reduce] = "transform_reduce reduce",
                                           [CALL_count] = "count count_if reduce",
                                           [CALL_count_if] = "count_if reduce",
                                           [CALL_find] = "find find_if",
                                           [CALL_find_if_not] = "find_if_not find_if"};
    journal j = {""};
    const impel_policy wrapped = system_over(p, (impel_vtable){.around = note_call}, &j);
    EACH_ALGORITHM (k) {
        arguments *a = usual_arguments();
        expect_ok(call_algorithm(k, wrapped, a));
        expect_journal(j, edges[k] ? edges[k] : algorithm_name(k));
        expect_usual_results(k, a);
    }
}

TEST_ONCE(an_override_changes_the_algorithms_derived_from_it)
{
    journal j = {""};
    const impel_policy mine =
        system_over(p, (impel_vtable){.around = note_call, .reduce = own_reduce, .find_if = own_find_if}, &j);
    arguments *a = usual_arguments();
    expect_ok(call_algorithm(CALL_count, mine, a));
    expect_journal(j, "count count_if reduce reduce");
    expect_equal(a->count, MARK);
    a->count = 0;
    expect_ok(call_algorithm(CALL_find_if_not, mine, a));
    expect_journal(j, "find_if_not find_if find_if");
    expect_equal(a->count, MARK);
}

static impel_status find_by_next(impel_policy p, impel_range in, impel_value value, size_t *index)
{
    note(impel_state(p), "find");
    return impel_find(impel_next(p), in, value, index);
}

static impel_status find_if_by_next(impel_policy p, impel_range in, impel_fn pred, size_t *index)
{
    note(impel_state(p), "find_if");
    return impel_find_if(impel_next(p), in, pred, index);
}

TEST_ONCE(next_returns_to_the_top_and_parent_leaves_for_good)
{
    journal low = {""};
    journal high = {""};
    const impel_vtable top = {.find_if = find_if_by_next};
    arguments *a = usual_arguments();
    expect_ok(call_algorithm(CALL_find,
                             system_over(system_over(p, (impel_vtable){.find = find_by_next}, &low), top, &high), a));
    expect_journal(low, "find");
    expect_journal(high, "find_if");
    expect_equal(a->count, 2);
    expect_ok(
        call_algorithm(CALL_find, system_over(system_over(p, (impel_vtable){.find = own_find}, &low), top, &high), a));
    expect_journal(low, "find");
    expect_journal(high, "");
}

typedef struct ticket {
    int *next;
    int taken;
} ticket;

static impel_status take_ticket(impel_policy p, impel_range out, impel_value value)
{
    ticket *t = impel_state(p);
    t->taken = ++*t->next;
    return impel_fill(impel_next(p), out, value);
}

TEST_ONCE(stacked_systems_run_from_the_top_each_with_its_own_state)
{
    enum { DEPTH = 40 };
    int next = 0;
    ticket tickets[DEPTH + 1];
    impel_policy top = p;
    for (int k = 0; k < DEPTH; k++) {
        tickets[k] = (ticket){&next, 0};
        top = system_over(top, (impel_vtable){.fill = k % 2 ? take_ticket : NULL}, &tickets[k]);
    }
    tickets[DEPTH] = (ticket){&next, 0};
    arguments *a = usual_arguments();
    expect_ok(call_algorithm(CALL_fill, impel_with_state(top, &tickets[DEPTH]), a));
    expect_usual_results(CALL_fill, a);
    expect_equal(tickets[DEPTH].taken, 1);
    for (int k = 0; k < DEPTH; k++)
        expect_equal(tickets[k].taken, k % 2 && k != DEPTH - 1 ? (DEPTH - k + 1) / 2 : 0);
    expect(impel_state(top) == &tickets[DEPTH - 1]);
    expect(impel_state(impel_parent(top)) == &tickets[DEPTH - 2]);
}

IMPEL_FUNCTION(int, plus_first, (int x, const int *y), { return x + *y; });

TEST_ONCE(a_tag_carries_its_state_through_views_and_bound_ranges)
{
    journal registered = {""};
    journal j = {""};
    const impel_policy mine = impel_with_state(system_over(p, (impel_vtable){.around = note_call}, &registered), &j);
    const impel_range plain = input_of(int, 1, 0);
    const impel_range tagged = impel_retag(plain, mine);
    const impel_range views[] = {impel_reversed(tagged),
                                 impel_zip(plain, tagged),
                                 impel_permuted(plain, tagged),
                                 impel_borrow(&tagged),
                                 impel_mapped(plain, impel_bind_range(plus_first, tagged)),
                                 impel_retag(impel_indices(2), mine)};
    for (size_t k = 0; k < LENGTH(views); k++) {
        expect_ok(impel_copy(impel_auto(), impel_slice(views[k], 0, 0), impel_discard(0)));
        expect_journal(j, "copy");
    }
    const impel_range out = blank(int, 2);
    expect_ok(impel_transform(impel_auto(), plain, out, impel_bind_range(plus_first, tagged)));
    expect_journal(j, "transform");
    expect_list(out, int, 2, 1);
    expect_ok(impel_copy(impel_auto(), impel_retag(tagged, impel_auto()), out));
    expect_journal(j, "");
    expect_journal(registered, "");
}

TEST_ONCE(a_system_outranks_its_ancestors_and_conflicts_with_strangers)
{
    journal j = {""};
    journal other = {""};
    impel_policy left;
    char name[32];
    snprintf(name, sizeof name, "left-%.*s", (int)strcspn(backend_name(), ":"), backend_name());
    expect_ok(impel_register_system(name, p, &(impel_vtable){IMPEL_VTABLE_INIT, .around = note_call}, &j, &left));
    const impel_policy descendant = system_over(left, (impel_vtable){.around = note_call}, &other);
    const impel_policy stranger = system_over(p, (impel_vtable){0}, NULL);
    arguments *a = usual_arguments();
    a->in = impel_retag(a->in, left);

    a->out = impel_retag(a->out, stranger);
    expect_error(call_algorithm(CALL_transform, impel_auto(), a), IMPEL_E_ARGUMENT, "unrelated*left-*explicit policy");
    expect_untouched(a);
    expect_ok(call_algorithm(CALL_copy, impel_auto(), a));
    expect_usual_results(CALL_copy, a);
    expect_journal(j, "copy");

    a->out = impel_retag(a->out, descendant);
    expect_ok(call_algorithm(CALL_transform, impel_auto(), a));
    expect_journal(other, "transform");
    expect_journal(j, "transform");

    expect(strcmp(impel_policy_name(impel_backend(name)), name) == 0);
    expect(impel_state(impel_backend(name)) == &j);
    expect_error(impel_register_system(name, p, &every_slot, NULL, NULL), IMPEL_E_ARGUMENT, "is taken");
}

TEST_CPU(cpu_backends_mix)
{
    arguments *a = usual_arguments();
    a->in = impel_retag(a->in, impel_serial());
    a->map = impel_retag(a->map, impel_host());
    expect_ok(call_algorithm(CALL_gather, impel_auto(), a));
    expect_usual_results(CALL_gather, a);
}

TEST_GPU(a_gpu_and_a_cpu_do_not_mix_but_a_tag_never_moves_memory)
{
    arguments *a = usual_arguments();
    a->in = impel_retag(a->in, impel_serial());
    expect_error(call_algorithm(CALL_transform, impel_auto(), a), IMPEL_E_ARGUMENT, "unrelated*serial");
    a->out = impel_retag(a->out, impel_serial());
    expect_ok(call_algorithm(CALL_transform, impel_auto(), a));
    expect_usual_results(CALL_transform, a);
}

static impel_status refuse(impel_policy p, const char *algorithm, const impel_call *call)
{
    (void)call;
    note(impel_state(p), algorithm);
    return impel_fail(IMPEL_E_UNSUPPORTED, "no %s today", algorithm);
}

TEST_ONCE(a_slot_sees_only_checked_calls_and_its_error_is_the_result)
{
    journal j = {""};
    const impel_policy mine = system_over(p, (impel_vtable){.around = refuse}, &j);
    arguments *a = usual_arguments();
    expect_error(impel_copy(mine, a->in, impel_slice(a->out, 0, 3)), IMPEL_E_RANGE, "out: it has 3");
    expect_journal(j, "");
    expect_error(call_algorithm(CALL_gather, mine, a), IMPEL_E_UNSUPPORTED, "no gather today");
    expect_journal(j, "gather");
    expect_untouched(a);
}

static impel_status copy_on_the_host(impel_policy p, impel_range in, impel_range out)
{
    (void)p;
    memcpy(impel_range_data(out), impel_range_data(in), impel_length(in) * impel_range_type(in).size);
    return IMPEL_OK;
}

TEST_ONCE(a_slot_sees_host_memory_before_any_staging)
{
    int to = 0;
    expect_ok(impel_copy(system_over(p, (impel_vtable){.copy = copy_on_the_host}, NULL), impel_into(&(const int){5}),
                         impel_into(&to)));
    expect_equal(to, 5);
}

TEST_ONCE(a_table_from_an_older_header_has_only_its_own_slots)
{
    journal j = {""};
    impel_vtable older = every_slot;
    older.size = offsetof(impel_vtable, fill);
    impel_policy mine;
    expect_ok(impel_register_system(NULL, p, &older, &j, &mine));
    expect_ok(call_algorithm(CALL_copy, mine, usual_arguments()));
    expect_ok(call_algorithm(CALL_fill, mine, usual_arguments()));
    expect_journal(j, "copy");
}

TEST_ONCE(bad_registrations_are_refused)
{
    impel_policy made;
    expect_error(impel_register_system("two words", p, &every_slot, NULL, &made), IMPEL_E_ARGUMENT,
                 "name: 'two words'");
    expect_error(impel_policy_status(made), IMPEL_E_ARGUMENT, "two words");
    expect_error(impel_register_system("cuda", p, &every_slot, NULL, NULL), IMPEL_E_ARGUMENT, "is taken");
    expect_error(impel_register_system(NULL, p, NULL, NULL, NULL), IMPEL_E_ARGUMENT, "slots");
    expect_error(impel_register_system(NULL, p, &(impel_vtable){.copy = own_copy}, NULL, NULL), IMPEL_E_ARGUMENT,
                 "IMPEL_VTABLE_INIT");
    expect_error(impel_register_system(NULL, impel_backend("nowhere"), &every_slot, NULL, NULL), IMPEL_E_ARGUMENT,
                 "nowhere");
    expect_error(impel_policy_status(impel_next(p)), IMPEL_E_ARGUMENT, "custom system");
    expect_error(impel_policy_status(impel_parent(p)), IMPEL_E_ARGUMENT, "custom system");
    expect_error(impel_proceed(p, NULL), IMPEL_E_ARGUMENT, "around slot");
}
