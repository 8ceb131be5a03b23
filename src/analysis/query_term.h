// A parsed query.
#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "analysis/query.h"

typedef enum {
    FIELD_ANY,
    FIELD_NAME,
    FIELD_TYPE,
    FIELD_CATEGORY,
    FIELD_DTYPE,
    FIELD_SHAPE,
    FIELD_TENSOR,
    FIELD_ATTRIBUTE_NAME,
    FIELD_PARAMETERS,
    FIELD_MACS,
    FIELD_ATTRIBUTE // the value of the one called `key`
} Field;

typedef enum {
    TEST_CONTAINS,
    TEST_EQUAL,
    TEST_UNEQUAL,
    TEST_LESS,
    TEST_AT_MOST,
    TEST_MORE,
    TEST_AT_LEAST
} Test;

typedef VEC(Str) StrVec;

typedef struct {
    Field field;
    Test test;
    bool negated;
    const char *key;   // as typed; null for a bare word
    const char *whole; // the term as typed, which a name such as "kernel:0" may contain
    const char *text;
    const pcre2_code *pattern; // for a regular expression or wildcards; else null
    bool is_number;
    double number;
    StrVec items; // the text as a list or a shape
} Term;

struct Query {
    VEC(Term) terms;
};
