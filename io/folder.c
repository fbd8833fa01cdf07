/* Which files an output folder may write, and its record of those that it wrote. */
#include "tileproc/io/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/input.h"
#include "io/manifest.h"
#include "io/output.h"
#include "io/staging.h"

static const char manifest_name[] = TP_MANIFEST_NAME;

typedef struct protected_input {
    struct protected_input *next;
    struct stat info;
} protected_input;

typedef struct claim {
    struct claim *next;
    char name[TP_NAME_SIZE];
    struct stat replaceable; /* The earlier output, when its content was checked; else zeros. */
    bool written, marked;
    tp_fingerprint fingerprint;
} claim;

struct tp_folder {
    tp_staging staging;
    tp_manifest manifest;
    protected_input *inputs;
    claim *claims;
    bool marks_files;
    tp_name_test *supersedes;
    _Atomic tp_status failure; /* Of a write or a commit: the files are then incomplete. */
};

tp_status tp_cannot_write(tp_error *error)
{
    return tp_fail(error, TP_ERR_FILE, "cannot write: %s", strerror(errno));
}

static tp_status read_manifest(tp_folder *folder, tp_error *error)
{
    FILE *stream = tp_staging_open_published(&folder->staging, manifest_name);
    if (!stream) {
        return errno == ENOENT ? TP_OK : tp_fail(error, TP_ERR_FILE, "%s", strerror(errno));
    }
    const tp_status status = tp_manifest_decode(stream, &folder->manifest, error);
    fclose(stream);
    return status;
}

tp_status tp_folder_open(const char *path, tp_folder **folder, tp_error *error)
{
    *folder = NULL;
    tp_folder *opened = calloc(1, sizeof *opened);
    if (!opened) {
        return tp_name_file(tp_out_of_memory(error), path, error);
    }
    tp_status status = tp_staging_open(path, &opened->staging, error);
    if (status == TP_OK) {
        status = read_manifest(opened, error);
        tp_staging_name_file(&opened->staging, status, manifest_name, error);
    }
    if (status != TP_OK) {
        tp_folder_close(opened);
        return status;
    }
    *folder = opened;
    return TP_OK;
}

void tp_folder_close(tp_folder *folder)
{
    if (!folder) {
        return;
    }
    tp_staging_close(&folder->staging);
    while (folder->inputs) {
        protected_input *next = folder->inputs->next;
        free(folder->inputs);
        folder->inputs = next;
    }
    while (folder->claims) {
        claim *next = folder->claims->next;
        free(folder->claims);
        folder->claims = next;
    }
    free(folder->manifest.entries);
    free(folder);
}

void tp_folder_mark_files(tp_folder *folder)
{
    folder->marks_files = folder->manifest.count == 0;
}

