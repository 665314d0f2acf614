/* Under -ffast-math a compiler divides vectors by an estimate, and single numbers exactly. This program prints how many
 * quotients change when they pass through tiles that wide elements have made short. */
#include <impel/impel.h>

#include <stdio.h>

typedef struct {
    float numbers[130];
} wide;

IMPEL_FUNCTION(float, first_of, (wide w), { return w.numbers[0]; });
IMPEL_FUNCTION(float, reciprocal, (float x), { return 1 / x; });

enum { N = 1024 };
static wide records[N];
static float numbers[N], direct[N], tiled[N];

int main(void)
{
    for (int i = 0; i < N; i++)
        records[i].numbers[0] = numbers[i] = 3 + (float)i;
    const impel_range firsts = impel_mapped(impel_span(records, N), first_of);
    if (impel_transform(impel_serial(), impel_span(numbers, N), impel_span(direct, N), reciprocal) ||
        impel_transform(impel_serial(), firsts, impel_span(tiled, N), reciprocal))
        return puts(impel_last_error()) < 0 ? 2 : 1;
    int changed = 0;
    for (int i = 0; i < N; i++)
        changed += direct[i] != tiled[i];
    return printf("%d\n", changed) < 0;
}
