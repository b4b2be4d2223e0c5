/* These survey the terms of sums in planes, and clear the planes. planes.h has the scheme. */
#include "kernels/block/loader.cuh"
#include "kernels/exact/planes.cuh"

namespace {

/* It looks at the top 32 bits of each float, of which the last also stands for any below. */
template <int Width>
struct surveyor {
    uint32_t infinity;       /* These magnitudes are doubled, to drop the sign. */
    uint32_t largest = 0;    /* It is finite. */
    uint32_t smallest = ~0U; /* It is less one, so that zeros wrap and are passed over. */
    bool saw_special = false;
    bool saw_minus_zero = false;

    SW_DEVICE void note(sw_bits_t<Width> bits) {
        uint32_t top_bits = 0;
        if constexpr (Width == 8) {
            top_bits =
                static_cast<uint32_t>(bits >> 32) | sw_lesser(static_cast<uint32_t>(bits), 1U);
        } else {
            top_bits = bits << (32 - 8 * Width);
        }
        const uint32_t magnitude = top_bits * 2;
        saw_special |= magnitude >= infinity;
        saw_minus_zero |= top_bits == 1U << 31;
        largest = magnitude < infinity ? sw_greater(largest, magnitude) : largest;
        smallest = sw_lesser(smallest, magnitude - 1);
    }

    /* `thread` counts among the array's own. */
    SW_DEVICE void read(const sw_survey_array &array, uint32_t thread) {
        const sw_plain_loader<Width> input = {array.data};
        const uint32_t threads = array.blocks * SW_SURVEY_THREADS;
        const auto note_each = [&](const auto &fragment) {
            fragment.each([&](sw_bits_t<Width> bits) { note(bits); });
        };
        if (!array.is_contiguous) {
            SW_NO_UNROLL
            for (uint64_t first = thread; first < array.count;
                 first += SW_SURVEY_VECTORS * threads) {
                sw_fragment<Width, SW_SURVEY_VECTORS> fragment;
                SW_UNROLL
                for (uint32_t i = 0; i < SW_SURVEY_VECTORS; i++) {
                    const uint64_t position = sw_min(first + i * threads, array.count - 1);
                    fragment.bits[i] =
                        (input + sw_offsets_from(&array.layout, 0, position).first).element();
                }
                note_each(fragment);
            }
            return;
        }
        constexpr uint32_t in_vector = SW_VECTOR_BYTES / Width;
        const uint64_t head = sw_min(
            (0 - reinterpret_cast<uintptr_t>(array.data)) % SW_VECTOR_BYTES / Width, array.count);
        const uint64_t vectors = (array.count - head) / in_vector;
        const uint64_t loose = thread < head ? thread : thread + vectors * in_vector;
        const sw_bits_t<Width> loose_bits =
            loose < array.count ? (input + loose * Width).element() : 0;
        SW_NO_UNROLL
        for (uint64_t first = thread; first < vectors; first += SW_SURVEY_VECTORS * threads) {
            sw_packed_fragment<Width, 1> loaded[SW_SURVEY_VECTORS];
            SW_UNROLL
            for (uint32_t i = 0; i < SW_SURVEY_VECTORS; i++) {
                loaded[i] = (input + head * Width)
                                .after_vectors(sw_min(first + i * threads, vectors - 1))
                                .template packed<1>();
            }
            SW_UNROLL
            for (uint32_t i = 0; i < SW_SURVEY_VECTORS; i++) {
                if (i == 0 || first + i * threads < vectors) {
                    note_each(loaded[i]);
                }
            }
        }
        note(loose_bits);
    }
};

template <int Width>
SW_KERNEL(SW_SURVEY_THREADS) survey(const sw_survey_args argument) {
    const sw_survey_args &given = SW_ARGUMENT(argument);
    sw_let_next_kernel_start();
    const bool reads_old = blockIdx.x >= given.arrays[0].blocks;
    const int field_bit = 32 - given.format.exponent_bits;
    surveyor<Width> seen = {~0U << field_bit};
    seen.read(given.arrays[reads_old],
              (blockIdx.x - (reads_old ? given.arrays[0].blocks : 0)) * SW_SURVEY_THREADS +
                  threadIdx.x);
    sw_each_position(0, given.cleared_words, [&](uint64_t word) { given.planes.words[word] = 0; });

    const auto last_bit_of = [&](uint32_t magnitude) {
        return sw_greater(magnitude >> field_bit, 1U) - 1 +
               static_cast<uint32_t>(sw_format_lowest(given.format) - SW_PLANES_FLOAT_UNIT);
    };
    /* An old NaN changes its bits if it gets any term, and so may an old -0. */
    sw_extent_of_terms extent = {
        0, 0, seen.saw_special || seen.saw_minus_zero ? uint32_t{SW_NEEDS_ALL_FLAGS} : 0};
    if (!reads_old) {
        extent = {
            last_bit_of(seen.largest) + static_cast<uint32_t>(given.format.fraction_bits) + 1,
            SW_DEEPEST - last_bit_of(seen.smallest),
            (seen.saw_special ? uint32_t{SW_NEEDS_FLAGS} : 0) |
                (seen.saw_minus_zero && !given.has_old_values ? uint32_t{SW_NEEDS_ALL_FLAGS} : 0)};
    }
    auto *of_wave = sw_shared<uint32_t>();
    const uint32_t mine = sw_wave_reduce(sw_pack_extent(extent), sw_join_extents);
    if (sw_leads_wave()) {
        of_wave[threadIdx.x / SW_WAVE] = mine;
    }
    __syncthreads();
    if (threadIdx.x < SW_WAVE) {
        const uint32_t all =
            sw_wave_reduce(of_wave[threadIdx.x % (SW_SURVEY_THREADS / SW_WAVE)], sw_join_extents);
        if (threadIdx.x == 0) {
            given.planes.surveys[blockIdx.x] = all;
        }
    }
}

SW_KERNEL(SW_STRIDED_THREADS) clear_planes(const sw_planes planes) {
    const sw_planes_in_use used(planes);
    sw_each_position(0, (used.count + (used.needs != 0)) * planes.sums,
                     [&](uint64_t word) { planes.words[word] = 0; });
}

} // namespace

SW_LAUNCHER sw_launch_survey(const sw_launch *launch, const sw_survey_args *args) {
    const uint32_t width = args->planes.type.width;
    return sw_start(width == 2 ? survey<2> : width == 4 ? survey<4> : survey<8>, launch, args);
}

SW_LAUNCHER sw_launch_clear_planes(const sw_launch *launch, const sw_planes *planes) {
    /* NOLINTNEXTLINE(bugprone-branch-clone): not every vendor can start a kernel early */
    return planes->survey_count > 0 ? sw_start_early(clear_planes, launch, planes)
                                    : sw_start(clear_planes, launch, planes);
}
