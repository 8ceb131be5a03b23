#include "fixture.h"

#include "container/pickle.h"

static Str repeated(Arena *arena, Str head, Str part, size_t times, Str tail) {
    Out out = out_to_memory(arena);
    out_bytes(&out, head);
    for (size_t i = 0; i < times; i++) {
        out_bytes(&out, part);
    }
    out_bytes(&out, tail);
    return out_str(&out);
}

TEST(calls_are_recorded) {
    static const char *const streams[] = {
        "c__builtin__\nThing\n(I7\ntR(dS'k'\nI1\nsb.", "(I7\ni__builtin__\nThing\n(dS'k'\nI1\nsb.",
        "(c__builtin__\nThing\nK\7o}U\1kK\1sb.",
        "\x80\4\x8c\10builtins\x8c\5Thing\x93K\7\x85}\x92}\x8c\1kK\1sb.",
        "ccopy_reg\n_reconstructor\n(c__builtin__\nThing\nc__builtin__\nint\nI7\ntR(dVk\nI1\nsb."};
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        const Pickle *pickle = pickle_parse(arena, str(streams[i]), nullptr);
        assert_true(str_is(pickle_class(pickle->root), "builtins.Thing"));
        assert_int_equal(pickle_at(pickle->root->arguments, 0)->integer, 7);
        assert_int_equal(pickle_get(pickle->root->state, STR("k"))->integer, 1);
        assert_int_equal(pickle->size, strlen(streams[i]));
    }
}

TEST(a_global_counts_even_if_its_result_is_dropped) {
    const Pickle *pickle = pickle_parse(arena,
                                        STR("cm\nf\n)R0cm\nf\n0\x82\5"
                                            "0N."),
                                        nullptr);
    assert_int_equal(pickle->root->kind, PICKLE_NONE);
    assert_int_equal(pickle->globals.count, 2);
    assert_string_equal(pickle->globals.items[0], "m.f");
    assert_string_equal(pickle->globals.items[1], "<extension>.5");
    assert_true(pickle_global_is_data(STR("collections.OrderedDict")));
    assert_false(pickle_global_is_data(STR("builtins.eval")));
    assert_false(pickle_global_is_data(STR("numpy.ndarray.tofile")));
    assert_false(pickle_global_is_data(STR("dict")));
}

TEST(sniffing) {
    assert_true(pickle_sniff(STR("\x80\4\x95")));
    assert_true(pickle_sniff(STR("(dp0\nVkey")));
    assert_true(pickle_sniff(STR("}q\0(X")));
    assert_false(pickle_sniff(STR("")));
    assert_false(pickle_sniff(STR("\x80\11K")));
    assert_false(pickle_sniff(STR("cat\ndog\nbird\nfish\n")));
    assert_false(pickle_sniff(STR("(c) 2020 somebody\nAll rights reserved.\n")));
}

static unsigned depth_of(const PickleValue *value) {
    unsigned depth = 1;
    for (; value->count > 0; value = value->items[0]) {
        depth++;
    }
    assert_int_equal(value->kind, PICKLE_OPAQUE);
    return depth;
}

TEST(deep_nesting_is_cut) {
    Str deep = repeated(arena, STR("N"), STR("\x85"), 100000, STR("."));
    assert_int_equal(depth_of(pickle_parse(arena, deep, nullptr)->root), LIMIT_DEPTH + 1);
    // A shared value that fits where it is met first, and not where it is met again.
    Str first = repeated(arena, STR("N"), STR("\x85"), 200, STR("2"));
    const PickleValue *pair =
        pickle_parse(arena, repeated(arena, first, STR("\x85"), 200, STR("\x86.")), nullptr)->root;
    assert_int_equal(depth_of(pair->items[1]), 201);
}

TEST(converting_one_value_over_and_over_is_refused) {
    Str head =
        repeated(arena, STR("c_codecs\nencode\nq\1(V"), STR("x"), 100000, STR("\nVlatin1\ntq\2"));
    Error error;
    assert_non_null(
        pickle_parse(arena, repeated(arena, head, STR("h\1h\2R"), 3, STR(".")), &error));
    assert_null(pickle_parse(arena, repeated(arena, head, STR("h\1h\2R"), 1000, STR(".")), &error));
    assert_non_null(strstr(error.message, "the limit of 32 times its size"));
}

TEST(faults_say_where) {
    static const char *const cases[][2] = {{"NN\xff", "byte 2: this is no instruction"},
                                           {"N(\x85.", "byte 2: the stack is empty"},
                                           {"Nt.", "byte 1: a mark is missing"},
                                           {"h\5.", "has not stored"},
                                           {"NNa.", "cannot hold them"},
                                           {"}(Nu.", "a key has no value"},
                                           {"(o.", "the stack is empty"},
                                           {"C\5ab", "byte 0: it is cut off"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error;
        assert_null(pickle_parse(arena, str(cases[i][0]), &error));
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

TEST(damaged_files_open_or_are_refused) {
    static const char *const names[] = {"numpy/state0.pkl", "numpy/state5.pkl",
                                        "numpy/state.joblib", "numpy/state.npy", "numpy/array.npy"};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Str whole = fixture(arena, names[i]);
        for (int round = 0; round < 1000; round++) {
            Str bytes = damaged(arena, whole, &seed);
            Error error = {""};
            const nnl_model *model = nnl_open_memory(bytes.data, bytes.size, "damaged", &error);
            assert_true(model || str_starts(str(error.message), STR("damaged: ")));
            nnl_close(model);
        }
    }
}

RUN_TESTS(CASE(calls_are_recorded), CASE(a_global_counts_even_if_its_result_is_dropped),
          CASE(sniffing), CASE(deep_nesting_is_cut),
          CASE(converting_one_value_over_and_over_is_refused), CASE(faults_say_where),
          CASE(damaged_files_open_or_are_refused))
