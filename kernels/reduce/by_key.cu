/* The cells of a reduction by key take their elements by atomics whose order does not matter: an
 * addition of integers, or a maximum. by_key.h has the scheme.
 *
 * A digit is below 2^32, and the limbs are carried after at most 2^30 rows, so none wraps. */
#include "kernels/block/fault_tally.cuh"
#include "kernels/exact/planes.cuh"
#include "kernels/reduce/by_key.h"

namespace {

/* These are the results of a pass, and the layout of their cells. */
struct pass_share {
    sw_group_cell cell;
    uint64_t first;
    uint32_t count; /* It is also the length of a plane. */
    bool has_minus_zeros;

    /* The whole wave must call it. It waits for the kernel before. */
    SW_DEVICE explicit pass_share(const sw_by_key_args &given) {
        const sw_planes_in_use found(given.survey);
        const sw_by_key_args &args = sw_in_place(given);
        cell = sw_group_cell_of(&args.rules, found.top + sw_unit_of(args.survey),
                                static_cast<int>(found.count), found.needs != 0);
        has_minus_zeros = (found.needs & SW_NEEDS_ALL_FLAGS) != 0;
        const uint32_t room = args.cells.sums / static_cast<uint32_t>(cell.words);
        first = sw_min(args.pass * room, args.results);
        count = static_cast<uint32_t>(sw_min(args.results - first, room));
    }

    SW_DEVICE uint32_t word(int number, uint32_t result) const {
        return static_cast<uint32_t>(number) * count + result;
    }
};

/* ---- Taking the elements -------------------------------------------------------------------- */

/* This takes any reduction but an extreme. A `Square` holds the square of any `Bits`. */
template <class Bits, class Square>
struct adder {
    using bits_t = Bits;
    static constexpr bool raises = false;

    SW_DEVICE static void take(const sw_by_key_args &given, const pass_share &share,
                               const sw_plane_writer &writer, uint32_t result, Bits bits,
                               uint64_t) {
        const sw_by_key_args &args = sw_in_place(given);
        const sw_group_rules &rules = args.rules;
        const sw_group_cell &cell = share.cell;
        const sw_addends &addends = rules.moments.addends;
        const sw_term term = sw_term_of(&addends, addends.type.is_bool ? bits != 0 : bits);
        const bool is_skipped = rules.moments.result.skip_nan && sw_is_nan_term(term);
        /* A sum needs its count only to tell whether every term is -0. */
        if (args.rows ? is_skipped : !is_skipped && (rules.needs_count || share.has_minus_zeros)) {
            writer.add_to_word(args.cells, share.word(SW_GROUP_COUNT, result),
                               is_skipped ? UINT64_MAX : 1);
        }
        const auto magnitude = static_cast<Bits>(term.magnitude);
        if (magnitude != 0) {
            const int shift = term.shift + cell.shift;
            add_digits(args.cells, share, writer, share.word(1, result), cell.sum_limbs, magnitude,
                       shift, term.flags == SW_SAW_NEGATIVE);
            add_digits(args.cells, share, writer, share.word(1 + cell.sum_limbs, result),
                       cell.square_limbs, Square{magnitude} * magnitude, 2 * shift, false);
        } else if (cell.has_specials && !is_skipped) {
            uint32_t word = share.word(cell.words - SW_GROUP_SPECIALS, result);
            SW_NO_UNROLL
            for (uint32_t left = sw_specials_of(&rules, term); left != 0;
                 left >>= 1, word += share.count) {
                if (left & 1) {
                    writer.add_to_word(args.cells, word, 1);
                }
            }
        }
    }

