#include "api/core/masks.h"

#include <inttypes.h>

/* Returns what goes before the lowest bit of `rest` in a list of the bits of `all`. */
static const char *separator(uint64_t all, uint64_t rest) {
    return rest == all ? "" : (rest & (rest - 1)) == 0 ? " and " : ", ";
}

static void append_flags(sw_text *text, uint64_t flags) {
#define FLAG(flag) [__builtin_ctz(flag)] = #flag
    static const char *const names[64] = {
        FLAG(SW_SKIP_NAN),   FLAG(SW_CLOSED),         FLAG(SW_UNIQUE),
        FLAG(SW_ACCUMULATE), FLAG(SW_ALL_OR_NOTHING), FLAG(SW_ADVANCE),
        FLAG(SW_FROM_END),   FLAG(SW_EXCLUSIVE),      FLAG(SW_PRODUCTS)};
#undef FLAG
    for (uint64_t rest = flags; rest != 0; rest &= rest - 1) {
        const int bit = __builtin_ctzll(rest);
        if (names[bit]) {
            sw_append(text, "%s%s", separator(flags, rest), names[bit]);
        } else {
            sw_append(text, "%sthe unknown bit %d", separator(flags, rest), bit);
        }
    }
}

/* These two are kept out of line, so that a call that passes does not pay for their text. */
__attribute__((cold, noinline)) static void describe_bad_flags(const char *name, uint64_t flags,
                                                               uint64_t allowed) {
    sw_text text = {""};
    append_flags(&text, flags & ~allowed);
    sw_append(&text, ", and may only hold ");
    append_flags(&text, allowed);
    sw_set_error("%s has %s", name, text.chars);
}

__attribute__((cold, noinline)) static void describe_mask(const char *name, uint32_t axes) {
    sw_text text = {""};
    sw_append(&text, "%s; %s is a mask, with 1 << k for axis k, so %" PRIu32 " selects ",
              sw_last_error(), name, axes);
    sw_append_axes(&text, axes);
    sw_set_error("%s", text.chars);
}

sw_status sw_check_flags(const char *name, uint64_t flags, uint64_t allowed) {
    if ((flags & ~allowed) != 0) {
        describe_bad_flags(name, flags, allowed);
        return SW_ERROR_ARGUMENT;
    }
    return SW_OK;
}

void sw_append_axes(sw_text *text, uint32_t axes) {
    sw_append(text, "%s", axes == 0 ? "every axis" : (axes & (axes - 1)) == 0 ? "axis " : "axes ");
    for (uint32_t rest = axes; rest != 0; rest &= rest - 1) {
        sw_append(text, "%s%d", separator(axes, rest), __builtin_ctz(rest));
    }
}

sw_status sw_explain_axes(sw_status status, const char *name, uint32_t axes) {
    if (status != SW_OK) {
        describe_mask(name, axes);
    }
    return status;
}

sw_status sw_check_axes(const char *name, uint32_t axes, const char *subject, int32_t ndim) {
    if (axes >> ndim != 0) {
        return sw_explain_axes(SW_FAIL(SW_ERROR_ARGUMENT, "%s has only %" PRId32 " %s", subject,
                                       ndim, ndim == 1 ? "axis" : "axes"),
                               name, axes);
    }
    return SW_OK;
}
