#include "cli/help.h"

void help_overview(Out *out, const Command *const *commands) {
    out_text(out, HELP_ABOUT "\n"
                             "Usage: nnlens [COMMAND] FILE... [OPTIONS]\n\n"
                             "Commands:\n");
    for (; *commands; commands++) {
        out_format(out, "  %-9s%s\n", (*commands)->name, (*commands)->summary);
    }
    out_text(out, "\nExamples:\n"
                  "  nnlens model.keras\n"
                  "  nnlens info model.xml\n"
                  "  nnlens render model.h5 -o model.svg\n"
                  "  nnlens info --help\n"
                  "  nnlens --version\n\n"
                  "Exit status: " HELP_EXIT_STATUS "\n");
}

const char *help_option_usage(Arena *arena, const Option *option) {
    const char *letter = option->letter ? text_format(arena, "-%c,", option->letter) : "";
    return text_format(arena, "%3s --%s %s", letter, option->name,
                       option->argument ? option->argument : "");
}

static void write_option(Out *out, const Option *option) {
    out_format(out, "  %-23s %s\n", help_option_usage(out->arena, option), option->help);
}

static void write_section(Out *out, const char *title, const char *indent, const char *text) {
    if (text) {
        out_format(out, "\n%s", title);
    }
    for (Str rest = str(text), line; str_split(&rest, '\n', &line);) {
        if (line.size > 0 || rest.size > 0) {
            out_text(out, line.size > 0 && line.data[0] != ' ' ? indent : "");
            out_bytes(out, line);
            out_char(out, '\n');
        }
    }
}

void help_command(Out *out, const Command *command) {
    out_format(out, "Usage: nnlens %s %s [OPTIONS]\n", command->name, command->operands);
    write_section(out, "", "", command->description ? command->description : command->summary);
    out_text(out, "\nOptions:\n");
    for (const Option *option = command->options; option && option->name; option++) {
        write_option(out, option);
    }
    write_option(out, &(Option){"help", 'h', nullptr, "show this help"});
    write_section(out, "Examples:\n", "  ", command->examples);
}
