/* JPEG, through libjpeg, which reports errors by longjmp(). */
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

#include "io/jp4.h"
#include "io/picture_codec.h"

enum { MAX_SCANS = 100, EXIF_MARKER = JPEG_APP0 + 1 };

typedef struct jpeg_reader {
    struct jpeg_decompress_struct codec;
    struct jpeg_error_mgr messages;
    struct jpeg_progress_mgr progress;
    jmp_buf exit;
    tp_status status;
    tp_error *error;
    const tp_input *input;
    tp_picture *picture;
    tp_jp4_note note;
    bool is_jp4;
} jpeg_reader;

static void leave_on_failure(jpeg_reader *reader, tp_status status)
{
    if (status != TP_OK) {
        reader->status = status;
        longjmp(reader->exit, 1);
    }
}

static void on_error(j_common_ptr codec)
{
    jpeg_reader *reader = codec->client_data;
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    if (codec->err->msg_code == JERR_OUT_OF_MEMORY) {
        leave_on_failure(reader, tp_out_of_memory(reader->error));
    }
    leave_on_failure(reader, tp_fail(reader->error, TP_ERR_FORMAT,
                                     "truncated, damaged or unsupported JPEG: %s", message));
}

/* libjpeg makes up the pixels that a damaged file lacks, and only warns. */
static void on_message(j_common_ptr codec, int level)
{
    jpeg_reader *reader = codec->client_data;
    const int code = codec->err->msg_code;
    if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL) {
        return;
    }
    if (code != JWRN_EXTRANEOUS_DATA) {
        on_error(codec);
    } else if (reader->codec.input_scan_number > 0) {
        reader->picture->raw.warning =
            "the JPEG has stray bytes after its pixels: a webcam's padding, or a sign of damage";
    }
}

static void on_progress(j_common_ptr codec)
{
    jpeg_reader *reader = codec->client_data;
    if (reader->codec.input_scan_number > MAX_SCANS) {
        leave_on_failure(reader, tp_fail(reader->error, TP_ERR_FORMAT,
                                         "the JPEG has more than the %d scans allowed", MAX_SCANS));
    }
}

static tp_status read_exif(jpeg_reader *reader)
{
    jpeg_saved_marker_ptr marker = reader->codec.marker_list;
    while (marker && (marker->data_length < sizeof "Exif" ||
                      memcmp(marker->data, "Exif", sizeof "Exif") != 0)) {
        marker = marker->next;
    }
    if (!marker) {
        return TP_OK;
    }
    ExifData *exif = exif_data_new_from_data(marker->data, marker->data_length);
    if (!exif) {
        return tp_out_of_memory(reader->error);
    }
    const ExifEntry *orientation =
        exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (orientation && orientation->format == EXIF_FORMAT_SHORT &&
        orientation->size >= sizeof(ExifShort)) {
        tp_note_orientation(exif_get_short(orientation->data, exif_data_get_byte_order(exif)),
                            reader->picture);
    }
    tp_jp4_read_note(exif, &reader->note);
    exif_data_unref(exif);
    return TP_OK;
}

static tp_status create_picture(jpeg_reader *reader)
{
    struct jpeg_decompress_struct *codec = &reader->codec;
    if (codec->num_components != 1 && codec->num_components != 3) {
        return tp_fail(reader->error, TP_ERR_FORMAT,
                       "found a JPEG of %d components%s, expected grey or colour",
                       codec->num_components, codec->num_components == 4 ? " (CMYK)" : "");
    }
    const bool is_grey = reader->is_jp4 || codec->num_components == 1;
    codec->out_color_space = is_grey ? JCS_GRAYSCALE : JCS_RGB;
    const size_t width = codec->image_width, height = codec->image_height;
    /* A Huffman code takes a bit or more for each block. */
    const double least_bits = codec->arith_code ? 0 : 1.0 / DCTSIZE2;
    const tp_status status =
        tp_check_claim(width, height, TP_MAX_SIDE, least_bits, reader->input->bytes, reader->error);
    return status ? status
                  : tp_picture_create(width, height, is_grey ? 1 : 3, TP_PIXEL_U8, TP_MAX_SIDE,
                                      reader->picture, reader->error);
}

static void read_jpeg(jpeg_reader *reader, const char *path)
{
    struct jpeg_decompress_struct *codec = &reader->codec;
    if (setjmp(reader->exit)) {
        return;
    }
    jpeg_create_decompress(codec);
    codec->progress = &reader->progress;
    jpeg_stdio_src(codec, reader->input->stream);
    jpeg_save_markers(codec, EXIF_MARKER, UINT16_MAX);
    jpeg_read_header(codec, TRUE);
    leave_on_failure(reader, read_exif(reader));
    leave_on_failure(reader, tp_jp4_recognise(&reader->note, path, &reader->is_jp4, reader->error));
    leave_on_failure(reader, create_picture(reader));
    jpeg_start_decompress(codec);
    while (codec->output_scanline < codec->output_height) {
        JSAMPROW row = tp_picture_row(reader->picture, codec->output_scanline);
        jpeg_read_scanlines(codec, &row, 1);
    }
    jpeg_finish_decompress(codec);
}

tp_status tp_decode_jpeg(const tp_input *input, const char *path, tp_picture *picture,
                         tp_error *error)
{
    jpeg_reader reader = {.error = error, .input = input, .picture = picture};
    reader.codec.err = jpeg_std_error(&reader.messages);
    reader.codec.client_data = &reader;
    reader.messages.error_exit = on_error;
    reader.messages.emit_message = on_message;
    reader.progress.progress_monitor = on_progress;
    read_jpeg(&reader, path);
    jpeg_destroy_decompress(&reader.codec);
    return reader.status == TP_OK && reader.is_jp4 ? tp_jp4_develop(&reader.note, picture, error)
                                                   : reader.status;
}
