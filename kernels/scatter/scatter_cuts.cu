/* These cut sorted items into ranges, and clear and round the exact sums of the runs that are cut.
 * sw_sorted_args has the bounds. */
#include "kernels/block/grid_loops.cuh"
#include "kernels/scatter/cuts.cuh"

namespace {

/* This finds the first of [low, high) for which `holds`, or `high`. It holds for all that follow
 * that one. */
template <class Test>
SW_DEVICE uint32_t first_where(uint32_t low, uint32_t high, Test holds) {
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (holds(middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

/* A cut moves on to the end of its run, unless the run fills the whole range and more may follow.
 * So the first cuts of two runs are never neighbours. */
SW_DEVICE sw_cut cut_before(const sw_sorted_args &args, uint32_t range) {
    const uint32_t *keys = args.sorted.keys;
    const uint32_t position = range * args.range;
    if (range == 0 || keys[position] != keys[position - 1] || keys[position] >= args.items.slots) {
        return {position, 0};
    }
    const uint32_t key = keys[position];
    const uint32_t end = sw_lesser(position + args.range, sw_sorted_count(args));
    if (end == sw_sorted_count(args) || keys[end - 1] != key) {
        return {first_where(position, end, [&](uint32_t at) { return keys[at] != key; }), 0};
    }
    return {position, first_where(1, range, [&](uint32_t earlier) {
                return keys[earlier * args.range - 1] == key;
            })};
}

SW_KERNEL(SW_STRIDED_THREADS) find_cuts(const sw_sorted_args args) {
    sw_follow_previous_kernel();
    if (!sw_is_shut(args.items.gate)) {
        sw_each_position(0, args.ranges, [&](uint64_t range) {
            args.cuts[range] = cut_before(args, static_cast<uint32_t>(range));
        });
    }
}

/* This calls visit(args, sum, first cut, column) for the sums that are in use. */
template <class Visitor>
SW_DEVICE void each_cut_run(const sw_sorted_args &given, Visitor visit) {
    sw_follow_previous_kernel();
    if (sw_is_shut(given.items.gate)) {
        return;
    }
    const uint32_t columns = given.words * sw_elements_in_word(&given);
    sw_each_position(0, given.sum_count, [&](uint64_t number) {
        const sw_sorted_args &args = sw_in_place(given);
        const uint32_t even = static_cast<uint32_t>(number) / columns * 2;
        const uint32_t column = static_cast<uint32_t>(number) % columns;
        const uint32_t cut = even > 0 && args.cuts[even].first_cut == even ? even : even + 1;
        if (cut < args.ranges && args.cuts[cut].first_cut == cut) {
            visit(args, sw_cut_sum(args, cut, column, columns), cut, column);
        }
    });
}

SW_KERNEL(SW_STRIDED_THREADS) clear_cut_runs(const sw_sorted_args argument) {
    const sw_sorted_args &given = SW_ARGUMENT(argument);
    each_cut_run(given, [](const sw_sorted_args &args, sw_strided_sum sum, uint32_t, uint32_t) {
        sum.clear(args.combiner.recipe.window);
    });
}

SW_KERNEL(SW_STRIDED_THREADS) finish_cut_runs(const sw_sorted_args argument) {
    const sw_sorted_args &given = SW_ARGUMENT(argument);
    each_cut_run(given, [](const sw_sorted_args &args, sw_strided_sum sum, uint32_t cut,
                           uint32_t column) {
        const uint32_t in_word = sw_elements_in_word(&args);
        const sw_offsets word = sw_offsets_at(&args.items.row, args.first_word + column / in_word);
        char *row = sw_table_row(args.items, args.sorted.keys[cut * args.range]);
        sw_combine_with_sum(sw_in_place(args).combiner, sum,
                            row + word.first + column % in_word * args.combiner.type.width);
    });
}

} // namespace

SW_EARLY_LAUNCHER(sw_launch_find_cuts, find_cuts, sw_sorted_args)
SW_EARLY_LAUNCHER(sw_launch_clear_cut_runs, clear_cut_runs, sw_sorted_args)
SW_EARLY_LAUNCHER(sw_launch_finish_cut_runs, finish_cut_runs, sw_sorted_args)
