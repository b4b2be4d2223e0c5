/* The choice of a backend, in SPANWIDE_BACKEND and as sw_open's argument. */
#include "tests/api/loader/sandbox.h"

#include <string.h>
#include <unistd.h>

static void install_gpus(void) {
    install("cuda", "NO_DEVICES");
    install("hip", "NONE");
    install("cpu", "NONE");
}

static const struct {
    const char *choice;
    const char *opens;
} accepted[] = {
    {"", "hip:0"},
    {" \t", "hip:0"},
    {"auto", "hip:0"},
    {" AUTO ", "hip:0"},
    {"cpu", "cpu:0"},
    {"cpu_ref", "cpu_ref:0"},
    {"CPU_Ref:0", "cpu_ref:0"},
    {"\tcpu_ref\r\n", "cpu_ref:0"},
    {"hip:1", "hip:1"},
    {"  HIP:1  ", "hip:1"},
    {"cpu,hip", "cpu:0"},
    {"cuda,cpu:1", "cpu:1"},
    {" Cuda , absent ,\tcpu_ref ", "cpu_ref:0"},
    {"hip:2,hip:1", "hip:1"},
    {"absent,auto", "hip:0"},
    {"cpu,", "cpu:0"},
};

START_TEST(a_choice_opens_its_device) {
    install_gpus();
    ck_assert_str_eq(opened_by(accepted[_i].choice), accepted[_i].opens);
    set_variable("SPANWIDE_BACKEND", accepted[_i].choice);
    ck_assert_str_eq(opened_by(NULL), accepted[_i].opens);
    ck_assert_str_eq(opened_by(""), accepted[_i].opens);
}
END_TEST

static const struct {
    const char *choice;
    const char *flaws[3]; /* of cuda, hip and cpu; NULL if the plugin is missing */
    const char *warning;
} losses[] = {
    {"auto", {"NO_DEVICES", NULL, "NONE"}, NULL},
    {"cpu_ref", {"FAILS_TO_OPEN", NULL, NULL}, NULL},
    {"cuda,cpu", {"FAILS_TO_OPEN", NULL, "NONE"}, NULL},
    {"auto", {"NO_DEVICES", NULL, NULL}, "slower backend cpu_ref, because cpu did not open: /"},
    {"auto", {"NO_DEVICES", "FAILS_TO_OPEN", "NONE"}, "backend cpu, because hip did not open: /"},
    {"auto", {"FAILS_TO_START", NULL, "NONE"}, "the driver is 100%s asleep"},
    {"auto", {"RUNS_NO_KERNEL", NULL, "NONE"}, "there is no code for this card"},
    {"auto", {"FAILS_TO_OPEN", NULL, NULL}, "the device is busy; and cpu did not open"},
};

START_TEST(auto_warns_of_what_it_loses) {
    const char *const names[] = {"cuda", "hip", "cpu"};
    for (int i = 0; i < LENGTH(names); i++) {
        if (losses[_i].flaws[i]) {
            install(names[i], losses[_i].flaws[i]);
        }
    }
    sw_device *device = open_device(losses[_i].choice);
    if (losses[_i].warning) {
        ck_assert_ptr_nonnull(info_of(device).warning);
        ASSERT_MENTIONS(info_of(device).warning, losses[_i].warning);
    } else {
        ck_assert_pstr_eq(info_of(device).warning, NULL);
    }
    sw_close(device);
}
END_TEST

/* A mistake in typing is an error even where a later entry would open. */
static const char *const malformed[] = {"hip:",
                                        "hip:-1",
                                        "hip:x",
                                        "hip:1x",
                                        "hip:1.0",
                                        "hip:0:0",
                                        "hip:4294967296",
                                        "hip:2147483648",
                                        ":1",
                                        ",",
                                        "cpu ref",
                                        "hip:x,cpu_ref",
                                        "hip;cpu",
                                        "hip:18446744073709551616"};

