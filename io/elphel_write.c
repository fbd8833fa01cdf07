/* Writes results in the original's layouts. */
#include "io/elphel_case.h"
#include "io/output.h"

/* The original's images are this much larger on every side. */
enum { MARGIN_PX = 4, MAX_RESULTS = 2 * TP_MAX_CAMERAS + 2 };

typedef struct result_file {
    char name[32];
    tp_encoder *encoder;
    tp_output output;
    int camera;
} result_file;

typedef struct result {
    const tp_elphel_dump *dump;
    const float *output;
    int camera;
} result;

static void write_tiles(FILE *stream, const tp_elphel_dump *dump, const float *tiles, int planes)
{
    const int colours = tp_sensor_colours(dump->rig.sensor);
    for (size_t tile = 0; tile < dump->tile_count && !ferror(stream); tile++) {
        for (int plane = 0; plane < planes; plane++) {
            fwrite(tiles + (tile * planes + tp_elphel_colour(plane, colours)) * TP_TILE_FLOATS,
                   sizeof(float), TP_TILE_FLOATS, stream);
        }
    }
}

static tp_status encode_spectra(FILE *stream, const void *content, tp_error *error)
{
    (void)error;
    const result *file = content;
    const int colours = tp_sensor_colours(file->dump->rig.sensor);
    const size_t camera_floats = file->dump->tile_count * colours * TP_TILE_FLOATS;
    write_tiles(stream, file->dump, file->output + file->camera * camera_floats, colours);
    return TP_OK;
}

static tp_status encode_texture(FILE *stream, const void *content, tp_error *error)
{
    (void)error;
    const result *file = content;
    write_tiles(stream, file->dump, file->output, tp_sensor_colours(file->dump->rig.sensor) + 1);
    return TP_OK;
}

static void write_margins(FILE *stream, int count)
{
    static const float margin[MARGIN_PX];
    for (int i = 0; i < count; i++) {
        fwrite(margin, sizeof margin, 1, stream);
    }
}

static tp_status encode_image(FILE *stream, const void *content, tp_error *error)
{
    (void)error;
    const result *file = content;
    const tp_rig *rig = &file->dump->rig;
    const int colours = tp_sensor_colours(rig->sensor), padded_width = rig->width + 2 * MARGIN_PX;
    for (int colour = 0; colour < colours; colour++) {
        const size_t plane = (size_t)file->camera * colours + tp_elphel_colour(colour, colours);
        write_margins(stream, padded_width);
        for (int y = 0; y < rig->height; y++) {
            write_margins(stream, 1);
            fwrite(file->output + (plane * rig->height + y) * rig->width, sizeof(float), rig->width,
                   stream);
            write_margins(stream, 1);
        }
        write_margins(stream, padded_width);
    }
    return TP_OK;
}

static tp_status encode_correlation(FILE *stream, const void *content, tp_error *error)
{
    (void)error;
    const result *file = content;
    const tp_elphel_dump *dump = file->dump;
    const size_t side = 2 * dump->radius + 1;
    if (dump->pair_count > 0) {
        fwrite(file->output, sizeof(float), dump->tile_count * dump->pair_count * side * side,
               stream);
    }
    return TP_OK;
}

static int list_results(const tp_elphel_dump *dump, result_file files[MAX_RESULTS])
{
    result_file *file = files;
    for (int camera = 0; camera < dump->rig.camera_count; camera++) {
        *file = (result_file){"", encode_spectra, TP_OUTPUT_SPECTRA, camera};
        snprintf(file++->name, sizeof file->name, "%s_chn%d.clt", dump->prefix, camera);
        *file = (result_file){"", encode_image, TP_OUTPUT_IMAGES, camera};
        snprintf(file++->name, sizeof file->name, "%s_chn%d.rbg", dump->prefix, camera);
    }
    *file = (result_file){"", encode_correlation, TP_OUTPUT_CORRELATION, 0};
    snprintf(file++->name, sizeof file->name, "%s_corr.corr", dump->prefix);
    *file++ = (result_file){"texture.rgba", encode_texture, TP_OUTPUT_TEXTURE_TILES, 0};
    return (int)(file - files);
}

bool tp_elphel_needs(const tp_elphel_dump *dump, tp_output output)
{
    return output == TP_OUTPUT_SPECTRA || output == TP_OUTPUT_IMAGES ||
           output == TP_OUTPUT_TEXTURE_TILES ||
           (output == TP_OUTPUT_CORRELATION && dump->pair_count > 0);
}

tp_status tp_claim_elphel(tp_folder *folder, const tp_elphel_dump *dump, tp_error *error)
{
    tp_status status = TP_OK;
    for (int i = 0; status == TP_OK && i < dump->input_count; i++) {
        status = tp_folder_protect(folder, dump->input_paths[i], error);
    }
    result_file files[MAX_RESULTS];
    for (int i = 0, count = list_results(dump, files); status == TP_OK && i < count; i++) {
        status = tp_folder_claim(folder, files[i].name, error);
    }
    return status;
}

tp_status tp_write_elphel(tp_folder *folder, const tp_elphel_dump *dump, const tp_job *job,
                          tp_error *error)
{
    tp_status status = TP_OK;
    result_file files[MAX_RESULTS];
    for (int i = 0, count = list_results(dump, files); status == TP_OK && i < count; i++) {
        const result content = {dump, job->outputs[files[i].output], files[i].camera};
        if (!content.output && tp_elphel_needs(dump, files[i].output)) {
            return tp_fail(error, TP_ERR_ARGUMENT, "the job lacks the output for %s",
                           files[i].name);
        }
        status = tp_folder_encode(folder, files[i].name, files[i].encoder, &content, error);
    }
    return status;
}
