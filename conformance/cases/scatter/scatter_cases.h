/* Scatters and gathers. */
#pragma once

#include "conformance/cases/case_draws.h"

extern const conf_operation conf_scatter, conf_gather;

conf_case conf_index_case(const conf_operation *op, conf_operand table, conf_operand index,
                          conf_operand values);

/* The values that a scatter combines in one element get their pattern afresh. */
bool conf_write_index_input(const conf_case *test, int role, unsigned char *first);

void conf_literal_scatter_cases(conf_list *list);
void conf_scatter_cases(conf_list *list);
void conf_large_scatter_cases(const conf_scale *at);
void conf_large_move_cases(const conf_scale *at);
void conf_combine_cases(conf_list *list);
void conf_index_size_cases(conf_list *list);
void conf_plane_cases(conf_list *list);
void conf_along_axis_cases(conf_list *list);
void conf_literal_along_axis_cases(conf_list *list);
void conf_large_along_axis_cases(const conf_scale *at);
void conf_boolean_scatters(conf_list *list);
