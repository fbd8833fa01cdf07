#include "io/manifest.h"

#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>

#include <isa-l/crc.h>

#include "io/input.h"

enum { MAX_LINES = 10000 };

static const char heading[] = "# tileproc may replace these outputs: CRC-32, bytes, name\n";

bool tp_take_fingerprint(FILE *stream, tp_fingerprint *fingerprint)
{
    unsigned char block[1 << 16];
    *fingerprint = (tp_fingerprint){0};
    if (fseek(stream, 0, SEEK_SET) != 0) {
        return false;
    }
    for (size_t count; (count = fread(block, 1, sizeof block, stream)) > 0;) {
        fingerprint->crc = crc32_gzip_refl(fingerprint->crc, block, count);
        fingerprint->bytes += count;
    }
    return !ferror(stream);
}

static const char mark_name[] = "user.tileproc.output";
enum { MARK_SIZE = 48 };

bool tp_mark_file(FILE *stream, tp_fingerprint fingerprint)
{
    char mark[MARK_SIZE];
    snprintf(mark, sizeof mark, "%08lx %llu", fingerprint.crc, fingerprint.bytes);
    return fsetxattr(fileno(stream), mark_name, mark, strlen(mark), 0) == 0;
}

bool tp_read_mark(FILE *stream, tp_fingerprint *fingerprint)
{
    char mark[MARK_SIZE] = "", *rest = NULL;
    const bool is_marked = fgetxattr(fileno(stream), mark_name, mark, sizeof mark - 1) > 0;
    fingerprint->crc = strtoul(mark, &rest, 16);
    fingerprint->bytes = strtoull(rest, NULL, 10);
    return is_marked;
}

tp_manifest_entry *tp_manifest_find(const tp_manifest *manifest, const char *name)
{
    for (size_t i = 0; i < manifest->count; i++) {
        if (strcmp(manifest->entries[i].name, name) == 0) {
            return &manifest->entries[i];
        }
    }
    return NULL;
}

tp_status tp_manifest_set(tp_manifest *manifest, const char *name, tp_fingerprint fingerprint,
                          tp_error *error)
{
    tp_manifest_entry *entry = tp_manifest_find(manifest, name);
    if (!entry) {
        entry = realloc(manifest->entries, (manifest->count + 1) * sizeof *entry);
        if (!entry) {
            return tp_out_of_memory(error);
        }
        manifest->entries = entry;
        entry += manifest->count++;
        snprintf(entry->name, sizeof entry->name, "%s", name);
    }
    entry->fingerprint = fingerprint;
    return TP_OK;
}

tp_status tp_manifest_decode(FILE *stream, tp_manifest *manifest, tp_error *error)
{
    char line[TP_NAME_SIZE + 64];
    if (!fgets(line, sizeof line, stream) || strncmp(line, heading, strlen(heading) - 1) != 0) {
        return tp_fail(error, TP_ERR_FILE, "not tileproc's list of earlier outputs; move it away");
    }
    /* A damaged line matches no file, which errs on the safe side. */
    tp_status status = TP_OK;
    for (int count = 0; status == TP_OK && fgets(line, sizeof line, stream); count++) {
        if (count == MAX_LINES) {
            return tp_fail(error, TP_ERR_FILE, "it lists over %d outputs; use another folder",
                           MAX_LINES);
        }
        line[strcspn(line, "\r\n")] = '\0';
        char *rest = line;
        tp_fingerprint fingerprint = {.crc = strtoul(rest, &rest, 16)};
        fingerprint.bytes = strtoull(rest, &rest, 10);
        if (*rest == ' ') {
            status = tp_manifest_set(manifest, rest + 1, fingerprint, error);
        }
    }
    return status;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const tp_manifest_entry *)a)->name, ((const tp_manifest_entry *)b)->name);
}

tp_status tp_manifest_encode(FILE *stream, const void *content, tp_error *error)
{
    (void)error;
    const tp_manifest *manifest = content;
    qsort(manifest->entries, manifest->count, sizeof *manifest->entries, compare_names);
    fputs(heading, stream);
    for (size_t i = 0; i < manifest->count; i++) {
        const tp_manifest_entry *entry = &manifest->entries[i];
        fprintf(stream, "%08lx %llu %s\n", entry->fingerprint.crc, entry->fingerprint.bytes,
                entry->name);
    }
    return TP_OK;
}
