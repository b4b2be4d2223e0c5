/* This reduces the runs of equal slots in sorted items. A float result stands only where totals.cuh
 * proves it, and the wave adds any other run again, exactly. sw_sorted_args has the bounds.
 *
 * A wave's lanes form teams, each of which takes one item in a step, and the teams take
 * neighbouring items. While a run lasts, each lane only adds to a total of its own. In a step where
 * runs end, the teams merge their totals, and the team at the end of each run combines it with the
 * table. */
#include "kernels/exact/sum_terms.cuh"
#include "kernels/scatter/cuts.cuh"
#include "kernels/scatter/totals.cuh"

namespace {

/* Sorted items [begin, end) have one slot. If that is not all of them, `first_cut` is not 0. */
struct run {
    uint32_t begin;
    uint32_t end;
    uint32_t key;
    uint32_t first_cut;
};

SW_DEVICE uint64_t item_at(const sw_sorted_args &args, uint32_t position) {
    return args.items.begin + reinterpret_cast<const uint32_t *>(args.sorted.payloads)[position];
}

/* `offset` is that of the word in a row of the values. */
SW_DEVICE const char *word_of(const sw_sorted_args &args, uint32_t position, int64_t offset) {
    const sw_items &items = args.items;
    return args.payloads_are_values
               ? args.sorted.payloads + uint64_t{position} * sw_greater(items.word_bytes, 4U)
               : items.values + sw_offsets_at(&items.layout, item_at(args, position)).second +
                     offset;
}

/* This is one wave's work on a range. Each lane has a word of the row, with `Elements` in it. */
template <class Total, int Elements>
class range_reducer {
  public:
    SW_DEVICE range_reducer(const sw_sorted_args &args, uint32_t range, uint32_t first_word)
        : start(args.cuts[range]),
          stop(range + 1 < args.ranges ? args.cuts[range + 1] : sw_cut{sw_sorted_count(args), 0}),
          lane_bits(args.lane_bits), word(first_word + lane() % (1U << lane_bits)),
          offsets(
              sw_offsets_at(&args.items.row, args.first_word + sw_lesser(word, args.words - 1))),
          open_since(start.position),
          prefetched_offset(
              sw_offsets_at(&args.items.row,
                            args.first_word + sw_lesser(first_word + lane() * 4 % (1U << lane_bits),
                                                        args.words - 1))
                  .second) {}

    SW_DEVICE void reduce(const sw_sorted_args &given) {
        SW_NO_UNROLL
        for (uint32_t first = start.position; first < stop.position;) {
            step batch[SW_SORTED_BATCH];
            const sw_sorted_args &args = sw_in_place(given);
            const uint32_t after = first + SW_SORTED_BATCH * teams();
            const bool goes_on =
                after < stop.position && args.sorted.keys[first] == args.sorted.keys[after];
            load_values(args, first, batch);
            if (goes_on) {
                SW_UNROLL
                for (const step &each : batch) {
                    add(given.combiner, each.value);
                }
                is_spread = true;
                first = after;
                continue;
            }
            load_endings(sw_in_place(given), first, batch);
            /* A loop that stays rolled cannot index registers, so they move up instead. */
            SW_NO_UNROLL
            for (uint32_t i = 0; i < SW_SORTED_BATCH; i++, first += teams()) {
                take(sw_in_place(given), first, batch[0]);
                SW_UNROLL
                for (uint32_t next = 1; next < SW_SORTED_BATCH; next++) {
                    batch[next - 1] = batch[next];
                }
            }
        }
    }

  private:
    /* Past the range's last run, the value is one that no result gets. */
    struct step {
        sw_vector value;
        uint32_t ending; /* It is the key, if this item ends its run within the range. */
    };

    sw_cut start;
    sw_cut stop;
    uint32_t lane_bits;
    /* It counts among those of the launch. A lane past the last only keeps in step. */
    uint32_t word;
    sw_offsets offsets;
    uint32_t open_since; /* The run that has not yet ended began here. */
    int64_t prefetched_offset;
    bool is_spread = false; /* All the teams hold some of that run, and not only the last. */
    Total totals[static_cast<size_t>(Elements)];

    SW_DEVICE static uint32_t lane() {
        return threadIdx.x % SW_WAVE;
    }

