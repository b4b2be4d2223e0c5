/* Exact sums in one pass.
 *
 * A thread adds its part of a tile in f64, and checks from the exponents that no addition can have
 * rounded. That sum then goes into the block's exact accumulator, in shared memory. A part that
 * fails the check goes in element by element. Blocks add their accumulators to one in global
 * memory, and a last kernel rounds it. Only integers are ever added in an unknown order.
 *
 * A block takes under 2^31 elements (SW_MOST_PER_BLOCK), so its limbs hold their digits. It passes
 * on two digits for each limb, and a grid has far fewer than 2^30 blocks. */
#include "device.cuh"
#include "reduce.h"

namespace {

static_assert(SW_MOST_PER_BLOCK <= 1 << 30);

constexpr int log2_of(int power) {
    int exponent = 0;
    while (power >> exponent > 1) {
        exponent++;
    }
    return exponent;
}

/* ---- The block's accumulator ---------------------------------------------------------------- */

/* Each limb is spread over columns, so that neighbouring threads add to different banks. A cell is
 * two 32-bit halves, because only 32-bit shared atomics are native on every GPU. */
class block_sum {
  public:
    SW_DEVICE explicit block_sum(int limb_count)
        : halves(sw_shared<uint32_t>()), limbs(limb_count) {
        for (uint32_t i = threadIdx.x; i <= flags_at(); i += SW_SUM_THREADS) {
            halves[i] = 0;
        }
        __syncthreads();
    }

    SW_DEVICE void add(sw_digits digits) const {
        uint32_t *cell = halves + row_at(digits.limb) + threadIdx.x % SW_SUM_COLUMNS;
        add_to_cell(cell, digits.low);
        add_to_cell(cell + row_at(1), digits.middle);
        add_to_cell(cell + row_at(2), digits.high);
    }

    SW_DEVICE void add_image(double image) const {
        add(sw_digits_of_image(sw_bit_cast<uint64_t>(image)));
    }

    /* Every thread of the block must call it. */
    SW_DEVICE void merge_into(sw_exact *total, uint32_t thread_flags) const {
        atomicOr(&halves[flags_at()], thread_flags);
        __syncthreads();
        for (auto limb = static_cast<int>(threadIdx.x); limb < limbs - 1; limb += SW_SUM_THREADS) {
            const int64_t value = gather_columns(limb);
            if (value != 0) {
                atomicAdd(sw_atomic(&total->limbs[limb]), static_cast<uint32_t>(value));
                atomicAdd(sw_atomic(&total->limbs[limb + 1]),
                          static_cast<sw_atomic64>(value >> SW_DIGIT_BITS));
            }
        }
        if (threadIdx.x == SW_SUM_THREADS - 1) {
            atomicOr(sw_atomic(&total->flags), halves[flags_at()]);
        }
    }

  private:
    uint32_t *halves;
    int limbs;

    SW_DEVICE static uint32_t row_at(int limb) {
        return static_cast<uint32_t>(limb) * 2 * SW_SUM_COLUMNS;
    }

    SW_DEVICE uint32_t flags_at() const {
        return row_at(limbs);
    }

    SW_DEVICE static void add_to_cell(uint32_t *cell, int64_t digit) {
        const auto low = static_cast<uint32_t>(digit);
        const bool carries = atomicAdd(cell, low) > ~low;
        const uint32_t high = static_cast<uint32_t>(digit >> SW_DIGIT_BITS) + carries;
        if (high != 0) {
            atomicAdd(cell + SW_SUM_COLUMNS, high);
        }
    }

    SW_DEVICE int64_t gather_columns(int limb) const {
        uint64_t value = 0;
        for (uint32_t i = 0; i < SW_SUM_COLUMNS; i++) {
            const uint32_t *cell = halves + row_at(limb) + (i + threadIdx.x) % SW_SUM_COLUMNS;
            value += uint64_t{cell[SW_SUM_COLUMNS]} << SW_DIGIT_BITS | cell[0];
        }
        return static_cast<int64_t>(value);
    }
};

/* ---- Floats --------------------------------------------------------------------------------- */

/* The exponent fields and signs in a part, from the top 32 bits of each element. */
template <int ExponentBits>
struct survey {
    uint32_t largest = 0;    /* magnitude, doubled to drop the sign */
    uint32_t smallest = ~0U; /* the same less one, so that zeros wrap and are passed over */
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