START_TEST(a_malformed_choice_is_an_error_that_quotes_it) {
    install_gpus();
    const char *choice = malformed[_i];
    const char *first_entry = format("%.*s", (int)strcspn(choice + 1, ",") + 1, choice);
    ASSERT_REFUSED(failure_of(choice), SW_ERROR_ARGUMENT, first_entry);
    set_variable("SPANWIDE_BACKEND", choice);
    ASSERT_REFUSED(failure_of(NULL), SW_ERROR_SETTING, "SPANWIDE_BACKEND", first_entry);
}
END_TEST

START_TEST(a_long_value_leaves_room_for_the_cause) {
    const char *text = format("%04080dz", 0);
    ASSERT_REFUSED(failure_of(text), SW_ERROR_ARGUMENT, "0...0", "0z\" is not a backend's name");
    ASSERT_REFUSED(failure_of(format("hip:%s", text)), SW_ERROR_ARGUMENT, "not a device number");
    ASSERT_REFUSED(failure_of(format("/%s", text)), SW_ERROR_UNAVAILABLE, "0z: File name too long");
    set_variable("SPANWIDE_BACKEND", text);
    ASSERT_REFUSED(failure_of(NULL), SW_ERROR_SETTING, "SPANWIDE_BACKEND=0",
                   "not a backend's name");
    set_variable("SPANWIDE_TRACE", format("/dev/null/%s", text));
    ASSERT_REFUSED(failure_of("cpu_ref"), SW_ERROR_SETTING, "0z\": Not a directory");
    set_variable("SPANWIDE_BACKEND_PATH", text);
    ASSERT_REFUSED(failure_of("hip"), SW_ERROR_SETTING, "absolute path", "0z\" is not");
}
END_TEST

START_TEST(a_very_long_choice_is_an_error) {
    ck_assert_int_ne(failure_of(format("%020000d", 0)), SW_OK);
    ck_assert_int_ne(failure_of(format("/%020000d", 0)), SW_OK);
    const char *list = "absent";
    for (int i = 0; i < 10; i++) {
        list = format("%s,%s", list, list);
    }
    ASSERT_REFUSED(failure_of(list), SW_ERROR_UNAVAILABLE, "absent");
    ck_assert_str_eq(opened_by(format("%s,cpu_ref", list)), "cpu_ref:0");
}
END_TEST

START_TEST(a_device_that_is_not_there_is_an_error) {
    install_gpus();
    ASSERT_REFUSED(failure_of("hip:2"), SW_ERROR_UNAVAILABLE, "hip", "2");
    ASSERT_REFUSED(failure_of("hip:2147483647"), SW_ERROR_UNAVAILABLE, "2147483647");
    ASSERT_REFUSED(failure_of("cpu_ref:1"), SW_ERROR_UNAVAILABLE, "cpu_ref", "1");
}
END_TEST

START_TEST(auto_takes_the_first_with_a_device) {
    install("aardvark", "NONE");
    ck_assert_str_eq(opened_by(NULL), "cpu_ref:0");
    install("cpu", "NONE");
    ck_assert_str_eq(opened_by(NULL), "cpu:0");
    install("hip", "NONE");
    ck_assert_str_eq(opened_by(NULL), "hip:0");
    install("cuda", "NONE");
    ck_assert_str_eq(opened_by(NULL), "cuda:0");
}
END_TEST

START_TEST(the_argument_overrides_the_variable) {
    install_gpus();
    set_variable("SPANWIDE_BACKEND", "not a choice");
    ck_assert_str_eq(opened_by("cpu"), "cpu:0");
    ck_assert_str_eq(opened_by("auto"), "hip:0");

    set_variable("SPANWIDE_BACKEND", "cuda,cpu");
    sw_device *device = open_device(NULL);
    ASSERT_MENTIONS(info_of(device).selection, "SPANWIDE_BACKEND", "cuda", "no device");
    sw_close(device);
}
END_TEST

