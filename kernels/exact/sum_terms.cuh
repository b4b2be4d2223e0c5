/* This turns elements into the exact terms of a sum, or of a sum of squares.
 *
 * add_fragment takes a thread's fragment: 4 to 128 elements in registers. It adds them in f64 or in
 * integers, and passes on a term or two. For floats it first checks, from the exponents, that no
 * addition can round. If one might, it passes on nothing and returns false, and the caller gives
 * the elements to add_one, which is exact for anything.
 *
 * A sink has add(value, shift), add_short, add_image(double), note(flags) and note_nan(); and
 * add_fragment_image, for an image that may well add exactly to the one before. */
#pragma once

#include "kernels/block/booleans.cuh"
#include "kernels/block/dispatch.cuh"
#include "kernels/block/loader.cuh"
#include "kernels/exact/sum_bank.cuh"

/* This finds the exponent fields and signs in a fragment, from the top 32 bits of each element. */
template <int ExponentBits>
struct sw_survey {
    uint32_t largest = 0;    /* It is a magnitude, doubled to drop the sign. */
    uint32_t smallest = ~0U; /* It is also less one, so that zeros wrap and are passed over. */
    uint32_t all_ones = ~0U;

    SW_DEVICE void note(uint32_t top_bits, uint32_t has_lower_bits) {
        const uint32_t magnitude = top_bits * 2 + has_lower_bits;
        largest = sw_greater(largest, magnitude);
        smallest = sw_lesser(smallest, magnitude - 1);
        all_ones &= top_bits;
    }

    SW_DEVICE int top() const {
        return static_cast<int>(largest >> (32 - ExponentBits));
    }

    /* It is never above the field of any nonzero element. */
    SW_DEVICE int bottom() const {
        return static_cast<int>(smallest >> (32 - ExponentBits));
    }

    /* A mixed fragment counts as positive, which is all that the sign of a zero sum asks. */
    SW_DEVICE uint32_t sign_flag() const {
        return all_ones >> 31 ? SW_SAW_NEGATIVE : SW_SAW_POSITIVE;
    }
};

template <sw_type Type, int Width, int ExponentBits>
struct sw_float_terms {
    static constexpr sw_type type = Type;
    using bits_t = sw_bits_t<Width>;
    using loader_t = sw_plain_loader<Width>;
    static constexpr int width = Width;
    static constexpr bool is_float = true;
    static constexpr int fraction_bits = 8 * Width - 1 - ExponentBits;
    static constexpr int infinite_field = (1 << ExponentBits) - 1;
    static constexpr bits_t sign = bits_t{1} << (8 * Width - 1);
    static constexpr bits_t padding = sign; /* A -0 changes no sum, nor the sign of a zero one. */

    template <class Sink>
    SW_DEVICE static void add_one(const sw_recipe &recipe, bits_t bits, Sink &sink) {
        constexpr bits_t infinity = bits_t{infinite_field} << fraction_bits;
        const bits_t magnitude = bits & (sign - 1);
        const bool negative = (bits & sign) != 0 && !recipe.squares;
        if (magnitude > infinity) {
            sink.note_nan();
        } else if (magnitude == infinity) {
            sink.note(negative ? SW_SAW_NEGATIVE_INFINITY : SW_SAW_POSITIVE_INFINITY);
        } else if (Width == 8 && recipe.squares) {
            const sw_term root = sw_term_of_image(magnitude);
            const auto square =
                static_cast<__int128>(sw_signed_value(root)) * sw_signed_value(root);
            sink.add(static_cast<int64_t>(square >> 53), 2 * root.shift + 53);
            sink.add(static_cast<int64_t>(square) & ((int64_t{1} << 53) - 1), 2 * root.shift);
        } else if (Width < 8 && !recipe.squares) {
            const auto shift = sw_greater(static_cast<int>(magnitude >> fraction_bits) - 1, 0);
            const auto value = static_cast<int32_t>(magnitude - (bits_t{1} << fraction_bits) *
                                                                    static_cast<bits_t>(shift));
            sink.note(negative ? SW_SAW_NEGATIVE : SW_SAW_POSITIVE);
            sink.add_short(negative ? -value : value, shift + 52 - fraction_bits);
        } else {
            sink.note(negative ? SW_SAW_NEGATIVE : SW_SAW_POSITIVE);
            sink.add_image(recipe.squares ? square_of(bits) : image_of(bits));
        }
    }

    template <class Fragment, class Sink>
    SW_DEVICE static bool add_fragment(const sw_recipe &recipe, const Fragment &fragment,
                                       Sink &sink) {
        if (recipe.squares) {
            return Width < 8 && add_squares(fragment, sink);
        }
        if constexpr (Width == 8) {
            const auto seen = survey(fragment);
            const auto image = [](bits_t bits) { return image_of(bits); };
            const bool added = add_split(fragment, seen.top(), seen.bottom() - 1, image, sink);
            sink.note(added ? seen.sign_flag() : 0);
            return added;
        } else {
            return add_plainly(fragment, sink);
        }
    }

