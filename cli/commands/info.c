/* `spanwide info` gathers its facts as JSON, from which the text is printed too. */
#include "cli/commands/info.h"

#include "cli/commands/command.h"

#include <inttypes.h>
#include <stdio.h>

static json_t *text_or_null(const char *text) {
    return text_to_json(text[0] != '\0' ? text : NULL);
}

static json_t *describe_device(const sw_device_info *info) {
    return json_pack("{sisosososososo}", "device", info->ordinal, "name", text_to_json(info->name),
                     "driver", text_or_null(info->driver), "runtime", text_or_null(info->runtime),
                     "memory_total", unsigned_to_json(info->memory_total), "memory_free",
                     unsigned_to_json(info->memory_free), "max_elements",
                     info->max_elements >= INT64_MAX ? json_null()
                                                     : unsigned_to_json(info->max_elements));
}

/* Describes the device that `choice` opens, or its "problem". The selection also says why. */
static json_t *probe(const char *choice, bool as_selection) {
    sw_device *device = NULL;
    sw_device_info info = {.size = sizeof info};
    json_t *description = json_object();
    if (sw_open(choice, &device) != SW_OK || sw_device_get_info(device, &info) != SW_OK) {
        json_object_set_new(description, "problem", text_to_json(sw_last_error()));
    } else {
        if (as_selection) {
            json_object_set_new(description, "backend", text_to_json(info.backend));
            set_json_path(description, "path", info.path[0] != '\0' ? info.path : NULL);
            json_object_set_new(description, "why", text_to_json(info.selection));
            if (info.warning != NULL) {
                print_note("%s", info.warning);
            }
        }
        json_object_update_new(description, describe_device(&info));
    }
    sw_close(device);
    return description;
}

static void add_backend(void *backends, const sw_backend_info *backend) {
    json_t *devices = json_array();
    for (int64_t ordinal = 0; ordinal < backend->device_count; ordinal++) {
        char choice[FILENAME_MAX];
        snprintf(choice, sizeof choice, "%s:%" PRId64, backend->name, ordinal);
        json_t *device = json_pack("{sI}", "device", (json_int_t)ordinal);
        json_object_update_new(device, probe(choice, false));
        json_array_append_new(devices, device);
    }
    json_t *entry = json_pack("{sosbsoso}", "name", text_to_json(backend->name), "available",
                              backend->problem[0] == '\0', "problem",
                              text_or_null(backend->problem), "devices", devices);
    set_json_path(entry, "path", backend->path[0] != '\0' ? backend->path : NULL);
    json_array_append_new(backends, entry);
}

static void add_setting(void *settings, const sw_setting_info *setting) {
    json_t *entry = json_pack("{ssss}", "name", setting->name, "help", setting->help);
    set_json_path(entry, "value", setting->value);
    json_array_append_new(settings, entry);
}

/* Returns NULL if the member is missing or null. */
static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static json_int_t integer_of(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

/* Ends the line with `text`, whose later lines are indented. */
static void print_indented(const char *text) {
    for (; *text != '\0'; text++) {
        putchar(*text);
        if (*text == '\n') {
            fputs("    ", stdout);
        }
    }
    putchar('\n');
}

static void print_device(const json_t *device) {
    if (text_of(device, "problem") != NULL) {
        fputs("cannot be opened: ", stdout);
        print_indented(text_of(device, "problem"));
        return;
    }
    fputs(text_of(device, "name"), stdout);
    if (integer_of(device, "memory_total") > 0) {
        /* A small SPANWIDE_MEMORY_LIMIT must not read as no memory at all. */
        double free_mib = (double)integer_of(device, "memory_free") / 0x1p20;
        bool small = free_mib < 1024;
        printf(", %.1f%s of %.1f GiB free", small ? free_mib : free_mib / 1024, small ? " MiB" : "",
               (double)integer_of(device, "memory_total") / 0x1p30);
    }
    if (text_of(device, "driver") != NULL) {
        printf(", driver %s", text_of(device, "driver"));
    }
    if (text_of(device, "runtime") != NULL) {
        printf(", %s", text_of(device, "runtime"));
    }
    if (integer_of(device, "max_elements") > 0) {
        printf(", at most %lld elements an array", integer_of(device, "max_elements"));
    }
    putchar('\n');
}

static void print_backend(const json_t *backend) {
    printf("  %s: ", text_of(backend, "name"));
    if (text_of(backend, "problem") != NULL) {
        fputs("unavailable: ", stdout);
        print_indented(text_of(backend, "problem"));
        return;
    }
    puts(text_of(backend, "path") != NULL ? text_of(backend, "path") : "built in");
    const json_t *devices = json_object_get(backend, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        printf("    device %zu: ", i);
        print_device(json_array_get(devices, i));
    }
}

static void print_info(const json_t *info) {
    const json_t *backends = json_object_get(info, "backends");
    const json_t *selected = json_object_get(info, "selected");
    const json_t *settings = json_object_get(info, "settings");
    printf("spanwide %s\n\nBackends\n", sw_version());
    for (size_t i = 0; i < json_array_size(backends); i++) {
        print_backend(json_array_get(backends, i));
    }
    fputs("\nSelected\n  ", stdout);
    if (json_is_null(selected)) {
        puts("none");
    } else {
        printf("%s:%lld: ", text_of(selected, "backend"), integer_of(selected, "device"));
        print_device(selected);
        fputs("  why: ", stdout);
        print_indented(text_of(selected, "why"));
    }
    puts("\nSettings");
    for (size_t i = 0; i < json_array_size(settings); i++) {
        const json_t *setting = json_array_get(settings, i);
        const char *value = text_of(setting, "value");
        printf("  %s%s%s\n    ", text_of(setting, "name"), value != NULL ? "=" : " is not set",
               value != NULL ? value : "");
        print_indented(text_of(setting, "help"));
    }
}

exit_status gather_info(const char *backend, json_t **info) {
    json_t *backends = json_array();
    json_t *settings = json_array();
    exit_status status = library_status(sw_list_backends(add_backend, backends));
    if (sw_list_settings(add_setting, settings) != SW_OK) {
        status = FAIL("%s", sw_last_error());
    }
    json_t *selected = probe(backend, true);
    const char *problem = text_of(selected, "problem");
    *info = json_pack("{sssosO?ss?so}", "version", sw_version(), "backends", backends, "selected",
                      problem == NULL ? selected : NULL, "problem", problem, "settings", settings);
    /* A bad setting stops both the listing and the selection, and is reported once. */
    if (problem != NULL && status == EXIT_OK) {
        status = FAIL("%s", problem);
    }
    json_decref(selected);
    return status;
}

static exit_status run_info(invocation *call) {
    static const struct option options[] = {COMMON_OPTIONS};
    next_option(call, options);
    TRY(expect_operands(call, 0, "no operands"));
    json_t *info = NULL;
    const exit_status status = gather_info(call->backend, &info);
    if (call->json) {
        print_json(info);
    } else {
        print_info(info);
        json_decref(info);
    }
    return status;
}

const command info_command = {
    .name = "info",
    .summary = "list the backends, their devices and the settings",
    .help = "Usage: spanwide info\n"
            "Lists each backend with its devices, or why it is unavailable; which device is\n"
            "selected, and why; and the settings. If none can be selected, the status is 1.\n",
    .run = run_info,
};