    /* Never less than the distance between the exponents of any two nonzero elements. */
    SW_DEVICE int span() const {
        return top() - static_cast<int>(smallest >> (32 - ExponentBits));
    }

    /* A mixed part counts as positive, which is all that the sign of a zero sum asks. */
    SW_DEVICE uint32_t sign_flag() const {
        return all_ones >> 31 ? SW_SAW_NEGATIVE : SW_SAW_POSITIVE;
    }
};

template <int Width, int ExponentBits>
struct float_sum {
    using bits_t = sw_bits_t<Width>;
    using part_t = sw_tile<Width, SW_SUM_VECTORS>;
    static constexpr int fraction_bits = 8 * Width - 1 - ExponentBits;
    static constexpr int infinite_field = (1 << ExponentBits) - 1;
    static constexpr int count_bits = log2_of(part_t::elements);
    static_assert(part_t::elements == 1 << count_bits);

    block_sum block;
    bool skip_nan;
    uint32_t flags = 0;

    /* See sw_float_window. Shifts make it, where a conversion would cost an f64 operation. */
    SW_DEVICE static double image_of(bits_t bits) {
        if constexpr (Width == 8) {
            return sw_bit_cast<double>(bits);
        } else {
            constexpr int gap = 11 - ExponentBits;
            const uint32_t top_bits = bits << (32 - 8 * Width);
            const auto high = static_cast<uint32_t>(static_cast<int32_t>(top_bits) >> gap) &
                              (1U << 31 | ~0U >> (gap + 1));
            return sw_bit_cast<double>(uint64_t{high} << 32 | top_bits << (32 - gap));
        }
    }

    SW_DEVICE void add_one(bits_t bits) {
        constexpr bits_t sign = bits_t{1} << (8 * Width - 1);
        constexpr bits_t infinity = bits_t{infinite_field} << fraction_bits;
        const bits_t magnitude = bits & (sign - 1);
        if (magnitude < infinity) {
            flags |= bits & sign ? SW_SAW_NEGATIVE : SW_SAW_POSITIVE;
            block.add_image(image_of(bits));
        } else if (magnitude == infinity) {
            flags |= bits & sign ? SW_SAW_NEGATIVE_INFINITY : SW_SAW_POSITIVE_INFINITY;
        } else if (!skip_nan) {
            flags |= SW_SAW_NAN;
        }
    }

    /* One f64 addition an element. Every partial sum is a multiple of the smallest element's last
     * bit, and below 2^count_bits times the largest, so within this span it fits 53 bits. */
    SW_DEVICE bool add_narrow(const part_t &part) {
        constexpr int widest_span = 52 - fraction_bits - count_bits;
        survey<ExponentBits> seen;
        double sum = 0;
        part.each([&](bits_t bits) {
            seen.note(bits << (32 - 8 * Width), 0);
            sum += image_of(bits);
        });
        if (seen.top() == infinite_field ||
            (widest_span < infinite_field && seen.span() > widest_span)) {
            return false;
        }
        flags |= seen.sign_flag();
        block.add_image(sum);
        return true;
    }