    /* Only a host that changes the input meanwhile can put a term outside the limbs. */
    template <class Number>
    SW_DEVICE static void add_digits(const sw_planes &cells, const pass_share &share,
                                     const sw_plane_writer &writer, uint32_t first, int limbs,
                                     Number magnitude, int shift, bool is_negative) {
        const uint32_t within = static_cast<uint32_t>(shift) % SW_DIGIT_BITS;
        uint32_t digit = static_cast<uint32_t>(magnitude) << within;
        Number rest = magnitude >> 1 >> (SW_DIGIT_BITS - 1 - within);
        SW_NO_UNROLL
        for (uint32_t limb = static_cast<uint32_t>(shift) / SW_DIGIT_BITS;
             limb < static_cast<uint32_t>(limbs) && (rest | digit) != 0; limb++) {
            if (digit != 0) {
                writer.add_to_word(cells, first + limb * share.count,
                                   is_negative ? 0 - uint64_t{digit} : digit);
            }
            digit = static_cast<uint32_t>(rest);
            rest = rest >> 1 >> (SW_DIGIT_BITS - 1);
        }
    }
};

struct seeker {
    using bits_t = uint64_t;
    static constexpr bool raises = true;

    SW_DEVICE static void take(const sw_by_key_args &given, const pass_share &share,
                               const sw_plane_writer &writer, uint32_t result, uint64_t bits,
                               uint64_t row) {
        const sw_by_key_args &args = sw_in_place(given);
        const sw_search &search = args.rules.search;
        const uint64_t key = sw_group_key_of(bits, &search.first);
        const uint32_t first = share.word(SW_GROUP_KEY, result);
        const uint32_t second = share.word(SW_GROUP_SECOND, result);
        const bool is_narrow = search.first.width <= 4;
        if (args.stage == SW_BY_KEY_TAKE) {
            writer.raise_word(args.cells, first, key, is_narrow);
        } else if (key == static_cast<uint64_t>(args.cells.words[first]) &&
                   sw_has_position(key, &search.first)) {
            writer.raise_word(args.cells, second, INT64_MAX - row, false);
        }
        if (search.has_second) {
            const sw_by_key_args &now = sw_in_place(given);
            writer.raise_word(now.cells, second, sw_group_key_of(bits, &now.rules.search.second),
                              is_narrow);
        }
    }
};

/* This takes `count` elements, a block's width apart. */
template <class Taker>
SW_DEVICE void take_batch(const sw_by_key_args &given, const pass_share &share,
                          const sw_plane_writer &writer, uint64_t first, uint32_t count,
                          sw_fault_tally &faults) {
    sw_offsets offsets[SW_PLANES_BATCH];
    SW_UNROLL
    for (uint32_t i = 0; i < SW_PLANES_BATCH; i++) {
        const sw_by_key_args &args = sw_in_place(given);
        uint64_t row = first + sw_lesser(i, count - 1) * SW_PLANES_THREADS;
        int64_t in_row = 0;
        if (args.columns.value > 1) {
            in_row = sw_offsets_from(&args.kept, 0, sw_take_remainder(&row, &args.columns)).first;
        }
        offsets[i] = {static_cast<int64_t>(row) * args.strides.first,
                      static_cast<int64_t>(row) * args.strides.second + in_row};
    }
    uint64_t keys[SW_PLANES_BATCH];
    typename Taker::bits_t elements[SW_PLANES_BATCH];
    const sw_by_key_args &from = sw_in_place(given);
    sw_load_batch(keys, from.key_width,
                  [&](uint32_t i, uint32_t) { return from.keys + offsets[i].first; });
    sw_load_batch(elements, from.rules.search.first.width,
                  [&](uint32_t i, uint32_t) { return from.input + offsets[i].second; });
    SW_NO_UNROLL
    for (uint32_t done = 0; done < count; done++) {
        const sw_by_key_args &args = sw_in_place(given);
        const uint64_t group = sw_group_of_key(&args.rules, sw_shift_out(keys));
        const auto bits = sw_shift_out(elements);
        uint64_t row = first + done * SW_PLANES_THREADS;
        const uint64_t column = sw_take_remainder(&row, &args.columns);
        const uint64_t result = group * args.columns.value + column - share.first;
        if (group >= args.rules.groups) {
            if (column == 0) {
                faults.note(row);
            }
        } else if (result < share.count) {
            Taker::take(given, share, writer, static_cast<uint32_t>(result), bits, row);
        }
    }
}

template <class Taker>
SW_KERNEL(SW_PLANES_THREADS) take_by_key(const sw_by_key_args argument) {
    const sw_by_key_args &given = SW_ARGUMENT(argument);
    sw_plane_writer writer(given.cells);
    writer.wait_for(given.cells);
    const pass_share share(given);
    if (share.count == 0 && given.pass > 0) {
        return;
    }
    sw_fault_tally faults;
    writer.run(given.cells, Taker::raises, given.turns, [&](uint64_t turn) {
        const sw_by_key_args &args = sw_in_place(given);
        const uint64_t begin = args.begin + turn * args.turn;
        sw_each_batch<SW_PLANES_THREADS, SW_PLANES_BATCH>(
            begin, sw_min(begin + args.turn, args.end), [&](uint64_t first, uint32_t count) {
                take_batch<Taker>(given, share, writer, first, count, faults);
            });
    });
    const sw_by_key_args &args = sw_in_place(given);
    if (args.pass == 0 && args.stage == SW_BY_KEY_TAKE) {
        faults.report(args.faults, SW_FAULT_INDEX);
    }
}

/* ---- Visiting the cells --------------------------------------------------------------------- */

/* This returns whether the result overflows. */
SW_DEVICE bool finish(const sw_by_key_args &given, const pass_share &share, int64_t *words,
                      uint64_t result) {
    const auto stride = static_cast<int>(share.count);
    sw_group_result found = {};
    if (given.rules.finds_extreme) {
        found = sw_finish_group_extreme(words, stride, &sw_in_place(given).rules);
    } else {
        uint64_t group = result;
        sw_take_remainder(&group, &given.columns);
        const uint64_t count =
            static_cast<uint64_t>(words[SW_GROUP_COUNT]) + (given.rows ? given.rows[group] : 0);
        found = sw_finish_group_sums(words, stride, &share.cell, &sw_in_place(given).rules, count);
    }
    const sw_by_key_args &args = sw_in_place(given);
    if (args.value) {
        sw_store_bits(args.value + sw_offsets_from(&args.kept, 0, result).second,
                      args.rules.moments.result.result_width, found.value);
    }
    if (args.second) {
        sw_store_bits(args.second + sw_offsets_from(&args.kept_second, 0, result).second,
                      args.rules.second_width, found.second);
    }
    return found.overflows;
}

/* Each cell has one thread. */
SW_KERNEL(SW_STRIDED_THREADS) visit_groups(const sw_by_key_args argument) {
    const sw_by_key_args &given = SW_ARGUMENT(argument);
    const pass_share share(given);
    sw_fault_tally overflows;
    sw_each_position(0, share.count, [&](uint64_t number) {
        const sw_by_key_args &args = sw_in_place(given);
        int64_t *words = args.cells.words + number;
        if (args.stage == SW_BY_KEY_CLEAR) {
            SW_NO_UNROLL
            for (int word = 0; word < share.cell.words; word++) {
                words[share.word(word, 0)] = 0;
            }
        } else if (args.stage == SW_BY_KEY_CARRY) {
            sw_carry_group(words, static_cast<int>(share.count), &share.cell);
        } else if (finish(args, share, words, share.first + number)) {
            overflows.note(share.first + number);
        }
    });
    overflows.report(sw_in_place(given).faults, SW_FAULT_OVERFLOW);
}

} // namespace

SW_LAUNCHER sw_launch_take_by_key(const sw_launch *launch, const sw_by_key_args *args) {
    return sw_start_early(args->rules.finds_extreme ? take_by_key<seeker>
                          : args->rules.search.first.width == 8
                              ? take_by_key<adder<uint64_t, unsigned __int128>>
                              : take_by_key<adder<uint32_t, uint64_t>>,
                          launch, args);
}

/* A pass may be the call's first work, which does not start early. */
SW_LAUNCHER sw_launch_visit_groups(const sw_launch *launch, const sw_by_key_args *args) {
    if (args->stage == SW_BY_KEY_CLEAR && args->survey.survey_count == 0) {
        return sw_start(visit_groups, launch, args);
    }
    return sw_start_early(visit_groups, launch, args);
}
