/* This is the operation with which parts.cuh finds sums, means and norms. Each fragment becomes
 * exact terms (sum_terms.cuh), which are added to the block's bank as integers, in any order.
 * sw_bank_sink::count has the bound that keeps the limbs from wrapping. */
#include "kernels/exact/sum_bank.cuh"
#include "kernels/exact/sum_terms.cuh"
#include "kernels/reduce/parts.cuh"

namespace {

static_assert(SW_PARTS_THREADS <= 512, "the bound in sw_bank_sink::count");

/* This adds up to two terms in registers, the one with the larger shift first. */
struct near_sum {
    __int128 value = 0;
    int shift = 0;
    uint32_t terms = 0;
    bool exact = true;

    SW_DEVICE void add(int64_t term, int term_shift) {
        constexpr int widest_gap = 126 - 54; /* A term is below 2^54. */
        if (term != 0) {
            const int gap = terms > 0 ? shift - term_shift : 0;
            exact &= terms < 2 && gap >= 0 && gap <= widest_gap;
            value =
                static_cast<__int128>(static_cast<unsigned __int128>(value) << (exact ? gap : 0)) +
                term;
            shift = term_shift;
            terms++;
        }
    }

    SW_DEVICE void add_image(double image) {
        const sw_term term = sw_term_of_image(sw_bit_cast<uint64_t>(image));
        add(sw_signed_value(term), term.shift);
    }
};

/* This is the sink for the one or two images that a fragment of floats comes to. */
struct image_pair {
    double earlier = 0;
    double later = 0;
    uint32_t flags = 0;

    SW_DEVICE void add_image(double image) {
        earlier = later;
        later = image;
    }

    SW_DEVICE void add_fragment_image(double image) {
        add_image(image);
    }

    SW_DEVICE void note(uint32_t new_flags) {
        flags |= new_flags;
    }
};

template <class Terms>
class summing {
  public:
    using loader_t = typename Terms::loader_t;
    static constexpr int width = Terms::width;
    static constexpr auto padding = Terms::padding;
    const sw_parts_args *args;

    SW_DEVICE summing(const sw_parts_args &arguments, void *memory, uint32_t columns)
        : args(&arguments), bank(memory, args->recipe.window, columns), sink(bank) {}

    SW_DEVICE void run(sw_extent extent, sw_lane lane, uint32_t column) {
        sink.start(column);
        sw_each_run<loader_t>(*args, extent, lane, [&](sw_run<loader_t> run, uint64_t) {
            if (!Terms::add_fragment(args->recipe, run.load(padding), sink)) {
                SW_NO_UNROLL
                for (uint32_t i = 0; i < run.count; i++) {
                    Terms::add_one(args->recipe, run.at(i).element(), sink);
                }
            }
            sink.count(SW_PARTS_ELEMENTS);
        });
        sink.stop();
    }

    SW_DEVICE void merge(const sw_parts_job &, sw_replicas replicas, int64_t *to) const {
        bank.move_to(replicas, to);
    }

    SW_DEVICE void load(uint32_t column, const int64_t *from) const {
        for (int word = 0; word < static_cast<int>(args->words); word++) {
            bank.put(word, column, from[word]);
        }
    }

    SW_DEVICE void finish(const sw_parts_job &job, sw_replicas replicas) const {
        if (!write(job.result, bank.take_total(replicas, job.extent.end))) {
            sw_report(args->faults, SW_FAULT_OVERFLOW, 1, job.result);
        }
    }

    template <class Fragment>
    SW_DEVICE bool finish_tiny(uint64_t result, const Fragment &fragment, uint32_t length) const {
        near_sum sum;
        uint32_t flags = 0;
        if constexpr (Terms::is_float) {
            image_pair images;
            if (!Terms::add_fragment(args->recipe, fragment, images)) {
                return false;
            }
            flags = length > 0 ? images.flags : 0;
            if constexpr (width >= 4) {
                if (args->recipe.rounds == SW_ROUNDS_SUM && args->recipe.result_width == width) {
                    write_rounded(result, images, flags == SW_SAW_NEGATIVE);
                    return true;
                }
            }
            sum.add_image(images.earlier);
            sum.add_image(images.later);
        } else {
            Terms::add_fragment(args->recipe, fragment, sum);
        }
        const sw_leading leading = sw_leading_of(sum.value, args->recipe.window.unit + sum.shift);
        return sum.exact && write(result, {leading, flags, 0, length});
    }

  private:
    sw_bank bank;
    sw_bank_sink sink;

    SW_DEVICE char *place_of(uint64_t result) const {
        return args->value + sw_offsets_at(&args->kept, result).second;
    }

    /* The hardware's one rounding is the right one: f64 has two images to add, and f32 one. */
    SW_DEVICE void write_rounded(uint64_t result, image_pair images, bool all_negative) const {
        constexpr double image_to_f32 = 0x1p896; /* Their exponent biases differ by this. */
        sw_bits_t<width> bits = all_negative ? Terms::sign : 0;
        if constexpr (width == 8) {
            bits |= sw_bit_cast<uint64_t>(images.earlier + images.later);
        } else {
            bits |= sw_bit_cast<uint32_t>(static_cast<float>(images.later * image_to_f32));
        }
        sw_store_bits(place_of(result), width, bits);
    }

    /* This fails if the result overflows. */
    SW_DEVICE bool write(uint64_t result, sw_total total) const {
        bool overflows = false;
        const uint64_t bits = Terms::is_float ? sw_float_result(total, &args->recipe)
                                              : sw_result_of(total, &args->recipe, &overflows);
        sw_store_bits(place_of(result), args->recipe.result_width, bits);
        return !overflows;
    }
};

template <class Terms>
SW_CROWDED_KERNEL(SW_PARTS_THREADS, SW_PARTS_RESIDENT)
sum_parts(const sw_parts_args args) {
    sw_parts<summing<Terms>>(SW_ARGUMENT(args)).run();
}

SW_KERNEL(SW_STRIDED_THREADS) check_offsets(const sw_parts_args argument) {
    const sw_parts_args &args = SW_ARGUMENT(argument);
    sw_fault_tally faults;
    sw_each_position(0, args.segments.count, [&](uint64_t segment) {
        const sw_parts_job job = sw_job_of_segment(args, segment, args.segments.width);
        if (job.bad) {
            faults.note(segment);
        }
        if (sw_has_rows(&args) && job.extent.end > args.segments.longest_medium &&
            !sw_put_on_list(args, job)) {
            atomicMax(sw_atomic(args.segments.list_counter + 1), 1);
        }
    });
    faults.report(args.faults, SW_FAULT_OFFSET);
}

} // namespace

SW_LAUNCHER sw_launch_part_sums(const sw_launch *launch, sw_type type, const sw_parts_args *args) {
    return sw_for_terms(
        type, [&](auto terms) { return sw_start_parts(sum_parts<decltype(terms)>, launch, args); });
}

SW_PLAIN_LAUNCHER(sw_launch_check_offsets, check_offsets, sw_parts_args)
