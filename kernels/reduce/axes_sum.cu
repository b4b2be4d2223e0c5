/* This is the operation with which axes.cuh finds sums, means and norms of floats. A result stands
 * only where compensated.cuh proves it, and the block sums any other again, exactly. */
#include "kernels/exact/compensated.cuh"
#include "kernels/reduce/axes.cuh"

namespace {

static_assert(SW_AXES_THREADS <= 512, "the bound in sw_bank_sink::count");

template <class Terms>
class summing {
  public:
    using loader_t = typename Terms::loader_t;
    using total_t = sw_compensated;
    static constexpr auto padding = Terms::padding;

    template <class Fragment, class Where>
    SW_DEVICE static void add(const sw_axes_args &args, const Fragment &fragment, uint32_t, Where,
                              total_t *total) {
        total->merge<Terms::width == 8>(sw_compensating<Terms>::sum_of(args.recipe, fragment));
    }

    template <class Fragment>
    SW_DEVICE static void start(const sw_axes_args &args, const Fragment &fragment, uint32_t,
                                total_t *total) {
        *total = sw_compensating<Terms>::sum_of(args.recipe, fragment);
    }

    template <class Fragment>
    SW_DEVICE static bool start_again(const sw_axes_args &args, const Fragment &fragment,
                                      total_t *total) {
        /* A few f16 add up exactly the first time. */
        const bool can = Terms::type != SW_F16 && !args.recipe.squares && total->skipped == 0;
        if (can) {
            *total = sw_compensating<Terms>::with_every_error(args.recipe, fragment);
        }
        return can;
    }

    SW_DEVICE static void merge(const sw_axes_args &, total_t *total, const total_t &other) {
        total->merge(other);
    }

    template <class Fetch>
    SW_DEVICE static total_t fetched(const sw_axes_args &args, const total_t &total, Fetch fetch) {
        return total.fetched(args.recipe, fetch);
    }

    SW_DEVICE static bool is_quick(const sw_axes_args &args) {
        return sw_compensating<Terms>::is_quick(args.recipe);
    }

    template <class Fragment>
    SW_DEVICE static bool finish_quickly(const sw_axes_args &args, const Fragment &fragment,
                                         uint32_t, char *to) {
        uint64_t bits = 0;
        const bool is_certain = sw_compensating<Terms>::round_quickly(
            args.recipe, fragment, args.short_length, args.short_reciprocal, &bits);
        if (is_certain) {
            sw_store_bits(to, Terms::width, bits);
        }
        return is_certain;
    }

    SW_DEVICE static bool finish(const sw_axes_args &args, const total_t &total, uint64_t,
                                 int64_t offset, bool writes) {
        uint64_t bits = 0;
        const bool is_certain = total.settle(args.recipe, args.reduced.count, &bits);
        if (is_certain && writes) {
            sw_store_bits(args.value + offset, args.recipe.result_width, bits);
        }
        return is_certain;
    }

    /* The results in doubt take the bank's columns in turns. A few get several each. */
    SW_DEVICE static void redo(const sw_axes_args &given, uint64_t first, uint64_t sharer) {
        sw_doubts *doubts = sw_shared<sw_doubts>();
        __syncthreads();
        const uint32_t count = doubts->count;
        if (count == 0) {
            return;
        }
        const auto bits =
            sw_lesser(static_cast<uint32_t>(64 - __clzll(count - 1)), given.column_bits);
        const uint32_t lane_bits = sw_log2<SW_AXES_THREADS> - bits;
        const uint32_t replica_bits = sw_lesser(given.column_bits - bits, most_replica_bits);
        const bool is_inner = given.results_are_denser;
        const uint32_t mine = is_inner ? threadIdx.x % (1U << bits) : threadIdx.x >> lane_bits;
        const uint32_t lane = is_inner ? threadIdx.x >> bits : threadIdx.x % (1U << lane_bits);
        const sw_bank bank(sw_shared_after_doubts<char>(), given.recipe.window,
                           1U << (bits + replica_bits));
        __syncthreads();
        if (threadIdx.x == 0) {
            doubts->count = 0;
        }
        SW_NO_UNROLL
        for (uint32_t done = 0; done < count; done += 1U << bits) {
            const sw_axes_args &args = sw_in_place(given);
            const uint32_t now = sw_lesser(count - done, 1U << bits);
            if (mine < now) {
                add_exactly(
                    args, sw_offsets_in_tile(args, first, doubts->results[done + mine]).first, bank,
                    mine + (lane % (1U << replica_bits) << bits),
                    {(sharer << lane_bits) + lane, args.sharers << lane_bits, args.reduced.count});
            }
            __syncthreads();
            if (threadIdx.x < now) {
                finish_exactly(sw_in_place(given), first, doubts->results[done + threadIdx.x], bank,
                               {threadIdx.x, 1U << bits, 1U << replica_bits});
            }
            __syncthreads();
        }
    }

