/* While a running sum fits its result, it needs only one word. */
#include "backend_cpu/scan/quick_sums.h"

CPU_INLINE bool add_up(const cpu_stretch *stretch, uint32_t width, sw_type_kind kind,
                       sw_running_integer *sum) {
    const bool is_signed = kind == SW_KIND_SIGNED;
    const uint64_t sign_bit = (uint64_t)is_signed << (8 * width - 1);
    const int64_t input_stride = stretch->problem->input_stride;
    const int64_t result_stride = stretch->problem->result_stride;
    const cpu_stretch at = *stretch;
    uint64_t total = sum->low;
    if (sum->high != (is_signed ? (int64_t)total >> 63 : 0)) {
        return false;
    }
    for (int64_t i = 0; i < at.count; i++) {
        const uint64_t bits = sw_load_bits(at.input + i * input_stride, width);
        const uint64_t term = kind == SW_KIND_BOOL ? bits != 0 : (bits ^ sign_bit) - sign_bit;
        if (is_signed ? __builtin_add_overflow((int64_t)total, (int64_t)term, (int64_t *)&total)
                      : __builtin_add_overflow(total, term, &total)) {
            return false;
        }
        sw_store_bits(at.result + i * result_stride, sizeof total, total);
    }
    *sum = (sw_running_integer){total, is_signed ? (int64_t)total >> 63 : 0};
    return true;
}

bool cpu_try_integer_sums(const cpu_stretch *stretch, sw_running_integer *sum) {
    switch (stretch->problem->type) {
#define TYPE_CASE(type, value, name, kind, bytes)                                                  \
    case type:                                                                                     \
        return (kind) != SW_KIND_FLOAT && (kind) != SW_KIND_COMPLEX &&                             \
               add_up(stretch, bytes, kind, sum);
        SW_TYPES(TYPE_CASE) /* NOLINT(bugprone-branch-clone): the other kinds all give false */
#undef TYPE_CASE
    }
    return false;
}
