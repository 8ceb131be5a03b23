#include <ctype.h>

#include "analysis/query_term.h"

#define MAX_QUERY_BYTES 4096

static const struct {
    const char *name;
    Field field;
} fields[] = {{"name", FIELD_NAME},         {"type", FIELD_TYPE},
              {"op", FIELD_TYPE},           {"category", FIELD_CATEGORY},
              {"dtype", FIELD_DTYPE},       {"shape", FIELD_SHAPE},
              {"tensor", FIELD_TENSOR},     {"attr", FIELD_ATTRIBUTE_NAME},
              {"params", FIELD_PARAMETERS}, {"parameters", FIELD_PARAMETERS},
              {"macs", FIELD_MACS}};

// Longer ones first.
static const struct {
    const char *sign;
    Test test;
} tests[] = {{"!=", TEST_UNEQUAL}, {"<=", TEST_AT_MOST}, {">=", TEST_AT_LEAST}, {"==", TEST_EQUAL},
             {"=", TEST_EQUAL},    {":", TEST_CONTAINS}, {"<", TEST_LESS},      {">", TEST_MORE}};

static Str after(Str text, size_t count) {
    return str_slice(text, count, text.size);
}

static bool is_space(char character) {
    return isspace((unsigned char)character);
}

// Takes "KEY SIGN" from the front, if it is there.
static void take_key(Arena *arena, Str *rest, Term *term) {
    size_t size = 0;
    while (size < rest->size &&
           (isalnum((unsigned char)rest->data[size]) || strchr("_-.", rest->data[size]))) {
        size++;
    }
    for (size_t t = 0; size > 0 && t < COUNT_OF(tests); t++) {
        if (str_starts(after(*rest, size), str(tests[t].sign))) {
            term->key = text_copy(arena, str_slice(*rest, 0, size));
            term->test = tests[t].test;
            term->field = FIELD_ATTRIBUTE;
            for (size_t f = 0; f < COUNT_OF(fields); f++) {
                term->field =
                    str_is_nocase(str(term->key), fields[f].name) ? fields[f].field : term->field;
            }
            *rest = after(*rest, size + strlen(tests[t].sign));
            return;
        }
    }
}

// The size of a value that `closer` ends, at the end of a word; 0 if there is none.
static size_t enclosed_size(Str text, char closer) {
    for (size_t i = 1; i < text.size; i++) {
        if (text.data[i] == closer && (i + 1 == text.size || is_space(text.data[i + 1]))) {
            return i + 1;
        }
        i += closer == '/' && text.data[i] == '\\';
    }
    return 0;
}

static void free_pattern(void *pattern) {
    pcre2_code_free(pattern);
}

static bool compile(Arena *arena, Term *term, Str source, Error *error) {
    int code;
    PCRE2_SIZE at;
    pcre2_code *pattern =
        pcre2_compile((PCRE2_SPTR)source.data, source.size,
                      PCRE2_CASELESS | PCRE2_UTF | PCRE2_DOTALL, &code, &at, nullptr);
    if (!pattern) {
        PCRE2_UCHAR message[200];
        pcre2_get_error_message(code, message, sizeof message);
        return fail(error, "in the regular expression /%.*s/: %s", STR_ARG(source), message);
    }
    arena_defer(arena, free_pattern, pattern);
    term->pattern = pattern;
    return true;
}

static bool compile_wildcards(Arena *arena, Term *term, Error *error) {
    Out source = out_to_memory(arena);
    out_text(&source, term->test == TEST_CONTAINS ? "" : "^");
    for (const char *at = term->text; *at; at++) {
        if (*at == '*' || *at == '?') {
            out_text(&source, *at == '*' ? ".*" : ".");
        } else {
            out_format(&source, "%s%c", ispunct((unsigned char)*at) ? "\\" : "", *at);
        }
    }
    out_text(&source, term->test == TEST_CONTAINS ? "" : "$");
    return compile(arena, term, out_str(&source), error);
}