void tp_folder_supersede(tp_folder *folder, tp_name_test *supersedes)
{
    folder->supersedes = supersedes;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool unchanged(const struct stat *a, const struct stat *b)
{
    return same_file(a, b) && a->st_size == b->st_size && a->st_ctim.tv_sec == b->st_ctim.tv_sec &&
           a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static bool is_input(const tp_folder *folder, const char *name)
{
    struct stat info;
    if (fstatat(folder->staging.folder_fd, name, &info, 0) != 0) {
        return false;
    }
    const protected_input *input = folder->inputs;
    while (input && !same_file(&input->info, &info)) {
        input = input->next;
    }
    return input != NULL;
}

static bool has_content(const tp_folder *folder, const tp_manifest_entry *entry)
{
    FILE *stream = tp_staging_open_published(&folder->staging, entry->name);
    if (!stream) {
        return false;
    }
    tp_fingerprint found;
    const bool read = tp_take_fingerprint(stream, &found);
    fclose(stream);
    return read && found.crc == entry->fingerprint.crc && found.bytes == entry->fingerprint.bytes;
}

/* What tileproc wrote under this name, by the manifest or else by the file's own mark. */
static bool find_record(const tp_folder *folder, const char *name, tp_manifest_entry *record)
{
    const tp_manifest_entry *listed = tp_manifest_find(&folder->manifest, name);
    if (listed) {
        *record = *listed;
        return true;
    }
    FILE *stream = tp_staging_open_published(&folder->staging, name);
    if (!stream) {
        return false;
    }
    snprintf(record->name, sizeof record->name, "%s", name);
    const bool is_marked = tp_read_mark(stream, &record->fingerprint);
    fclose(stream);
    return is_marked;
}

/* Why the claim's name may not be written, or NULL if it may. */
static const char *find_obstacle(const tp_folder *folder, claim *claimed)
{
    struct stat info;
    if (fstatat(folder->staging.folder_fd, claimed->name, &info, AT_SYMLINK_NOFOLLOW) != 0) {
        return errno == ENOENT ? NULL : strerror(errno);
    }
    if (is_input(folder, claimed->name)) {
        return "it is an input of this run";
    }
    if (unchanged(&info, &claimed->replaceable)) {
        return NULL;
    }
    tp_manifest_entry record;
    if (!S_ISREG(info.st_mode) || !find_record(folder, claimed->name, &record)) {
        return "it is not an earlier output of tileproc";
    }
    if (folder->supersedes && folder->supersedes(claimed->name) &&
        tp_manifest_find(&folder->manifest, claimed->name)) {
        return NULL;
    }
    if ((unsigned long long)info.st_size != record.fingerprint.bytes ||
        !has_content(folder, &record)) {
        return "it has changed since tileproc wrote it";
    }
    claimed->replaceable = info;
    return NULL;
}

static tp_status check_claim(const tp_folder *folder, claim *claimed, tp_error *error)
{
    const char *obstacle = find_obstacle(folder, claimed);
    if (!obstacle) {
        return TP_OK;
    }
    tp_fail(error, TP_ERR_FILE, "not overwritten, as %s; move it or choose another folder",
            obstacle);
    return tp_staging_name_file(&folder->staging, TP_ERR_FILE, claimed->name, error);
}

tp_status tp_folder_protect(tp_folder *folder, const char *input_path, tp_error *error)
{
    struct stat info;
    if (!input_path || stat(input_path, &info) != 0) {
        return TP_OK; /* its reader reports a missing input */
    }
    protected_input *input = malloc(sizeof *input);
    if (!input) {
        return tp_name_file(tp_out_of_memory(error), input_path, error);
    }
    *input = (protected_input){.next = folder->inputs, .info = info};
    folder->inputs = input;
    tp_status status = TP_OK;
    for (claim *claimed = folder->claims; claimed && status == TP_OK; claimed = claimed->next) {
        status = check_claim(folder, claimed, error);
    }
    return status;
}

static claim *find_claim(const tp_folder *folder, const char *name)
{
    claim *claimed = folder->claims;
    while (claimed && strcmp(claimed->name, name) != 0) {
        claimed = claimed->next;
    }
    return claimed;
}

static bool is_plain_name(const char *name)
{
    return *name && *name != '.' && !strpbrk(name, "/\r\n") && strlen(name) < TP_NAME_SIZE;
}

tp_status tp_folder_claim(tp_folder *folder, const char *name, tp_error *error)
{
    claim *claimed = find_claim(folder, name);
    if (claimed) {
        return check_claim(folder, claimed, error);
    }
    if (!is_plain_name(name)) {
        return tp_fail(error, TP_ERR_ARGUMENT, "%s: \"%s\" is not a plain file name",
                       folder->staging.path, name);
    }
    claimed = calloc(1, sizeof *claimed);
    if (!claimed) {
        return tp_staging_name_file(&folder->staging, tp_out_of_memory(error), name, error);
    }
    snprintf(claimed->name, sizeof claimed->name, "%s", name);
    const tp_status status = check_claim(folder, claimed, error);
    if (status != TP_OK) {
        free(claimed);
        return status;
    }
    claimed->next = folder->claims;
    folder->claims = claimed;
    return TP_OK;
}

/* Closes a staged file, and records its content unless `status` is a failure already. */
static tp_status seal(const tp_folder *folder, const char *name, FILE *stream, tp_status status,
                      claim *claimed, tp_error *error)
{
    if (status == TP_OK && (ferror(stream) || fflush(stream) != 0 ||
                            !tp_take_fingerprint(stream, &claimed->fingerprint))) {
        status = tp_cannot_write(error);
    }
    claimed->marked =
        status == TP_OK && folder->marks_files && tp_mark_file(stream, claimed->fingerprint);
    if (fclose(stream) != 0 && status == TP_OK) {
        status = tp_cannot_write(error);
    }
    return tp_staging_name_file(&folder->staging, status, name, error);
}

static tp_status stage(const tp_folder *folder, const char *name, tp_encoder *encoder,
                       const void *content, claim *claimed, tp_error *error)
{
    FILE *stream = tp_staging_create(&folder->staging, name);
    if (!stream) {
        return tp_staging_name_file(&folder->staging, tp_cannot_write(error), name, error);
    }
    char buffer[1 << 16]; /* some encoders write a gigabyte in small pieces */
    setvbuf(stream, buffer, _IOFBF, sizeof buffer);
    return seal(folder, name, stream, encoder(stream, content, error), claimed, error);
}

tp_status tp_folder_name_file(const tp_folder *folder, tp_status status, const char *name,
                              tp_error *error)
{
    return tp_staging_name_file(&folder->staging, status, name, error);
}

tp_status tp_folder_begin(tp_folder *folder, const char *name, FILE **stream, tp_error *error)
{
    const tp_status status = tp_folder_claim(folder, name, error);
    *stream = status == TP_OK ? tp_staging_create(&folder->staging, name) : NULL;
    if (status == TP_OK && !*stream) {
        return tp_folder_name_file(folder, tp_cannot_write(error), name, error);
    }
    return status;
}

tp_status tp_folder_end(tp_folder *folder, const char *name, FILE *stream, tp_status status,
                        tp_error *error)
{
    claim *claimed = find_claim(folder, name);
    status = seal(folder, name, stream, status, claimed, error);
    claimed->written = true;
    if (status != TP_OK) {
        folder->failure = status;
    }
    return status;
}

tp_status tp_folder_encode(tp_folder *folder, const char *name, tp_encoder *encoder,
                           const void *content, tp_error *error)
{
    tp_status status = tp_folder_claim(folder, name, error);
    claim *claimed = find_claim(folder, name);
    if (status == TP_OK && claimed) {
        status = stage(folder, name, encoder, content, claimed, error);
        claimed->written = true;
    }
    if (status != TP_OK) {
        folder->failure = status;
    }
    return status;
}

static tp_status retire_outputs(tp_folder *folder, tp_error *error)
{
    tp_manifest *manifest = &folder->manifest;
    for (size_t i = manifest->count; i-- > 0;) {
        const tp_manifest_entry *entry = &manifest->entries[i];
        if (!is_plain_name(entry->name) || !folder->supersedes(entry->name) ||
            is_input(folder, entry->name)) {
            continue;
        }
        if (!tp_staging_retire(&folder->staging, entry->name, !has_content(folder, entry))) {
            return tp_staging_name_file(&folder->staging, tp_cannot_write(error), entry->name,
                                        error);
        }
        manifest->entries[i] = manifest->entries[--manifest->count];
    }
    return TP_OK;
}

/* Checks the written names once more, since the work may have taken long, and lists them. */
static tp_status list_written(tp_folder *folder, const char **names, size_t *count, tp_error *error)
{
    tp_status status = folder->supersedes ? retire_outputs(folder, error) : TP_OK;
    for (claim *claimed = folder->claims; claimed && status == TP_OK; claimed = claimed->next) {
        if (!claimed->written) {
            continue;
        }
        claimed->written = false;
        names[(*count)++] = claimed->name;
        status = check_claim(folder, claimed, error);
        if (status == TP_OK) {
            status = tp_manifest_set(&folder->manifest, claimed->name, claimed->fingerprint, error);
        }
    }
    return status;
}

tp_status tp_folder_commit(tp_folder *folder, tp_error *error)
{
    if (folder->failure != TP_OK) {
        return tp_fail(error, TP_ERR_FILE, "%s: not committed, as a write has failed",
                       folder->staging.path);
    }
    size_t capacity = 1, count = 0;
    bool needs_manifest = false;
    for (const claim *claimed = folder->claims; claimed; claimed = claimed->next) {
        capacity += claimed->written;
        needs_manifest |= claimed->written && !claimed->marked;
    }
    if (capacity == 1) {
        return TP_OK;
    }
    const char **names = malloc(capacity * sizeof *names);
    if (!names) {
        return tp_name_file(tp_out_of_memory(error), folder->staging.path, error);
    }
    if (needs_manifest) {
        names[count++] = manifest_name; /* first, so that it lists every file that can be seen */
    }
    tp_status status = list_written(folder, names, &count, error);
    if (status == TP_OK && needs_manifest) {
        claim unused;
        status =
            stage(folder, manifest_name, tp_manifest_encode, &folder->manifest, &unused, error);
    }
    if (status == TP_OK) {
        status = tp_staging_publish(&folder->staging, names, count, error);
    }
    free(names);
    folder->failure = status;
    return status;
}

typedef struct byte_span {
    const void *data;
    size_t bytes;
} byte_span;

static tp_status encode_bytes(FILE *stream, const void *content, tp_error *error)
{
    const byte_span *span = content;
    const bool written = span->bytes == 0 || fwrite(span->data, span->bytes, 1, stream) == 1;
    return written ? TP_OK : tp_cannot_write(error);
}

tp_status tp_write_bytes(tp_folder *folder, const char *name, const void *data, size_t bytes,
                         tp_error *error)
{
    return tp_folder_encode(folder, name, encode_bytes, &(byte_span){data, bytes}, error);
}