    SW_DEVICE uint32_t teams() const {
        return SW_WAVE >> lane_bits;
    }

    SW_DEVICE uint32_t team() const {
        return lane() >> lane_bits;
    }

    SW_DEVICE static uint32_t word_bytes(const sw_combiner &combiner) {
        return Total::width > 0 ? Total::width * Elements : combiner.type.width;
    }

    SW_DEVICE static uint64_t element_of(const sw_vector &value, int i) {
        if constexpr (Elements == 1 || Total::width == 8) {
            return uint64_t{value.words[2 * i + 1]} << 32 | value.words[2 * i];
        } else {
            return value.words[i * Total::width / 4] >> (i * Total::width % 4 * 8) &
                   ~0U >> (32 - 8 * Total::width);
        }
    }

    /* The element's bits are zero before. */
    SW_DEVICE static void set_element(sw_vector &value, int i, uint64_t bits) {
        if constexpr (Elements == 1 || Total::width == 8) {
            value.words[2 * i] = static_cast<uint32_t>(bits);
            value.words[2 * i + 1] = static_cast<uint32_t>(bits >> 32);
        } else {
            value.words[i * Total::width / 4] |= static_cast<uint32_t>(bits)
                                                 << (i * Total::width % 4 * 8);
        }
    }

    SW_DEVICE uint32_t position_at(uint32_t first, uint32_t step_number) const {
        return sw_lesser(first + step_number * teams() + team(), stop.position - 1);
    }

    SW_DEVICE void load_values(const sw_sorted_args &args, uint32_t first,
                               step (&batch)[SW_SORTED_BATCH]) const {
        const auto load_each = [&](auto address_of) {
            const char *addresses[SW_SORTED_BATCH];
            SW_UNROLL
            for (uint32_t i = 0; i < SW_SORTED_BATCH; i++) {
                addresses[i] = address_of(position_at(first, i), offsets.second);
            }
            /* A lane's prefetch covers four words, so those of a wave cover four steps. */
            const uint32_t due =
                first + SW_SORTED_STEPS_AHEAD * teams() + (lane() * 4 >> lane_bits);
            const char *soon =
                Elements > 1 && due < stop.position ? address_of(due, prefetched_offset) : nullptr;
            SW_UNROLL
            for (uint32_t i = 0; i < SW_SORTED_BATCH; i++) {
                batch[i].value = sw_load_word(addresses[i], word_bytes(args.combiner));
            }
            if (soon) {
                sw_prefetch(soon);
            }
        };
        /* Spelling out the usual cases takes their tests out of the loops. */
        if (Elements == 1 && args.payloads_are_values) {
            load_each([&](uint32_t position, int64_t) { return word_of(args, position, 0); });
        } else if (args.items.layout.ndim == 1) {
            load_each([&](uint32_t position, int64_t offset) {
                return args.items.values + offset +
                       static_cast<int64_t>(item_at(args, position)) *
                           args.items.layout.strides[1][0];
            });
        } else {
            load_each(
                [&](uint32_t position, int64_t offset) { return word_of(args, position, offset); });
        }
    }

    SW_DEVICE void load_endings(const sw_sorted_args &args, uint32_t first,
                                step (&batch)[SW_SORTED_BATCH]) const {
        SW_UNROLL
        for (uint32_t i = 0; i < SW_SORTED_BATCH; i++) {
            const uint32_t key = args.sorted.keys[position_at(first, i)];
            const uint32_t next = args.sorted.keys[position_at(first + 1, i)];
            batch[i].ending =
                key != next || first + i * teams() + team() + 1 == stop.position ? key : SW_NO_KEY;
        }
        SW_UNROLL
        for (const step &each : batch) {
            if (each.ending != SW_NO_KEY) {
                sw_prefetch(sw_table_row(args.items, each.ending) + offsets.first);
            }
        }
    }

    SW_DEVICE void add(const sw_combiner &combiner, const sw_vector &value) {
        SW_UNROLL
        for (int i = 0; i < Elements; i++) {
            totals[i].add(combiner, element_of(value, i));
        }
    }

    SW_DEVICE void clear_if(bool condition) {
        SW_UNROLL
        for (Total &total : totals) {
            total = condition ? Total{} : total;
        }
    }

