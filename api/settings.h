/* The environment variables, each declared once. */
#ifndef SW_API_SETTINGS_H
#define SW_API_SETTINGS_H

#include <stddef.h>

typedef enum sw_setting {
    SW_SETTING_BACKEND,
    SW_SETTING_BACKEND_PATH,
    SW_SETTING_COUNT
} sw_setting;

/* Part of a longer string. `length` is an int for "%.*s"; sw_slice_of clamps it. */
typedef struct sw_slice {
    const char *start;
    int length;
} sw_slice;

const char *sw_setting_name(sw_setting setting);

/* The value without surrounding spaces; empty if unset, and in a set-user-ID program. */
sw_slice sw_setting_value(sw_setting setting);

/* `text` without surrounding spaces. NULL gives an empty slice. */
sw_slice sw_slice_of(const char *text);

sw_slice sw_slice_trim(sw_slice slice);

/* Removes and returns, trimmed, what comes before the first separator in `rest`. */
sw_slice sw_slice_take(sw_slice *rest, char separator);

#endif
