/* Counts a file's lines, words and bytes and finds its longest line, one block at a time, on any backend. */
#include "example.h"

#include <inttypes.h>

enum { BLOCK = 4 << 20 };

static const char help[] =
    "usage: text_stats [--backend NAME] FILE\n"
    "Prints four numbers: lines, words, bytes, and the bytes in the longest line. FILE may be - for standard input.\n\n"
    "As in wc, lines are counted by their newlines, and words are separated by ASCII white space. Other control\n"
    "characters neither make a word nor end one; bytes beyond ASCII count as letters. The longest line may be an\n"
    "unfinished last one; its length includes a carriage return, but not the newline.\n\n"
    "  --backend NAME  serial, openmp, cuda, ...; default: the best GPU, else the best CPU backend\n";

IMPEL_SHARED(static inline bool is_space(uint8_t c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
IMPEL_FUNCTION(bool, is_control, (uint8_t c), { return (c < ' ' || c == 127) && !is_space(c); });
IMPEL_FUNCTION(bool, starts_word, (uint8_t c, uint8_t before), { return is_space(before) && !is_space(c); });
IMPEL_FUNCTION(bool, is_newline, (uint8_t c), { return c == '\n'; });

typedef struct counter {
    impel_policy policy;
    impel_range newlines, visible; /* room for one block's, in the backend's memory */
    uint64_t lines, words, bytes, longest;
    uint64_t line_start; /* the offset of the line that the last block left unfinished */
    uint8_t last;        /* the last byte so far that is not a control character */
} counter;

/* (r[i + 1], r[i]) for each i; r is not empty. */
static impel_range neighbours(impel_range r)
{
    const size_t pairs = impel_length(r) - 1;
    return impel_zip(impel_slice(r, 1, pairs), impel_slice(r, 0, pairs));
}

/* Copies the first and the last element of r to `ends`, on the host. */
static void read_ends(impel_policy p, impel_range r, impel_range ends)
{
    check(impel_copy(p, impel_slice(r, 0, 1), impel_slice(ends, 0, 1)));
    check(impel_copy(p, impel_slice(r, impel_length(r) - 1, 1), impel_slice(ends, 1, 1)));
}

static void note_line(counter *c, uint64_t length)
{
    if (length > c->longest)
        c->longest = length;
}

static void count_lines(counter *c, impel_range text)
{
    size_t count;
    const impel_range offsets = impel_counting(impel_val((uint32_t)0), impel_length(text));
    check(impel_copy_if_stencil(c->policy, offsets, text, c->newlines, is_newline, &count));
    if (!count)
        return;
    const impel_range newlines = impel_slice(c->newlines, 0, count);
    uint32_t widest_gap = 0, ends[2];
    check(impel_transform_reduce(c->policy, neighbours(newlines), impel_into(&widest_gap), impel_val(1u), impel_minus,
                                 impel_maximum));
    read_ends(c->policy, newlines, impel_span(ends, 2));
    note_line(c, widest_gap - 1);
    note_line(c, c->bytes + ends[0] - c->line_start);
    c->line_start = c->bytes + ends[1] + 1;
    c->lines += count;
}

static void count_words(counter *c, impel_range text)
{
    size_t count;
    check(impel_find_if(c->policy, text, is_control, &count));
    if (count < impel_length(text)) {
        check(impel_copy_if(c->policy, text, c->visible, impel_not(is_control), &count));
        if (!count)
            return;
        text = impel_slice(c->visible, 0, count);
    }
    uint8_t ends[2];
    check(impel_count_if(c->policy, neighbours(text), starts_word, &count));
    read_ends(c->policy, text, impel_span(ends, 2));
    c->words += count + IMPEL_HOST_FUNCTION(starts_word)(ends[0], c->last);
    c->last = ends[1];
}

/* Returns 0, or the errno of a failed read. */
static int count_file(counter *c, FILE *file)
{
    impel_vector *buffer, *block, *newlines, *visible;
    check(impel_vector_new_pinned(c->policy, impel_type_of(uint8_t), BLOCK, &buffer));
    check(impel_vector_new(c->policy, impel_type_of(uint8_t), BLOCK, &block));
    check(impel_vector_new(c->policy, impel_type_of(uint8_t), BLOCK, &visible));
    check(impel_vector_new(c->policy, impel_type_of(uint32_t), BLOCK, &newlines));
    c->newlines = impel_vector_range(newlines);
    c->visible = impel_vector_range(visible);

    for (size_t n; (n = fread(impel_vector_data(buffer), 1, BLOCK, file)) && !ferror(file); c->bytes += n) {
        /* One copy serves all the calls; given the buffer itself, each would fetch it over the GPU's bus. */
        const impel_range text = impel_slice(impel_vector_range(block), 0, n);
        check(impel_copy(c->policy, impel_slice(impel_vector_range(buffer), 0, n), text));
        count_lines(c, text);
        count_words(c, text);
    }
    const int error = ferror(file) ? errno : 0;
    note_line(c, c->bytes - c->line_start);

    impel_vector_free(newlines);
    impel_vector_free(visible);
    impel_vector_free(block);
    impel_vector_free(buffer);
    return error;
}

int main(int argc, char **argv)
{
    const char *backend = NULL;
    const char *path = backend_and_file(argc, argv, help, &backend);

    counter c = {.policy = choose_backend(backend), .last = ' '};
    FILE *file = strcmp(path, "-") ? fopen(path, "rb") : stdin;
    if (!file)
        die("%s: %s", path, strerror(errno));
    const int error = count_file(&c, file);
    fclose(file);
    if (error)
        die("%s: %s", path, strerror(error));

    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", c.lines, c.words, c.bytes, c.longest);
    flush_output();
    return 0;
}
