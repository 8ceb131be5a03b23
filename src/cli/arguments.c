#include "cli/arguments.h"

#include <getopt.h>

// What getopt_long returns for an operand, and for the first long option.
enum { OPERAND = 1, FIRST_OPTION = 256 };

static int option_count(const Command *command) {
    int count = 0;
    while (command->options && command->options[count].name) {
        count++;
    }
    return count;
}

const char *call_option(const Call *call, const char *name) {
    for (int i = 0; i < option_count(call->command); i++) {
        if (strcmp(call->command->options[i].name, name) == 0) {
            return call->values[i];
        }
    }
    return nullptr;
}

static const struct option *getopt_tables(const Call *call, Out *letters) {
    int count = option_count(call->command);
    struct option *table = NEW_ARRAY(call->arena, struct option, count + 2);
    out_text(letters, "-:h");
    for (int i = 0; i < count; i++) {
        const Option *option = &call->command->options[i];
        table[i] = (struct option){option->name, option->argument ? required_argument : no_argument,
                                   nullptr, option->letter ? option->letter : FIRST_OPTION + i};
        if (option->letter) {
            out_format(letters, "%c%s", option->letter, option->argument ? ":" : "");
        }
    }
    table[count] = (struct option){"help", no_argument, nullptr, 'h'};
    return table;
}

static bool check_operands(const Call *call, Error *error) {
    const Command *command = call->command;
    if (call->operand_count < command->min_operands) {
        return fail(error, "%s needs %s", command->name, command->operands);
    }
    if (command->max_operands >= 0 && call->operand_count > command->max_operands) {
        return fail(error, "'%s' is one argument too many", call->operands[command->max_operands]);
    }
    return true;
}

bool arguments_read(Call *call, int count, char **arguments, bool *wants_help, Error *error) {
    Out letters = out_to_memory(call->arena);
    const struct option *table = getopt_tables(call, &letters);
    call->values = NEW_ARRAY(call->arena, const char *, option_count(call->command));
    call->operands = NEW_ARRAY(call->arena, char *, count + 1);
    char **all = arguments - 1; // getopt skips the first, as a program's name
    for (int found;
         (found = getopt_long(count + 1, all, out_terminated(&letters), table, nullptr)) >= 0;) {
        if (found == OPERAND) {
            call->operands[call->operand_count++] = optarg;
        } else if (found == 'h') {
            *wants_help = true;
            return true;
        } else if (found == ':') {
            return fail(error, "%s needs a value", all[optind - 1]);
        } else if (found == '?' && optopt && !str_starts(str(all[optind - 1]), STR("--"))) {
            return fail(error, "%s has no option -%c", call->command->name, optopt);
        } else if (found == '?') {
            return fail(error, "%s has no option %s", call->command->name, all[optind - 1]);
        }
        for (int i = 0; table[i + 1].name; i++) {
            if (table[i].val == found) {
                call->values[i] = table[i].has_arg ? optarg : "";
            }
        }
    }
    while (optind <= count) {
        call->operands[call->operand_count++] = all[optind++];
    }
    return check_operands(call, error);
}
