#include "log.h"

#include "error.h"
#include "settings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static const char *const level_names[] = {"off", "warning", "info", "debug"};

static _Atomic sw_log_level setting_level;

static struct {
    pthread_mutex_t mutex;
    sw_log_level level;
    sw_log_callback callback;
    void *user;
} host = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* A fork does not wait for this lock, because a callback may be waiting for the thread that forks.
 */
static void renew_lock(void) {
    pthread_mutex_init(&host.mutex, NULL);
}

__attribute__((constructor)) static void survive_forks(void) {
    pthread_atfork(NULL, NULL, renew_lock);
}

sw_status sw_read_log_setting(void) {
    static const struct {
        const char *word;
        sw_log_level level;
    } spellings[] = {
        {"", SW_LOG_OFF},         {"off", SW_LOG_OFF},         {"0", SW_LOG_OFF},
        {"false", SW_LOG_OFF},    {"no", SW_LOG_OFF},          {"none", SW_LOG_OFF},
        {"warn", SW_LOG_WARNING}, {"warning", SW_LOG_WARNING}, {"info", SW_LOG_INFO},
        {"on", SW_LOG_INFO},      {"1", SW_LOG_INFO},          {"true", SW_LOG_INFO},
        {"yes", SW_LOG_INFO},     {"debug", SW_LOG_DEBUG},
    };
    const sw_slice value = sw_setting_value(SW_SETTING_LOG);
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        if (sw_slice_is(value, spellings[i].word)) {
            setting_level = spellings[i].level;
            return SW_OK;
        }
    }
    return sw_refuse_setting(SW_SETTING_LOG, "is not off, warning, info or debug");
}

sw_status sw_set_log(sw_log_level level, sw_log_callback callback, void *user) {
    if ((unsigned)level > SW_LOG_DEBUG) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "level is %d, which is not an sw_log_level", (int)level);
    }
    pthread_mutex_lock(&host.mutex);
    host.level = level;
    host.callback = callback;
    host.user = user;
    pthread_mutex_unlock(&host.mutex);
    return SW_OK;
}

void sw_log(sw_log_level level, const char *format, ...) {
    pthread_mutex_lock(&host.mutex);
    if (level <= (host.callback ? host.level : setting_level)) {
        sw_text message = {""};
        va_list arguments;
        va_start(arguments, format);
        sw_append_list(&message, format, arguments);
        va_end(arguments);
        if (host.callback) {
            host.callback(host.user, level, message.chars);
        } else {
            fprintf(stderr, "spanwide: %s: %s\n", level_names[level], message.chars);
        }
    }
    pthread_mutex_unlock(&host.mutex);
}
