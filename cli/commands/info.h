/* `spanwide report` stores what `spanwide info --json` prints. */
#pragma once

#include "cli/exit_status.h"
#include "cli/format/json.h"

/* The facts are gathered even if it fails, as when `backend` cannot be opened. */
exit_status gather_info(const char *backend, json_t **info);
