/* Everything that kernels/ needs to know about the emulator. README.md describes it. */
#pragma once

#include "kernels/runtime/gpu.h"
#include "model.h"
#include "tests/backends/emulator/emu_runtime.h"

#define GPU(name) emu##name
#define GPU_POOL_ALLOC emuMallocFromPoolAsync
#define GPU_POOL_FREE emuFreeAsync
#define GPU_PINNED_ALLOC emu_pin
#define GPU_PINNED_FREE emu_unpin

/* In place of the vendor's numbers: small grids, so that small inputs make the blocks loop. */
#undef SW_SUM_BLOCKS_PER_UNIT
#define SW_SUM_BLOCKS_PER_UNIT 2
#define SW_AXES_BLOCKS_PER_UNIT 2
#define SW_PARTS_BLOCKS_PER_UNIT 2
#define SW_PARTS_BLOCKS_TO_FILL 2
#define SW_ESTIMATE_BLOCKS_PER_UNIT 2
#undef SW_POINTS_BLOCKS_PER_UNIT
#define SW_POINTS_BLOCKS_PER_UNIT 1
#define SW_SORT_BLOCKS_PER_UNIT 1
#define SW_BUCKET_BLOCKS_PER_UNIT 2
#define SW_DENSE_BLOCKS_PER_UNIT 2
#define SW_RADIX_STRIPS_PER_UNIT 1
#define SW_KEYED_BLOCKS_PER_UNIT 1
#define SW_RADIX_TILES_AHEAD 1
#define SW_ROWS_BLOCKS_PER_UNIT 2
#define SW_SORTED_BLOCKS_PER_UNIT 1
#define SW_SORTED_WAVES_TO_FILL 4
#define SW_SCAN_BLOCKS_PER_UNIT 1
#define SW_SCAN_EXACT_BLOCKS_PER_UNIT 1
#define SW_SCAN_THREADS_PER_UNIT 512
#define SW_SCAN_WAVES_PER_UNIT 4
#define SW_SCAN_FEWEST_WAVE_CHUNKS 2
#define SW_SCAN_FEWEST_THREAD_CHUNKS 2
#define SW_FILL_BLOCKS_PER_UNIT 2
#define SW_TRANSPOSE_BLOCKS_PER_UNIT 2
#define SW_RANDOM_BLOCKS_PER_UNIT 2
#define SW_STRIDED_BLOCKS_PER_UNIT 2

#define SW_SURVEY_MOST_CLEARED (16 << 10)

/* Small inputs are sorted too. */
#define SW_SORT_FEWEST_SAMPLES (SW_SORT_THREADS * SW_SORT_ELEMENTS)
#define SW_SORT_MOST_BINS_PER_SAMPLE 64
#define SW_SORTED_FEWEST_COMBINED 1000
#define SW_SORTED_FEWEST_STREAMED 1000
#define SW_PLANES_MOST_SUMS 1500
#define SW_PLANES_CACHED_BYTES 4096
#define SW_SORTED_FEWEST_REPLACED 1000
#define SW_SORTED_FEWEST_CHECKED 2000
#define SW_OWNER_MOST_VISITS 512

/* And small tables are far beyond the cache. */
#define SW_GROUP_FEWEST_BYTES (16 << 10)
#define SW_GROUP_NEAR_BYTES 256
#define SW_GROUP_FEWEST_REPEATS 4096

#ifdef __cplusplus

#include "tests/backends/emulator/intrinsics.h"

#define SW_DEVICE inline

/* A kernel returns void and is launched by pointer, so only its address can tell its threads: the
 * entry point lies one NOP past a page boundary for every two of them. Clang needs a `threads` that
 * does not depend on a template's parameters. */
#define SW_KERNEL(threads)                                                                         \
    __attribute__((aligned(4096), patchable_function_entry((threads) / 2, (threads) / 2))) void
#define SW_CROWDED_KERNEL(threads, blocks) SW_KERNEL(threads)

inline uint32_t emu_declared_threads(uintptr_t kernel) {
#ifdef __aarch64__
    constexpr uint32_t nop_bytes = 4;
#else
    constexpr uint32_t nop_bytes = 1;
#endif
    /* Whole warps, because Clang's sanitizers put a few bytes of their own before a function. */
    return static_cast<uint32_t>(kernel % 4096) / nop_bytes * 2 / 32 * 32;
}

constexpr uint32_t SW_WAVE = EMU_WAVE;
constexpr bool SW_HAS_FAST_F64 = SW_WAVE == 32;

SW_DEVICE uint64_t sw_wave_votes(bool condition, emu_site site = emu_caller()) {
    const uint32_t *lanes = emu_wave_meet(condition, site);
    uint64_t votes = 0;
    for (uint32_t lane = 0; lane < SW_WAVE; lane++) {
        votes |= uint64_t{lanes[lane]} << lane;
    }
    return votes;
}

SW_DEVICE uint64_t sw_wave_agreeing(uint32_t value, uint32_t bit, emu_site site = emu_caller()) {
    const uint64_t set = sw_wave_votes((value & bit) != 0, site);
    return (value & bit) != 0 ? set : ~set;
}

SW_DEVICE bool sw_wave_any(bool condition, emu_site site = emu_caller()) {
    return sw_wave_votes(condition, site) != 0;
}

SW_DEVICE void sw_wave_sync(emu_site site = emu_caller()) {
    emu_wave_meet(0, site);
}

SW_DEVICE uint32_t sw_wave_read(uint32_t value, uint32_t lane, emu_site site = emu_caller()) {
    return emu_wave_meet(value, site)[lane % SW_WAVE];
}

SW_DEVICE uint32_t sw_wave_exchange(uint32_t value, uint32_t lane_mask,
                                    emu_site site = emu_caller()) {
    return emu_wave_meet(value, site)[(threadIdx.x ^ lane_mask) % SW_WAVE];
}

template <class Element>
SW_DEVICE Element *sw_shared() {
    return static_cast<Element *>(emu_shared);
}

template <class Vector>
SW_DEVICE Vector sw_load_once(const Vector *from) {
    return *from;
}

template <class Word>
SW_DEVICE Word sw_load_passing(const Word *from) {
    return *from;
}

template <class Word>
SW_DEVICE void sw_store_passing(Word *to, Word word) {
    *to = word;
}

/* A real read, so that the sanitizers check the address. */
SW_DEVICE void sw_prefetch(const void *address) {
    [[maybe_unused]] const char unused = *static_cast<const volatile char *>(address);
}

SW_DEVICE void sw_let_next_kernel_start() {}
SW_DEVICE void sw_wait_for_previous_kernel() {}
#define sw_start_early sw_start

#define SW_ARGUMENT(name) (name)

template <class Args>
SW_DEVICE const Args &sw_in_place(const Args &args) {
    return args;
}

template <class Args>
sw_gpu_error sw_start(void (*kernel)(Args), const sw_launch *launch, const Args *args) {
    const auto thread = [&] { kernel(*args); };
    const emu_kernel bound = {
        [](const void *closure) { (*static_cast<decltype(&thread)>(closure))(); }, &thread,
        emu_declared_threads(reinterpret_cast<uintptr_t>(kernel))};
    return emu_launch(&bound, launch);
}

#endif