  private:
    static constexpr uint32_t most_replica_bits = 5;
    static constexpr uint32_t retry =
        16; /* One fragment too spread to add at once foretells more. */
    static constexpr uint32_t in_flight = Terms::width == 2 ? 4 : 8; /* More would spill. */

    SW_DEVICE static void add_exactly(const sw_axes_args &given, int64_t offset,
                                      const sw_bank &bank, uint32_t column, sw_share share) {
        const loader_t start = loader_t{given.input} + offset;
        sw_bank_sink sink(bank);
        sink.start(column);
        uint32_t misses = 0; /* It may wrap. */
        SW_NO_UNROLL
        while (share.first < share.end) {
            const sw_axes_args &args = sw_in_place(given);
            sw_fragment<Terms::width, in_flight> fragment;
            uint32_t count = 0;
            SW_UNROLL
            for (auto &bits : fragment.bits) {
                bits = padding;
                if (share.first < share.end) {
                    bits = (start + sw_offsets_from(&args.reduced, 0, share.first).first).element();
                    share.first += share.step;
                    count++;
                }
            }
            if (misses % retry == 0 && count > 2 &&
                Terms::add_fragment(args.recipe, fragment, sink)) {
                count = 0;
            } else {
                misses++;
            }
            SW_NO_UNROLL
            for (; count > 0; count--) {
                Terms::add_one(args.recipe, sw_shift_out(fragment.bits), sink);
            }
            sink.count(in_flight);
        }
        sink.stop();
    }

    /* If blocks share a sum, they merge in scratch, and the last to do so gets the whole back. */
    SW_DEVICE static void finish_exactly(const sw_axes_args &args, uint64_t first, uint32_t number,
                                         const sw_bank &bank, sw_replicas replicas) {
        if (args.sharers > 1) {
            const auto words = static_cast<int>(sw_exact_words(args.recipe.window));
            int64_t *whole =
                args.accumulators + (first + number) * static_cast<uint32_t>(words + 1);
            bank.move_to(replicas, whole);
            __threadfence();
            if (atomicAdd(sw_atomic(whole + words), 1) + 1 < args.sharers) {
                return;
            }
            __threadfence();
            SW_NO_UNROLL
            for (int word = 0; word < words; word++) {
                bank.put(word, replicas.first, *static_cast<volatile int64_t *>(whole + word));
            }
        }
        const sw_total total = bank.take_total(replicas, args.reduced.count);
        const sw_axes_args &now = sw_in_place(args);
        sw_store_bits(now.value + sw_offsets_in_tile(now, first, number).second,
                      now.recipe.result_width, sw_float_result(total, &now.recipe));
    }
};

} // namespace

SW_LAUNCHER sw_launch_axis_sums(const sw_launch *launch, sw_type type, const sw_axes_args *args) {
    return sw_for_float(type, [&](auto row) {
        return sw_start_axes<summing<sw_terms_of_float<decltype(row)>>>(launch, args);
    });
}
