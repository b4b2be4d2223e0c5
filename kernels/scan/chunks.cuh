/* The kernels of a scan share these. scan_args.h has the scheme. */
#pragma once

#include "kernels/block/fault_tally.cuh"
#include "kernels/block/grid_loops.cuh"
#include "kernels/scan/scan_args.h"

/* Each kernel in the chain begins with this. It tells whether there is anything to do. */
SW_DEVICE bool sw_is_due(const sw_scan_args &args) {
    sw_follow_previous_kernel();
    const uint32_t found = args.findings ? *args.findings : 0;
    return args.is_exact ? found == SW_SCAN_DOUBT : (found & SW_SCAN_BAD_OFFSETS) == 0;
}

/* This is the total of some neighbours, or of those from the last restart among them. */
template <class Total>
struct sw_restarting {
    Total total;
    uint32_t restarts;
};

/* An operation has a total_t, and merge(total, other). */
template <class Op>
using sw_state_t = sw_restarting<typename Op::total_t>;

template <class Op>
SW_DEVICE sw_state_t<Op> sw_followed_by(sw_state_t<Op> earlier, const sw_state_t<Op> &later) {
    Op::merge(&earlier.total, &later.total);
    return later.restarts ? later : earlier;
}

/* This gives each lane the total up to its own. The whole wave must call it. */
template <class Op>
SW_DEVICE sw_state_t<Op> sw_scan_wave(sw_state_t<Op> state) {
    const uint32_t lane = threadIdx.x % SW_WAVE;
    SW_NO_UNROLL
    for (uint32_t distance = 1; distance < SW_WAVE; distance *= 2) {
        const sw_state_t<Op> earlier = sw_shuffle(state, (lane - distance) % SW_WAVE);
        state = lane >= distance ? sw_followed_by<Op>(earlier, state) : state;
    }
    return state;
}

/* These are the operations of running.h. settle returns false for a doubt or an overflow. */
struct sw_float_scan {
    using total_t = sw_running_float;
    using bits_t = uint64_t;

    SW_DEVICE static void add(const sw_scanner &scanner, total_t *total, uint64_t bits) {
        sw_add_float(&scanner, total, sw_float_as_f64(scanner.addends.type.type, bits));
    }

    SW_DEVICE static void merge(total_t *total, const total_t *other) {
        sw_merge_floats(total, other);
    }

    SW_DEVICE static bool settle(const sw_scanner &scanner, const total_t &total, uint64_t *bits) {
        return sw_settle_float(&scanner.recipe, total, bits);
    }
};

struct sw_integer_scan {
    using total_t = sw_running_integer;
    using bits_t = uint64_t;

    SW_DEVICE static void add(const sw_scanner &scanner, total_t *total, uint64_t bits) {
        sw_add_integer(&scanner, total, bits);
    }

    SW_DEVICE static void merge(total_t *total, const total_t *other) {
        sw_merge_integers(total, other);
    }

    SW_DEVICE static bool settle(const sw_scanner &scanner, const total_t &total, uint64_t *bits) {
        return sw_settle_integer(&scanner.recipe, total, bits);
    }
};

struct sw_extreme_scan {
    using total_t = sw_running_extreme;
    using bits_t = uint64_t;

    SW_DEVICE static void add(const sw_scanner &scanner, total_t *total, uint64_t bits) {
        sw_add_extreme(&scanner, total, bits);
    }

    SW_DEVICE static void merge(total_t *total, const total_t *other) {
        sw_merge_extremes(total, other);
    }

    SW_DEVICE static bool settle(const sw_scanner &scanner, const total_t &total, uint64_t *bits) {
        *bits = sw_settle_extreme(&scanner.ordering, total);
        return true;
    }
};

/* This one adds up a word of the chunks' exact sums. */
struct sw_word_scan {
    using total_t = uint64_t;

    SW_DEVICE static void merge(total_t *total, const total_t *other) {
        *total += *other;
    }
};

static_assert(sizeof(sw_state_t<sw_float_scan>) == SW_SCAN_TOTAL_BYTES &&
              sizeof(sw_state_t<sw_word_scan>) == SW_SCAN_WORD_BYTES);

