/* Reductions of whole arrays, along axes, of segments and by key. */
#pragma once

#include "conformance/cases/case_draws.h"
#include "conformance/patterns/pattern_source.h"

extern const conf_operation conf_reduce;
extern const conf_operation conf_dot; /* Its second operand has ROLE_WEIGHTS. */

typedef struct conf_reduction {
    bool finds_extreme;
    bool finds_position; /* and then the extreme is an optional second result */
    bool has_two_results;
    bool deviates; /* it is a variance or its root, and the mean is an optional second result */
    bool counts;
    conf_sum_steps steps;
} conf_reduction;

conf_reduction conf_reduction_of(sw_reduce_op op);

conf_case conf_reduce_case(sw_reduce_op op, conf_operand input);
conf_case conf_axes_case(sw_reduce_op op, conf_operand input, uint32_t axes);
conf_case conf_segments_case(sw_reduce_op op, conf_operand input, conf_operand offsets);

void conf_literal_reduce_cases(conf_list *list);
void conf_reduce_cases(conf_list *list);
void conf_large_reduce_cases(const conf_scale *at);
void conf_statistics_cases(conf_list *list);
void conf_parts_cases(conf_list *list);
void conf_axes_cases(conf_list *list);
void conf_segments_cases(conf_list *list);
void conf_segment_row_cases(conf_list *list);
void conf_literal_segment_row_cases(conf_list *list);
void conf_large_segment_row_cases(const conf_scale *at);
void conf_certificate_cases(conf_list *list);
void conf_boolean_reductions(conf_list *list);
void conf_key_cases(conf_list *list);
void conf_literal_key_cases(conf_list *list);
void conf_large_key_cases(const conf_scale *at);
void conf_dot_cases(conf_list *list);
void conf_literal_dot_cases(conf_list *list);
void conf_large_dot_cases(const conf_scale *at);
void conf_moment_cases(conf_list *list);
void conf_literal_moment_cases(conf_list *list);
void conf_large_moment_cases(const conf_scale *at);
