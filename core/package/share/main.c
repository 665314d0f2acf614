/* impel-share stands in front of a C compiler, and lets the GPU backends see a program's own types and helpers.
 *
 * It preprocesses each source with the very command that will compile it, so macros have the host's values. Then it
 * runs that command with one more header, which holds the program's part of the preprocessed text as a string. */
#include "core/package/share/command.h"
#include "core/package/share/header.h"
#include "core/package/share/support.h"

#include <impel/version.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "usage: impel-share [HELPER.c...] COMPILER ARGUMENT...\n"
    "\n"
    "Runs the compiler. In each C file that it compiles, an IMPEL_FUNCTION or IMPEL_ACTION can then use on a GPU the\n"
    "types, constants and functions of that file, of the program's headers that it includes, and of each HELPER.c.\n";

static struct stat status_of(const char *path)
{
    struct stat status;
    if (stat(path, &status))
        die("%s: %s", path, strerror(errno));
    return status;
}

static bool same_file(const char *a, const char *b)
{
    const struct stat first = status_of(a);
    const struct stat second = status_of(b);
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* The command may have options for the linker. A recent clang objects to them under -w too. */
#define QUIETLY "-w", "-Wno-unused-command-line-argument"

static declarations scan(const compilation *c, const char *file)
{
    return declarations_in(output_of(FOLLOWED_BY(c->compiler, "-E", QUIETLY, "-DIMPEL_SHARE_SCANS_", file)));
}

/* Returns the header's text, or NULL if no source defines a function. With several sources, each picks its own string.
 */
static char *make_header(const compilation *c, words helpers)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = allocated(open_memstream(&text, &size));
    fputs("/* impel-share wrote this file. */\n#define IMPEL_FILE_TEXT_ (", out);
    declarations *units = allocated(calloc(helpers.count + 1, sizeof *units));
    bool any = false;
    for (size_t s = 0; s < c->sources.count; s++) {
        units[0] = scan(c, c->sources.at[s]);
        if (!defines_functions(units))
            continue;
        any = true;
        size_t count = 1;
        for (size_t h = 0; h < helpers.count; h++)
            if (!same_file(helpers.at[h], c->sources.at[s]))
                units[count++] = scan(c, helpers.at[h]);
        if (c->sources.count > 1)
            fprintf(out, "__builtin_strcmp(__BASE_FILE__, %s) == 0 ? ", base_file_of(units));
        write_shared_text(out, units, count);
        if (c->sources.count > 1)
            fputs(" : ", out);
    }
    free(units);
    fputs(c->sources.count > 1 ? "\"\")\n" : ")\n", out);
    if (fclose(out))
        die("out of memory");
    return any ? text : NULL;
}

/* A header that the compiler lists as a prerequisite must stay, so it lies beside those rules. It gets the time of its
 * source, or a build tool would see an input that changed during the build. Any other header is temporary. */
static const char *write_header(const compilation *c, const char *text)
{
    const char *folder = getenv("TMPDIR");
    char *path = c->rules_file ? printed("%s.shared.h", c->rules_file)
                               : printed("%s/impel-share-XXXXXX", folder && *folder ? folder : "/tmp");
    const int file = c->rules_file ? open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666) : mkstemp(path);
    const struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}, status_of(c->sources.at[0]).st_mtim};
    if (file < 0 || dprintf(file, "%s", text) < 0 || futimens(file, times) || close(file))
        die("cannot write %s: %s", path, strerror(errno));
    return path;
}

/* Returns the newline that ends the first rule, or the end of the text. */
static const char *first_rule_end(const char *rules)
{
    const char *end = strchrnul(rules, '\n');
    while (*end && end > rules && end[-1] == '\\')
        end = strchrnul(end + 1, '\n');
    return end;
}

/* The output now holds the helpers' text, so it must be rebuilt when they or their headers change. They join the
 * compiler's own rule, because CMake reads no other. */
static void add_prerequisites(const compilation *c, words helpers)
{
    const char *rules = contents_of(fopen(c->rules_file, "r"), c->rules_file);
    for (size_t h = 0; h < helpers.count; h++) {
        const char *added = output_of(FOLLOWED_BY(c->compiler, "-MM", QUIETLY, "-MTx", helpers.at[h],
                                                  c->lists_phony_targets ? "-MP" : NULL)) +
                            strlen("x:");
        const char *end = first_rule_end(rules);
        const char *added_end = first_rule_end(added);
        rules = printed("%.*s%.*s%s%s", (int)(end - rules), rules, (int)(added_end - added), added, end, added_end);
    }
    FILE *file = fopen(c->rules_file, "w");
    if (!file || fputs(rules, file) < 0 || fclose(file))
        die("cannot write %s: %s", c->rules_file, strerror(errno));
}

static bool compiles_any(const compilation *c, words files)
{
    for (size_t s = 0; s < c->sources.count; s++)
        for (size_t f = 0; f < files.count; f++)
            if (same_file(c->sources.at[s], files.at[f]))
                return true;
    return false;
}

static int share(words helpers, words command)
{
    const compilation c = compilation_of(command);
    const char *text = c.only_preprocesses ? NULL : make_header(&c, helpers);
    /* A helper lies outside the macros that keep a function's arithmetic as it is written. */
    if (!c.chooses_contraction && (text || compiles_any(&c, helpers)))
        words_add(&command, "-ffp-contract=off");
    if (!text)
        return run(command, -1);
    const char *header = write_header(&c, text);
    const int status = run(FOLLOWED_BY(command, "-include", header), -1);
    if (!c.rules_file)
        unlink(header);
    else if (!status && helpers.count)
        add_prerequisites(&c, helpers);
    return status;
}

int main(int argc, char **argv)
{
    if (argc == 2 && equals(argv[1], "--help"))
        return fputs(usage, stdout) < 0;
    if (argc == 2 && equals(argv[1], "--version"))
        return printf("impel-share %d.%d.%d\n", IMPEL_VERSION_MAJOR, IMPEL_VERSION_MINOR, IMPEL_VERSION_PATCH) < 0;
    words helpers = {0};
    words command = {0};
    for (int i = 1; i < argc; i++)
        words_add(!command.count && ends_with(argv[i], ".c") ? &helpers : &command, argv[i]);
    if (!command.count || command.at[0][0] == '-')
        die("the compiler is missing\n%s", usage);
    if (ends_with(command.at[0], ".h"))
        die("%s: a header is not named here; each one that a source includes is shared", command.at[0]);
    return share(helpers, command);
}
