/* Its functions show what the compiler's flags have done to them. */
#include <impel/impel.h>

#include <stdio.h>

static float multiply_add(float a, float b, float c)
{
    const float unused = a - b;
    (void)unused;
    return a * b + c;
}

IMPEL_FUNCTION(float, residual, (float x), { return multiply_add(x, x, -1.00048828125F); });

IMPEL_ACTION(smooth, (int i, const float *from, float *to),
             { to[i] = multiply_add(from[i], from[i + 1], from[i + 2]); });

IMPEL_FUNCTION(float, row_sum, (size_t i, const float *rows, int width), {
    float sum = 0;
    for (int j = 0; j < width; j++)
        sum += rows[i * (size_t)width + (size_t)j];
    return sum;
});

IMPEL_SHARED(typedef struct phasor { float re, im; } phasor;);
IMPEL_FUNCTION(phasor, turned, (phasor a, phasor b), {
    const phasor product = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    return product;
});

const impel_fn *kept(int which);
const impel_fn *kept(int which)
{
    return which > 1 ? &turned : which ? &smooth : &row_sum;
}

/* The square of 1 + 2^-12 loses its last term when it is rounded to a float, and keeps it in a fused operation. */
int main(int argc, char **argv)
{
    float x = 1.000244140625F;
    if (impel_transform(impel_backend(argv[argc - 1]), impel_into(&x), impel_into(&x), residual))
        return puts(impel_last_error()) < 0 ? 2 : 1;
    return puts(x > 0 ? "fused" : "rounded") < 0;
}