    /* sw_window_of defines an image. Shifts make it, where a conversion would cost an f64
     * operation. The element lies at the top of its register. */
    SW_DEVICE static double image_of_top(bits_t bits) {
        if constexpr (Width == 8) {
            return sw_bit_cast<double>(bits);
        } else {
            constexpr int gap = 11 - ExponentBits;
            const auto high = static_cast<uint32_t>(static_cast<int32_t>(bits) >> gap) &
                              (1U << 31 | ~0U >> (gap + 1));
            return sw_bit_cast<double>(uint64_t{high} << 32 |
                                       (Width == 4 ? bits << (32 - gap) : 0));
        }
    }

  private:
    SW_DEVICE static double image_of(bits_t bits) {
        return image_of_top(bits << 8 * (sizeof bits - Width));
    }

    /* The square is exact for the types narrower than f64, and scaled so that the smallest is
     * 2^-1074. */
    SW_DEVICE static double square_of(bits_t bits) {
        const double root =
            image_of(bits) * sw_bit_cast<double>(uint64_t{1023 + 485 + fraction_bits} << 52);
        return root * root;
    }

    SW_DEVICE static void note(sw_survey<ExponentBits> &seen, bits_t bits) {
        if constexpr (Width == 8) {
            seen.note(static_cast<uint32_t>(bits >> 32),
                      sw_lesser(static_cast<uint32_t>(bits), 1U));
        } else {
            seen.note(bits << (32 - 8 * Width), 0);
        }
    }

    template <class Fragment>
    SW_DEVICE static sw_survey<ExponentBits> survey(const Fragment &fragment) {
        sw_survey<ExponentBits> seen;
        fragment.each([&](bits_t bits) { note(seen, bits); });
        return seen;
    }

    /* This takes one f64 addition for each element. Every partial sum is a multiple of the smallest
     * element's last bit, and below the largest times their number, so within this range of
     * exponents it fits 53 bits. */
    template <class Fragment, class Sink>
    SW_DEVICE static bool add_plainly(const Fragment &fragment, Sink &sink) {
        constexpr int widest_span = 52 - fraction_bits - sw_log2<Fragment::elements>;
        sw_survey<ExponentBits> seen;
        double sum = 0;
        fragment.each([&](bits_t bits) {
            note(seen, bits);
            sum += image_of(bits);
        });
        if (seen.top() == infinite_field ||
            (widest_span < infinite_field && seen.top() - seen.bottom() > widest_span)) {
            return false;
        }
        sink.note(seen.sign_flag());
        sink.add_fragment_image(sum);
        return true;
    }

    /* This takes four additions for each element. The terms have exponent fields up to `top`, and
     * are multiples of 2^last units. `upper` starts from a bias so large that it stays in the
     * bias's binade, so the rounding error of each addition to it can be had exactly. Each error is
     * at most half the last bit of `upper`, which is 2^(bias_field - 1) units, and their sum has to
     * fit 53 bits. */
    template <class Fragment, class TermOf, class Sink>
    SW_DEVICE static bool add_split(const Fragment &fragment, int top, int last, TermOf term_of,
                                    Sink &sink) {
        constexpr int count_bits = sw_log2<Fragment::elements>;
        const int bias_field = top + count_bits + 3;
        if (bias_field >= 0x7ff || bias_field - 2 + count_bits - last > 53) {
            return false;
        }
        /* The bias is 1.5 times a power of two. */
        const auto bias = sw_bit_cast<double>(static_cast<uint64_t>(2 * bias_field + 1) << 51);
        double upper = bias;
        double errors = 0;
        fragment.each([&](bits_t bits) {
            const double term = term_of(bits);
            const double next = upper + term;
            errors += term - (next - upper);
            upper = next;
        });
        sink.add_image(upper - bias);
        sink.add_image(errors);
        return true;
    }

    /* An element of field e is below 2^(e + fraction_bits) of its type's smallest, or twice that if
     * e is 0, and a multiple of 2^(e - 1) of them. An f64 of field e is below 2^(e + 52) units. */
    template <class Fragment, class Sink>
    SW_DEVICE static bool add_squares(const Fragment &fragment, Sink &sink) {
        const auto seen = survey(fragment);
        const int top = sw_greater(2 * (sw_greater(seen.top(), 1) + fraction_bits) - 52, 0);
        const auto square = [](bits_t bits) { return square_of(bits); };
        return seen.top() != infinite_field &&
               add_split(fragment, top, 2 * (seen.bottom() - 1), square, sink);
    }
};

/* A fragment has at most 128 elements, so the sums of their 32-bit pieces stay below 2^39. */
template <int Width>
struct sw_integer_terms {
    using bits_t = sw_bits_t<Width>;
    using loader_t = sw_plain_loader<Width>;
    static constexpr int width = Width;
    static constexpr bool is_float = false;
    static constexpr bits_t padding = 0;

