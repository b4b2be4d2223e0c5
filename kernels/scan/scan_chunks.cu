/* These total a scan's chunks, and scan them, with the running totals of running.h. A team is a
 * wave or one thread. In a step its lanes read memory in turn, and then each takes SW_SCAN_ITEMS
 * neighbours from shared memory.
 *
 * Sums of f32 and of f64 have two short cuts. If a step's exponents lie close enough together, any
 * sum of its f32 is exact in one f64. And a lane first tries its results in fewer operations, with
 * a wider interval. */
#include "kernels/block/fragments.cuh"
#include "kernels/scan/chunks.cuh"

namespace {

constexpr uint32_t items = SW_SCAN_ITEMS;

/* This sums f32 or f64 to the same type. Constants leave no code for the other types. */
template <class Real>
struct native_scan : sw_float_scan {
    using bits_t = sw_bits_t<sizeof(Real)>;

    SW_DEVICE static void add(const sw_scanner &scanner, total_t *total, bits_t bits) {
        sw_add_float(&scanner, total, sw_bit_cast<Real>(bits));
    }

    SW_DEVICE static bool settle(const sw_scanner &, const total_t &total, uint64_t *bits) {
        sw_recipe recipe = {};
        recipe.result_type = sizeof(Real) == 4 ? SW_F32 : SW_F64;
        recipe.result_format = sw_format_of(sizeof(Real) == 4 ? SW_F32 : SW_F64);
        return sw_settle_float(&recipe, total, bits);
    }
};

template <class Op>
constexpr bool is_f32 = std::is_same_v<Op, native_scan<float>>;
template <class Op>
constexpr bool is_native = is_f32<Op> || std::is_same_v<Op, native_scan<double>>;
template <class Op>
constexpr bool adds_floats = std::is_base_of_v<sw_float_scan, Op>;

/* This adds a whole set of elements that should be finite, and returns false if they may not be or
 * if they leave the sign of a zero open. */
template <class Real, class Element>
SW_DEVICE bool add_finite(sw_running_float *total, Element element) {
    sw_running_float sum = *total;
    SW_UNROLL
    for (uint32_t i = 0; i < items; i++) {
        sw_add_finite(&sum, sw_bit_cast<Real>(element(i)));
    }
    sum.flags |= SW_SAW_POSITIVE; /* Terms that cancel give +0. */
    const bool is_added =
        sum.lost == sum.lost && (sum.high != 0 || (total->flags & SW_SAW_POSITIVE));
    if (is_added) {
        *total = sum;
    }
    return is_added;
}

template <class Op>
using real_of = std::conditional_t<is_f32<Op>, float, double>;

/* This is a plain sum of a lane's f32, and what shows that it is exact. */
struct plain_sum {
    double sum = 0;
    float size = 0;       /* It is the sum of the magnitudes, to well within a factor of 2. */
    uint32_t least = ~0U; /* Its top byte is at most the exponent field of any term but 0. */

    SW_DEVICE void add(uint32_t bits) {
        sum += sw_f32_of_bits(bits);
        size += std::fabs(sw_f32_of_bits(bits));
        least = sw_lesser(least, bits * 2 - 1);
    }