    SW_DEVICE void merge_from(const sw_combiner &combiner, uint32_t other_lane, bool condition) {
        SW_UNROLL
        for (Total &total : totals) {
            const Total other = total.fetched(
                [&](uint32_t half_word) { return sw_wave_read(half_word, other_lane % SW_WAVE); });
            if (condition) {
                total.merge(combiner, other);
            }
        }
    }

    /* This leaves all of the open run's total with the first team. */
    SW_DEVICE void collect_open_run(const sw_combiner &combiner) {
        if (is_spread) {
            SW_NO_UNROLL
            for (uint32_t distance = SW_WAVE / 2; distance >> lane_bits != 0; distance /= 2) {
                merge_from(combiner, lane() + distance, lane() < distance);
            }
        } else {
            clear_if(team() + 1 < teams());
            merge_from(combiner, lane() - (1U << lane_bits), team() == 0);
        }
        clear_if(team() > 0);
    }

    SW_DEVICE void take(const sw_sorted_args &args, uint32_t first, const step &mine) {
        const sw_lanes ending = sw_wave_ballot(mine.ending != SW_NO_KEY);
        if (ending == 0) {
            add(args.combiner, mine.value);
            is_spread = true;
            return;
        }
        char *in_table = nullptr;
        sw_vector old = {};
        if (mine.ending != SW_NO_KEY && word < args.words) {
            in_table = sw_table_row(args.items, mine.ending) + offsets.first;
            old = sw_load_word(in_table, word_bytes(args.combiner));
        }
        if (teams() > 1) {
            collect_open_run(args.combiner);
        }
        add(args.combiner, mine.value);

        const uint32_t first_team =
            teams_through(ending & ((sw_lanes{1} << (team() << lane_bits)) - 1));
        SW_NO_UNROLL
        for (uint32_t distance = 1; sw_wave_any(team() - first_team >= distance); distance *= 2) {
            merge_from(args.combiner, lane() - (distance << lane_bits),
                       team() - first_team >= distance);
        }
        run ended = {first_team > 0 ? first + first_team : open_since, first + team() + 1,
                     mine.ending, 0};
        ended.first_cut = (ended.begin == start.position ? start.first_cut : 0) |
                          (ended.end == stop.position ? stop.first_cut : 0);
        const uint32_t doubtful = in_table ? finish(sw_in_place(args), ended, old, in_table) : 0;
        if constexpr (Total::width > 0) {
            finish_exactly(args, ended, doubtful);
        }
        clear_if(mine.ending != SW_NO_KEY || team() + 1 < teams());
        open_since = first + teams_through(ending);
        is_spread = false;
    }

    /* This gives the number of teams up to the last one that has a lane among these. */
    SW_DEVICE uint32_t teams_through(sw_lanes lanes) const {
        return static_cast<uint32_t>(64 - __clzll(static_cast<long long>(lanes))) >> lane_bits;
    }

    SW_DEVICE sw_strided_sum sum_of(const sw_sorted_args &args, uint32_t first_cut,
                                    uint32_t element) const {
        return sw_cut_sum(args, first_cut, word * Elements + element, args.words * Elements);
    }

    /* This returns a bit for each element that it has left as it was. */
    SW_DEVICE uint32_t finish(const sw_sorted_args &args, const run &ended, const sw_vector &old,
                              char *in_table) {
        uint32_t doubtful = 0;
        if (ended.first_cut != 0) {
            SW_NO_UNROLL
            for (uint32_t i = 0; i < Elements; i++) {
                doubtful |=
                    totals[0].give(args.combiner, sum_of(args, ended.first_cut, i)) ? 0 : 1U << i;
                SW_UNROLL
                for (int next = 1; next < Elements; next++) {
                    totals[next - 1] = totals[next];
                }
            }
            return doubtful;
        }
        add(args.combiner, old);
        sw_vector result = {};
        SW_UNROLL
        for (int i = 0; i < Elements; i++) {
            uint64_t bits = 0;
            doubtful |= totals[i].settle(args.combiner, &bits) ? 0 : 1U << i;
            set_element(result, i, bits);
        }
        /* Clang 22 loses the old value on AMD if this choice follows settle's branches directly. */
        if (doubtful != 0) {
            const sw_vector settled = result;
            result = {};
            SW_UNROLL
            for (int i = 0; i < Elements; i++) {
                set_element(result, i,
                            doubtful >> i & 1 ? element_of(old, i) : element_of(settled, i));
            }
        }
        sw_store_word(in_table, word_bytes(args.combiner), result);
        return doubtful;
    }

