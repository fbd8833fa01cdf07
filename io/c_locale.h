/* cJSON reads and prints numbers in the thread's locale, which may have a decimal comma. */
#ifndef TILEPROC_IO_C_LOCALE_H
#define TILEPROC_IO_C_LOCALE_H

#include <locale.h>

/** Returns the locale to give to tp_leave_c_locale(). */
static inline locale_t tp_enter_c_locale(void)
{
    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return c_locale ? uselocale(c_locale) : (locale_t)0;
}

static inline void tp_leave_c_locale(locale_t previous)
{
    if (previous) {
        freelocale(uselocale(previous));
    }
}

#endif
