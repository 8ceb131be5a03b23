#include "cli/diff_report.h"
#include "cli/progress_bar.h"
#include "cli/view.h"

// The arguments that git gives an external diff command; it adds two for a renamed file.
enum { GIT_PATH = 0, GIT_BEFORE = 1, GIT_AFTER = 4, GIT_ARGUMENTS = 7 };

static const Diff *compute(Call *call, const char *before_path, const char *after_path) {
    DiffOptions options = {.no_weights = call_option(call, "no-weights")};
    const char *tolerance = call_option(call, "tolerance");
    if (tolerance &&
        !(str_to_double(str(tolerance), &options.tolerance) && options.tolerance >= 0)) {
        report_trouble("--tolerance needs a number from 0 up, such as 1e-3");
        return nullptr;
    }
    const Model *before = call_open(call, before_path);
    const Model *after = before ? call_open(call, after_path) : nullptr;
    if (!after) {
        return nullptr;
    }
    Arena *bar = arena_new(call->arena);
    Progress *progress = progress_bar_open(call, bar, "Comparing");
    Error error;
    const Diff *diff = diff_models(call->arena, before, after, options, progress, &error);
    bool done = progress_bar_end(progress, diff != nullptr, &error);
    arena_free(bar);
    return done ? diff : nullptr;
}

static int show(Call *call, const Diff *diff) {
    ServerOptions options = {.diff = diff, .merged = diff_merge(call->arena, diff)};
    Server *server = view_start(call, options);
    return server ? view_run(call, server) : EXIT_TROUBLE;
}

static int compare(Call *call, const char *before_path, const char *after_path) {
    const Diff *diff = compute(call, before_path, after_path);
    if (!diff) {
        return EXIT_TROUBLE;
    }
    if (call_option(call, "view")) {
        return show(call, diff);
    }
    if (call_option(call, "json")) {
        JsonWriter json = {call->out};
        jsonw_object(&json, nullptr);
        diff_write_json(&json, diff);
        jsonw_object_end(&json);
        out_char(call->out, '\n');
    } else {
        diff_report(call->arena, call->out, diff, call_option(call, "all"));
    }
    return diff->differs ? EXIT_FINDINGS : EXIT_DONE;
}

// Any status but 0 would stop git, and hide the changes in its other files.
static int run_for_git(Call *call) {
    out_text(call->out, "nnlens diff ");
    out_printable(call->out, str(call->operands[GIT_PATH]));
    out_char(call->out, '\n');
    if (call->operand_count < GIT_ARGUMENTS) {
        out_text(call->out, "The file is not merged.\n");
    } else if (strcmp(call->operands[GIT_BEFORE], "/dev/null") == 0) {
        out_text(call->out, "The file is new.\n");
    } else if (strcmp(call->operands[GIT_AFTER], "/dev/null") == 0) {
        out_text(call->out, "The file was removed.\n");
    } else {
        out_flush(call->out);
        compare(call, call->operands[GIT_BEFORE], call->operands[GIT_AFTER]);
    }
    return EXIT_DONE;
}

static int run(Call *call) {
    if (call_option(call, "git")) {
        return run_for_git(call);
    }
    if (call->operand_count != 2) {
        return report_trouble("diff needs two files; see nnlens diff --help");
    }
    return compare(call, call->operands[0], call->operands[1]);
}

const Command diff_command = {
    .name = "diff",
    .operands = "A B",
    .min_operands = 1,
    .max_operands = -1,
    .summary = "compare two models: graph and weights",
    .description =
        "Lists added, removed, renamed and rewired layers, changed attributes, shapes and\n"
        "types, and how far each tensor has moved. Layers match by name and by structure,\n"
        "so dense_3 becoming dense_7 is no change. The files may differ in format. Exits\n"
        "with 1 if they differ, or if missing data leaves that open.",
    .examples = "nnlens diff epoch_01.keras epoch_02.keras\n"
                "nnlens diff model.h5 web/model.json --tolerance 1e-3\n"
                "nnlens diff old.xml new.xml --view\n"
                "git config diff.nnlens.command 'nnlens diff --git --'",
    .options =
        (const Option[]){
            {"all", 0, nullptr, "list identical tensors too"},
            {"tolerance", 0, "R", "accept a relative L2 distance up to R, in any element type"},
            {"no-weights", 0, nullptr, "read no values; with --view, also hide the weights"},
            {"json", 0, nullptr, "print JSON"},
            {"git", 0, nullptr, "take the arguments that git gives a diff driver"},
            {"view", 0, nullptr, "show one merged graph in the browser, with these options:"},
            VIEW_OPTION_ROWS,
            COMMON_SCENE_OPTION_ROWS,
            {}},
    .run = run};