    /* Terms of that size in all, with no lower bit than ours, add up within 53 bits. A size of 0
     * fails too, because it does not tell the sign of a zero. */
    SW_DEVICE bool is_exact_within(float whole_size) const {
        const uint32_t top = sw_bits_of_f32(whole_size) * 2 >> 24;
        return whole_size != 0 && top < 0xff && top <= (least >> 24) + 28;
    }
};

/* Only the loops that add floats with every care are too long to unroll. */
template <class Op, class Visitor>
SW_DEVICE void each_item(uint32_t count, Visitor visit) {
    if constexpr (adds_floats<Op>) {
        SW_NO_UNROLL
        for (uint32_t i = 0; i < count; i++) {
            visit(i);
        }
    } else {
        SW_UNROLL
        for (uint32_t i = 0; i < items; i++) {
            if (i < count) {
                visit(i);
            }
        }
    }
}

template <uint32_t Lanes>
SW_DEVICE bool in_all(bool condition) {
    return Lanes > 1 ? !sw_wave_any(!condition) : condition;
}

/* This gives the number of a lane's elements in the step at `first`, which lie `Lanes` apart. */
template <uint32_t Lanes>
SW_DEVICE uint32_t count_in_turn(const sw_chunk &chunk, uint64_t first) {
    const auto left = static_cast<uint32_t>(sw_min(chunk.end - first, Lanes * items));
    return (left + Lanes - 1 - threadIdx.x % Lanes) / Lanes;
}

/* Spelling out the usual case gives its loads constant offsets. */
template <class Op, uint32_t Lanes>
SW_DEVICE void load_in_turn(const sw_scan_args &args, const sw_chunk &chunk, uint64_t first,
                            uint32_t count, typename Op::bits_t (&loaded)[items]) {
    const uint32_t width = is_native<Op> ? sizeof(real_of<Op>) : args.scanner.ordering.width;
    const char *at = chunk.input_at(args, first + (count > 0 ? threadIdx.x % Lanes : 0));
    if (Lanes > 1 && count == items && args.problem.input_stride == width) {
        sw_load_batch(loaded, width,
                      [&](uint32_t i, uint32_t bytes) { return at + i * Lanes * bytes; });
        return;
    }
    sw_load_batch(loaded, width, [&](uint32_t i, uint32_t) {
        at += i > 0 && i < count ? Lanes * args.problem.input_stride : 0;
        return at;
    });
}

/* A kernel's name must not depend on the size of a wave, which the host does not know. */
template <class Op, bool IsByWave>
SW_CROWDED_KERNEL(SW_SCAN_THREADS, SW_SCAN_RESIDENT)
total_chunks(const sw_scan_args argument) {
    const sw_scan_args &given = SW_ARGUMENT(argument);
    constexpr uint32_t Lanes = IsByWave ? SW_WAVE : 1;
    if (!sw_is_due(given)) {
        return;
    }
    /* Waves go backwards, so the cache still holds the chunks that the scan begins with. */
    sw_each_chunk<SW_SCAN_THREADS, Lanes, IsByWave>(given, [&](const sw_chunk &chunk) {
        const uint64_t after = chunk.after_last_restart<Lanes>(sw_in_place(given));
        typename Op::total_t total = {};
        SW_NO_UNROLL
        for (uint64_t first = after != 0 ? after - 1 : chunk.begin; first < chunk.end;
             first += Lanes * items) {
            uint32_t count = count_in_turn<Lanes>(chunk, first);
            typename Op::bits_t loaded[items];
            load_in_turn<Op, Lanes>(sw_in_place(given), chunk, first, count, loaded);
            const sw_scanner &scanner = sw_in_place(given).scanner;
            if constexpr (is_f32<Op>) {
                plain_sum plain;
                SW_UNROLL
                for (const uint32_t bits : loaded) {
                    plain.add(bits);
                }
                if (count == items && plain.is_exact_within(plain.size)) {
                    sw_add_finite(&total, plain.sum);
                    total.flags |= SW_SAW_POSITIVE; /* Terms that cancel give +0. */
                    count = 0;
                }
            }
            if constexpr (is_native<Op>) {
                if (count == items &&
                    add_finite<real_of<Op>>(&total, [&](uint32_t i) { return loaded[i]; })) {
                    count = 0;
                }
            }
            each_item<Op>(count, [&](uint32_t i) {
                Op::add(scanner, &total, adds_floats<Op> ? sw_shift_out(loaded) : loaded[i]);
            });
            sw_tidy(total);
        }
        if constexpr (Lanes > 1) {
            total = sw_scan_wave<Op>({total, 0}).total;
        }
        if (threadIdx.x % Lanes == Lanes - 1) {
            chunk.state<Op>(sw_in_place(given)) = {total, after != 0};
        }
    });
}

/* This is a team's scan of one chunk. The results take the elements' places in shared memory, where
 * a spare word after each lane's keeps the lanes on different banks. */
template <class Op, uint32_t Lanes>
class chunk_scanner {
  public:
    using bits_t = typename Op::bits_t;
    using state_t = sw_state_t<Op>;

    SW_DEVICE chunk_scanner(const sw_scan_args &args, const sw_chunk &taken, sw_fault_tally &tally)
        : chunk(taken), failures(tally) {
        if (chunk.number > 0) {
            so_far = chunk.state<Op>(args);
        }
    }

    SW_DEVICE void take_step(const sw_scan_args &given, uint64_t first) {
        const uint32_t in_turn = count_in_turn<Lanes>(chunk, first);
        bits_t loaded[items];
        load_in_turn<Op, Lanes>(sw_in_place(given), chunk, first, in_turn, loaded);
        /* Wider elements have enough bytes in flight without this. */
        if (const uint64_t later = first + (Lanes + lane()) * items;
            is_f32<Op> && Lanes > 1 && later < chunk.end) {
            sw_prefetch(chunk.input_at(sw_in_place(given), later));
        }
        SW_UNROLL
        for (uint32_t i = 0; i < items; i++) {
            slot_in_turn(i) = loaded[i];
        }
        meet();
        const uint64_t own_first = first + lane() * items;
        const auto count =
            static_cast<uint32_t>(own_first < chunk.end ? sw_min(chunk.end - own_first, items) : 0);
        const uint32_t restarts = chunk.restarts_at(sw_in_place(given), own_first);
        const bool is_plain = count == items && restarts == 0;
        state_t before = so_far;
        if (!total_in_one_f64(is_plain, &before)) {
            before = before_lane(given, count, restarts);
        }
        sw_tidy(before.total);
        if (!is_plain || !scan_quickly(given.scanner.is_exclusive, before.total)) {
            scan(given, own_first, count, restarts, before.total);
        }
        sw_tidy(so_far.total);
        meet();
        store(sw_in_place(given), first, in_turn);
    }

