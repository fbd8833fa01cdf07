#include "app/progress.h"

#include <math.h>
#include <omp.h>
#include <unistd.h>

#include "app/cli.h"

/* A rig's fault gives every scene a warning, which would bury the failures. */
enum { MAX_WARNED_SCENES = 10 };

static const double terminal_interval_s = 0.2, log_interval_s = 2;

void progress_start(progress *shown)
{
    shown->is_terminal = isatty(STDERR_FILENO);
    shown->first_s = omp_get_wtime();
    shown->shown_s = -INFINITY;
}

void progress_clear(progress *shown)
{
    if (shown->has_open_line) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
        shown->has_open_line = false;
        shown->shown_s = -INFINITY;
    }
}

static void show(progress *shown)
{
    const double now_s = omp_get_wtime();
    const double interval_s = shown->is_terminal ? terminal_interval_s : log_interval_s;
    const int count = shown->earlier + shown->made + shown->failed;
    if (shown->made == 0 || (now_s - shown->shown_s < interval_s && count < shown->total)) {
        return;
    }
    const double rate = shown->made / fmax(now_s - shown->first_s, 1e-6);
    const long left_s = lround(ceil((shown->total - count) / rate));
    fprintf(stderr, "%stileproc: %s%d/%d scenes, %.*f scenes/s, %ld:%02ld:%02ld left%s",
            shown->is_terminal ? "\r" : "", shown->label, count, shown->total, rate < 1 ? 3 : 1,
            rate, left_s / 3600, left_s / 60 % 60, left_s % 60,
            shown->is_terminal ? "\033[K" : "\n");
    fflush(stderr);
    shown->shown_s = now_s;
    shown->has_open_line = shown->is_terminal;
}

void progress_add_made(progress *shown, const char *name, const input_warnings *warnings)
{
    shown->made++;
    shown->warned += warnings->count > 0;
    for (int i = 0; shown->warned <= MAX_WARNED_SCENES && i < warnings->count; i++) {
        tp_error line;
        tp_fail(&line, TP_OK, "scene %s: %s", name, warnings->lines[i].message);
        progress_clear(shown);
        cli_warn(line.message);
    }
    show(shown);
}

void progress_add_failed(progress *shown, const char *name, const char *reason)
{
    shown->failed++;
    tp_error line;
    progress_clear(shown);
    cli_exit_status(tp_fail(&line, TP_ERR_FILE, "scene %s failed: %s", name, reason), &line);
    show(shown);
}
