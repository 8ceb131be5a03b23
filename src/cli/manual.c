#include "cli/manual.h"

#include "cli/help.h"

#define each_option(option, command)                                                               \
    for (const Option *option = (command)->options; (option) && (option)->name; (option)++)

// ---- The man page ----

static void write_roff(Out *out, Str text) {
    out_text(out, "\\&");
    for (size_t i = 0; i < text.size; i++) {
        char character = text.data[i];
        const char *escape = character == '\\'   ? "\\e"
                             : character == '-'  ? "\\-"
                             : character == '\'' ? "\\(aq"
                             : character == '`'  ? "\\(ga"
                                                 : nullptr;
        out_bytes(out, escape ? str(escape) : str_slice(text, i, i + 1));
    }
    out_char(out, '\n');
}

// Indented lines keep their layout, and the others flow.
static void write_paragraphs(Out *out, const char *text, bool verbatim) {
    for (Str rest = str(text), line; str_split(&rest, '\n', &line);) {
        bool keeps = verbatim || str_starts(line, STR(" "));
        if (line.size > 0) {
            out_text(out, keeps ? ".nf\n" : "");
            write_roff(out, line);
            out_text(out, keeps ? ".fi\n" : "");
        } else if (rest.size > 0) {
            out_text(out, ".PP\n");
        }
    }
}

static void write_command(Out *out, const Command *command) {
    out_format(out, ".SS nnlens %s %s\n", command->name, command->operands);
    write_paragraphs(out, command->description, false);
    each_option(option, command) {
        out_text(out, ".TP\n.B\n");
        write_roff(out, str_trim(str(help_option_usage(out->arena, option))));
        write_roff(out, str(option->help));
    }
    out_text(out, ".PP\nExamples:\n.RS 2\n");
    write_paragraphs(out, command->examples, true);
    out_text(out, ".RE\n");
}

void manual_man(Out *out, const Command *const *commands) {
    out_format(out, ".TH NNLENS 1 \"\" \"nnlens %s\"\n", nnl_version());
    out_text(out, ".SH NAME\nnnlens \\- view and inspect neural-network model files\n"
                  ".SH SYNOPSIS\n.B nnlens\n[COMMAND] FILE... [OPTIONS]\n.SH DESCRIPTION\n");
    write_paragraphs(out, HELP_ABOUT, false);
    out_text(out, ".SH COMMANDS\n");
    for (; *commands; commands++) {
        write_command(out, *commands);
    }
    out_text(out, ".SH ENVIRONMENT\n.TP\n.B NNLENS_THREADS\n"
                  "How many threads read weights. The default is one for each CPU.\n"
                  ".SH EXIT STATUS\n" HELP_EXIT_STATUS "\n");
}

// ---- Completions ----

void manual_bash(Out *out, const Command *const *commands) {
    out_text(out, "_nnlens() {\n    local word=${COMP_WORDS[COMP_CWORD]} options\n"
                  "    case ${COMP_WORDS[1]} in\n");
    // The first command is the default, so its pattern comes last.
    size_t count = 0;
    while (commands[count]) {
        count++;
    }
    for (size_t c = count; c-- > 0;) {
        out_format(out, "    %s) options='--help", c > 0 ? commands[c]->name : "*");
        each_option(option, commands[c]) {
            out_format(out, " --%s", option->name);
        }
        out_text(out, "' ;;\n");
    }
    out_text(out, "    esac\n    COMPREPLY=()\n    if [[ $word == -* ]]; then\n"
                  "        mapfile -t COMPREPLY < <(compgen -W \"$options\" -- \"$word\")\n"
                  "    elif ((COMP_CWORD == 1)); then\n"
                  "        compopt -o filenames 2>/dev/null\n"
                  "        mapfile -t COMPREPLY < <(compgen -f -W '");
    for (size_t c = 0; c < count; c++) {
        out_format(out, "%s ", commands[c]->name);
    }
    out_text(out, "help' -- \"$word\")\n    fi\n}\ncomplete -o default -F _nnlens nnlens\n");
}

// For inside single quotes, in an _arguments specification.
static void write_zsh_text(Out *out, const char *text) {
    for (; *text; text++) {
        out_text(out, *text == '\'' ? "'\\'" : strchr("[]:\\", *text) ? "\\" : "");
        out_char(out, *text);
    }
}

static void write_zsh_option(Out *out, const Option *option) {
    out_text(out, " \\\n        ");
    if (option->letter) {
        out_format(out, "{-%c,--%s}'[", option->letter, option->name);
    } else {
        out_format(out, "'--%s[", option->name);
    }
    write_zsh_text(out, option->help);
    out_char(out, ']');
    if (option->argument) {
        out_format(out, ":%s:%s", option->argument, option->letter == 'o' ? "_files" : "");
    }
    out_char(out, '\'');
}

void manual_zsh(Out *out, const Command *const *commands) {
    const char *default_name = commands[0]->name;
    out_text(out, "#compdef nnlens\nlocal -a verbs=(\n");
    for (const Command *const *command = commands; *command; command++) {
        out_format(out, "    '%s:", (*command)->name);
        write_zsh_text(out, (*command)->summary);
        out_text(out, "'\n");
    }
    out_format(out,
               ")\nif ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then\n"
               "    _describe command verbs\n    _files\n    return\nfi\n"
               "local verb=%s\nif [[ -n ${(M)verbs:#${words[2]}:*} ]]; then\n"
               "    verb=$words[2]\n    shift words\n    ((CURRENT--))\nfi\ncase $verb in\n",
               default_name);
    for (; *commands; commands++) {
        out_format(out, "%s)\n    _arguments '*:file:_files' '--help[show the help]'",
                   (*commands)->name);
        each_option(option, *commands) {
            write_zsh_option(out, option);
        }
        out_text(out, "\n    ;;\n");
    }
    out_text(out, "esac\n");
}