  private:
    const sw_chunk &chunk;
    sw_fault_tally &failures; /* They are doubts or overflows. */
    state_t so_far = {};

    SW_DEVICE static uint32_t lane() {
        return threadIdx.x % Lanes;
    }

    SW_DEVICE static void meet() {
        if constexpr (Lanes > 1) {
            sw_wave_sync();
        }
    }

    SW_DEVICE static bits_t &own_slot(uint32_t i) {
        return sw_shared<bits_t>()[threadIdx.x * (items + 1) + i];
    }

    SW_DEVICE static bits_t &slot_in_turn(uint32_t i) {
        bits_t *team = sw_shared<bits_t>() + (threadIdx.x - lane()) * (items + 1);
        return team[lane() + lane() / items + i * (Lanes + Lanes / items)];
    }

    /* This and the next give the total before the lane's elements, and move `so_far` past the step.
     */
    SW_DEVICE bool total_in_one_f64([[maybe_unused]] bool is_plain,
                                    [[maybe_unused]] state_t *before) {
        if constexpr (is_f32<Op>) {
            plain_sum plain;
            SW_UNROLL
            for (uint32_t i = 0; i < items; i++) {
                plain.add(own_slot(i));
            }
            double through = plain.sum;
            float size = plain.size;
            SW_UNROLL
            for (uint32_t distance = 1; distance < Lanes; distance *= 2) {
                const double earlier = sw_shuffle(through, (lane() - distance) % Lanes);
                through += lane() >= distance ? earlier : 0;
                size += sw_shuffle_xor(size, distance);
            }
            /* The lanes after a term that is not -0 must know of it, and those before it must not.
             */
            const bool knows_sign = (so_far.total.flags & SW_SAW_POSITIVE) || plain.size != 0;
            if (in_all<Lanes>(is_plain && knows_sign && plain.is_exact_within(size))) {
                sw_add_finite(&before->total, through - plain.sum);
                before->total.flags |= lane() > 0 ? uint32_t{SW_SAW_POSITIVE} : 0;
                sw_add_finite(&so_far.total, Lanes > 1 ? sw_shuffle(through, Lanes - 1) : through);
                so_far.total.flags |= SW_SAW_POSITIVE;
                return true;
            }
        }
        return false;
    }

    SW_DEVICE state_t before_lane(const sw_scan_args &given, uint32_t count, uint32_t restarts) {
        const state_t start = so_far;
        state_t mine = lane() == 0 && restarts == 0 ? start : state_t{{}, restarts};
        if constexpr (is_native<Op>) {
            if (count == items && restarts == 0 && add_finite<real_of<Op>>(&mine.total, own_slot)) {
                count = 0;
            }
        }
        each_item<Op>(count, [&](uint32_t i) {
            if (restarts >> i <= 1) {
                Op::add(sw_in_place(given).scanner, &mine.total, own_slot(i));
            }
        });
        so_far = mine;
        if constexpr (Lanes > 1) {
            mine = sw_scan_wave<Op>(mine);
            so_far = sw_shuffle(mine, Lanes - 1);
            mine = sw_shuffle(mine, (lane() - 1) % Lanes);
        }
        return lane() == 0 ? start : mine;
    }

    /* A result's margin covers the roundings so far: each is below 2^-53 of the sizes so far, or
     * for f64 below 2^-101. An exact zero never passes, nor does anything that is not finite. */
    SW_DEVICE static bool scan_quickly([[maybe_unused]] bool is_exclusive,
                                       [[maybe_unused]] typename Op::total_t total) {
        if constexpr (is_native<Op>) {
            using real = real_of<Op>;
            bits_t bits[items];
            real size = 0;
            SW_UNROLL
            for (uint32_t i = 0; i < items; i++) {
                size += std::fabs(sw_bit_cast<real>(bits[i] = own_slot(i)));
            }
            const double margin =
                (std::fabs(total.high) + size) * (is_f32<Op> ? 0x1p-48 : 0x1p-95) + 8 * total.lost +
                0x1p-1074;
            double lower = (is_f32<Op> ? total.high : total.low) - margin;
            double upper = (is_f32<Op> ? total.high : total.low) + margin;
            bool is_certain = total.flags < SW_SAW_POSITIVE_INFINITY && margin < 0x1p900;
            bits_t held = 0;
            SW_UNROLL
            for (bits_t &each : bits) {
                const double term = sw_bit_cast<real>(is_exclusive ? held : each);
                const double rest = is_f32<Op> ? term : sw_add_with_error(&total.high, term);
                held = each;
                lower += rest;
                upper += rest;
                each =
                    sw_bit_cast<bits_t>(static_cast<real>(is_f32<Op> ? lower : total.high + lower));
                is_certain &=
                    each ==
                    sw_bit_cast<bits_t>(static_cast<real>(is_f32<Op> ? upper : total.high + upper));
            }
            SW_UNROLL
            for (uint32_t i = 0; i < items; i++) {
                if (is_certain) {
                    own_slot(i) = bits[i];
                }
            }
            return is_certain;
        } else {
            return false;
        }
    }

