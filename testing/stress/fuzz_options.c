// Any words give a request whose values are all allowed, or a reason.
#include <stdlib.h>
#include <string.h>

#include "driver/command_line.h"
#include "stress/fuzz.h"

enum { MOST_WORDS = 32 };

static void check_word(parameter_id id, const value *v) {
    test_case c = {0};
    c.of[id] = *v;
    const char *word = parameters[id].words;
    for (int place = choice_of(&c, id); place > 0; place--)
        word += strcspn(word, ",") + 1;
    assert(strcspn(word, ",") == strlen(v->word) && strncmp(word, v->word, strlen(v->word)) == 0);
}

static void check_value(const parameter *p, const value *v) {
    assert(v->given && memchr(v->word, '\0', sizeof v->word));
    assert((p->type == PATH) == (v->path != NULL));
    assert((p->type != WHOLE && p->type != REAL) ||
           (v->number >= p->least && v->number <= p->most));
    assert(p->type != WHOLE || v->number == floor(v->number));
}

static void check_request(const request *q, const driver *d) {
    assert(q->routine_count <= MOST_ROUTINES && (q->routine_count > 0 || q->wish != TO_RUN));
    for (parameter_id id = 0; id < PARAMETERS; id++)
        for (size_t i = 0; i < q->lists[id].count; i++) {
            check_value(&parameters[id], &q->lists[id].values[i]);
            if (parameters[id].words)
                check_word(id, &q->lists[id].values[i]);
        }
    for (const driver_option *o = d->options; o < d->options + d->option_count; o++)
        for (size_t i = 0; i < o->values.count; i++)
            check_value(&o->spec, &o->values.values[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    driver_option own[] = {{.spec = {"ref", .type = PATH}},
                           {.spec = {"rounds", WHOLE, .least = 1, .most = 1000}},
                           {.spec = {"gantt", .type = SWITCH}}};
    const driver d = {"fuzz", .options = own, .option_count = COUNT(own)};
    char *text = memcpy(allocate(size + 1, 1), data, size);
    char *words[MOST_WORDS + 1] = {0};
    int count = 1;
    for (char *rest = text; rest && count < MOST_WORDS;)
        words[count++] = strsep(&rest, " ");

    request q;
    failure why = {""};
    if (parse_command_line(&d, count, words, &q, &why))
        check_request(&q, &d);
    else
        assert(why.text[0] != '\0');
    request_free(&q);
    for (size_t i = 0; i < COUNT(own); i++)
        free(own[i].values.values);
    free(text);
    return 0;
}
