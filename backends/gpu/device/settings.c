#include "backends/gpu/device/settings.h"

#include <ctype.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const table_names[TUNED_TABLES] = {[TUNE_COPY] = "copy",
                                                      [TUNE_SCATTERED_COPY] = "scattered_copy",
                                                      [TUNE_INDEXED] = "indexed",
                                                      [TUNE_REDUCE] = "reduce",
                                                      [TUNE_EXTREME] = "extreme",
                                                      [TUNE_FIND] = "find",
                                                      [TUNE_SCAN] = "scan",
                                                      [TUNE_SCAN_BY_KEY] = "scan_by_key",
                                                      [TUNE_REPRODUCIBLE_SCAN] = "reproducible_scan",
                                                      [TUNE_SELECT] = "select",
                                                      [TUNE_REDUCE_BY_KEY] = "reduce_by_key",
                                                      [TUNE_SEGMENTED_REDUCE] = "segmented_reduce",
                                                      [TUNE_COLUMNS] = "columns",
                                                      [TUNE_HISTOGRAM] = "histogram",
                                                      [TUNE_TABLES] = "tables",
                                                      [TUNE_RADIX_KEYS] = "radix_keys",
                                                      [TUNE_RADIX_PAIRS] = "radix_pairs",
                                                      [TUNE_RADIX_HISTOGRAM] = "radix_histogram",
                                                      [TUNE_COUNTING_SORT] = "counting_sort",
                                                      [TUNE_SCATTER_PARTITION] = "scatter_partition",
                                                      [TUNE_SCATTER_STORE] = "scatter_store",
                                                      [TUNE_TWO_WAY] = "two_way",
                                                      [TUNE_FOUR_WAY] = "four_way",
                                                      [TUNE_MERGE] = "merge",
                                                      [TUNE_SET] = "set",
                                                      [TUNE_SHORT_SEARCH] = "short_search",
                                                      [TUNE_SEARCH] = "search"};

static const char *const threshold_names[TUNED_LIMITS] = {[TUNE_STAGING_BUFFER] = "staging_buffer",
                                                          [TUNE_STAGING_PACED] = "staging_paced",
                                                          [TUNE_STAGING_SHARE] = "staging_share",
                                                          [TUNE_STAGING_THREADS] = "staging_threads",
                                                          [TUNE_LAST_EPOCH] = "last_epoch",
                                                          [TUNE_LOADED_KERNELS] = "loaded_kernels",
                                                          [TUNE_LAUNCH_TILES] = "launch_tiles",
                                                          [TUNE_PREFETCH] = "prefetch",
                                                          [TUNE_RADIX_BLOCK] = "radix_block",
                                                          [TUNE_RADIX_WIDE] = "radix_wide",
                                                          [TUNE_RADIX_WINDOW] = "radix_window",
                                                          [TUNE_RADIX_ASK] = "radix_ask",
                                                          [TUNE_BINNED_SCATTER] = "binned_scatter",
                                                          [TUNE_FOUR_WAY_LOAD] = "four_way_load",
                                                          [TUNE_SEARCH_TOP] = "search_top",
                                                          [TUNE_SEARCH_TABLE] = "search_table",
                                                          [TUNE_SEARCH_LEAST_TABLE] = "search_least_table",
                                                          [TUNE_PRIVATE_THREADS] = "private_threads"};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static tile_choice tiles[TUNED_TABLES]; /* A table without an override has no threads here. */
static struct {
    bool is_set;
    size_t value;
} thresholds[TUNED_LIMITS];
static size_t cache_limit = (size_t)512 << 20;
static char error[512];

