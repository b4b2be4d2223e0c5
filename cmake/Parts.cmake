# Optional parts: their switches, the probing of their toolchains, and the summary of what is built.

# spanwide_switch(NAME DEFAULT HELP) declares an AUTO/ON/OFF option, and sets NAME to its plain form.
function(spanwide_switch name default help)
    set(${name} ${default} CACHE STRING "${help}: AUTO, ON (an error if it cannot be) or OFF")
    set_property(CACHE ${name} PROPERTY STRINGS AUTO ON OFF)
    string(TOUPPER "${${name}}" value)
    string(STRIP "${value}" value)
    if(value MATCHES "^(ON|YES|TRUE|Y|1)$")
        set(value ON)
    elseif(value MATCHES "^(OFF|NO|FALSE|N|0)$")
        set(value OFF)
    elseif(NOT value STREQUAL "AUTO")
        message(FATAL_ERROR "${name} is '${${name}}', but must be AUTO, ON or OFF")
    endif()
    set(${name} ${value} PARENT_SCOPE)
endfunction()

# spanwide_probe(PROBLEM TOOL COMMAND...) runs a command. PROBLEM is empty, or says how TOOL failed.
function(spanwide_probe problem tool)
    execute_process(COMMAND ${ARGN} RESULT_VARIABLE result OUTPUT_QUIET ERROR_VARIABLE errors)
    set(${problem} "" PARENT_SCOPE)
    if(NOT result EQUAL 0)
        string(REGEX MATCH "[^\n]*(error|fatal)[^\n]*" line "${errors}")
        set(${problem} "${tool} does not work: ${line} (status ${result})" PARENT_SCOPE)
    endif()
endfunction()

function(spanwide_report part text)
    string(SUBSTRING "${part}            " 0 12 column)
    set_property(GLOBAL APPEND_STRING PROPERTY SPANWIDE_SUMMARY "  ${column} ${text}\n")
endfunction()

# Reports that PART is not built, which is an error if its SWITCH is ON.
function(spanwide_leave_out part switch reason)
    if(${switch} STREQUAL "ON")
        message(FATAL_ERROR "${switch} is ON, but ${reason}")
    endif()
    spanwide_report(${part} "left out: ${reason}")
endfunction()

# The scripts repeat summary.txt, because they do not show CMake's output.
function(spanwide_print_summary)
    get_property(summary GLOBAL PROPERTY SPANWIDE_SUMMARY)
    file(WRITE "${PROJECT_BINARY_DIR}/summary.txt" "${summary}")
    message(STATUS "spanwide ${PROJECT_VERSION}:\n${summary}")
endfunction()
