/* What the files of the program `ranks` share. */
#pragma once

#include <spanwide/mpi.h>
#include <string.h>

enum {
    ROWS = 300,
    COLUMNS = 5,
    COUNT = ROWS * COLUMNS
};

extern int rank;
extern int size;
extern sw_stream *stream;

#define EXPECT(condition) expect((condition), #condition, __FILE__, __LINE__)
#define MUST(call) EXPECT((call) == SW_OK)
#define REFUSED(call, status, text)                                                                \
    EXPECT((call) == (status) && strstr(sw_mpi_last_error(), text) &&                              \
           strcmp(sw_last_error(), sw_mpi_last_error()) == 0)

void expect(int holds, const char *what, const char *file, int line);

/* Alike on every rank: the whole range of the type, with ties, and for floats cancellation. */
sw_array new_input(sw_type type);

void test_shares(void);
void test_sums_of_arrays(void);
