/* This is the operation with which axes.cuh finds extremes: the largest key, and among equal keys
 * the lowest position. That is a total order, so candidates may meet in any. */
#include "kernels/block/dispatch.cuh"
#include "kernels/block/wave.cuh"
#include "kernels/reduce/axes.cuh"

namespace {

template <int Width>
class seeking {
  public:
    using loader_t = sw_plain_loader<Width>;
    using bits_t = sw_bits_t<Width>;
    static constexpr bits_t padding = 0; /* It is never looked at. */

    struct total_t {
        bits_t key = 0;
        uint64_t second = 0; /* It is the maximum's key, or the complement of the position. */
    };
    static_assert(sizeof(total_t) == SW_CANDIDATE_BYTES);

    template <class Fragment, class Where>
    SW_DEVICE static void add(const sw_axes_args &args, Fragment fragment, uint32_t count,
                              Where where, total_t *total) {
        if (count < Fragment::elements) {
            repeat_first(count, &fragment);
        }
        if (args.finds_maximum_too) {
            Fragment keys = fragment;
            total->second = sw_max(total->second, rank(args.rankings[1], &keys));
        }
        const bits_t best = rank(args.rankings[0], &fragment);
        if (args.finds_position && best >= total->key) {
            uint32_t first = 0;
            SW_UNROLL
            for (uint32_t i = Fragment::elements; i-- > 0;) {
                first = fragment.bits[i] >= best ? i : first;
            }
            /* At the lower bound, all the keys count as equal. */
            merge(args, total,
                  {best, ~where(best == static_cast<bits_t>(args.rankings[0].least) ? 0 : first)});
        }
        total->key = sw_greater(total->key, best);
    }

    template <class Fragment>
    SW_DEVICE static void start(const sw_axes_args &args, const Fragment &fragment, uint32_t count,
                                total_t *total) {
        add(
            args, fragment, count, [](uint32_t i) { return uint64_t{i}; }, total);
    }

    template <class Fragment>
    SW_DEVICE static bool start_again(const sw_axes_args &, const Fragment &, total_t *) {
        return false;
    }

    SW_DEVICE static void merge(const sw_axes_args &args, total_t *total, total_t other) {
        if (args.finds_position && other.key != total->key) {
            other.second &= other.key > total->key ? UINT64_MAX : 0;
            total->second &= other.key > total->key ? 0 : UINT64_MAX;
        }
        *total = {sw_greater(total->key, other.key), sw_max(total->second, other.second)};
    }

    template <class Fetch>
    SW_DEVICE static total_t fetched(const sw_axes_args &args, const total_t &total, Fetch fetch) {
        return {sw_from_lane(total.key, fetch),
                args.second ? sw_from_lane(total.second, fetch) : 0};
    }

    SW_DEVICE static bool is_quick(const sw_axes_args &args) {
        return !args.second;
    }

    template <class Fragment>
    SW_DEVICE static bool finish_quickly(const sw_axes_args &args, Fragment fragment,
                                         uint32_t count, char *to) {
        repeat_first(count, &fragment);
        sw_store_bits(to, Width, bits_of(args.rankings[0], rank(args.rankings[0], &fragment)));
        return true;
    }

    SW_DEVICE static bool finish(const sw_axes_args &args, const total_t &total, uint64_t result,
                                 int64_t offset, bool) {
        if (args.value) {
            sw_store_bits(args.value + offset, Width, bits_of(args.rankings[0], total.key));
        }
        if (args.second) {
            char *second = args.second + sw_offsets_at(&args.kept_second, result).second;
            if (args.finds_maximum_too) {
                sw_store_bits(second, Width,
                              bits_of(args.rankings[1], static_cast<bits_t>(total.second)));
            } else {
                const bool has_none =
                    args.skips_nan && total.key == static_cast<bits_t>(args.rankings[0].bound);
                sw_store_bits(second, sizeof(int64_t), has_none ? UINT64_MAX : ~total.second);
            }
        }
        return true;
    }

    SW_DEVICE static void redo(const sw_axes_args &, uint64_t, uint64_t) {}

  private:
    static constexpr int register_bits = 8 * int{sizeof(bits_t)};

    /* A repeat never wins. */
    template <class Fragment>
    SW_DEVICE static void repeat_first(uint32_t count, Fragment *fragment) {
        SW_UNROLL
        for (uint32_t i = 1; i < Fragment::elements; i++) {
            fragment->bits[i] = i < count ? fragment->bits[i] : fragment->bits[0];
        }
    }

    SW_DEVICE static bits_t flip_if_negative(const sw_ranking &ranking, bits_t bits) {
        const auto sign = static_cast<std::make_signed_t<bits_t>>(bits) >> (register_bits - 1);
        return bits ^ (static_cast<bits_t>(sign) & static_cast<bits_t>(ranking.flip_negative));
    }

    /* This turns the elements into keys, and returns the largest, within the bounds. */
    template <class Fragment>
    SW_DEVICE static bits_t rank(const sw_ranking &ranking, Fragment *fragment) {
        auto best = static_cast<bits_t>(ranking.least);
        SW_UNROLL
        for (bits_t &bits : fragment->bits) {
            bits = (flip_if_negative(ranking, bits) ^ static_cast<bits_t>(ranking.flip)) +
                   static_cast<bits_t>(ranking.offset);
            best = sw_greater(best, bits);
        }
        return sw_lesser(best, static_cast<bits_t>(ranking.most));
    }

    SW_DEVICE static uint64_t bits_of(const sw_ranking &ranking, bits_t key) {
        const bits_t unranked =
            (key - static_cast<bits_t>(ranking.offset)) ^ static_cast<bits_t>(ranking.flip);
        return ranking.is_bounded && key == static_cast<bits_t>(ranking.bound)
                   ? ranking.bound_bits
                   : flip_if_negative(ranking, unranked) >> (register_bits - 8 * Width);
    }
};

} // namespace

SW_LAUNCHER sw_launch_axis_extremes(const sw_launch *launch, sw_type type,
                                    const sw_axes_args *args) {
    return sw_for_width(sw_type_bytes(type), [&](auto width) {
        return sw_start_axes<seeking<decltype(width)::value>>(launch, args);
    });
}
