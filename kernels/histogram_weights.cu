/* Weighted histograms. A weight is added to its slot's exact sum: in the block's cache if it has an
 * entry, and otherwise in scratch. A slot outside the bins gets 1 for each sample. */
#include "points.cuh"

namespace {

/* magnitude * 2^shift units. Its flags are never 0, so they also show that a bin has a sample. */
struct weight {
    uint64_t magnitude;
    int shift;
    uint32_t flags;

    /* add(word, digit) gets the nonzero digits, each below 2^32 in size. */
    template <class Add>
    SW_DEVICE void each_digit(Add add) const {
        const int within = shift % SW_DIGIT_BITS;
        const uint64_t upper = magnitude >> (SW_DIGIT_BITS - within);
        const uint32_t digits[] = {static_cast<uint32_t>(magnitude << within),
                                   static_cast<uint32_t>(upper),
                                   static_cast<uint32_t>(upper >> 32)};
        SW_UNROLL
        for (int i = 0; i < 3; i++) {
            if (digits[i] != 0) {
                add(static_cast<uint32_t>(1 + shift / SW_DIGIT_BITS + i),
                    flags == SW_SAW_NEGATIVE ? -int64_t{digits[i]} : int64_t{digits[i]});
            }
        }
    }
};

SW_DEVICE weight weight_of(const sw_addends &addends, uint64_t bits) {
    if (!addends.type.is_float) {
        const uint64_t sign_bit = addends.type.sign_bit;
        return bits & sign_bit ? weight{2 * sign_bit - bits, 0, SW_SAW_NEGATIVE}
                               : weight{bits, 0, SW_SAW_POSITIVE};
    }
    const sw_format format = addends.format;
    const bool negative = (bits & sw_format_sign(format)) != 0;
    const uint64_t magnitude = bits & (sw_format_sign(format) - 1);
    if (magnitude >= sw_format_infinity(format)) {
        /* Both infinities make a NaN. */
        const bool is_nan = magnitude > sw_format_infinity(format);
        return {0, 0,
                (is_nan || negative ? uint32_t{SW_SAW_NEGATIVE_INFINITY} : 0) |
                    (is_nan || !negative ? uint32_t{SW_SAW_POSITIVE_INFINITY} : 0)};
    }
    const int binade = sw_greater(static_cast<int>(magnitude >> format.fraction_bits) - 1, 0);
    return {magnitude - (static_cast<uint64_t>(binade) << format.fraction_bits),
            binade + addends.shift,
            negative ? uint32_t{SW_SAW_NEGATIVE} : uint32_t{SW_SAW_POSITIVE}};
}

SW_DEVICE uint32_t words_of(const sw_weights_args &args) {
    return 1 + static_cast<uint32_t>(args.recipe.window.limbs);
}

/* `slot` counts within the window. */
SW_DEVICE void add_weight(const sw_weights_args &args, const sw_cached &cache, uint64_t slot,
                          weight term) {
    const uint32_t entry = cache.claim(slot);
    if (entry != sw_cached::none) {
        int64_t *sum = cache.words<int64_t>() + entry;
        atomicOr(reinterpret_cast<uint32_t *>(sum), term.flags);
        term.each_digit([&](uint32_t word, int64_t digit) {
            sw_add_to_shared(sum[word * args.placing.cache.entries], digit);
        });
    } else {
        sw_atomic64 *sum = sw_atomic(args.sums + slot);
        atomicOr(sum, term.flags);
        term.each_digit([&](uint32_t word, int64_t digit) {
            atomicAdd(sum + word * args.slots, static_cast<sw_atomic64>(digit));
        });
    }
}

SW_DEVICE void add_points(const sw_weights_args &given, const sw_cached &cache, uint64_t first,
                          uint32_t count) {
    sw_placed placed(sw_in_place(given).placing, first, count);
    const sw_weights_args &args = sw_in_place(given);
    const sw_tallies &tallies = args.placing.tallies;
    sw_batch weights = placed.load(args.placing, args.weights, args.weight_terms.type.width);
    SW_NO_UNROLL
    for (; count > 0; count--) {
        const uint64_t bits = weights.shift();
        const uint64_t in_row = placed.slots.shift();
        const uint64_t slot =
            placed.rows.shift() * sw_slots_of(&tallies) + in_row - args.first_slot;
        if (slot < args.slots) {
            add_weight(args, cache, slot,
                       in_row < tallies.bins ? weight_of(args.weight_terms, bits)
                                             : weight{1, 0, SW_SAW_POSITIVE});
        }
    }
}

SW_DEVICE void flush_entry(const sw_weights_args &args, int64_t *cached, uint64_t slot) {
    if (*cached == 0) {
        return;
    }
    sw_atomic64 *sum = sw_atomic(args.sums + slot);
    atomicOr(sum, static_cast<sw_atomic64>(*cached));
    *cached = 0;
    SW_NO_UNROLL
    for (uint32_t word = 1; word < words_of(args); word++) {
        int64_t &limb = cached[word * args.placing.cache.entries];
        if (limb != 0) {
            atomicAdd(sum + word * args.slots, static_cast<sw_atomic64>(limb));
            limb = 0;
        }
    }
}

SW_KERNEL(SW_POINTS_THREADS) add_weights(const sw_weights_args given) {
    const sw_weights_args &args = sw_in_place(given);
    if (sw_has_bad_edges(args.placing.tallies)) {
        return;
    }
    const sw_cached cache(args.placing.cache, words_of(args) * uint32_t{sizeof(int64_t)});
    cache.run(
        args.placing.points,
        [&](uint64_t first, uint32_t count) { add_points(args, cache, first, count); },
        [&](uint32_t entry, uint64_t slot) {
            flush_entry(sw_in_place(args), cache.words<int64_t>() + entry, slot);
        });
}

SW_DEVICE void carry(const sw_weights_args &args, int64_t *sum) {
    SW_NO_UNROLL
    for (uint32_t word = 1; sum[0] != 0 && word < words_of(args) - 1; word++) {
        sum[(word + 1) * args.slots] += sum[word * args.slots] >> SW_DIGIT_BITS;
        sum[word * args.slots] &= SW_DIGIT_MASK;
    }
}

/* Returns whether it overflows. */
SW_DEVICE bool store_bin(const sw_weights_args &args, int64_t *sum, char *bin) {
    const uint32_t width = args.recipe.result_width;
    if (sum[0] == 0) {
        if (!args.accumulates) {
            sw_store_bits(bin, width, 0);
        }
        return false;
    }
    if (args.accumulates) {
        const weight old = weight_of(args.old_terms, sw_load_bits(bin, width));
        sum[0] |= old.flags;
        old.each_digit([&](uint32_t word, int64_t digit) { sum[word * args.slots] += digit; });
    }
    const sw_total total = {
        sw_leading_of_limbs(sum + args.slots, static_cast<int>(args.slots), args.recipe.window),
        static_cast<uint64_t>(sum[0]), 0, 1};
    bool overflows = false;
    sw_store_bits(bin, width, sw_result_of(total, &args.recipe, &overflows));
    return overflows;
}

SW_DEVICE void store_outside(const sw_weights_args &args, const int64_t *sum, char *counter) {
    uint64_t count = args.accumulates ? sw_load_bits(counter, sizeof count) : 0;
    count += static_cast<uint64_t>(sum[args.slots]) +
             (static_cast<uint64_t>(sum[2 * args.slots]) << SW_DIGIT_BITS);
    sw_store_bits(counter, sizeof count, count);
}

SW_KERNEL(SW_STRIDED_THREADS) finish_weights(const sw_weights_args given) {
    if (sw_has_bad_edges(sw_in_place(given).placing.tallies)) {
        return;
    }
    sw_fault_tally overflows;
    sw_each_position(0, given.slots, [&](uint64_t slot) {
        const sw_weights_args &args = sw_in_place(given);
        const sw_tallies &tallies = args.placing.tallies;
        int64_t *sum = args.sums + slot;
        if (args.only_carries) {
            carry(args, sum);
            return;
        }
        const sw_row_and_slot place(tallies, args.first_slot + slot);
        char *tally = sw_tally_at(tallies, place.row, place.slot);
        if (place.slot >= tallies.bins) {
            if (tally) {
                store_outside(args, sum, tally);
            }
        } else if (store_bin(sw_in_place(given), sum, tally)) {
            overflows.note(place.row * tallies.bins + place.slot);
        }
    });
    overflows.report(sw_in_place(given).faults, SW_FAULT_OVERFLOW);
}

} // namespace

sw_gpu_error sw_launch_add_weights(const sw_launch *launch, const sw_weights_args *args) {
    return sw_start(add_weights, launch, args);
}

sw_gpu_error sw_launch_finish_weights(const sw_launch *launch, const sw_weights_args *args) {
    return sw_start(finish_weights, launch, args);
}