    /* Four an element. `upper` starts from a bias so large that it stays in the bias's binade, so
     * the rounding error of each addition to it can be had exactly. Each error is at most half the
     * last bit of `upper`, and within this span their sum fits 53 bits. */
    SW_DEVICE bool add_wide(const part_t &part) {
        constexpr int headroom = count_bits + 3;
        constexpr int widest_span = 53 - headroom - count_bits;
        survey<ExponentBits> seen;
        part.each([&](uint64_t bits) {
            seen.note(static_cast<uint32_t>(bits >> 32),
                      sw_lesser(static_cast<uint32_t>(bits), 1U));
        });
        const int bias_field = seen.top() + headroom;
        if (bias_field >= infinite_field || seen.span() > widest_span) {
            return false;
        }
        /* 1.5 times a power of two. */
        const auto bias = sw_bit_cast<double>(static_cast<uint64_t>(2 * bias_field + 1) << 51);
        double upper = bias;
        double errors = 0;
        part.each([&](uint64_t bits) {
            const double term = image_of(bits);
            const double next = upper + term;
            errors += term - (next - upper);
            upper = next;
        });
        flags |= seen.sign_flag();
        block.add_image(upper - bias);
        block.add_image(errors);
        return true;
    }
};

template <int Width, int ExponentBits>
SW_KERNEL(SW_SUM_THREADS) sum_floats(const sw_sum_args args) {
    float_sum<Width, ExponentBits> sum{block_sum(args.window.limbs), args.skip_nan};
    sw_read<Width, SW_SUM_THREADS, SW_SUM_VECTORS>(
        args.source, [&](sw_bits_t<Width> bits, uint64_t) { sum.add_one(bits); },
        [&](const sw_tile<Width, SW_SUM_VECTORS> &part, uint64_t) {
            if constexpr (Width == 8) {
                return sum.add_wide(part);
            } else {
                return sum.add_narrow(part);
            }
        });
    sum.block.merge_into(args.total, sum.flags);
}

/* ---- Integers ------------------------------------------------------------------------------- */

/* Flipping the sign bit adds it to every value, which makes them all unsigned; it is taken off
 * again by count. A thread sums under 2^31 halves of 32 bits, so nothing wraps. */
template <int Width>
SW_KERNEL(SW_SUM_THREADS) sum_integers(const sw_sum_args args) {
    using bits_t = sw_bits_t<Width>;
    using part_t = sw_tile<Width, SW_SUM_VECTORS>;
    const block_sum block(args.window.limbs);
    const auto sign_bit = static_cast<bits_t>(args.sign_bit);
    uint64_t low = 0;
    uint64_t high = 0;
    uint64_t count = 0;
    const auto add = [&](bits_t bits) {
        const uint64_t value = bits ^ sign_bit;
        low += static_cast<uint32_t>(value);
        high += value >> 32;
    };
    sw_read<Width, SW_SUM_THREADS, SW_SUM_VECTORS>(
        args.source,
        [&](bits_t bits, uint64_t) {
            add(bits);
            count++;
        },
        [&](const part_t &part, uint64_t) {
            if constexpr (Width < 4) {
                uint32_t sum = 0; /* of at most a few hundred 16-bit values */
                part.each([&](uint32_t bits) { sum += bits ^ sign_bit; });
                low += sum;
            } else {
                part.each(add);
            }
            count += part_t::elements;
            return true;
        });
    block.add(sw_digits_of(static_cast<int64_t>(low - count * static_cast<uint32_t>(sign_bit)), 0));
    block.add(sw_digits_of(static_cast<int64_t>(high - count * (args.sign_bit >> 32)), 32));
    block.merge_into(args.total, 0);
}

/* ---- Rounding ------------------------------------------------------------------------------- */

SW_KERNEL(SW_SUM_THREADS) finish_sum(const sw_sum_finish_args args) {
    /* One thread makes several passes over the limbs, so it gets them in shared memory. */
    sw_exact *total = sw_shared<sw_exact>();
    for (uint32_t limb = threadIdx.x; limb < SW_EXACT_MOST_LIMBS; limb += SW_SUM_THREADS) {
        total->limbs[limb] = args.total->limbs[limb];
    }
    __syncthreads();
    if (threadIdx.x != 0) {
        return;
    }
    total->flags = args.total->flags;
    sw_exact_carry(total, args.window);
    if (!args.result) {
        for (int limb = 0; limb < args.window.limbs; limb++) {
            args.total->limbs[limb] = total->limbs[limb];
        }
        return;
    }
    bool overflows = false;
    const uint64_t bits = args.result_type == SW_I64 || args.result_type == SW_U64
                              ? sw_exact_clamp(total, args.result_type == SW_I64, &overflows)
                              : sw_exact_round(total, args.window, sw_format_of(args.result_type));
    sw_store_bits(args.result, args.result_width, bits);
    if (overflows) {
        sw_report(args.faults, SW_FAULT_OVERFLOW, 1, 0);
    }
}

} // namespace

sw_gpu_error sw_launch_sum(const sw_launch *launch, sw_type type, const sw_sum_args *args) {
    switch (type) {
    case SW_F16:
        return sw_start(sum_floats<2, 5>, launch, args);
    case SW_BF16:
        return sw_start(sum_floats<2, 8>, launch, args);
    case SW_F32:
        return sw_start(sum_floats<4, 8>, launch, args);
    case SW_F64:
        return sw_start(sum_floats<8, 11>, launch, args);
    default:
        return sw_for_width(sw_type_bytes(type), [&](auto width) {
            return sw_start(sum_integers<decltype(width)::value>, launch, args);
        });
    }
}

sw_gpu_error sw_launch_sum_finish(const sw_launch *launch, const sw_sum_finish_args *args) {
    return sw_start(finish_sum, launch, args);
}