    /* The whole wave adds each doubtful element's run again, in a sum in shared memory. */
    SW_DEVICE void finish_exactly(const sw_sorted_args &given, const run &ended,
                                  uint32_t doubtful) const {
        SW_NO_UNROLL
        for (sw_lanes asking = 0; (asking = sw_wave_ballot(doubtful != 0)) != 0;) {
            const sw_sorted_args &args = sw_in_place(given);
            const sw_window window = args.combiner.recipe.window;
            const sw_strided_sum sum = {
                sw_shared<int64_t>() + threadIdx.x / SW_WAVE * sw_sum_words(window), 1};
            const uint32_t owner = sw_first_lane(asking);
            const uint32_t element = sw_first_lane(sw_wave_read(doubtful, owner));
            const uint32_t end = sw_wave_read(ended.end, owner);
            const int64_t offset = sw_shuffle(offsets.second, owner);
            SW_NO_UNROLL
            for (uint32_t limb = lane(); limb < sw_sum_words(window); limb += SW_WAVE) {
                sum.words[limb] = 0;
            }
            sw_wave_sync();
            SW_NO_UNROLL
            for (uint32_t position = sw_wave_read(ended.begin, owner) + lane(); position < end;
                 position += SW_WAVE) {
                const char *value = word_of(args, position, offset) + element * Total::width;
                sum.add_in_shared(
                    sw_term_of(&args.combiner.elements, sw_load_bits(value, Total::width)));
            }
            sw_wave_sync();
            if (lane() == owner) {
                const sw_sorted_args &now = sw_in_place(given);
                doubtful &= doubtful - 1;
                if (ended.first_cut != 0) {
                    sum.move_to(sum_of(now, ended.first_cut, element), window);
                } else {
                    sw_combine_with_sum(now.combiner, sum,
                                        sw_table_row(now.items, ended.key) + offsets.first +
                                            element * Total::width);
                }
            }
            sw_wave_sync();
        }
    }
};

/* Fewer totals take fewer registers. */
template <int Elements>
[[maybe_unused]] constexpr int resident_blocks = SW_SORTED_RESIDENT + (Elements == 1  ? 4
                                                                       : Elements < 8 ? 1
                                                                                      : 0);

template <class Total, int Elements>
SW_CROWDED_KERNEL(SW_SORTED_THREADS, resident_blocks<Elements>)
reduce_runs(const sw_sorted_args argument) {
    const sw_sorted_args &given = SW_ARGUMENT(argument);
    sw_follow_previous_kernel();
    if (sw_is_shut(given.items.gate)) {
        return;
    }
    const uint32_t stretches = (given.words + (1U << given.lane_bits) - 1) >> given.lane_bits;
    /* There are no more jobs than twice the sums. */
    const uint32_t jobs = given.ranges * stretches;
    sw_each_tile(threadIdx.x / SW_WAVE, jobs, SW_SORTED_THREADS / SW_WAVE, [&](uint64_t number) {
        const sw_sorted_args &args = sw_in_place(given);
        const auto job = static_cast<uint32_t>(number);
        range_reducer<Total, Elements>(args, job / stretches, job % stretches << args.lane_bits)
            .reduce(args);
    });
}

template <class Total>
sw_gpu_error start_adding(const sw_launch *launch, const sw_sorted_args *args) {
    return args->items.word_bytes == SW_VECTOR_BYTES
               ? sw_start_early(reduce_runs<Total, SW_VECTOR_BYTES / Total::width>, launch, args)
               : sw_start_early(reduce_runs<Total, 1>, launch, args);
}

} // namespace

SW_LAUNCHER sw_launch_reduce_runs(const sw_launch *launch, const sw_sorted_args *args) {
    if (!args->combiner.adds_floats) {
        return sw_start_early(reduce_runs<sw_word_total, 1>, launch, args);
    }
    if (args->combiner.type.width == sw_wide_total::width) {
        return start_adding<sw_wide_total>(launch, args);
    }
    return sw_for_narrow_terms(args->combiner.type.type, [&](auto terms) {
        return start_adding<sw_narrow_total<decltype(terms)>>(launch, args);
    });
}
