/* Sparse products and multiply-adds. */
#pragma once

#include "conformance/cases/case_draws.h"

/* The result is dense, and has the table's type. `weights` may have none. */
conf_case conf_sparse_case(conf_operand offsets, conf_operand indices, conf_operand weights,
                           conf_operand table);

void conf_literal_sparse_cases(conf_list *list);
void conf_sparse_cases(conf_list *list);
void conf_large_sparse_cases(const conf_scale *at);

void conf_literal_fma_cases(conf_list *list);
void conf_fma_cases(conf_list *list);
void conf_large_fma_cases(const conf_scale *at);