    SW_DEVICE void scan(const sw_scan_args &given, uint64_t first, uint32_t count,
                        uint32_t restarts, typename Op::total_t total) {
        uint32_t failed = 0;
        each_item<Op>(count, [&](uint32_t i) {
            const sw_scanner &scanner = sw_in_place(given).scanner;
            const typename Op::total_t before = restarts >> i & 1 ? typename Op::total_t{} : total;
            total = before;
            Op::add(scanner, &total, own_slot(i));
            uint64_t bits = 0;
            failed |=
                Op::settle(scanner, scanner.is_exclusive ? before : total, &bits) ? 0 : 1U << i;
            own_slot(i) = static_cast<bits_t>(bits);
        });
        SW_NO_UNROLL
        for (; failed != 0; failed >>= 1, first++) {
            if (failed & 1) {
                failures.note(adds_floats<Op> ? 0
                                              : sw_scan_position(&sw_in_place(given).problem,
                                                                 chunk.line, first));
            }
        }
    }

    SW_DEVICE void store(const sw_scan_args &args, uint64_t first, uint32_t count) const {
        char *at = chunk.result_at(args, first + (count > 0 ? lane() : 0));
        const uint32_t width = is_native<Op> ? sizeof(bits_t) : args.scanner.recipe.result_width;
        if (Lanes > 1 && count == items && width == sizeof(bits_t) &&
            args.problem.result_stride == width) {
            SW_UNROLL
            for (uint32_t i = 0; i < items; i++) {
                sw_store_passing(reinterpret_cast<bits_t *>(at) + i * Lanes, slot_in_turn(i));
            }
            return;
        }
        SW_NO_UNROLL
        for (uint32_t i = 0; i < count; i++) {
            sw_store_bits(at + i * Lanes * args.problem.result_stride, width, slot_in_turn(i));
        }
    }
};

template <class Op, bool IsByWave>
SW_CROWDED_KERNEL(SW_SCAN_THREADS, SW_SCAN_RESIDENT)
scan_chunks(const sw_scan_args argument) {
    const sw_scan_args &given = SW_ARGUMENT(argument);
    constexpr uint32_t Lanes = IsByWave ? SW_WAVE : 1;
    if (!sw_is_due(given)) {
        return;
    }
    sw_fault_tally failures;
    sw_each_chunk<SW_SCAN_THREADS, Lanes>(given, [&](const sw_chunk &chunk) {
        chunk_scanner<Op, Lanes> scanner(sw_in_place(given), chunk, failures);
        SW_NO_UNROLL
        for (uint64_t first = chunk.begin; first < chunk.end; first += Lanes * items) {
            scanner.take_step(given, first);
        }
    });
    if constexpr (std::is_same_v<Op, sw_integer_scan>) {
        failures.report(sw_in_place(given).faults, SW_FAULT_OVERFLOW);
    } else if (sw_wave_any(failures.count != 0) && sw_leads_wave()) {
        atomicOr(given.findings, uint32_t{SW_SCAN_DOUBT});
    }
}

template <class Visitor>
sw_gpu_error for_op(const sw_scan_args *args, Visitor visit) {
    return sw_sums_to_own_type(args, SW_F32)   ? visit(native_scan<float>{})
           : sw_sums_to_own_type(args, SW_F64) ? visit(native_scan<double>{})
                                               : sw_for_scan(args, visit);
}

} // namespace

SW_LAUNCHER sw_launch_total_chunks(const sw_launch *launch, const sw_scan_args *args) {
    return for_op(args, [&](auto op) {
        return sw_start_early(args->is_by_wave ? total_chunks<decltype(op), true>
                                               : total_chunks<decltype(op), false>,
                              launch, args);
    });
}

SW_LAUNCHER sw_launch_scan_chunks(const sw_launch *launch, const sw_scan_args *args) {
    return for_op(args, [&](auto op) {
        return sw_start_early(args->is_by_wave ? scan_chunks<decltype(op), true>
                                               : scan_chunks<decltype(op), false>,
                              launch, args);
    });
}
