// A subcommand: one file that defines one Command, listed in main.c.
#pragma once

#include "base/jsonw.h"
#include "base/save.h"
#include "model/builder.h"

enum { EXIT_DONE = 0, EXIT_FINDINGS = 1, EXIT_TROUBLE = 2 };

typedef struct {
    const char *name;     // "output" for --output
    char letter;          // 'o' for -o, or 0
    const char *argument; // its name in the help, or null for a flag
    const char *help;
} Option;

typedef struct Command Command;

// One run. It is under a guard, and `arena` is freed after it.
typedef struct {
    const Command *command;
    Arena *arena;
    Out *out; // standard output, flushed afterwards
    int operand_count;
    char **operands;
    const char **values; // by the option's position
    VEC(const Model *) models;
    unsigned long faults_before; // faults_count when the first of them was opened
} Call;

struct Command {
    const char *name;
    const char *operands;           // for the usage line: "FILE [GLOB]"
    int min_operands, max_operands; // a negative maximum is no limit
    const char *summary;            // one line
    const char *description;        // paragraphs, wrapped
    const char *examples;
    const Option *options; // ends with a zeroed one; may be null
    int (*run)(Call *call);
};

// The option's argument; "" for a flag that is given; null if it is not given.
const char *call_option(const Call *call, const char *name);
// The same, as an OptionLookup.
static inline const char *call_lookup(const void *call, const char *name) {
    return call_option(call, name);
}

// Prints "nnlens: MESSAGE" safely on standard error. Returns EXIT_TROUBLE.
int report_trouble(const char *pattern, ...) PRINTF_LIKE(1);
// Prints a remark or a warning there in the same way.
void report_note(const char *pattern, ...) PRINTF_LIKE(1);

// Opens a model that is closed after the run, and reports failure itself. If one of its files
// changes meanwhile, the run ends in trouble.
const Model *call_open_quietly(Call *call, const char *path);
// The same, and prints the model's warnings.
const Model *call_open(Call *call, const char *path);
// False, after reporting it, if what the run has read of its models cannot be trusted.
[[nodiscard]] bool call_held_still(const Call *call);
// Prints text that was made from values, unless that check fails.
[[nodiscard]] bool call_print_values(Call *call, Out *held);

// Begins an output file, unless it is one of the files of an open model. Null after reporting.
Save *call_save(Call *call, const char *path);
// Puts it in place, unless a model has changed meanwhile. False after reporting.
[[nodiscard]] bool call_save_finish(Call *call, Save *save);

// Reads the arguments that follow the command's name, runs it, and gives the exit status.
int command_run(const Command *command, int argument_count, char **arguments);
