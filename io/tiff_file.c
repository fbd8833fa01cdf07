/* libtiff handles that keep their messages to themselves, and moving between pages. */
#include "io/tiff_file.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

static int on_error(TIFF *handle, void *user, const char *module, const char *format,
                    va_list arguments)
{
    (void)handle;
    (void)module;
    tp_tiff *tiff = user;
    char *message = tiff->complaint.message;
    if (!*message) {
        tiff->errno_value = errno;
        vsnprintf(message, sizeof tiff->complaint.message, format, arguments);
        message[strcspn(message, "\r\n")] = '\0';
    }
    return 1;
}

/* libjpeg makes up the pixels that a damaged strip lacks, and only warns. */
static int on_warning(TIFF *handle, void *user, const char *module, const char *format,
                      va_list arguments)
{
    if (module && strcmp(module, "JPEGLib") == 0) {
        on_error(handle, user, module, format, arguments);
    }
    return 1;
}

bool tp_tiff_open(FILE *stream, const char *mode, tp_tiff *tiff)
{
    *tiff = (tp_tiff){0};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) {
        tp_out_of_memory(&tiff->complaint);
        return false;
    }
    TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, tiff);
    TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, tiff);
    lseek(fileno(stream), 0, SEEK_SET); /* the stream may have read ahead */
    tiff->handle = TIFFFdOpenExt(fileno(stream), "TIFF", mode, options);
    TIFFOpenOptionsFree(options);
    return tiff->handle != NULL;
}

void tp_tiff_close(tp_tiff *tiff)
{
    if (tiff->handle) {
        TIFFCleanup(tiff->handle);
        tiff->handle = NULL;
    }
}

tp_status tp_tiff_damaged(const tp_tiff *tiff, tp_error *error)
{
    const char *complaint = tiff->complaint.message;
    complaint += strncmp(complaint, "TIFF: ", 6) == 0 ? 6 : 0;
    return tp_fail(error, TP_ERR_FORMAT, "truncated, damaged or not a TIFF%s%s",
                   *complaint ? ": " : "", complaint);
}

tp_status tp_tiff_open_input(const tp_input *input, tp_tiff *tiff, tp_error *error)
{
    /* "m": a mapped file that shrinks would kill the process. */
    return tp_tiff_open(input->stream, "rm", tiff) ? TP_OK : tp_tiff_damaged(tiff, error);
}

tp_status tp_tiff_next_page(tp_tiff *tiff, tp_error *error)
{
    if (TIFFCurrentDirectory(tiff->handle) + 1 >= TP_MAX_PAGES) {
        return tp_fail(error, TP_ERR_FORMAT, "the TIFF has more than the %d pages allowed",
                       TP_MAX_PAGES);
    }
    return TIFFReadDirectory(tiff->handle) ? TP_OK : tp_tiff_damaged(tiff, error);
}

tp_status tp_tiff_find_page(tp_tiff *tiff, const char *name, tp_error *error)
{
    tp_status status = TP_OK;
    while (status == TP_OK) {
        const char *found = NULL;
        if (TIFFGetField(tiff->handle, TIFFTAG_PAGENAME, &found) && strcmp(found, name) == 0) {
            return TP_OK;
        }
        if (TIFFLastDirectory(tiff->handle)) {
            return tp_fail(error, TP_ERR_FORMAT, "no page is named \"%s\"", name);
        }
        status = tp_tiff_next_page(tiff, error);
    }
    return status;
}

/* Stops at the page `wanted`, or else at the file's end. `count` is of the pages before that. */
static tp_status walk_pages(tp_tiff *tiff, int wanted, int *count, bool *found, tp_error *error)
{
    tp_status status = TP_OK;
    for (*count = 0; status == TP_OK; status = tp_tiff_next_page(tiff, error)) {
        uint32_t subfile_type = 0;
        TIFFGetField(tiff->handle, TIFFTAG_SUBFILETYPE, &subfile_type);
        const bool is_page = !(subfile_type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK));
        *found = is_page && *count == wanted;
        *count += is_page && !*found;
        if (*found || TIFFLastDirectory(tiff->handle)) {
            break;
        }
    }
    return status;
}

tp_status tp_tiff_go_to_page(tp_tiff *tiff, int page, tp_error *error)
{
    int count;
    bool found;
    const tp_status status = walk_pages(tiff, page, &count, &found, error);
    if (status != TP_OK || found) {
        return status;
    }
    if (count == 0) {
        return tp_fail(error, TP_ERR_FORMAT,
                       "found only a thumbnail, as in a camera maker's raw file, expected the "
                       "picture; save it as an uncompressed DNG");
    }
    return tp_fail(error, TP_ERR_FORMAT, "page %d was asked for, but the last is page %d", page,
                   count - 1);
}

tp_status tp_tiff_count_pages(tp_tiff *tiff, int *count, tp_error *error)
{
    bool found;
    const tp_status status = walk_pages(tiff, -1, count, &found, error);
    *count += *count == 0; /* a DNG's picture may hang below its thumbnail */
    return status;
}
