#include "fixture.h"

#include <pthread.h>

#include "container/hdf5/child.h"
#include "container/hdf5/index.h"

#define THREADS 6

static const Hdf5Node *open_bytes(Arena *arena, Str bytes) {
    return hdf5_of(file_in_memory(file_set_new(arena), "test.h5", bytes), nullptr);
}

TEST(look_ups) {
    Str bytes = fixture(arena, "hdf5/oldest.h5");
    const Hdf5Node *root = open_bytes(arena, bytes);
    const Hdf5Node *inner = hdf5_find(root, STR("/group//inner"));
    assert_string_equal(inner->path, "group/inner");
    assert_ptr_equal(inner->parent, hdf5_child(root, STR("group")));
    assert_ptr_equal(hdf5_child(root, STR("alias"))->same_as, inner);
    assert_true(attr_string_is(attr_at(attr_get(&inner->attributes, "names"), 1), "bc"));
    assert_null(hdf5_child(root, STR("grou")));
    assert_null(hdf5_find(root, STR("group/inner/more")));
    assert_null(hdf5_find(nullptr, STR("group")));
    assert_in_range(inner->blob.data - bytes.data, 1, bytes.size); // in place
    assert_null(open_bytes(arena, STR("\x89HDF\r\n\x1a\n")));
}

// Every dataset of the fixtures counts from 0.
static bool ranges_count_up(const Hdf5Node *root, uint64_t seed) {
    int32_t counting[1200];
    for (size_t i = 0; i < COUNT_OF(counting); i++) {
        counting[i] = (int32_t)i;
    }
    for (int round = 0; round < 500; round++) {
        const Hdf5Node *node = &root->children[test_random(&seed) % root->child_count];
        uint64_t offset = test_random(&seed) % (node->blob.size + 1);
        size_t size = test_random(&seed) % (node->blob.size - offset + 1);
        char bytes[sizeof counting];
        if (node->absent || !blob_read(&node->blob, offset, size, bytes, nullptr) ||
            memcmp(bytes, (char *)counting + offset, size) != 0) {
            return false;
        }
    }
    return true;
}

typedef struct {
    pthread_t thread;
    const Hdf5Node *shared;
    Str other;
    uint64_t seed;
    bool passed;
} Reader;

static void *read_both(void *context) {
    Reader *reader = context;
    Arena *arena = arena_new(nullptr);
    const Hdf5Node *own = open_bytes(arena, reader->other);
    reader->passed =
        own && ranges_count_up(own, reader->seed) && ranges_count_up(reader->shared, reader->seed);
    arena_free(arena);
    return nullptr;
}

TEST(threads_open_files_and_read_any_range) {
    Reader readers[THREADS];
    const Hdf5Node *shared = open_bytes(arena, fixture(arena, "hdf5/oldest.h5"));
    Str other = fixture(arena, "hdf5/newest.h5");
    for (size_t i = 0; i < THREADS; i++) {
        readers[i] = (Reader){.shared = shared, .other = other, .seed = i};
        pthread_create(&readers[i].thread, nullptr, read_both, &readers[i]);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(readers[i].thread, nullptr);
    }
    for (size_t i = 0; i < THREADS; i++) {
        assert_true(readers[i].passed);
    }
}

static void read_everything(const Hdf5Node *node) {
    char bytes[8192];
    size_t size = node->blob.size < sizeof bytes ? node->blob.size : sizeof bytes;
    bool is_slow = strcmp(node->name, "scale_offset") == 0; // it starts a process
    if (!node->absent && !is_slow &&
        !blob_read(&node->blob, node->blob.size - size, size, bytes, nullptr)) {
        assert_null(node->blob.data);
    }
    for (uint32_t i = 0; i < node->child_count; i++) {
        assert_non_null(hdf5_child(node, str(node->children[i].name)));
        read_everything(&node->children[i]);
    }
}

TEST(a_damaged_index_is_refused_or_safe) {
    static const char *const names[] = {"hdf5/oldest.h5", "hickle/state.hkl"};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ScanJob scan = {{fixture(arena, names[i])}};
        SandboxResult index;
        assert_true(sandbox_run(arena, &(SandboxJob){child_scan, &scan, 1 << 30, 1 << 20, 10},
                                &index, nullptr));
        unsigned accepted = 0, rounds = 1500;
        for (unsigned round = 0; round < rounds; round++) {
            Arena *scratch = arena_new(arena);
            const Hdf5Node *root = hdf5_index_parse(
                scratch, scratch, damaged(scratch, index.output, &seed), scan.image, nullptr);
            if (root) {
                accepted++;
                read_everything(root);
            }
            arena_free(scratch);
        }
        assert_in_range(accepted, 1, rounds - 1);
    }
}

RUN_TESTS(CASE(look_ups), CASE(threads_open_files_and_read_any_range),
          CASE(a_damaged_index_is_refused_or_safe))
