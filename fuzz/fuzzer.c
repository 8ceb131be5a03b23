// libFuzzer's entry points: fuzzer --target=NAME [libFuzzer's options].
#include <ctype.h>
#include <stdlib.h>

#include "bundle.h"
#include "fuzz.h"

#define MAX_WORD 64
#define MAX_WORDS 8192

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static const char *target = "model";
static char words[MAX_WORDS][MAX_WORD];
static size_t word_count;

static void read_words(const char *dictionary) {
    FILE *file = fopen(dictionary, "r");
    EXPECT(file);
    for (char line[256]; word_count < MAX_WORDS && fgets(line, sizeof line, file);) {
        word_count += sscanf(line, "\"%63[A-Za-z0-9_]", words[word_count]) == 1;
    }
    fclose(file);
}

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    for (int i = 1; i < *count; i++) {
        const char *argument = (*arguments)[i];
        if (str_starts(str(argument), STR("--target="))) {
            target = strchr(argument, '=') + 1;
        } else if (str_starts(str(argument), STR("-dict="))) {
            read_words(strchr(argument, '=') + 1);
        }
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    EXPECT(fuzz_run(target, (Str){(const char *)data, size}));
    return 0;
}

static size_t below(unsigned *seed, size_t count) {
    return (size_t)rand_r(seed) % count;
}

static bool in_token(char character) {
    return isalnum((uint8_t)character) || character == '_' || character == '-';
}

// A word or number, at or after a random place.
static Str any_token(Str text, unsigned *seed) {
    size_t begin = below(seed, text.size);
    while (begin < text.size && !in_token(text.data[begin])) {
        begin++;
    }
    size_t end = begin;
    while (end < text.size && in_token(text.data[end])) {
        end++;
    }
    while (begin > 0 && in_token(text.data[begin - 1])) {
        begin--;
    }
    return (Str){text.data + begin, end - begin};
}

static bool is_number(Str token) {
    int64_t value;
    return str_to_int(token, &value);
}

static Str edge_number(unsigned *seed) {
    static const char *const numbers[] = {"0",
                                          "1",
                                          "2",
                                          "3",
                                          "5",
                                          "-1",
                                          "-2",
                                          "-3",
                                          "64",
                                          "65",
                                          "65536",
                                          "2147483647",
                                          "-2147483648",
                                          "4294967295",
                                          "4294967296",
                                          "4611686018427387904",
                                          "9223372036854775807",
                                          "-9223372036854775807",
                                          "-9223372036854775808",
                                          "18446744073709551615",
                                          "1e300",
                                          "0.5"};
    return str(numbers[below(seed, COUNT_OF(numbers))]);
}

// Changed bytes mostly break the syntax of JSON, XML and text protobuf; a changed token does not.
static size_t swap_token(char *data, size_t size, size_t room, unsigned *seed) {
    Str text = {data, size}, old = any_token(text, seed);
    for (size_t tries = below(seed, 8); tries > 0 && !is_number(old); tries--) {
        old = any_token(text, seed);
    }
    Str fresh = is_number(old)                 ? edge_number(seed)
                : word_count && below(seed, 2) ? str(words[below(seed, word_count)])
                                               : any_token(text, seed);
    char kept[MAX_WORD];
    if (fresh.size > sizeof kept || size - old.size + fresh.size > room) {
        return size;
    }
    memcpy(kept, fresh.data, fresh.size);
    size_t at = (size_t)(old.data - data);
    memmove(data + at + fresh.size, data + at + old.size, size - at - old.size);
    memcpy(data + at, kept, fresh.size);
    return size - old.size + fresh.size;
}

static size_t mutate_file(uint8_t *data, size_t size, size_t room, unsigned *seed) {
    if (size == 0 || below(seed, 4) == 0) {
        return room > 0 ? LLVMFuzzerMutate(data, size, room) : 0;
    }
    size_t at = below(seed, size), rest = size - at;
    size_t span = rest < 16 ? rest : 16, printable = 0;
    while (printable < span && (isprint(data[at + printable]) || isspace(data[at + printable]))) {
        printable++;
    }
    if (printable == span) {
        return swap_token((char *)data, size, room, seed);
    }
    // Binary formats state their lengths, so these changes move nothing.
    if (below(seed, 4) == 0 && rest >= sizeof(uint64_t)) {
        uint64_t edge = ((uint64_t)1 << below(seed, 64)) - below(seed, 2);
        memcpy(data + at, &edge, below(seed, 2) ? 4 : 8);
    } else if (below(seed, 2)) {
        data[at] = (uint8_t)below(seed, below(seed, 2) ? 8 : 256);
    } else {
        LLVMFuzzerMutate(data + at, span, span);
    }
    return size;
}

// Changes one file of a bundle, with the rest moved out of its way.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    Bundle bundle = bundle_split((Str){(const char *)data, size});
    Str file = bundle.files[below(&seed, 2) ? 0 : below(&seed, bundle.count)].bytes;
    if (file.size == 0 || size > room) {
        return LLVMFuzzerMutate(data, size, room);
    }
    size_t before = (size_t)(file.data - (const char *)data), after = size - before - file.size;
    memmove(data + room - after, data + size - after, after);
    size_t changed = mutate_file(data + before, file.size, room - before - after, &seed);
    memmove(data + before + changed, data + room - after, after);
    return before + changed + after;
}
