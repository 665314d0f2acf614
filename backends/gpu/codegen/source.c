#include "backends/gpu/codegen/source.h"

#include "backends/gpu/codegen/embedded.h"
#include "backends/gpu/codegen/prelude.h"
#include "backends/gpu/codegen/statements.h"
#include "backends/gpu/cplusplus/refusals.h"
#include "backends/gpu/cplusplus/rewrite.h"
#include "backends/gpu/translator/translate.h"

#include <stdlib.h>

/* A C++ function is given to the GPU's compiler almost as it is, which must then lay out its parameters like the host.
 */
static impel_status write_cplusplus_function(translation_unit *unit, const impel_definition *f, int number)
{
    const impel_status status = check_cplusplus_function(f);
    if (status)
        return status;
    FILE *out = unit->out;
    write_embedded(unit, "include/impel/detail/extended_numbers.h");
    fputs("namespace impel_user {", out);
    write_embedded(unit, "include/impel/detail/rng.h");
    fprintf(out, "\nnamespace function%d {\nIMPEL_USER_BEGIN", number);
    for (const impel_shared_text *shared = *f->shared; shared && shared->order < f->order; shared = shared->next) {
        write_origin(out, shared->file, shared->line);
        rewrite(out, shared->text);
    }
    write_origin(out, f->file, f->line);
    fputs("static inline ", out);
    rewrite(out, f->result_text);
    fputs(" impel_function", out);
    rewrite(out, f->parameters_text);
    fputs(" { ", out);
    rewrite(out, f->body_text);
    fputs(" }", out);
    for (size_t k = 0; k < f->parameter_count; k++)
        fprintf(
            out,
            " static_assert(::impel_builtin::has_layout<::impel_builtin::Target<decltype(impel_function), %zu>::type>"
            "(%u, %u), \"the type of parameter %zu has another layout on the GPU than on the host\");",
            k, f->parameters[k].target.size, f->parameters[k].target.alignment, k + 1);
    fputs("\nIMPEL_USER_END\n}\n}\n", out);
    return IMPEL_OK;
}

static impel_status write_c_function(translation_unit *unit, const impel_definition *f, int number)
{
    translated_function translated;
    const impel_status status = translate_function(f, &translated);
    if (status)
        return status;
    write_embedded(unit, KERNEL_FILE("translated.cuh"));
    if (translated.uses_extended_numbers)
        write_embedded(unit, KERNEL_FILE("numbers.cuh"));
    write_origin(unit->out, f->name, 1);
    fprintf(unit->out, "namespace impel_user::c::function%d {\n%s}\n", number, translated.text);
    free(translated.text);
    return IMPEL_OK;
}

/* Each function has a namespace, with its own copy of the shared text, so that names from different files never meet.
 */
static impel_status write_functions_of(translation_unit *unit, const kernel_signature *s)
{
    impel_status status = IMPEL_OK;
    for (int number = 0; !status && number < (int)s->node_count; number++) {
        const impel_expr *e = s->nodes[number].e;
        if (!calls_function(e) || function_number(s, e) != number)
            continue;
        write_embedded(unit, "include/impel/detail/atomics.h");
        if (e->function->cplusplus)
            status = write_cplusplus_function(unit, e->function, number);
        else
            status = write_c_function(unit, e->function, number);
    }
    return status;
}

static bool has_extended_numbers(const kernel_signature *s)
{
    bool found = impel_type_is_extended(s->task->key_type) || impel_type_is_extended(s->task->value_type);
    for (size_t i = 0; i < s->node_count; i++)
        found |= impel_type_is_extended(s->nodes[i].e->type);
    return found;
}

/* Returns whether some element is so large that inlining every copy of it would take the compiler minutes. */
static bool is_bulky(const kernel_signature *s)
{
    enum { BULKY_BYTES = 128 };
    bool bulky = tuple_size(s->task->in) >= BULKY_BYTES;
    for (size_t i = 0; i < s->node_count; i++)
        bulky |= s->nodes[i].e->type.size >= BULKY_BYTES;
    return bulky || s->task->key_type.size >= BULKY_BYTES || s->task->value_type.size >= BULKY_BYTES;
}

impel_status write_source(FILE *out, const kernel_signature *s, const char *dialect, int warp)
{
    const gpu_kernel *kernel = s->task->kernel;
    translation_unit unit = {.out = out};
    fprintf(out, "#define IMPEL_WARP %d\n#define IMPEL_BULKY %d", warp, is_bulky(s));
    write_origin(out, "dialect", 1);
    fputs(dialect, out);
    write_embedded(&unit, KERNEL_FILE("library.cuh"));
    const impel_status status = write_functions_of(&unit, s);
    if (status)
        return status;
    write_embedded(&unit, KERNEL_FILE("elements.cuh"));
    if (has_extended_numbers(s))
        write_embedded(&unit, KERNEL_FILE("numbers.cuh"));
    if (kernel->header)
        write_embedded(&unit, kernel->header);
    write_origin(out, "prelude", 1);
    write_prelude(out, s);
    write_embedded(&unit, kernel->file);
    return IMPEL_OK;
}
