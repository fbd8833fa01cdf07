#include "tileproc/depth/scout.h"

#include <math.h>

/* Pixels times labels. Finding a range takes more, so as not to miss small objects. */
#define FINDING_BUDGET 24e6
#define CHECKING_BUDGET 4e6
#define CHECKED_LABELS 16.0 /* for each of the frame's pixels, or a small one would cost twice */

#define LEAST_OVERLAP 0.65f
#define CLEAR_CONFIDENCE 0.25f
#define MARGIN_SHARE 0.15f /* of the span that was found */

enum { MARGIN_LABELS = 2, PIXELS_PER_STRAY = 2000 };

/* The number of clear matches at each label. */
typedef struct histogram {
    int counts[TP_LABEL_LIMIT], total;
} histogram;

static tp_status count_matches(tp_context *ctx, const tp_search *s, histogram *clear,
                               tp_error *error)
{
    const size_t plane = (size_t)s->size.height * s->size.stride;
    void *scratch;
    TP_TRY(tp_reserve(ctx, TP_SLOT_HOST_SCRATCH, 2 * plane * sizeof(float), &scratch, error));
    TP_TRY(tp_copy(ctx, scratch, s->from.disparity_px, 2 * plane * sizeof(float), error));
    const float *map = scratch;
    for (int y = 0; y < s->size.height; y++) {
        const float *disparity_px = map + (size_t)y * s->size.stride;
        for (int x = 0; x < s->size.width; x++) {
            const float label = (disparity_px[x] - s->first_px) / s->step_px + 0.5f;
            if (disparity_px[plane + x] > CLEAR_CONFIDENCE && label >= 0 &&
                label < (float)s->labels) {
                clear->counts[(int)label]++;
                clear->total++;
            }
        }
    }
    return TP_OK;
}

static float disparity_of(const tp_search *s, int label)
{
    return s->first_px + (float)label * s->step_px;
}

static tp_range span_of(const tp_search *s, const histogram *clear)
{
    const int strays = clear->total / PIXELS_PER_STRAY;
    int first = 0, last = s->labels - 1;
    for (int passed = clear->counts[first]; passed <= strays; passed += clear->counts[first]) {
        first++;
    }
    for (int passed = clear->counts[last]; passed <= strays; passed += clear->counts[last]) {
        last--;
    }
    const float margin_px =
        MARGIN_SHARE * (float)(last - first) * s->step_px + MARGIN_LABELS * s->unit_px;
    return (tp_range){disparity_of(s, first) - margin_px, disparity_of(s, last) + margin_px};
}

static tp_survey check_range(const tp_search *s, const histogram *clear, tp_range given)
{
    int outside = 0;
    for (int label = 0; label < s->labels; label++) {
        const float disparity_px = disparity_of(s, label);
        if (disparity_px < given.min_px - s->unit_px || disparity_px > given.max_px + s->unit_px) {
            outside += clear->counts[label];
        }
    }
    const float share = (float)outside / (float)(s->size.width * s->size.height);
    return (tp_survey){given, share, share > 0.2f && outside > 0.99 * clear->total};
}

tp_status tp_scout(tp_context *ctx, tp_search *scout, const tp_range *given, tp_survey *survey,
                   tp_error *error)
{
    tp_range wide = tp_reachable_range(scout, LEAST_OVERLAP);
    if (given) {
        wide = (tp_range){fminf(wide.min_px, given->min_px), fmaxf(wide.max_px, given->max_px)};
    }
    const double checking =
        fmin(CHECKING_BUDGET, CHECKED_LABELS * scout->frame_width * scout->frame_height);
    tp_plan_level(scout, wide, given ? checking : FINDING_BUDGET);
    TP_TRY(tp_search_level(ctx, scout, TP_SLOT_SCOUT_MAP, error));
    histogram clear = {0};
    TP_TRY(count_matches(ctx, scout, &clear, error));
    *survey = given ? check_range(scout, &clear, *given)
                    : (tp_survey){.range = clear.total > 0 ? span_of(scout, &clear) : wide};
    return TP_OK;
}
