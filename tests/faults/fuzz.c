#include "tests/faults/fuzz.h"

#include "backends/gpu/cplusplus/rewrite.h"
#include "backends/gpu/launch/disk_cache.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

static void require(bool holds, const char *property, const char *input)
{
    if (holds)
        return;
    fprintf(stderr, "it is not true that %s, for:\n%s\n", property, input);
    abort();
}

/* The source is given with no room after it, so that a sanitizer sees a read past its end. */
static char *rewritten(const char *source)
{
    char *exact = strdup(source);
    char *result = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&result, &length);
    rewrite(out, exact);
    free(exact);
    require(fclose(out) == 0 && strlen(result) == length, "the result is one string", source);
    require(length <= 20 * strlen(source), "the result grows in proportion", source);
    return result;
}

static void any_bytes_are_survived(const uint8_t *data, size_t size)
{
    char *source = strndup((const char *)data, size);
    free(rewritten(source));
    free(source);
}

static void a_literal_is_left_alone(const uint8_t *data, size_t size)
{
    const char *quote = size % 2 ? "\"" : "'";
    char *source = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&source, &length);
    fputs(quote, out);
    for (size_t i = 0; i < size && data[i]; i++)
        fprintf(out, "%s%c", data[i] == '\\' || data[i] == (uint8_t)*quote ? "\\" : "", data[i]);
    fputs(quote, out);
    fclose(out);
    char *result = rewritten(source);
    require(strcmp(result, source) == 0, "a literal is unchanged", source);
    free(result);
    free(source);
}

/* The first list has what the rewriter acts on, in any order. The second has what it must hand on, and each of its
 * items holds "kept". */
static const char *const triggers[] = {"(",
                                       ")",
                                       "{",
                                       "}",
                                       "[",
                                       "]",
                                       ";",
                                       ",",
                                       "*",
                                       "({",
                                       "; })",
                                       ") {",
                                       "0",
                                       "1.5e+3f",
                                       "0x1fU",
                                       "int",
                                       "return",
                                       "if",
                                       "sizeof",
                                       "do",
                                       "typeof",
                                       "__builtin_nan",
                                       "__extension__"};
static const char *const kept[] = {"kept",
                                   "new_kept",
                                   "kept__builtin_inf",
                                   "kept$class",
                                   "kept\xc3\xa9this",
                                   "\"kept new _Bool (int){1} ((void *)0)\"",
                                   "\"kept \\\" restrict ({ 1; }) \\\\\"",
                                   "u8\"kept ' auto )\"",
                                   "'\"' kept",
                                   "'\\'' kept",
                                   "')' kept",
                                   "L'}' kept"};

static size_t occurrences(const char *whole, const char *word)
{
    size_t count = 0;
    for (const char *at = whole; (at = strstr(at, word)); at++)
        count++;
    return count;
}

static void names_and_literals_keep_their_order(const uint8_t *data, size_t size)
{
    const size_t choices = LENGTH(triggers) + LENGTH(kept);
    char *source = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&source, &length);
    for (size_t i = 0; i < size; i++) {
        const size_t k = data[i] % choices;
        fprintf(out, "%s ", k < LENGTH(kept) ? kept[k] : triggers[k - LENGTH(kept)]);
    }
    fclose(out);
    char *result = rewritten(source);
    const char *at = result;
    for (size_t i = 0; i < size; i++) {
        if (data[i] % choices >= LENGTH(kept))
            continue;
        at = strstr(at, kept[data[i] % choices]);
        require(at && (at == result || strchr(" <{", at[-1])), "each name and literal comes out whole", source);
        at += strlen(kept[data[i] % choices]);
    }
    require(occurrences(result, "kept") == occurrences(source, "kept"), "none is repeated", source);
    free(result);
    free(source);
}

static size_t edit(uint8_t *entry, size_t length, size_t room, const uint8_t how[3])
{
    const size_t at = how[1] % room;
    if (how[0] % 4 == 0)
        return at;
    entry[at] = how[2];
    return length;
}

/* Each three bytes change a byte of a sound entry, or its length. */
static void an_entry_is_sound_or_missed(const uint8_t *data, size_t size)
{
    static const char key[] = "the key", image[] = "an image that ends within a word";
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%016" PRIx64 ".kernel", getenv("IMPEL_CACHE_DIR"), hash_bytes(key, strlen(key)));
    disk_cache_write(key, image, sizeof image, SIZE_MAX);
    uint8_t sound[96] = {0}, changed[sizeof sound];
    FILE *file = fopen(path, "rb");
    require(file, "the entry is written", path);
    const size_t sound_length = fread(sound, 1, sizeof sound, file);
    size_t length = sound_length;
    memcpy(changed, sound, sizeof sound);
    for (size_t i = 0; i + 3 <= size; i += 3)
        length = edit(changed, length, sizeof changed, data + i);
    file = freopen(path, "wb", file);
    require(file && fwrite(changed, 1, length, file) == length && fclose(file) == 0, "the entry is changed", path);

    void *found = NULL;
    size_t found_size = 0;
    const bool hit = disk_cache_read(key, &found, &found_size);
    require(hit == (length == sound_length && memcmp(changed, sound, length) == 0), "only a sound entry is a hit",
            path);
    require(hit ? found_size == sizeof image && memcmp(found, image, sizeof image) == 0 : !found,
            "a hit gives the image", path);
    free(found);
    remove(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const properties[])(const uint8_t *data,
                                      size_t size) = {any_bytes_are_survived, a_literal_is_left_alone,
                                                      names_and_literals_keep_their_order, an_entry_is_sound_or_missed};
    if (size)
        properties[data[0] % LENGTH(properties)](data + 1, size - 1);
    return 0;
}
