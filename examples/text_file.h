/* Reading a whole text file. */
#ifndef TEXT_FILE_H
#define TEXT_FILE_H

#include "example.h"

static inline void *resized(void *memory, size_t count, size_t size)
{
    memory = reallocarray(memory, count ? count : 1, size);
    if (!memory)
        die("out of memory for %zu elements of %zu bytes", count, size);
    return memory;
}

/* The file, or standard input for "-", as a string to be freed, without a UTF-8 byte-order mark. Exits if it cannot be
 * read or is not text. */
static inline char *read_text(const char *path)
{
    FILE *file = strcmp(path, "-") ? fopen(path, "rb") : stdin;
    if (!file)
        die("%s: %s", path, strerror(errno));
    char *text = NULL;
    size_t length = 0;
    do {
        const size_t room = length + (1 << 16);
        text = resized(text, length + room + 1, 1);
        length += fread(text + length, 1, room, file);
        if (ferror(file))
            die("%s: %s", path, strerror(errno));
        text[length] = '\0';
        if (!strncmp(text, "\xFF\xFE", 2) || !strncmp(text, "\xFE\xFF", 2))
            die("%s: it is in UTF-16; convert it with iconv -f UTF-16 -t UTF-8", path);
        if (strlen(text) < length)
            die("%s: byte %zu is zero, so it is not plain text; is it compressed, or in UTF-16?", path,
                strlen(text) + 1);
    } while (!feof(file));
    fclose(file);
    return strncmp(text, "\xEF\xBB\xBF", 3) ? text : memmove(text, text + 3, length - 2);
}

#endif
