/* These are the inner loops of reductions. Each kind has two: one along a run of one result's
 * elements, and one across lanes, which are results that lie side by side. */
#pragma once

#include "backend_cpu/exact/estimates.h"
#include "backend_cpu/reduce/partial.h"
#include "backend_cpu/simd/simd.h"

/* This takes in up to CPU_MOST_UNCOUNTED contiguous elements, the first of which is at
 * `position`. */
typedef void cpu_run_loop(const cpu_rules *rules, cpu_partial *partial, const char *from,
                          int64_t count, int64_t position);

enum {
    CPU_MOST_LANES = 1024,
    CPU_MOST_ROWS = 256, /* A byte can number so many. */
    CPU_ROWS_AT_ONCE = 4,
    /* Arrays that lie a multiple of 4 KiB apart hold up each other's loads. */
    CPU_LANE_ROOM = CPU_MOST_LANES + 80
};

/* In a lane loop, lane i has element i of each row. */
typedef struct cpu_rows {
    int64_t lanes;
    int64_t count; /* It is a multiple of CPU_ROWS_AT_ONCE. */
    const char *at[CPU_MOST_ROWS];
} cpu_rows;

typedef union cpu_lane_words {
    double reals[CPU_LANE_ROOM];
    int64_t integers[CPU_LANE_ROOM];
    char packed[CPU_LANE_ROOM * sizeof(int64_t)]; /* Narrower words lie here, with no gaps. */
} cpu_lane_words;

/* A lane holds:    first               second
 * float sums       an estimate's sum   its errors
 * integer sums     an integer          an integer to add to it, in units of 2^32
 * extremes         a packed key        a packed key of the maximum, or a packed row number */
typedef struct cpu_lanes {
    _Alignas(CPU_LINE_BYTES) cpu_lane_words first;
    cpu_lane_words second;
    union { /* The loops use these as they like. */
        struct {
            uint32_t largest[CPU_LANE_ROOM];
            uint32_t smallest[CPU_LANE_ROOM];
        };
        uint64_t unused[CPU_LANE_ROOM];
    };
    double doubts[CPU_LANE_ROOM];
    cpu_lane_words without_nans[CPU_ROWS_AT_ONCE];
    uint16_t nans[CPU_LANE_ROOM];  /* It counts the skipped ones. */
    uint8_t failed[CPU_LANE_ROOM]; /* Such a lane must be done again, as a run. */
    bool are_plain;                /* Each sum of floats is finite, and exact in its first f64. */
} cpu_lanes;

typedef void cpu_lane_loop(const cpu_rules *rules, const cpu_rows *rows, cpu_lanes *lanes);

/* Squares of 64-bit integers do not fit a lane. */
static inline bool cpu_has_lane_loop(const cpu_rules *rules) {
    return !rules->recipe.squares || rules->element.is_float ||
           rules->element.width < sizeof(uint64_t);
}

CPU_DECLARE_SIMD(cpu_run_loop, cpu_float_run);
CPU_DECLARE_SIMD(cpu_run_loop, cpu_integer_run);
CPU_DECLARE_SIMD(cpu_run_loop, cpu_extreme_run);
CPU_DECLARE_SIMD(cpu_lane_loop, cpu_float_lanes);
CPU_DECLARE_SIMD(cpu_lane_loop, cpu_integer_lanes);
CPU_DECLARE_SIMD(cpu_lane_loop, cpu_extreme_lanes);
/* This is only for whole, plain sums of floats, which skip no NaN. */
CPU_DECLARE_SIMD(cpu_lane_loop, cpu_triple_lanes);

enum {
    CPU_LONGEST_ESTIMATED = 4096
};

/* These runs of contiguous floats have 1 to CPU_LONGEST_ESTIMATED elements each. */
typedef struct cpu_runs {
    int64_t count;
    const char *const *starts;
    const uint16_t *lengths;
} cpu_runs;

/* This gives each run a lane, as cpu_float_lanes would. */
typedef void cpu_runs_loop(const cpu_rules *rules, const cpu_runs *runs, cpu_lanes *lanes);
CPU_DECLARE_SIMD(cpu_runs_loop, cpu_estimate_runs);

/* This skips no NaN. */
typedef cpu_estimate cpu_one_run_loop(const cpu_rules *rules, const char *from, uint16_t count);
CPU_DECLARE_SIMD(cpu_one_run_loop, cpu_estimate_run);

/* This turns whole sums, of terms[i] elements each, into packed results. It fails a lane that
 * overflows, or whose rounding it cannot prove. */
typedef void cpu_rounding_loop(const cpu_rules *rules, cpu_lanes *lanes, int64_t count,
                               const uint16_t *terms, cpu_lane_words *results);
CPU_DECLARE_SIMD(cpu_rounding_loop, cpu_round_lanes);

/* These are a second try at squares of f64, for f64 results. They leave scaled sums in the lanes,
 * with the scales in `doubts`. The run has 1 to CPU_LONGEST_ESTIMATED contiguous elements. */
typedef void cpu_run_to_lane_loop(const cpu_rules *rules, const char *from, int64_t count,
                                  cpu_lanes *lanes, int64_t lane);
CPU_DECLARE_SIMD(cpu_lane_loop, cpu_scale_lanes);
CPU_DECLARE_SIMD(cpu_run_to_lane_loop, cpu_scale_run);

/* This changes only the failed lanes that it can settle, which a sum of NaN is not. */
typedef void cpu_settling_loop(const cpu_rules *rules, cpu_lanes *lanes, int64_t count,
                               cpu_lane_words *results);
CPU_DECLARE_SIMD(cpu_settling_loop, cpu_round_scaled_lanes);

enum {
    CPU_READ_AHEAD_BYTES = 8192
};

/* This is for loops that the compiler vectorises, which a prefetch inside would prevent. */
CPU_INLINE void cpu_read_ahead(const char *from, int64_t bytes) {
    cpu_prefetch_lines(from, CPU_READ_AHEAD_BYTES, bytes);
}