// "1.5M"
static bool read_number(Str text, double *number) {
    static const char prefixes[] = "kmgt";
    if (text.size == 0) {
        return false;
    }
    const char *prefix = strchr(prefixes, tolower((unsigned char)text.data[text.size - 1]));
    if (!str_to_double(str_slice(text, 0, text.size - (prefix != nullptr)), number)) {
        return false;
    }
    for (const char *step = prefixes; prefix && step <= prefix; step++) {
        *number *= 1000;
    }
    return true;
}

// "[3, 3]", "3,3", "3x3" and "3×3" are the same list. An x parts only sizes, not "max".
static StrVec split_items(Arena *arena, Str text) {
    StrVec items = {};
    if (text.size >= 2 && strchr("[(", text.data[0]) && strchr("])", text.data[text.size - 1])) {
        text = str_slice(text, 1, text.size - 1);
    }
    size_t start = 0;
    for (size_t i = 0; i < text.size; i++) {
        bool after_size = i > 0 && strchr("0123456789*?", text.data[i - 1]);
        bool before_size = i + 1 < text.size && strchr("0123456789*?", text.data[i + 1]);
        size_t width =
            str_starts(after(text, i), STR("×"))
                ? 2
                : text.data[i] == ',' || (text.data[i] == 'x' && (after_size || before_size));
        if (width > 0) {
            vec_push(arena, &items, str_trim(str_slice(text, start, i)));
            start = i + width;
        }
    }
    if (start < text.size) {
        vec_push(arena, &items, str_trim(after(text, start)));
    }
    return items;
}

static bool take_value(Arena *arena, Str *rest, Term *term, Error *error) {
    static const char openers[] = "/\"'[(", closers[] = "/\"'])";
    const char *opener = rest->size > 0 ? strchr(openers, rest->data[0]) : nullptr;
    size_t size = opener ? enclosed_size(*rest, closers[opener - openers]) : 0;
    bool is_regex = size > 2 && *opener == '/', is_quoted = size > 0 && strchr("\"'", *opener);
    while (size < rest->size && !is_space(rest->data[size])) {
        size++;
    }
    Str value = is_regex || is_quoted ? str_slice(*rest, 1, size - 1) : str_slice(*rest, 0, size);
    *rest = after(*rest, size);
    term->text = text_copy(arena, value);
    if (is_regex) {
        return compile(arena, term, value, error);
    }
    term->is_number = read_number(value, &term->number);
    term->items = split_items(arena, value);
    bool has_wildcards = !is_quoted && term->field != FIELD_SHAPE && strpbrk(term->text, "*?");
    return !has_wildcards || compile_wildcards(arena, term, error);
}

static bool take_term(Arena *arena, Str *rest, Term *term, Error *error) {
    term->negated = rest->size > 1 && strchr("!-", rest->data[0]) && !is_space(rest->data[1]);
    *rest = after(*rest, term->negated);
    Str start = *rest;
    take_key(arena, rest, term);
    if (!take_value(arena, rest, term, error)) {
        return false;
    }
    term->whole = text_copy(arena, str_slice(start, 0, start.size - rest->size));
    bool counts = term->field == FIELD_PARAMETERS || term->field == FIELD_MACS;
    if ((counts || term->test >= TEST_LESS) && !term->is_number) {
        return fail(error, "%.200s needs a number, such as 64 or 1.5M", term->whole);
    }
    if (term->test >= TEST_LESS && !counts && term->field != FIELD_ATTRIBUTE) {
        return fail(error, "%.200s: only attributes, params and macs compare by size", term->whole);
    }
    return true;
}

const Query *query_parse(Arena *arena, Str text, Error *error) {
    if (text.size > MAX_QUERY_BYTES) {
        error_set(error, "the query is longer than the limit of %d bytes", MAX_QUERY_BYTES);
        return nullptr;
    }
    Query *query = NEW(arena, Query);
    for (Str rest = str(text_copy(arena, text)); (rest = str_trim(rest)).size > 0;) {
        Term term = {};
        if (!take_term(arena, &rest, &term, error)) {
            return nullptr;
        }
        vec_push(arena, &query->terms, term);
    }
    return query;
}
