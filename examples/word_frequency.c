/* Counts how often each word occurs in a file: find the words, sort them, measure the runs, and sort by count. */
#include "text_file.h"

static const char help[] =
    "usage: word_frequency [--backend NAME] FILE\n"
    "Prints each different word after its count, the most frequent first and ties in byte order. FILE may be - for\n"
    "standard input. The result is checked against a plain loop.\n\n"
    "Words are separated by ASCII white space, so any line ends will do. Every other byte is kept as it is, UTF-8\n"
    "(no-break spaces too), capitals and punctuation included; only a byte-order mark at the start is dropped.\n\n"
    "  --backend NAME  serial, openmp, cuda, ...; default: the best GPU, else the best CPU backend\n";

// clang-format off
IMPEL_SHARED(
    /* A word carries its first bytes, so that most comparisons need not read the text. */
    typedef struct word {
        uint64_t prefix; /* It holds the first 8 bytes, with the first on top, padded with zeros. */
        size_t start;
    } word;

    /* Returns a byte of a word, or 0 for one that ends it. The text ends in a zero. */
    static inline uint8_t letter(uint8_t c) { return c == ' ' || (c >= '\t' && c <= '\r') ? 0 : c; }

    static inline int compare_words(word a, word b, const uint8_t *text)
    {
        if (a.prefix != b.prefix || !(a.prefix & 0xFF))
            return (a.prefix > b.prefix) - (a.prefix < b.prefix);
        size_t i = 8;
        while (letter(text[a.start + i]) && text[a.start + i] == text[b.start + i])
            i++;
        return letter(text[a.start + i]) - letter(text[b.start + i]);
    }
);
// clang-format on

IMPEL_FUNCTION(bool, starts_word, (size_t i, const uint8_t *text),
               { return letter(text[i]) && (i == 0 || !letter(text[i - 1])); });
IMPEL_FUNCTION(word, word_at, (size_t start, const uint8_t *text), {
    word w = {0, start};
    for (size_t i = 0; i < 8 && letter(text[start + i]); i++)
        w.prefix |= (uint64_t)text[start + i] << (56 - 8 * i);
    return w;
});
IMPEL_FUNCTION(bool, word_less, (word a, word b, const uint8_t *text), { return compare_words(a, b, text) < 0; });
IMPEL_FUNCTION(bool, word_equal, (word a, word b, const uint8_t *text), { return compare_words(a, b, text) == 0; });

/* This holds the result on the host. */
typedef struct tally {
    size_t distinct;
    const word *words;
    const size_t *counts;
} tally;

static impel_range find_words(pool *memory, impel_policy p, impel_range text)
{
    const impel_range positions = impel_indices(impel_length(text));
    const impel_fn is_start = impel_bind(starts_word, text);
    size_t n;
    check(impel_count_if(p, positions, is_start, &n));
    const impel_range words = pool_take(memory, p, impel_type_of(word), n);
    check(impel_copy_if(p, positions, impel_field(words, word, start), is_start, NULL));
    check(impel_transform(p, impel_field(words, word, start), words, impel_bind(word_at, text)));
    return words;
}

static tally count_words(pool *memory, impel_policy p, const char *string)
{
    const impel_range text = pool_copy(memory, p, impel_span((const uint8_t *)string, strlen(string) + 1));
    const impel_range all = find_words(memory, p, text);
    const impel_fn equal = impel_bind(word_equal, text);
    size_t distinct;
    check(impel_sort(p, all, impel_bind(word_less, text)));
    check(impel_unique_count(p, all, equal, &distinct));

    const impel_range words = pool_take(memory, p, impel_type_of(word), distinct);
    const impel_range counts = pool_take(memory, p, impel_type_of(size_t), distinct);
    check(impel_run_length_encode(p, all, words, counts, equal, NULL));
    check(impel_stable_sort_by_key(p, counts, words, impel_greater));
    return (tally){distinct, impel_range_data(pool_copy(memory, impel_serial(), words)),
                   impel_range_data(pool_copy(memory, impel_serial(), counts))};
}

static const char spaces[] = " \t\n\v\f\r";

/* Returns where the word at `s` is in a hash table of the tally's words, or else would be. An entry is an index plus
 * 1. */
static size_t *look_up(size_t *table, size_t size, const tally *t, const char *text, const char *s)
{
    const size_t length = strcspn(s, spaces);
    size_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (uint8_t)s[i]) * 0x100000001B3u;
    for (hash %= size; table[hash]; hash = (hash + 1) % size) {
        const char *known = text + t->words[table[hash] - 1].start;
        if (!strncmp(known, s, length) && strchr(spaces, known[length]))
            break;
    }
    return &table[hash];
}

static bool is_correct(const tally *t, const char *text)
{
    const size_t size = 2 * t->distinct + 1;
    size_t *table = calloc(size + t->distinct + 1, sizeof *table);
    if (!table)
        die("out of memory for the check");
    size_t *seen = table + size; /* Its first entry counts the words that the tally lacks. */
    for (size_t i = 0; i < t->distinct; i++)
        *look_up(table, size, t, text, text + t->words[i].start) = i + 1;
    for (const char *s = text; *(s += strspn(s, spaces)); s += strcspn(s, spaces))
        seen[*look_up(table, size, t, text, s)]++;
    bool correct = !seen[0];
    for (size_t i = 0; i < t->distinct; i++)
        correct &= seen[i + 1] == t->counts[i] && t->counts[i] && (i == 0 || t->counts[i] <= t->counts[i - 1]);
    free(table);
    return correct;
}

int main(int argc, char **argv)
{
    const char *backend = NULL;
    const char *path = backend_and_file(argc, argv, help, &backend);

    const impel_policy p = choose_backend(backend);
    char *text = read_text(path);
    pool memory = {0};
    const tally t = count_words(&memory, p, text);
    if (!is_correct(&t, text))
        die("the counts differ from those of a plain loop");
    for (size_t i = 0; i < t.distinct; i++) {
        const char *s = text + t.words[i].start;
        printf("%7zu ", t.counts[i]);
        fwrite(s, 1, strcspn(s, spaces), stdout);
        putchar('\n');
    }
    flush_output();
    pool_free(&memory);
    free(text);
    return 0;
}