    template <class Sink>
    SW_DEVICE static void add_one(const sw_recipe &recipe, bits_t bits, Sink &sink) {
        add_fragment(recipe, sw_fragment<Width, 1>{{bits}}, sink);
    }

    template <class Fragment, class Sink>
    SW_DEVICE static bool add_fragment(const sw_recipe &recipe, const Fragment &fragment,
                                       Sink &sink) {
        const auto sign_bit = static_cast<bits_t>(recipe.sign_bit);
        if (recipe.squares) {
            add_squares(fragment, sign_bit, sink);
            return true;
        }
        /* Flipping the sign bit adds it to every value, which makes them all unsigned. */
        std::conditional_t<(Width < 4), uint32_t, uint64_t> low = 0;
        uint64_t high = 0;
        fragment.each([&](bits_t bits) {
            low += static_cast<uint32_t>(bits ^ sign_bit);
            high += uint64_t{bits ^ sign_bit} >> 32;
        });
        constexpr uint64_t count = Fragment::elements;
        if constexpr (Width == 8) {
            sink.add(static_cast<int64_t>(high - count * (sign_bit >> 32)), 32);
        }
        sink.add(static_cast<int64_t>(low - count * static_cast<uint32_t>(sign_bit)), 0);
        return true;
    }

  private:
    template <class Fragment, class Sink>
    SW_DEVICE static void add_squares(const Fragment &fragment, bits_t sign_bit, Sink &sink) {
        constexpr int pieces = Width < 4 ? 1 : Width / 2;
        using square_t = std::conditional_t<Width == 8, unsigned __int128, uint64_t>;
        int64_t sums[static_cast<size_t>(pieces)] = {};
        fragment.each([&](bits_t bits) {
            const bits_t magnitude = bits & sign_bit ? 2 * sign_bit - bits : bits;
            const square_t square = square_t{magnitude} * magnitude;
            SW_UNROLL
            for (int piece = 0; piece < pieces; piece++) {
                sums[piece] += static_cast<uint32_t>(square >> 32 * piece);
            }
        });
        SW_UNROLL
        for (int piece = pieces - 1; piece >= 0; piece--) {
            sink.add(sums[piece], 32 * piece);
        }
    }
};

/* A boolean is its own square. */
struct sw_boolean_terms {
    using bits_t = sw_bits_t<1>;
    using loader_t = sw_plain_loader<1>;
    static constexpr int width = 1;
    static constexpr bool is_float = false;
    static constexpr bits_t padding = 0;

    template <class Sink>
    SW_DEVICE static void add_one(const sw_recipe &recipe, bits_t bits, Sink &sink) {
        add_fragment(recipe, sw_fragment<1, 1>{{bits}}, sink);
    }

    template <class Fragment, class Sink>
    SW_DEVICE static bool add_fragment(const sw_recipe &, const Fragment &fragment, Sink &sink) {
        sink.add(sw_count_true(fragment), 0);
        return true;
    }
};

/* A thread's share is the positions first, first + step and so on, below `end`. */
struct sw_share {
    uint64_t first;
    uint64_t step;
    uint64_t end;
};

/* This is the plainest way to add a thread's share of some elements to a column of an sw_bank. */
template <class Terms>
SW_DEVICE void sw_add_each(const sw_recipe &recipe, const sw_bank &bank, uint32_t column,
                           typename Terms::loader_t input, int64_t stride, sw_share share) {
    sw_bank_sink sink(bank);
    sink.start(column);
    SW_NO_UNROLL
    for (uint64_t position = share.first; position < share.end; position += share.step) {
        Terms::add_one(recipe, (input + static_cast<int64_t>(position) * stride).element(), sink);
        sink.count(1);
    }
    sink.stop();
}

template <class Row>
using sw_terms_of_float = sw_float_terms<Row::type, Row::width, Row::exponent_bits>;

/* This calls `visit` with the terms of a float that is narrower than f64. */
template <class Visitor>
sw_gpu_error sw_for_narrow_terms(sw_type type, Visitor visit) {
    return sw_for_float<1, 4>(type,
                              [&](auto row) { return visit(sw_terms_of_float<decltype(row)>{}); });
}

/* This calls `visit` with the terms of any real type. */
template <class Visitor>
sw_gpu_error sw_for_terms(sw_type type, Visitor visit) {
    const sw_real_type real = sw_real_type_of(type);
    if (real.is_float) {
        return sw_for_float(type,
                            [&](auto row) { return visit(sw_terms_of_float<decltype(row)>{}); });
    }
    return real.is_bool ? visit(sw_boolean_terms{}) : sw_for_width(real.width, [&](auto width) {
        return visit(sw_integer_terms<decltype(width)::value>{});
    });
}
