/* This writes a report as JUnit XML, with a test suite for each run. */
#include "cli/commands/conformance/conformance_report.h"

#include <mxml.h>
#include <stdlib.h>

/* XML 1.0 cannot hold control characters, U+FFFE or U+FFFF, even escaped. They become '?'. */
static void set_text(mxml_node_t *node, const char *attribute, const char *text) {
    char *clean = or_exit(strdup(text));
    for (char *at = clean; *at != '\0'; at++) {
        if ((unsigned char)*at < ' ' && strchr("\t\n\r", *at) == NULL) {
            *at = '?';
        } else if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0) {
            memset(at, '?', 3);
        }
    }
    mxmlElementSetAttr(node, attribute, clean);
    free(clean);
}

static void set_number(mxml_node_t *node, const char *attribute, double value, int decimals) {
    char text[48];
    snprintf(text, sizeof text, "%.*f", decimals, value);
    set_text(node, attribute, text);
}

static mxml_node_t *add_child(mxml_node_t *parent, const char *name) {
    return or_exit(mxmlNewElement(parent, name));
}

/* Returns the case's time in seconds. */
static double add_case(mxml_node_t *suite, const char *backend, const char *name,
                       const json_t *entry) {
    const double seconds = json_number_value(json_object_get(entry, "microseconds")) / 1e6;
    mxml_node_t *node = add_child(suite, "testcase");
    set_text(node, "classname", backend);
    set_text(node, "name", name);
    set_number(node, "time", seconds, 6);
    if (!has_verdict(entry, CONF_PASSED)) {
        set_text(add_child(node, has_verdict(entry, CONF_FAILED) ? "failure" : "skipped"),
                 "message", text_at(entry, "reason"));
    }
    return seconds;
}

static void add_suite(mxml_node_t *root, const json_t *run) {
    static const char *const properties[] = {"device", "driver", "runtime", "path"};
    json_t *cases = json_object_get(run, "cases");
    mxml_node_t *suite = add_child(root, "testsuite");
    set_text(suite, "name", text_at(run, "backend"));
    set_number(suite, "tests", (double)json_object_size(cases), 0);
    set_number(suite, "failures", (double)report_count(run, CONF_FAILED), 0);
    set_number(suite, "errors", 0, 0);
    set_number(suite, "skipped", (double)report_count(run, CONF_SKIPPED), 0);
    mxml_node_t *list = add_child(suite, "properties");
    for (size_t i = 0; i < COUNT_OF(properties); i++) {
        mxml_node_t *property = add_child(list, "property");
        set_text(property, "name", properties[i]);
        set_text(property, "value", text_at(run, properties[i]));
    }
    double seconds = 0;
    const char *name = NULL;
    const json_t *entry = NULL;
    json_object_foreach(cases, name, entry) {
        seconds += add_case(suite, text_at(run, "backend"), name, entry);
    }
    set_number(suite, "time", seconds, 3);
}

static const char *line_breaks(mxml_node_t *node, int where) {
    (void)node;
    return where == MXML_WS_AFTER_OPEN || where == MXML_WS_AFTER_CLOSE ? "\n" : NULL;
}

/* Mini-XML leaves an attribute's tabs and line breaks bare, and a reader would take them for
 * spaces. It does escape quotation marks, so each that is left opens or closes an attribute. */
static void write_keeping_white_space(const char *xml, FILE *stream) {
    bool in_attribute = false;
    for (; *xml != '\0'; xml++) {
        in_attribute ^= *xml == '"';
        if (in_attribute && (unsigned char)*xml < ' ') {
            fprintf(stream, "&#%d;", *xml);
        } else {
            fputc(*xml, stream);
        }
    }
}

void write_junit(const json_t *report, FILE *stream) {
    mxml_node_t *document = or_exit(mxmlNewXML("1.0"));
    mxml_node_t *root = add_child(document, "testsuites");
    size_t i = 0;
    const json_t *run = NULL;
    json_array_foreach(json_object_get(report, "runs"), i, run) {
        add_suite(root, run);
    }
    mxmlSetWrapMargin(0);
    char *xml = or_exit(mxmlSaveAllocString(document, line_breaks));
    write_keeping_white_space(xml, stream);
    free(xml);
    mxmlDelete(document);
}
