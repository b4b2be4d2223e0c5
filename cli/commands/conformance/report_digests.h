/* These compare a run with the digests that the release was made with. */
#pragma once

#include "cli/format/json.h"

/* Gives an object with a digest of each operation's quick cases, for seed 1. */
json_t *digests_by_operation(const json_t *report);

/* Gives an array of the operations whose digests are not the release's. */
json_t *differing_operations(json_t *digests);
