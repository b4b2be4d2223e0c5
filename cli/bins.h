/* A histogram's bins: their bounds, as typed or from the data, and their edges. */
#ifndef SPANWIDE_CLI_BINS_H
#define SPANWIDE_CLI_BINS_H

#include "number.h"

/* Sets the bounds from --range. Both are integers if both are typed so, and otherwise floats. */
exit_status bins_parse_range(sw_bins *bins, const char *lo, const char *hi);

/* Rounds integer bounds to f64, as samples of a float type need. */
exit_status bins_use_floats(sw_bins *bins);

/* Sets closed float bounds that hold every value from `least` to `most`, both finite. */
void bins_cover(sw_bins *bins, long double least, long double most);

/* Edge 0 to bins->count. With integer bounds: the least integer that is not in an earlier bin. */
number_text format_edge(const sw_bins *bins, int64_t edge);

json_t *bound_to_json(sw_bound bound);

#endif
