#include "tests/fuzz/fuzz.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_NAMES = 256, OPEN_FOLDERS = 8 };

static void check(bool succeeded, const char *path)
{
    if (!succeeded) {
        perror(path);
        abort();
    }
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info;
    (void)type;
    (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(fuzz_folder(), remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *fuzz_folder(void)
{
    static char folder[PATH_MAX / 2];
    if (!*folder) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/tileproc-fuzz-XXXXXX", parent ? parent : "/tmp");
        check(mkdtemp(folder) && atexit(remove_folder) == 0, folder);
    }
    return folder;
}

/* Makes the name's folders when it is first used. */
static const char *path_of(const char *name)
{
    static char paths[MAX_NAMES][PATH_MAX];
    const size_t start = strlen(fuzz_folder()) + 1;
    int index = 0;
    for (; index < MAX_NAMES && *paths[index]; index++) {
        if (strcmp(paths[index] + start, name) == 0) {
            return paths[index];
        }
    }
    check(index < MAX_NAMES, "too many names");
    char *path = paths[index];
    snprintf(path, PATH_MAX, "%s/%s", fuzz_folder(), name);
    for (char *slash = strchr(path + start, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        check(mkdir(path, S_IRWXU) == 0 || errno == EEXIST, path);
        *slash = '/';
    }
    return path;
}

const char *fuzz_file(const char *name, const uint8_t *data, size_t size)
{
    const char *path = path_of(name);
    FILE *stream = fopen(path, "wb");
    check(stream && (size == 0 || fwrite(data, size, 1, stream) == 1) && fclose(stream) == 0, path);
    return path;
}

/* Comparing every byte under the fuzzer's instrumentation would take longer than most parsers. */
static size_t piece_size(const uint8_t *data, size_t size)
{
    const size_t length = strlen(FUZZ_SEPARATOR);
    const uint8_t *end = data + size;
    for (const uint8_t *at = data; (at = memchr(at, FUZZ_SEPARATOR[0], end - at)); at++) {
        if ((size_t)(end - at) >= length && memcmp(at, FUZZ_SEPARATOR, length) == 0) {
            return at - data;
        }
    }
    return size;
}

int fuzz_files(const char *const *names, int count, const uint8_t *data, size_t size,
               const char **paths)
{
    int written = 0;
    for (int i = 0; i < count; i++) {
        const size_t piece = piece_size(data, size);
        const char *path = piece ? fuzz_file(names[i], data, piece) : path_of(names[i]);
        if (!piece) {
            check(remove(path) == 0 || errno == ENOENT, path);
        } else if (paths) {
            paths[written] = path;
        }
        written += piece > 0;
        const size_t used = piece < size ? piece + strlen(FUZZ_SEPARATOR) : size;
        data += used;
        size -= used;
    }
    return written;
}

bool fuzz_succeeded(tp_status status, const tp_error *error)
{
    if (status != TP_OK && (!*error->message || strpbrk(error->message, "\r\n"))) {
        fprintf(stderr, "expected a message of one line, found \"%s\"\n", error->message);
        abort();
    }
    return status == TP_OK;
}

void fuzz_require(tp_status status, const tp_error *error)
{
    if (status != TP_OK) {
        fprintf(stderr, "expected success, found: %s\n", error->message);
        abort();
    }
}