/* Reads a size such as 1000, 10M, 1.5 GB or 64KiB. Every suffix is a power of 1024. */
static bool parse_size(const char *text, size_t *size)
{
    static const char prefixes[] = "KMGT";
    /* The number reaches strtod without its decimal point, which would depend on the program's locale. */
    char whole[32], fraction[16] = "";
    int length = 0;
    if (sscanf(text, "%31[0-9]%n.%15[0-9]%n", whole, &length, fraction, &length) < 1)
        return false;
    char exponential[80];
    snprintf(exponential, sizeof exponential, "%s%se-%zu", whole, fraction, strlen(fraction));
    double value = strtod(exponential, NULL);
    const char *suffix = text + length;
    suffix += *suffix == ' ';
    const char *prefix = *suffix ? strchr(prefixes, toupper((unsigned char)*suffix)) : NULL;
    if (prefix) {
        value *= (double)((size_t)1 << 10 * (prefix - prefixes + 1));
        suffix += strcasecmp(suffix + 1, "iB") == 0 ? 2 : 1;
    }
    if (*suffix && strcasecmp(suffix, "B") != 0)
        return false;
    *size = value < (double)SIZE_MAX ? (size_t)value : SIZE_MAX;
    return true;
}

static bool parse_tile(const char *text, tile_choice *choice)
{
    tile_choice c = {0};
    int end = 0;
    if (sscanf(text, "%9ld,%9ld,%9ld,%9ld%n", &c.threads, &c.bytes, &c.blocks, &c.waves, &end) != 4 || text[end] ||
        c.threads < 64 || c.threads > 1024 || c.threads % 64 || c.bytes < 1 || c.blocks < 1 || c.blocks > 32 ||
        c.waves < 0 || c.waves > 1024)
        return false;
    *choice = c;
    return true;
}

/* Applies one NAME=VALUE. Returns what is wrong with it, or NULL. */
static const char *apply_override(const char *item)
{
    char name[32] = "", value[96] = "";
    (void)sscanf(item, "%31[^=]=%95s", name, value);
    for (size_t k = 0; k < TUNED_TABLES; k++)
        if (strcmp(name, table_names[k]) == 0)
            return parse_tile(value, &tiles[k]) ? NULL
                                                : "needs four numbers: threads (a multiple of 64, up to 1024), bytes "
                                                  "(at least 1), blocks (1 to 32) and waves (0 to 1024)";
    for (size_t k = 0; k < TUNED_LIMITS; k++) {
        if (strcmp(name, threshold_names[k]) == 0) {
            thresholds[k].is_set = parse_size(value, &thresholds[k].value);
            return thresholds[k].is_set ? NULL : "needs one number that is not negative";
        }
    }
    return "names no tuning table or threshold";
}

static void read_settings(void)
{
    const char *tuning = getenv("IMPEL_GPU_TUNE");
    char item[128];
    for (int length = 0; tuning && sscanf(tuning, "%127s%n", item, &length) == 1; tuning += length) {
        const char *fault = apply_override(item);
        if (fault && !*error)
            snprintf(error, sizeof error, "in IMPEL_GPU_TUNE, \"%s\" %s", item, fault);
    }
    const char *bytes = secure_getenv("IMPEL_CACHE_BYTES");
    if (bytes && *bytes && !parse_size(bytes, &cache_limit))
        snprintf(error, sizeof error, "IMPEL_CACHE_BYTES is \"%.100s\", which is not a size such as 1000000, 10M or 2G",
                 bytes);
}

impel_status settings_status(void)
{
    pthread_once(&once, read_settings);
    return *error ? impel_fail(IMPEL_E_ARGUMENT, "%s", error) : IMPEL_OK;
}

const tile_choice *tile_override(tuned_table table)
{
    pthread_once(&once, read_settings);
    return tiles[table].threads ? &tiles[table] : NULL;
}

size_t tuned_threshold(tuned_limit threshold, size_t usual)
{
    pthread_once(&once, read_settings);
    return thresholds[threshold].is_set ? thresholds[threshold].value : usual;
}

size_t disk_cache_limit(void)
{
    pthread_once(&once, read_settings);
    return cache_limit;
}
