/* Scans along an axis, whole and in segments. */
#pragma once

#include "conformance/cases/case_draws.h"

/* The result is dense, and has the operation's default type. */
conf_case conf_scan_case(sw_reduce_op op, conf_operand input, int axis);

void conf_literal_scan_cases(conf_list *list);
void conf_scan_cases(conf_list *list);
void conf_large_scan_cases(const conf_scale *at);
