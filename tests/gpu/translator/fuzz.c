#include "tests/gpu/translator/fuzz.h"

#include "backends/gpu/translator/translate.h"

#include <impel/types.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

impel_status translate_line(const char *line, impel_host_compiler host, char **output)
{
    /* Each part is a copy with no room after it, so that a sanitizer sees a read past its end. */
    const char *separator = strstr(line, " @ ");
    char *shared_part = strndup(line, separator ? (size_t)(separator - line) : 0);
    char *body = strdup(separator ? separator + strlen(" @ ") : line);

    static uint64_t identity = 1;
    impel_shared_text text = {.text = shared_part, .file = "shared.h", .line = 1}, *texts = &text;
    const impel_parameter parameters[] = {{.type = impel_type_of(int)},
                                          {.type = impel_type_of(void *), .target = impel_type_of(unsigned char)}};
    const impel_definition function = {.name = "f",
                                       .file = "program.c",
                                       .line = 100,
                                       .compiler = host,
                                       .shared = &texts,
                                       .result_text = "double",
                                       .parameters_text = "(int i, const unsigned char *bytes)",
                                       .body_text = body,
                                       .identity = &identity,
                                       .result = impel_type_of(double),
                                       .parameter_count = 2,
                                       .parameters = parameters};
    translated_function translated;
    const impel_status status = translate_function(&function, &translated);
    *output = translated.text;
    free(body);
    free(shared_part);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *line = strndup((const char *)data, size), *output;
    const impel_host_compiler host = {
        .gcc = size & 1 ? 12 : 0, .clang = size & 1 ? 0 : 19, .c23 = size & 2, .short_enums = size & 4};
    const impel_status status = translate_line(line, host, &output);
    /* A few bytes can ask for a table that is larger than the translator's memory. */
    const bool answered = status == IMPEL_OK          ? strstr(output, " impel_function(") != NULL
                          : status == IMPEL_E_COMPILE ? !output && strstr(impel_last_error(), "f cannot run on a GPU: ")
                                                      : status == IMPEL_E_MEMORY;
    if (!answered) {
        fprintf(stderr, "neither a function nor a refusal came of:\n%s\n", line);
        abort();
    }
    free(output);
    free(line);
    return 0;
}