START_TEST(a_list_that_fails_names_every_file) {
    install("cpu", "NONE");
    const char *cuda = install("cuda", "FAILS_TO_START");
    const char *hip = install("hip", "NO_DEVICES");
    set_variable("SPANWIDE_BACKEND", "cuda,absent,hip");
    ASSERT_REFUSED(failure_of(NULL), SW_ERROR_UNAVAILABLE, cuda, "asleep", hip, "no device",
                   absolute("plugins/libspanwide-absent.so"),
                   format("%s/libspanwide-absent.so", library_folder()));
}
END_TEST

START_TEST(a_path_opens_that_file) {
    install("mine", "NO_DEVICES");
    const char *path = install_in("My Plugins, v:2", "mine", "NONE");
    ck_assert_str_eq(file_opened_by(path), path);
    ck_assert_str_eq(opened_by(format(" %s:1 ", path)), "mine:1");
    ck_assert_str_eq(file_opened_by("./My Plugins, v:2/libspanwide-mine.so"), path);
    set_variable("SPANWIDE_BACKEND", path);
    ck_assert_str_eq(file_opened_by(NULL), path);
    ASSERT_REFUSED(failure_of("mine"), SW_ERROR_UNAVAILABLE, "no device");
}
END_TEST

START_TEST(a_relative_path_starts_from_the_present_directory) {
    install_in(".", "twin", "NONE");
    install_in("plugins", "twin", "NO_DEVICES");
    ck_assert_str_eq(opened_by("./libspanwide-twin.so"), "twin:0");
    ck_assert_int_eq(chdir("plugins"), 0);
    ASSERT_REFUSED(failure_of("./libspanwide-twin.so"), SW_ERROR_UNAVAILABLE, "no device");
}
END_TEST

START_TEST(a_plugin_is_not_loaded_until_asked_for) {
    const char *cuda = install("cuda", "NONE");
    const char *hip = install("hip", "NONE");
    const char *other = install("other", "NONE");
    ck_assert_str_eq(opened_by("cpu_ref,cuda"), "cpu_ref:0");
    ck_assert(!is_loaded(cuda) && !is_loaded(hip) && !is_loaded(other));
    ck_assert_str_eq(opened_by("auto"), "cuda:0");
    ck_assert(is_loaded(cuda) && !is_loaded(hip) && !is_loaded(other));
    listing();
    ck_assert(is_loaded(hip) && is_loaded(other));
}
END_TEST

static void add_setting(void *user, const sw_setting_info *setting) {
    const char **lines = user;
    ck_assert_uint_gt(strlen(setting->help), 0);
    *lines = format("%s%s=%s\n", *lines, setting->name,
                    setting->value != NULL ? setting->value : "(unset)");
}

START_TEST(the_settings_are_listed) {
    const char *lines = "";
    ASSERT_OK(sw_list_settings(add_setting, &lines));
    ASSERT_MENTIONS(lines, "SPANWIDE_BACKEND=(unset)\n",
                    format("SPANWIDE_BACKEND_PATH=%s\n", absolute("plugins")));
}
END_TEST

void add_tests(TCase *tests) {
    use_sandbox(tests);
    tcase_add_loop_test(tests, auto_warns_of_what_it_loses, 0, LENGTH(losses));
    tcase_add_loop_test(tests, a_choice_opens_its_device, 0, LENGTH(accepted));
    tcase_add_loop_test(tests, a_malformed_choice_is_an_error_that_quotes_it, 0, LENGTH(malformed));
    tcase_add_test(tests, a_long_value_leaves_room_for_the_cause);
    tcase_add_test(tests, a_very_long_choice_is_an_error);
    tcase_add_test(tests, a_device_that_is_not_there_is_an_error);
    tcase_add_test(tests, auto_takes_the_first_with_a_device);
    tcase_add_test(tests, the_argument_overrides_the_variable);
    tcase_add_test(tests, a_list_that_fails_names_every_file);
    tcase_add_test(tests, a_path_opens_that_file);
    tcase_add_test(tests, a_relative_path_starts_from_the_present_directory);
    tcase_add_test(tests, a_plugin_is_not_loaded_until_asked_for);
    tcase_add_test(tests, the_settings_are_listed);
}
