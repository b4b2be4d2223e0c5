/* A launcher uses these to turn a width or a type into a constant, and so to pick a kernel. */
#pragma once

#include "kernels/block/device.cuh"

/* This calls `visit` with a width of 1, 2, 4 or 8 bytes as a constant. */
template <class Visitor>
sw_gpu_error sw_for_width(size_t width, Visitor visit) {
    switch (width) {
    case 1:
        return visit(std::integral_constant<int, 1>{});
    case 2:
        return visit(std::integral_constant<int, 2>{});
    case 4:
        return visit(std::integral_constant<int, 4>{});
    default:
        return visit(std::integral_constant<int, 8>{});
    }
}

/* This does the same for a word, which may also be a vector. */
template <class Visitor>
sw_gpu_error sw_for_word(size_t bytes, Visitor visit) {
    return bytes == SW_VECTOR_BYTES ? visit(std::integral_constant<int, SW_VECTOR_BYTES>{})
                                    : sw_for_width(bytes, visit);
}

/* This is a row of traits.h, as constants. A type that is only moved has a width of 0. */
template <sw_type Type, int ValueBits, int ExponentBits>
struct sw_type_row {
    static constexpr sw_type type = Type;
    static constexpr int width = (ValueBits + 7) / 8;
    static constexpr int exponent_bits = ExponentBits;
};

/* This is the answer for a type that has no kernel. The planners never ask for one. */
constexpr sw_gpu_error SW_NO_KERNEL = GPU(ErrorInvalidConfiguration);

/* This calls `visit` with the type's sw_type_row. */
template <class Visitor>
sw_gpu_error sw_for_type(sw_type type, Visitor visit) {
    switch (type) {
#define SW_VISIT_ROW(enumerator, value_bits, exponent_bits, ...)                                   \
    case enumerator:                                                                               \
        return visit(sw_type_row<enumerator, value_bits, exponent_bits>{});
        SW_TYPE_TRAITS(SW_VISIT_ROW)
#undef SW_VISIT_ROW
    }
    return SW_NO_KERNEL;
}

/* This does the same, for only the floats of `Least` to `Most` bytes. */
template <int Least = 1, int Most = 8, class Visitor>
sw_gpu_error sw_for_float(sw_type type, Visitor visit) {
    return sw_for_type(type, [&](auto row) {
        using row_t = decltype(row);
        if constexpr (row_t::exponent_bits > 0 && row_t::width >= Least && row_t::width <= Most) {
            return visit(row);
        } else {
            return SW_NO_KERNEL;
        }
    });
}