template <class Total>
SW_DEVICE void sw_tidy(Total &total) {
    if constexpr (std::is_same_v<Total, sw_running_float>) {
        sw_tidy_float(&total);
    }
}

template <class Visitor>
sw_gpu_error sw_for_scan(const sw_scan_args *args, Visitor visit) {
    return args->kind == SW_RUNNING_FLOAT     ? visit(sw_float_scan{})
           : args->kind == SW_RUNNING_INTEGER ? visit(sw_integer_scan{})
                                              : visit(sw_extreme_scan{});
}

/* Neighbouring jobs have the same chunk of neighbouring lines. */
struct sw_chunk {
    uint64_t line;
    uint32_t number;
    uint64_t begin;
    uint64_t end;
    const char *input;
    char *result;

    SW_DEVICE sw_chunk(const sw_scan_args &args, uint64_t job) {
        line = sw_take_remainder(&job, &args.lines);
        number = static_cast<uint32_t>(job);
        begin = job * args.chunk;
        end = sw_min(begin + args.chunk, static_cast<uint64_t>(args.problem.length));
        const sw_offsets starts = sw_offsets_at(&args.problem.lines, line);
        input = static_cast<const char *>(args.problem.input) + starts.first;
        result = static_cast<char *>(args.problem.result) + starts.second;
    }

    SW_DEVICE const char *input_at(const sw_scan_args &args, uint64_t place) const {
        return input + static_cast<int64_t>(place) * args.problem.input_stride;
    }

    SW_DEVICE char *result_at(const sw_scan_args &args, uint64_t place) const {
        return result + static_cast<int64_t>(place) * args.problem.result_stride;
    }

    template <class Op>
    SW_DEVICE sw_state_t<Op> &state(const sw_scan_args &args, uint32_t word = 0) const {
        return reinterpret_cast<sw_state_t<Op> *>(
            args.totals)[(line * args.words + word) * args.chunks + number];
    }

    /* This has a bit for each restart among the chunk's SW_SCAN_ITEMS places from `first`. */
    SW_DEVICE uint32_t restarts_at(const sw_scan_args &args, uint64_t first) const {
        if (first >= end) {
            return 0;
        }
        uint32_t bits = args.restarts ? args.restarts[first / 32] >> first % 32 : 0;
        if (const auto period = static_cast<uint32_t>(args.period.value); period != 0) {
            uint64_t periods = first;
            const auto past = static_cast<uint32_t>(sw_take_remainder(&periods, &args.period));
            SW_NO_UNROLL
            for (uint32_t i = past == 0 ? 0 : period - past; i < SW_SCAN_ITEMS; i += period) {
                bits |= 1U << i;
            }
        }
        return bits & ((1U << sw_min(end - first, SW_SCAN_ITEMS)) - 1);
    }

    /* This gives one more than the place of the last restart, or 0. `Lanes` lanes must call it. */
    template <uint32_t Lanes>
    SW_DEVICE uint64_t after_last_restart(const sw_scan_args &args) const {
        uint64_t after = 0;
        if (!args.restarts && args.period.value == 0) {
            return after;
        }
        SW_NO_UNROLL
        for (uint64_t first = begin + threadIdx.x % Lanes * SW_SCAN_ITEMS; first < end;
             first += Lanes * SW_SCAN_ITEMS) {
            const uint32_t bits = restarts_at(args, first);
            after = bits != 0 ? first + static_cast<uint32_t>(64 - __clzll(bits)) : after;
        }
        return Lanes > 1
                   ? sw_wave_reduce(after, [](uint64_t a, uint64_t b) { return sw_max(a, b); })
                   : after;
    }
};

/* This shares the chunks among the grid's teams of `Lanes` lanes. */
template <uint32_t Threads, uint32_t Lanes, bool Backwards = false, class Visitor>
SW_DEVICE void sw_each_chunk(const sw_scan_args &given, Visitor visit) {
    const uint64_t jobs = given.lines.value * given.chunks;
    sw_each_tile(threadIdx.x / Lanes, jobs, Threads / Lanes, [&](uint64_t job) {
        visit(sw_chunk(sw_in_place(given), Backwards ? jobs - 1 - job : job));
    });
}
