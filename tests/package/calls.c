/* Prints the results of a few calls on the backend that its argument names: one that goes through others, one that
 * fails, and one that is queued. */
#include <impel/impel.h>

#include <stdio.h>

/* A static link fails if Impel shows these names of its own. */
int dispatch, execute, lock, cpu_open;

int main(int argc, char **argv)
{
    const impel_policy p = impel_backend(argv[argc - 1]);
    uint8_t text[] = "parallel";
    const impel_range letters = impel_span(text, 8);
    size_t index = 0;
    if (impel_find(p, letters, impel_val((uint8_t)'l'), &index)) {
        puts(impel_last_error());
        return 1;
    }
    const impel_status short_output = impel_copy(p, letters, impel_discard(3));
    if (impel_reverse_copy(p, letters, impel_discard(8)) || impel_sort(impel_async(p, NULL), letters, impel_greater) ||
        impel_synchronize(p))
        return 1;
    printf("%zu %s %s\n", index, impel_status_name(short_output), (const char *)text);
}
