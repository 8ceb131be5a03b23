#include "base/fault.h"
#include "cli/help.h"
#include "cli/manual.h"

// clang-format off
#define COMMANDS(X) \
    X(view) \
    X(info) \
    X(dump) \
    X(find) \
    X(tensors) \
    X(extract) \
    X(render) \
    X(diff) \
    X(check) \
    /* X(name) for `const Command name_command`, in the order of the help */
// clang-format on

#define DECLARE(name) extern const Command name##_command;
COMMANDS(DECLARE)

#define LIST(name) &name##_command,
static const Command *const commands[] = {COMMANDS(LIST) nullptr};

static const Command *command_named(const char *name) {
    const Command *const *command = commands;
    while (*command && strcmp((*command)->name, name) != 0) {
        command++;
    }
    return *command;
}

static int write_manual(Out *out, Str format) {
    if (str_is(format, "man")) {
        manual_man(out, commands);
    } else if (str_is(format, "bash")) {
        manual_bash(out, commands);
    } else if (str_is(format, "zsh")) {
        manual_zsh(out, commands);
    } else {
        return report_trouble("--as takes man, bash or zsh");
    }
    return EXIT_DONE;
}

static int run_help(Call *call) {
    if (call_option(call, "as")) {
        return write_manual(call->out, str(call_option(call, "as")));
    }
    const Command *topic = call->operand_count > 0 ? command_named(call->operands[0]) : nullptr;
    if (topic) {
        help_command(call->out, topic);
    } else if (call->operand_count > 0) {
        return report_trouble("there is no command '%s'; see nnlens --help", call->operands[0]);
    } else {
        help_overview(call->out, commands);
    }
    return EXIT_DONE;
}

static int run_version(Call *call) {
    out_format(call->out, "nnlens %s\n", nnl_version());
    return EXIT_DONE;
}

int main(int count, char **arguments) {
    static const Option help_options[] = {
        {"as", 0, "FORMAT", "print the man page (man) or a shell's completions (bash, zsh)"}, {}};
    static const Command help = {
        "help", "[COMMAND]", 0, 1, "Explains a command.", .options = help_options, .run = run_help};
    static const Command version = {"--version", "", 0, 0, "print the version", .run = run_version};
    faults_survive();
    const char *first = count > 1 ? arguments[1] : "";
    const Command *command = command_named(first);
    if (!strcmp(first, "help") || !strcmp(first, "--help") || !strcmp(first, "-h")) {
        command = &help;
    } else if (!strcmp(first, "--version") || !strcmp(first, "-V")) {
        command = &version;
    }
    if (command) {
        return command_run(command, count - 2, arguments + 2);
    }
    return command_run(&view_command, count - 1, arguments + 1);
}
